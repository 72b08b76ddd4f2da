//! AMD's performance control register, for cores and for the units that they share.

use libpfm_tables::EventFlags;

use super::intel::{KERNEL, RUNNING, USER, level_bits};
use super::registers::Registers;
use crate::resolve::request::Request;
use crate::{Event, Levels, PerfAttr, Result};

const GUEST_ONLY: u64 = 1 << 40;
const HOST_ONLY: u64 = 1 << 41;

/// The bits that say which event is counted.
#[inline(always)]
pub(super) fn selection(event: Event, number: u64, mask: u64) -> u64 {
    // A vendor's umask also holds the slice and thread enables; libpfm4 cuts its own to eight bits.
    let mask = if event.flags().contains(EventFlags::EXACT) { mask } else { mask & 0xff };
    number & 0xff | (number >> 8 & 0xf) << 32 | mask << 8
}

#[inline]
pub(super) fn encode(request: &Request, levels: Levels, registers: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    let event = request.event;
    registers.check_locks(request)?;
    registers.fill_groups(event)?;

    let selection = selection(event, registers.select.unwrap_or(event.code()), registers.mask);
    let mut modifiers = registers.codes[0] & !0xffff;
    if !registers.names_levels(event) {
        modifiers |= level_bits(levels) | if levels.contains(Levels::HYPERVISOR) { HOST_ONLY } else { 0 };
    }
    registers.codes[0] = selection | modifiers | RUNNING;
    attr.config = selection | modifiers & !(USER | KERNEL | GUEST_ONLY | HOST_ONLY);
    if registers.extra[0] != 0 {
        (registers.codes[1], registers.count, attr.config1) = (registers.extra[0], 2, registers.extra[0]);
    }
    Ok(())
}
