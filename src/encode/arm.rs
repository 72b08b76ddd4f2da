//! Arm's event type register. Linux takes the event's number alone, and sets the levels by itself.

use super::registers::Registers;
use crate::attr::{Levels, PerfAttr};
use crate::error::Result;
use crate::resolve::Named;

pub(super) fn encode(named: &Named, levels: Levels, registers: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    registers.write_levels(named.event, levels);
    attr.config = named.event.code();
    Ok(())
}
