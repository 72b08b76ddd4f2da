//! Writes an encoding's full name, libpfm4's `fstr`.

use std::fmt;

use libpfm_tables::rows::{Label, ModifierRow};
use libpfm_tables::{Encoder, EventFlags, ModifierFlags};

use super::Encoding;
use crate::Layer;
use crate::layer::{self, LayerModifier};

impl Encoding<'_> {
    /// Passes what `Display` prints to `write` in a few pieces, each of them UTF-8, without the cost of a formatter.
    #[doc(hidden)]
    #[inline]
    pub fn write_full_name(&self, write: &mut impl FnMut(&[u8])) {
        if let Some(written) = &self.written {
            return write(written.as_bytes());
        }
        let event = self.event;
        write(event.pmu.instance.name_bytes());
        write(b"::");
        match event.pmu.encoder() {
            Encoder::PerfRaw if self.layer == Layer::Raw => write_number(write, b"r", self.registers.codes[0], 16),
            // libpfm4 names no event here.
            Encoder::PerfRaw | Encoder::Torrent => {}
            _ => self.write_event(write),
        }
        if self.registers.takes_no_modifiers() {
            return;
        }
        // Nearly always each value is one digit, and they all fit into one small piece.
        let (mut buffer, mut length, mut fits) = ([0; 128 + size_of::<Label>()], 0, true);
        self.each_setting(
            #[inline(always)]
            |label, value| {
                fits &= value <= 9 && length < 128;
                // The label's whole array takes two instructions to copy; only its text is counted.
                let room = &mut buffer[length % 128..][..size_of::<Label>()];
                room[..label.bytes.len()].copy_from_slice(&label.bytes);
                room[label.text().len()] = b'0' | value as u8;
                length += label.text().len() + 1;
            },
        );
        if fits { write(&buffer[..length]) } else { self.write_long_settings(write) }
    }

    #[inline(never)]
    fn write_long_settings(&self, write: &mut dyn FnMut(&[u8])) {
        self.each_setting(|label, value| write_number(write, label.text(), value, 10));
    }

    /// The PMU's modifiers and then the layer's, each with its value.
    #[inline(always)]
    fn each_setting(&self, mut visit: impl FnMut(&Label, u64)) {
        let event = self.event;
        if event.pmu.encoder() == Encoder::Netburst {
            // In an order of its own, and with the levels even where the layer does not list them.
            for row in [1, 0, 3, 2, 4].map(|position| &event.modifier_rows()[position]) {
                visit(&row.label, row.shown.read(&self.registers.codes));
            }
        } else {
            for (position, row) in event.own_modifiers(self.layer) {
                if let Some(value) = self.own_value(position, row) {
                    visit(&row.label, value);
                }
            }
        }
        let shown = event.layer_modifiers(self.layer);
        layer::each_with_label(
            #[inline(always)]
            |modifier, label| {
                if let (true, Some(value)) = (modifier.is_in(shown), self.layer_value(modifier)) {
                    visit(label, value);
                }
            },
        );
    }

    #[inline(always)]
    fn own_value(&self, position: usize, row: &ModifierRow) -> Option<u64> {
        let (registers, flags) = (&self.registers, row.flags());
        match row.shown.width {
            0 if flags.contains(ModifierFlags::LATENCY) => Some(registers.latency),
            0 => flags.contains(ModifierFlags::THRESHOLD).then_some(registers.threshold),
            _ if flags.contains(ModifierFlags::ON_DEMAND) && registers.required >> position & 1 == 0 => None,
            // Writing such a filter turns it on, even with 0. libpfm4 shows it regardless; for a vendor's event we need not.
            _ if row.sets.width != 0
                && self.event.flags().contains(EventFlags::EXACT)
                && registers.written >> position & 1 == 0 =>
            {
                None
            }
            _ => Some(row.shown.read(&registers.codes) ^ u64::from(flags.contains(ModifierFlags::INVERTED))),
        }
    }

    #[inline]
    fn write_event(&self, write: &mut impl FnMut(&[u8])) {
        let event = self.event;
        write(event.catalog.name_bytes(event.row.name));
        let mut sorted;
        let mut positions = &self.registers.umasks;
        if !positions.is_sorted() {
            sorted = positions.clone();
            sorted.sort_unstable();
            positions = &sorted;
        }
        for umask in positions.iter().filter_map(|&position| event.named_umask_rows().get(usize::from(position))) {
            // libpfm4's event of the same name would refuse the umask, so this must read as the vendor's name.
            if !event.row.is_listed() && event.is_vendors() {
                write(b".");
                write(event.catalog.vendor_spelling(umask).as_bytes());
            } else {
                write(b":");
                write(event.catalog.name_bytes(umask.name));
            }
        }
        if let Some(umask) = self.registers.raw_umask {
            write_number(write, b":0x", umask & 0xffff_ffff, 16);
        }
    }

    #[inline]
    fn layer_value(&self, modifier: LayerModifier) -> Option<u64> {
        let attr = &self.attr;
        Some(match modifier {
            LayerModifier::User => (!attr.exclude_user).into(),
            LayerModifier::Kernel => (!attr.exclude_kernel).into(),
            LayerModifier::Hypervisor => (!attr.exclude_hv).into(),
            LayerModifier::Guest => (!attr.exclude_guest).into(),
            LayerModifier::Host => (!attr.exclude_host).into(),
            LayerModifier::Period | LayerModifier::Frequency if attr.sample_period != 0 => attr.sample_period,
            LayerModifier::Precise | LayerModifier::HardwareSampling => attr.precise_ip.into(),
            LayerModifier::Exclusive => attr.exclusive.into(),
            _ => return None,
        })
    }
}

#[inline(never)]
fn write_number(write: &mut dyn FnMut(&[u8]), before: &[u8], value: u64, radix: u64) {
    write(before);
    for place in (0..=value.max(1).ilog(radix)).rev() {
        write(&[b"0123456789abcdef"[(value / radix.pow(place) % radix) as usize]]);
    }
}

impl fmt::Display for Encoding<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut name = Vec::new();
        self.write_full_name(&mut |piece| name.extend_from_slice(piece));
        f.pad(&String::from_utf8_lossy(&name))
    }
}
