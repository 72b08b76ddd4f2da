//! Writes an encoding's full name, libpfm4's `fstr`.

use std::fmt::{self, Write};

use libpfm_tables::rows::ModifierRow;
use libpfm_tables::{Encoder, ModifierFlags};

use super::Encoding;
use crate::Layer;
use crate::layer::{self, LayerModifier};

impl Encoding<'_> {
    /// Writes what `Display` does, without the cost of a formatter.
    #[doc(hidden)]
    #[inline]
    pub fn write_full_name(&self, out: &mut impl Write) -> fmt::Result {
        if let Some(written) = &self.written {
            return out.write_str(written);
        }
        let event = self.event;
        out.write_str(event.pmu.name())?;
        out.write_str("::")?;
        match event.pmu.encoder() {
            Encoder::PerfRaw if self.layer == Layer::Raw => write!(out, "r{:x}", self.registers.codes[0])?,
            // libpfm4 names no event here.
            Encoder::PerfRaw | Encoder::Torrent => {}
            _ => self.write_event(out)?,
        }
        if self.registers.takes_no_modifiers() {
            return Ok(());
        }
        if event.pmu.encoder() == Encoder::Netburst {
            // In an order of its own, and with the levels even where the layer does not list them.
            [1, 0, 3, 2, 4]
                .into_iter()
                .try_for_each(|position| self.write_own_modifier(out, position, &event.modifier_rows()[position]))?;
        } else {
            event
                .own_modifiers(self.layer)
                .try_for_each(|(position, row)| self.write_own_modifier(out, position, row))?;
        }
        layer::each(event.layer_modifiers(self.layer)).try_for_each(|modifier| match self.layer_value(modifier) {
            Some(value) => write_setting(out, modifier.name().as_str(), value),
            None => Ok(()),
        })
    }

    #[inline]
    fn write_event(&self, out: &mut impl Write) -> fmt::Result {
        let event = self.event;
        out.write_str(event.name())?;
        let mut positions = self.registers.umasks.clone();
        positions.sort_unstable();
        for umask in positions
            .iter()
            .map(|&position| &event.umask_rows()[usize::from(position)])
            .filter(|umask| !umask.name.is_empty())
        {
            // libpfm4's event of the same name may have such a umask too, so this must read as the vendor's name.
            if !event.row.is_listed() && event.is_vendors() {
                write!(out, ".{}", event.catalog.vendor_spelling(umask))?;
            } else {
                out.write_char(':')?;
                out.write_str(event.catalog.name(umask.name))?;
            }
        }
        self.registers.raw_umask.map_or(Ok(()), |umask| write!(out, ":{:#x}", umask as u32))
    }

    #[inline]
    fn write_own_modifier(&self, out: &mut impl Write, position: usize, row: &ModifierRow) -> fmt::Result {
        let (registers, flags) = (&self.registers, row.flags());
        let value = if flags.contains(ModifierFlags::LATENCY) {
            registers.latency
        } else if flags.contains(ModifierFlags::THRESHOLD) {
            registers.threshold
        } else if row.shown.width == 0
            || (flags.contains(ModifierFlags::ON_DEMAND) && registers.required >> position & 1 == 0)
        {
            return Ok(());
        } else {
            row.shown.read(&registers.codes) ^ u64::from(flags.contains(ModifierFlags::INVERTED))
        };
        write_setting(out, self.event.catalog.name(row.name), value)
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

#[inline]
fn write_setting(out: &mut impl Write, name: &str, value: u64) -> fmt::Result {
    out.write_char(':')?;
    out.write_str(name)?;
    match value {
        0 => out.write_str("=0"),
        1 => out.write_str("=1"),
        _ => write!(out, "={value}"),
    }
}

impl fmt::Display for Encoding<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write_full_name(f)
    }
}
