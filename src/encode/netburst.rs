//! The Pentium 4's two registers: the ESCR selects an event, and the CCCR configures the counter.

use libpfm_tables::EventFlags;
use libpfm_tables::rows::ModifierRow;

use super::registers::Registers;
use crate::attr::{Levels, PerfAttr};
use crate::error::{ErrorKind, Result};
use crate::pmu::Event;
use crate::resolve::Named;

const TAG_ENABLE: u64 = 1 << 4;
const EVENT_SHIFT: u32 = 25;
/// Enabled, and counting whichever thread is active.
const CCCR_RUNNING: u64 = 1 << 12 | 3 << 16;
const COMPARE: u64 = 1 << 18;

pub(super) fn encode(named: &Named, levels: Levels, registers: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    let event = named.event;
    registers.fill_groups(event).map_err(|error| error.with_kind(ErrorKind::Attribute))?;
    // The table's umask codes are the numbers of bits.
    let bits = registers
        .umasks
        .iter()
        .fold(0, |bits, &position| bits | 1u64 << (event.umask_rows()[usize::from(position)].code.get() & 63));
    let mask = bits & if event.flags().contains(EventFlags::REPLAY) { 0x3 } else { 0xffff };
    let tags = bits >> 16 & 0xf;

    // The level modifiers were written over the low bits of the event's code.
    registers.write_levels(event, levels);
    let thread_levels = registers.codes[0] & 3;
    let escr = thread_levels | thread_levels << 2 | if tags != 0 { TAG_ENABLE } else { 0 } | tags << 5 | mask << 9;
    let comparison = registers.codes[1];
    let cccr = comparison | CCCR_RUNNING | (event.code() >> 8 & 7) << 13 | if comparison != 0 { COMPARE } else { 0 };

    registers.set_codes([escr | (event.code() & 0x3f) << EVENT_SHIFT, cccr, 0, 0]);
    attr.config = (escr | u64::from(event.detail().number.get()) << EVENT_SHIFT) << 32 | cccr;
    Ok(())
}

/// libpfm4 prints them in an order of their own, and with the levels even where the layer does not list those.
pub(super) fn modifiers_in_full_name(event: Event<'_>) -> impl Iterator<Item = &ModifierRow> {
    let [user, kernel, complement, edge, threshold] = [0, 1, 2, 3, 4];
    [kernel, user, edge, complement, threshold].into_iter().map(move |position| &event.modifier_rows()[position])
}
