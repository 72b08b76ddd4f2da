//! The control register of MIPS, followed by the mask of the counters that can count the event.

use libpfm_tables::layout::mips;

use super::registers::Registers;
use crate::attr::{Levels, PerfAttr};
use crate::error::Result;
use crate::resolve::Named;

/// In an event's code, says that it belongs to the odd counters.
const ON_ODD_COUNTERS: u64 = 0x80;

pub(super) fn encode(named: &Named, levels: Levels, registers: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    let code = named.event.code();
    registers.write_levels(named.event, levels);
    let counters = match code {
        0 | 1 => 0b1111,
        _ if code & ON_ODD_COUNTERS != 0 => 0b1010,
        _ => 0b0101,
    };
    registers.set_codes([registers.codes[0] & mips::LEVELS.bits | mips::EVENT.place(code), counters, 0, 0]);
    attr.config = code;
    Ok(())
}
