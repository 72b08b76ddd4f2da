//! Checks a group: each member on its own device, and then all together.

use std::rc::Rc;

use libpfm_tables::CounterSet;
use libpfm_tables::driver::Action;
use libpfm_tables::layout::x86;

use super::check::{Check, Verdict};
use super::harts::check_harts;
use super::judged::Judged;
use super::levels::check_levels;
use super::member::Member;
use super::route::{Route, is_generic, is_kernels_own, route};
use super::unit::{Generic, Unit};
use super::{any_pmu, event, fit, other_systems, privilege};
use crate::attr::{PerfAttr, TYPE_RAW};
use crate::encode::Encoding;
use crate::error::Result;
use crate::host::System;
use crate::kernel::Device;
use crate::memory::Memory;
use crate::pmu::PmuSet;

/// Checks groups on one host. It keeps what it has read of the devices, so it serves one request.
pub(crate) struct Checker<'a> {
    pmus: &'a PmuSet,
    /// Whose rules hold.
    system: System,
    units: Vec<Rc<Unit<'a>>>,
    paranoid: Option<i32>,
    has_watchdog: Option<bool>,
}

impl<'a> Checker<'a> {
    pub fn new(pmus: &'a PmuSet) -> Self {
        let host = pmus.kernel().host();
        let (paranoid, has_watchdog) = (host.perf_event_paranoid(), host.has_nmi_watchdog());
        Self { pmus, system: host.system(), units: Vec::new(), paranoid, has_watchdog }
    }

    /// For the host's processor under a system that is not Linux.
    pub fn under(system: System, pmus: &'a PmuSet) -> Self {
        Self { pmus, system, units: Vec::new(), paranoid: None, has_watchdog: None }
    }

    /// A check for each attr. The first leads the others.
    pub fn check(&mut self, group: &[PerfAttr]) -> Result<Vec<Check>> {
        let memory = self.pmus.memory();
        let mut members = memory.try_collect(group.iter().map(|attr| self.member(attr)))?;
        check_leader(&mut members, memory)?;
        let hardware = members.iter().filter(|it| !is_kernels_own(&it.attr)).filter_map(|it| it.unit.as_ref());
        let mut bound = hardware.filter(|unit| !unit.rules().any(|rule| rule.action == Action::JoinsAnyGroup));
        let mut units = Vec::from_iter(bound.next().cloned());
        if let Some(second) = bound.find(|unit| unit.name != units[0].name) {
            let reason =
                format!("a group holds one PMU's events, not {}'s and {}'s; split it", units[0].name, second.name);
            for member in &mut members {
                member.check.find(Verdict::Refused, &reason);
                memory.check()?;
            }
            units.clear();
        }
        // Breakpoints have registers of their own.
        units.extend(members.iter().filter_map(|it| it.unit.clone()).find(|unit| unit.name == "breakpoint"));
        for unit in units.iter().filter(|unit| unit.has_rules()) {
            fit::check(unit, &mut members, self.has_watchdog)?;
        }
        memory.collect(members.into_iter().map(|member| member.check))
    }

