//! SPARC's event number, with the mask of the counters that can count it.

use super::registers::Registers;
use crate::attr::PerfAttr;
use crate::error::Result;
use crate::resolve::Named;

pub(super) fn encode(named: &Named, registers: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    let (code, counters) = (named.event.code() | registers.umask_code, named.event.detail().number.get().into());
    registers.set_codes([code, counters, 0, 0]);
    // The table's mask has the lower counter in bit 0. Linux has the upper one there.
    let (lower, upper) = (counters & 1, counters >> 1 & 1);
    attr.config = code << 16 | lower << 1 | upper;
    Ok(())
}
