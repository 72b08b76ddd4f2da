//! Writes an encoding's full name, libpfm4's `fstr`.

use std::fmt;

use libpfm_tables::rows::{Label, ModifierRow};
use libpfm_tables::{Encoder, ModifierFlags};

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
        write(event.pmu.name().as_bytes());
        write(b"::");
        match event.pmu.encoder() {
            Encoder::PerfRaw if self.layer == Layer::Raw => write_hexadecimal(write, b"r", self.registers.codes[0]),
            // libpfm4 names no event here.
            Encoder::PerfRaw | Encoder::Torrent => {}
            _ => self.write_event(write),
        }
        if self.registers.takes_no_modifiers() {
            return;
        }
        let mut settings = SettingWriter { write, buffer: [0; _], len: 0 };
        if event.pmu.encoder() == Encoder::Netburst {
            // In an order of its own, and with the levels even where the layer does not list them.
            for position in [1, 0, 3, 2, 4] {
                settings.add_own(self, position, &event.modifier_rows()[position]);
            }
        } else {
            for (position, row) in event.own_modifiers(self.layer) {
                settings.add_own(self, position, row);
            }
        }
        let shown = event.layer_modifiers(self.layer);
        layer::each_with_label(
            #[inline(always)]
            |modifier, label| {
                if modifier.is_in(shown)
                    && let Some(value) = self.layer_value(modifier)
                {
                    settings.add(label, value);
                }
            },
        );
        settings.flush();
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
            write_hexadecimal(write, b":0x", umask & 0xffff_ffff);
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

#[cold]
fn write_hexadecimal(write: &mut impl FnMut(&[u8]), before: &[u8], value: u64) {
    let digit = |at: u32| b"0123456789abcdef"[(value >> (4 * at) & 0xf) as usize];
    write(before);
    (0..=value.max(1).ilog(16)).rev().for_each(|at| write(&[digit(at)]));
}

/// Gathers the many short `:name=value` into one piece.
struct SettingWriter<'w, W> {
    write: &'w mut W,
    buffer: [u8; 128],
    len: usize,
}

impl<W: FnMut(&[u8])> SettingWriter<'_, W> {
    #[inline(always)]
    fn add_own(&mut self, encoding: &Encoding, position: usize, row: &ModifierRow) {
        let (registers, flags) = (&encoding.registers, row.flags());
        if row.shown.width != 0 {
            if !flags.contains(ModifierFlags::ON_DEMAND) || registers.required >> position & 1 == 1 {
                self.add(
                    &row.label,
                    row.shown.read(&registers.codes) ^ u64::from(flags.contains(ModifierFlags::INVERTED)),
                );
            }
        } else if flags.contains(ModifierFlags::LATENCY) {
            self.add(&row.label, registers.latency);
        } else if flags.contains(ModifierFlags::THRESHOLD) {
            self.add(&row.label, registers.threshold);
        }
    }

    /// Copies the label's whole array, which takes one instruction, and then counts only its text.
    #[inline(always)]
    fn add(&mut self, label: &Label, value: u64) {
        if value > 9 || self.len >= self.buffer.len() - size_of::<Label>() {
            return self.add_slowly(label, value);
        }
        let room = &mut self.buffer[self.len..self.len + size_of::<Label>()];
        room[..label.bytes.len()].copy_from_slice(&label.bytes);
        room[label.text().len()] = b'0' + value as u8;
        self.len += label.text().len() + 1;
    }

    #[cold]
    fn add_slowly(&mut self, label: &Label, value: u64) {
        self.flush();
        (self.write)(label.text());
        (0..=value.max(1).ilog10()).rev().for_each(|at| (self.write)(&[b'0' + (value / 10u64.pow(at) % 10) as u8]));
    }

    #[inline]
    fn flush(&mut self) {
        (self.write)(&self.buffer[..std::mem::take(&mut self.len)]);
    }
}

impl fmt::Display for Encoding<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut name = Vec::new();
        self.write_full_name(&mut |piece| name.extend_from_slice(piece));
        f.pad(&String::from_utf8_lossy(&name))
    }
}
