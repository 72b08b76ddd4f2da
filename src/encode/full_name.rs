//! Writes an encoding's full name, libpfm4's `fstr`.

use std::fmt;

use libpfm_tables::rows::ModifierRow;
use libpfm_tables::{Encoder, EventFlags, LayerModifiers, ModifierFlags};

use super::encoding::Encoding;
use super::netburst;
use crate::attr::{Layer, LayerModifier};

impl Encoding<'_> {
    /// Passes what `Display` prints to `write`, in pieces of UTF-8. That is several times quicker than a formatter.
    #[inline]
    pub fn write_full_name(&self, write: &mut impl FnMut(&[u8])) {
        if let Some(literal) = &self.literal {
            return write(literal.full_name.as_bytes());
        }
        let pmu = self.event.pmu;
        write(pmu.name_text().as_bytes());
        write(b"::");
        match pmu.encoder() {
            Encoder::PerfRaw if self.layer == Layer::Raw => write(format!("r{:x}", self.registers.codes[0]).as_bytes()),
            // libpfm4 names no event here.
            Encoder::PerfRaw | Encoder::Torrent => {}
            _ => self.write_event(write),
        }
        if !self.registers.takes_no_modifiers() {
            self.write_own_modifiers(write);
            self.write_layer_modifiers(write);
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
        if self.registers.has_raw_umask {
            // On its own PMUs, libpfm4 prints 32 bits of it.
            let shown = if event.pmu.row().ids.is_empty() { u64::MAX } else { u32::MAX.into() };
            write(format!(":{:#x}", self.registers.umask_code & shown).as_bytes());
        }
    }

    #[inline]
    fn write_own_modifiers(&self, write: &mut impl FnMut(&[u8])) {
        let event = self.event;
        if event.pmu.encoder() == Encoder::Netburst {
            for row in netburst::modifiers_in_full_name(event) {
                write_modifier(write, event.catalog.name_bytes(row.name), row.shown.read(&self.registers.codes));
            }
            return;
        }
        for (position, row) in event.own_modifiers(self.layer) {
            if let Some(value) = self.own_value(position, row) {
                write_modifier(write, event.catalog.name_bytes(row.name), value);
            }
        }
    }

    /// `None` for a modifier that the name leaves out.
    #[inline]
    fn own_value(&self, position: usize, row: &ModifierRow) -> Option<u64> {
        let (registers, flags) = (&self.registers, row.flags());
        // Writing such a filter turns it on, even with 0. libpfm4 shows it regardless; for a vendor's event we need not.
        // The same goes for `ldlat=0` and `fe_thres=0`, which no string may have.
        let is_unused = || self.event.flags().contains(EventFlags::EXACT) && registers.written >> position & 1 == 0;
        match row.shown.width {
            0 if flags.contains(ModifierFlags::LATENCY) => {
                (registers.latency != 0 || !is_unused()).then_some(registers.latency.into())
            }
            0 => (flags.contains(ModifierFlags::THRESHOLD) && !is_unused()).then_some(registers.threshold.into()),
            _ if flags.contains(ModifierFlags::ON_DEMAND) && registers.required >> position & 1 == 0 => None,
            _ if row.sets.width != 0 && is_unused() => None,
            _ => Some(row.shown.read(&registers.codes) ^ u64::from(flags.contains(ModifierFlags::INVERTED))),
        }
    }

    #[inline]
    fn write_layer_modifiers(&self, write: &mut impl FnMut(&[u8])) {
        let (attr, offered) = (&self.attr, self.event.layer_modifiers(self.layer));
        let has = |modifier| offered.contains(modifier);
        write_digit(write, has(LayerModifiers::U), *b":u=0", (!attr.exclude_user).into());
        write_digit(write, has(LayerModifiers::K), *b":k=0", (!attr.exclude_kernel).into());
        write_digit(write, has(LayerModifiers::H), *b":h=0", (!attr.exclude_hv).into());
        // libpfm4 shows the one field under both names.
        for modifier in [LayerModifier::Period, LayerModifier::Frequency] {
            if attr.sample_period != 0 && modifier.is_in(offered) {
                write_modifier(write, modifier.name().as_bytes(), attr.sample_period);
            }
        }
        write_digit(write, has(LayerModifiers::PRECISE), *b":precise=0", attr.precise_ip);
        write_digit(write, has(LayerModifiers::EXCL), *b":excl=0", attr.exclusive.into());
        write_digit(write, has(LayerModifiers::MG), *b":mg=0", (!attr.exclude_guest).into());
        write_digit(write, has(LayerModifiers::MH), *b":mh=0", (!attr.exclude_host).into());
        write_digit(write, has(LayerModifiers::HW_SMPL), *b":hw_smpl=0", attr.precise_ip);
    }
}

/// Writes a modifier that is offered, with `value` in the place of its 0.
#[inline(always)]
fn write_digit<const N: usize>(write: &mut impl FnMut(&[u8]), is_offered: bool, mut text: [u8; N], value: u8) {
    if is_offered {
        text[N - 1] += value.min(9);
        write(&text);
    }
}

/// `:name=value`. Most names are one letter and most values one digit, which need no loop and no formatter.
#[inline(always)]
fn write_modifier(write: &mut impl FnMut(&[u8]), name: &[u8], value: u64) {
    match (name, value) {
        (&[letter], ..=9) => write(&[b':', letter, b'=', b'0' + value as u8]),
        (_, ..=9) => [b":", name, &[b'=', b'0' + value as u8]].into_iter().for_each(write),
        _ => [b":", name, format!("={value}").as_bytes()].into_iter().for_each(write),
    }
}

impl fmt::Display for Encoding<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut name = Vec::new();
        self.write_full_name(&mut |piece| name.extend_from_slice(piece));
        f.pad(&String::from_utf8_lossy(&name))
    }
}