    /// The inner error is why the event is refused.
    pub fn judge_alone(&mut self, encoding: &Encoding) -> Result<Result<Judged<'a>, String>> {
        let mut member = self.member(encoding.attr())?;
        check_harts(self.pmus, encoding.attr(), Some(encoding), &mut member.check);
        check_levels(encoding, &mut member.check);
        Ok(Judged::new(member))
    }

    fn unit(&mut self, name: &'a str, device: Option<Device<'a>>) -> Result<Rc<Unit<'a>>> {
        if let Some(unit) = self.units.iter().find(|unit| unit.name == name) {
            return Ok(unit.clone());
        }
        let unit = Rc::new(Unit::new(self.pmus, name, device)?);
        self.units.push(unit.clone());
        Ok(unit)
    }

    fn member(&mut self, attr: &PerfAttr) -> Result<Member<'a>> {
        let mut check = Check::new(Verdict::Ok, "it opens, and counts what was asked for");
        let unit = match other_systems::device_of(self.system) {
            Some(name) => Some(self.unit(name, None)?),
            None => self.linuxs_unit(attr, &mut check)?,
        };
        if self.system != System::Linux && attr.type_ != TYPE_RAW {
            check.find(Verdict::Refused, format!("{} counts only the cores' own events", self.system));
        }
        let mut member = Member { attr: *attr, unit, ways: Vec::new(), check };
        self.judge(&mut member)?;
        Ok(member)
    }

    fn linuxs_unit(&mut self, attr: &PerfAttr, check: &mut Check) -> Result<Option<Rc<Unit<'a>>>> {
        any_pmu::judge(attr, check);
        Ok(match route(self.pmus, attr)? {
            Route::To(device) => Some(self.unit(device.name(), Some(device))?),
            Route::ToFirstCore(device) => {
                check.warn(format!("it counts only on the CPUs of {}; name each kind of core", device.name()));
                Some(self.unit(device.name(), Some(device))?)
            }
            Route::Unlisted(name) => {
                if !is_kernels_own(attr) {
                    check.find(Verdict::Unknown, "sysfs shows no devices, so the kernel may have no PMU here");
                }
                Some(self.unit(name, None)?)
            }
            Route::Nowhere => {
                check.find(Verdict::Refused, "the kernel has no PMU for this event, as in most virtual machines");
                None
            }
        })
    }

    fn judge(&mut self, Member { attr, unit, ways, check }: &mut Member<'a>) -> Result<()> {
        let Some(mut own) = unit.clone() else { return Ok(()) };
        check.device = Some(own.name.to_owned());
        privilege::warn(&own, attr, self.paranoid, check);
        if !own.has_rules() {
            check.find(Verdict::Unknown, format!("we have no rules for the driver of {}", own.name));
            return Ok(());
        }
        if is_generic(attr) {
            if attr.config >> 32 != 0 && own.rules().any(|rule| rule.action == Action::NoExtendedType) {
                let reason = "this driver takes no device's type in a generic event; name the device's own event";
                check.find(Verdict::Refused, reason);
                return Ok(());
            }
            match own.generic(attr.type_, attr.config & u64::from(u32::MAX))? {
                Generic::Config(config) => attr.config = config,
                Generic::Lacking => {
                    check.find(Verdict::Refused, "the driver lacks this generic event; name one of the core's own");
                    return Ok(());
                }
                Generic::Unknown => {
                    check.find(Verdict::Unknown, "we do not know whether the driver has this generic event");
                    event::judge_without_config(&own, attr, check);
                    return Ok(());
                }
            }
        }
        let forwarded = own.actions_for(attr).find_map(|action| match action {
            Action::Forwards { device, config } => Some((self.pmus.kernel().device_named(device)?, *config)),
            _ => None,
        });
        if let Some((device, config)) = forwarded {
            (own, attr.config) = (self.unit(device.name(), Some(device))?, config);
            (*unit, check.device) = (Some(own.clone()), Some(own.name.to_owned()));
        }
        *ways = event::judge(&own, attr, check)?;
        let usable = ways.iter().fold(CounterSet::NONE, |all, needs| all | needs.counters);
        let are_known = usable.is_empty() || own.knows_counters_for(usable);
        check.counters = (are_known && !ways.is_empty()).then_some(usable);
        Ok(())
    }
}

/// What only a leader may have, and the members that need a certain leader.
fn check_leader(members: &mut [Member], memory: Memory) -> Result<()> {
    let Some(leader) = members.first().map(|leader| (leader.attr, leader.check.device.clone())) else { return Ok(()) };
    let mut led = Vec::new();
    for (place, Member { attr, unit, check, .. }) in members.iter_mut().enumerate() {
        if place > 0 && (attr.pinned || attr.exclusive) {
            check.find(Verdict::Refused, "only a group's leader may be pinned or exclusive; move the modifier there");
        }
        for action in unit.iter().flat_map(|unit| unit.actions_for(attr)) {
            let Action::Leader { code, reason } = action else { continue };
            let is_led = leader.1 == check.device && x86::SELECTOR.read(leader.0.config) == *code;
            if !is_led || leader.0.sample_period != 0 {
                check.find(Verdict::Refused, reason);
            } else if led.contains(&attr.config) {
                check.find(Verdict::Refused, "a group may have this event only once; leave out the second");
            } else {
                memory.push(&mut led, attr.config)?;
            }
        }
        memory.check()?;
    }
    Ok(())
}
