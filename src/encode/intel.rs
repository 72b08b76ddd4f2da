//! Intel's event-select register: cores, and the uncores of Nehalem to Ivy Bridge clients.

use libpfm_tables::{EventFlags, PmuFlags, UmaskFlags};

use super::registers::Registers;
use crate::error::Cause;
use crate::resolve::request::Request;
use crate::{Levels, PerfAttr, Result};

pub(super) const USER: u64 = 1 << 16;
pub(super) const KERNEL: u64 = 1 << 17;
/// The interrupt and enable bits, which Linux sets by itself.
pub(super) const RUNNING: u64 = 1 << 20 | 1 << 22;
const EDGE: u64 = 1 << 18;
const COUNTER_MASK: u64 = 0xff << 24;

const DEFAULT_LATENCY: u64 = 3;
/// The bubble length in the front-end register.
const THRESHOLD_SHIFT: u32 = 8;
const THRESHOLD_BITS: u64 = 0xfff;

#[inline]
pub(super) fn level_bits(levels: Levels) -> u64 {
    (if levels.contains(Levels::USER) { USER } else { 0 }) | if levels.contains(Levels::KERNEL) { KERNEL } else { 0 }
}

/// The register without the bits that Linux sets by itself.
#[inline(always)]
pub(super) fn config(control: u64, filterable: Levels) -> u64 {
    control & !(RUNNING | level_bits(filterable))
}

#[inline]
pub(super) fn encode(request: &Request, levels: Levels, registers: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    let event = request.event;
    registers.check_locks(request)?;
    registers.fill_groups(event)?;
    if registers.named_flags.intersects(UmaskFlags::LAST_GROUP | UmaskFlags::ONLY_WITH_GROUP_0) {
        check_forbidden_groups(request, registers)?;
    }
    let second = second_register(request, registers)?;

    let filterable = Levels::from_bits_retain(event.pmu.instance.row.plm);
    let mut control = registers.selected() | RUNNING;
    if !event.flags().intersects(EventFlags::OFFCORE | EventFlags::FRONTEND) {
        control |= registers.mask << 8;
    }
    if !registers.names_levels(event) {
        control |= level_bits(levels & filterable);
    }
    let is_vendors_edge =
        || event.flags().contains(EventFlags::EXACT) && (event.code() | registers.mask << 8) & EDGE != 0;
    if control & (EDGE | COUNTER_MASK) == EDGE
        && event.pmu.flags().contains(PmuFlags::EDGE_NEEDS_CMASK)
        && !is_vendors_edge()
    {
        return Err(Cause::EdgeNeedsCmask.into());
    }

    registers.codes[0] = control;
    attr.config = config(control, filterable);
    if let Some(second) = second {
        (registers.codes[1], registers.count, attr.config1) = (second, 2, second);
    }
    Ok(())
}

fn check_forbidden_groups(request: &Request, registers: &Registers) -> Result<()> {
    let allowed = registers.named(request.event).fold(u8::MAX, |allowed, umask| match umask.flags() {
        flags if flags.contains(UmaskFlags::LAST_GROUP) => allowed & u8::MAX >> (7 - umask.group),
        flags if flags.contains(UmaskFlags::ONLY_WITH_GROUP_0) => allowed & (1 | 1 << umask.group),
        _ => allowed,
    });
    if registers.named_groups & !allowed == 0 { Ok(()) } else { Err(Cause::UmasksClash.into()) }
}

/// The offcore response, front-end or load latency register, if the event uses one.
#[inline]
fn second_register(request: &Request, registers: &mut Registers) -> Result<Option<u64>> {
    let event = request.event;
    let mut second = event.flags().intersects(EventFlags::OFFCORE | EventFlags::FRONTEND).then_some(registers.mask);
    if event.flags().contains(EventFlags::FRONTEND) && registers.named_flags.contains(UmaskFlags::THRESHOLD) {
        let own = registers.mask >> THRESHOLD_SHIFT & THRESHOLD_BITS;
        if own != 0 && registers.threshold != 0 && registers.threshold != own {
            return Err(Cause::Locked.into());
        }
        registers.threshold = if own != 0 { own } else { registers.threshold.max(1) };
        second = Some(registers.mask | registers.threshold << THRESHOLD_SHIFT);
    }
    if registers.named_flags.contains(UmaskFlags::LATENCY) {
        registers.latency = if registers.latency == 0 { DEFAULT_LATENCY } else { registers.latency };
        return Ok(Some(registers.latency));
    }
    if registers.latency != 0 {
        return Err(Cause::ModifierNeedsUmask.into());
    }
    Ok(second.or(Some(registers.extra[0]).filter(|config1| *config1 != 0)))
}
