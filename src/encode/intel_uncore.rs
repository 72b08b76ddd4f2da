//! The boxes of Intel's uncores: a control register and up to two filters, whose fields the tables give.

use libpfm_tables::layout::{intel_uncore, x86};
use libpfm_tables::{EventFlags, ModifierFlags, PmuFlags, UmaskFlags};

use super::intel_uncore_driver;
use super::registers::Registers;
use crate::attr::{Layer, PerfAttr};
use crate::error::{Cause, ErrorKind, Fault, Result};
use crate::resolve::Named;

#[inline]
pub(super) fn encode(named: &Named, registers: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    let event = named.event;
    registers.check_locks(named)?;
    if registers.needed_groups & !registers.named_groups != 0 {
        return Err(Cause::UmaskNeedsAnother.into());
    }
    registers.fill_groups(event)?;
    if !event.umask_rows().is_empty() && registers.umasks.is_empty() && !registers.has_raw_umask {
        return Err(Fault::from(Cause::MissingUmask).with_kind(ErrorKind::Attribute));
    }
    let written_with = |flag| {
        let rows = event.modifier_rows().iter().enumerate().filter(|(_, row)| row.flags().contains(flag));
        if registers.written == 0 {
            0
        } else {
            rows.fold(0, |bits, (position, _)| bits | 1 << position) & registers.written
        }
    };
    if written_with(ModifierFlags::ON_DEMAND) & !registers.required != 0 {
        return Err(Cause::ModifierNeedsUmask.into());
    }
    let forces_filter0 =
        written_with(ModifierFlags::FORCES_FILTER0) != 0 || event.flags().contains(EventFlags::ALWAYS_FILTER0);
    let detail = event.detail();
    if (registers.required | detail.requires.get()) & !registers.written != 0 {
        return Err(Cause::MissingModifier.into());
    }

    let control = registers.selected() | x86::UMASK_CODE.place(registers.umask_code);
    let filter0 = registers.codes[1] | registers.extra[0];
    let filter1 =
        Some(registers.codes[2] | registers.extra[1]).filter(|bits| *bits != 0).unwrap_or(detail.extra[1].get());
    let mut codes = [control, filter0, filter1, 0];
    let is_verbatim = registers.named_flags.contains(UmaskFlags::VERBATIM);
    if named.layer != Layer::Raw && !is_verbatim {
        intel_uncore_driver::adapt(event, registers, &mut codes)?;
    }
    registers.set_codes(codes);
    registers.count = registers.count.max(1 + u8::from(forces_filter0));

    let [control, filter0, filter1, _] = codes;
    attr.config = control;
    match registers.count {
        1 => {}
        2 => attr.config1 = filter0,
        _ if !is_verbatim && event.pmu.flags().intersects(PmuFlags::CHA_PACKING | PmuFlags::CBOX_PACKING) => {
            attr.config1 = filter0 | intel_uncore::FILTER1.place(filter1)
        }
        _ => (attr.config1, attr.config2) = (filter0, filter1),
    }
    Ok(())
}
