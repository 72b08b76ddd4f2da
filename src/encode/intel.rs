//! Intel's event-select register: cores, and the uncores of Nehalem to Ivy Bridge clients.

use libpfm_tables::layout::{intel, x86};
use libpfm_tables::{EventFlags, PmuFlags, UmaskFlags};

use super::registers::Registers;
use crate::attr::{Levels, PerfAttr};
use crate::error::{Cause, Result};
use crate::resolve::Named;

const DEFAULT_LATENCY: u32 = 3;
/// The event that reads the second offcore register, on Atoms and Knights.
const SECOND_OFFCORE: u64 = 0x2b7;

#[inline]
pub(super) fn level_bits(levels: Levels) -> u64 {
    x86::USER.place(levels.contains(Levels::USER).into()) | x86::KERNEL.place(levels.contains(Levels::KERNEL).into())
}

/// Narrows the default `levels` to its own, if a vendor defines the event by one.
#[inline]
pub(super) fn encode(named: &Named, levels: &mut Levels, registers: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    let event = named.event;
    registers.check_locks(named)?;
    registers.fill_groups(event)?;
    if registers.named_flags.intersects(UmaskFlags::LAST_GROUP | UmaskFlags::ONLY_WITH_GROUP_0) {
        check_forbidden_groups(named, registers)?;
    }
    let second = second_register(named, registers)?;

    let filterable = event.pmu.filterable_levels();
    let umask = x86::UMASK_CODE.place(registers.umask_code);
    let mut control = registers.selected() | x86::RUNNING;
    if !event.flags().intersects(EventFlags::OFFCORE | EventFlags::FRONTEND) {
        control |= umask;
    }
    if !registers.names_levels(event) {
        if control & level_bits(Levels::default()) != 0 && event.flags().contains(EventFlags::EXACT) {
            levels.set(Levels::USER, control & x86::USER.bits != 0);
            levels.set(Levels::KERNEL, control & x86::KERNEL.bits != 0);
        }
        control |= level_bits(*levels & filterable);
    }
    let is_vendors_edge = || event.flags().contains(EventFlags::EXACT) && (event.code() | umask) & x86::EDGE.bits != 0;
    if x86::has_bare_edge(control) && event.pmu.flags().contains(PmuFlags::EDGE_NEEDS_CMASK) && !is_vendors_edge() {
        return Err(Cause::EdgeNeedsCmask.into());
    }

    registers.codes[0] = control;
    // Linux sets the levels from the attr's `exclude_` bits.
    attr.config = control & !(x86::RUNNING | level_bits(filterable));
    if let Some(second) = second {
        (registers.codes[1], registers.count, attr.config1) = (second, 2, second);
        // Linux checks the value against the register that the code names, before it would try the other.
        if registers.named_flags.contains(UmaskFlags::SECOND_OFFCORE) {
            attr.config = attr.config & !x86::SELECTOR.bits | SECOND_OFFCORE;
        }
    }
    Ok(())
}

fn check_forbidden_groups(named: &Named, registers: &Registers) -> Result<()> {
    let allowed = registers.named_umasks(named.event).fold(u8::MAX, |allowed, umask| match umask.flags() {
        flags if flags.contains(UmaskFlags::LAST_GROUP) => allowed & u8::MAX >> (7 - umask.group),
        flags if flags.contains(UmaskFlags::ONLY_WITH_GROUP_0) => allowed & (1 | 1 << umask.group),
        _ => allowed,
    });
    if registers.named_groups & !allowed == 0 { Ok(()) } else { Err(Cause::UmasksClash.into()) }
}

/// The offcore response, front-end or load latency register, if the event uses one.
#[inline]
fn second_register(named: &Named, registers: &mut Registers) -> Result<Option<u64>> {
    let event = named.event;
    let mut second =
        event.flags().intersects(EventFlags::OFFCORE | EventFlags::FRONTEND).then_some(registers.umask_code);
    if event.flags().contains(EventFlags::FRONTEND) && registers.named_flags.contains(UmaskFlags::THRESHOLD) {
        let own = intel::BUBBLE_LENGTH.read(registers.umask_code) as u32;
        if own != 0 && registers.threshold != 0 && registers.threshold != own {
            return Err(Cause::Locked.into());
        }
        registers.threshold = if own != 0 { own } else { registers.threshold.max(1) };
        second = Some(registers.umask_code | intel::BUBBLE_LENGTH.place(registers.threshold.into()));
    }
    if registers.named_flags.contains(UmaskFlags::LATENCY) {
        registers.latency = if registers.latency == 0 { DEFAULT_LATENCY } else { registers.latency };
        return Ok(Some(registers.latency.into()));
    }
    // A vendor's name may have the threshold already.
    if registers.latency != 0 && u64::from(registers.latency) != registers.extra[0] {
        return Err(if registers.extra[0] == 0 { Cause::ModifierNeedsUmask } else { Cause::Locked }.into());
    }
    Ok(second.or(Some(registers.extra[0]).filter(|config1| *config1 != 0)))
}
