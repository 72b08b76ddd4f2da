//! The boxes of Intel's uncores: a control register and up to two filters, whose fields the tables give.

use libpfm_tables::layout::{intel_uncore, x86};
use libpfm_tables::{EventFlags, ModifierFlags, PmuFlags};

use super::registers::Registers;
use crate::attr::PerfAttr;
use crate::error::{Cause, ErrorKind, Fault, Result};
use crate::resolve::Named;

/// The lookups in the last-level cache, and the inserts into and occupancy of the table of requests.
const FILTERED_EVENTS: std::ops::RangeInclusive<u64> = 0x34..=0x36;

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
    registers.set_codes([control, filter0, filter1, 0]);
    registers.count = registers.count.max(1 + usize::from(forces_filter0));

    let flags = event.pmu.flags();
    let packs = flags.contains(PmuFlags::CHA_PACKING)
        || (flags.contains(PmuFlags::CBOX_PACKING) && x86::UMASK.read(control) & 1 == 1);
    attr.config = control;
    match registers.count {
        1 => {}
        2 => attr.config1 = filter0,
        _ if packs && FILTERED_EVENTS.contains(&x86::EVENT.read(control)) => {
            attr.config1 = filter0 | intel_uncore::FILTER1.place(filter1)
        }
        _ => (attr.config1, attr.config2) = (filter0, filter1),
    }
    Ok(())
}
