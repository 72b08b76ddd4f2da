//! AMD's performance control register, for cores and for the units that they share.

use libpfm_tables::EventFlags;
use libpfm_tables::layout::{amd, x86};

use super::intel::level_bits;
use super::registers::Registers;
use crate::attr::{Levels, PerfAttr};
use crate::error::Result;
use crate::resolve::Named;

/// Linux sets these from the attr's `exclude_` bits.
const FILTERS: u64 = x86::USER.bits | x86::KERNEL.bits | amd::GUEST_ONLY.bits | amd::HOST_ONLY.bits;

#[inline]
pub(super) fn encode(named: &Named, levels: Levels, registers: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    let event = named.event;
    registers.check_locks(named)?;
    registers.fill_groups(event)?;

    // A vendor's umask also holds the slice and thread enables; libpfm4 cuts its own to eight bits.
    let umask = match event.flags().contains(EventFlags::EXACT) {
        true => x86::UMASK_CODE.place(registers.umask_code),
        false => x86::UMASK.place(registers.umask_code),
    };
    let selector = amd::EVENT.place(registers.select.map_or(event.code(), u64::from)) | umask;
    let mut modifiers = registers.codes[0] & !x86::SELECTOR.bits;
    if !registers.names_levels(event) {
        modifiers |= level_bits(levels) | if levels.contains(Levels::HYPERVISOR) { amd::HOST_ONLY.bits } else { 0 };
    }
    registers.codes[0] = selector | modifiers | x86::RUNNING;
    attr.config = selector | modifiers & !FILTERS;
    if registers.extra[0] != 0 {
        (registers.codes[1], registers.count, attr.config1) = (registers.extra[0], 2, registers.extra[0]);
    }
    Ok(())
}
