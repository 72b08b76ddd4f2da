//! Checks a group: each member on its own device, and then all together.

use std::rc::Rc;

use libpfm_tables::CounterSet;
use libpfm_tables::driver::Action;
use libpfm_tables::layout::x86;

use super::check::{Check, Verdict};
use super::placement::{Misfit, Needs, Search, place};
use super::route::{Route, is_generic, is_kernels_own, route};
use super::unit::{Generic, Unit};
use super::{event, privilege};
use crate::attr::{PerfAttr, TYPE_HARDWARE};
use crate::error::Result;
use crate::kernel::Device;
use crate::pmu::PmuSet;

/// Checks groups on one host. It keeps what it has read of the devices, so it serves one request.
pub(crate) struct Checker<'a> {
    pmus: &'a PmuSet,
    units: Vec<Rc<Unit<'a>>>,
    paranoid: Option<i32>,
    has_watchdog: Option<bool>,
}

struct Member<'a> {
    /// As its driver sees it: for a generic event, with the driver's own config.
    attr: PerfAttr,
    unit: Option<Rc<Unit<'a>>>,
    /// Empty if we cannot tell.
    ways: Vec<Needs<'a>>,
    check: Check,
}

impl<'a> Checker<'a> {
    pub fn new(pmus: &'a PmuSet) -> Self {
        let host = pmus.kernel().host();
        Self { pmus, units: Vec::new(), paranoid: host.perf_event_paranoid(), has_watchdog: host.has_nmi_watchdog() }
    }

    /// A check for each attr. The first leads the others.
    pub fn check(&mut self, group: &[PerfAttr]) -> Result<Vec<Check>> {
        let mut members = group.iter().map(|attr| self.member(attr)).collect::<Result<Vec<_>>>()?;
        check_leader(&mut members);
        let hardware = members.iter().filter(|it| !is_kernels_own(&it.attr)).filter_map(|it| it.unit.as_ref());
        let mut units: Vec<_> =
            hardware.filter(|unit| !unit.rules().any(|rule| rule.action == Action::JoinsAnyGroup)).cloned().collect();
        units.dedup_by_key(|unit| unit.name);
        if let [first, second, ..] = &units[..] {
            let reason =
                format!("a group holds one PMU's events, not {}'s and {}'s; split it", first.name, second.name);
            members.iter_mut().for_each(|member| member.check.find(Verdict::Refused, &reason));
            units.clear();
        }
        // Breakpoints have registers of their own.
        units.extend(members.iter().filter_map(|it| it.unit.clone()).find(|unit| unit.name == "breakpoint"));
        for unit in units.iter().filter(|unit| unit.has_rules()) {
            self.check_fit(unit, &mut members)?;
        }
        Ok(members.into_iter().map(|member| member.check).collect())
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
        let unit = match route(self.pmus, attr)? {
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
        };
        let mut member = Member { attr: *attr, unit, ways: Vec::new(), check };
        self.judge(&mut member)?;
        Ok(member)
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
            match own.generic(attr.type_, attr.config & u64::from(u32::MAX))? {
                Generic::Config(config) => attr.set_words([config, 0, 0, 0]),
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
        let are_known = usable.is_empty() || own.counters.is_some();
        check.counters = (are_known && !ways.is_empty()).then_some(usable);
        Ok(())
    }

    fn check_fit(&self, unit: &Rc<Unit<'a>>, members: &mut [Member<'a>]) -> Result<()> {
        let on_unit = |member: &&Member| member.unit.as_ref().is_some_and(|own| Rc::ptr_eq(own, unit));
        let own: Vec<_> = members.iter().filter(on_unit).filter(|it| it.check.verdict != Verdict::Refused).collect();
        let mut events: Vec<_> = own.iter().map(|member| &member.ways[..]).filter(|ways| !ways.is_empty()).collect();
        let on_counters = events.iter().filter(|ways| !ways[0].counters.is_empty()).count();
        let search = unit.rules().find_map(|rule| match rule.action {
            Action::InOrder { is_downward } => Some(if is_downward { Search::Downward } else { Search::Upward }),
            _ => None,
        });
        let search = search.unwrap_or(Search::Full);
        let is_count_unknown = unit.counters.is_none() || unit.may_have_more_counters;
        let unknown = || (Verdict::Unknown, format!("we cannot tell whether {} has counters enough", unit.name));
        let (mut finding, mut warning) = (None, None);
        match place(&events, search) {
            Err(Misfit::Counters { .. }) if is_count_unknown => finding = Some(unknown()),
            Err(misfit) => finding = Some((Verdict::Refused, explain(misfit, unit.name))),
            Ok(_) if own.len() > 1 && events.len() < own.len() => finding = Some(unknown()),
            Ok(_) if on_counters > 1 && unit.counters.is_none() => finding = Some(unknown()),
            Ok(_) => {
                let watchdog = self.watchdog(unit)?;
                events.insert(0, &watchdog);
                if !watchdog.is_empty() && place(&events, search).is_err() {
                    let when = if self.has_watchdog.is_some() { "while" } else { "if" };
                    warning = Some(format!(
                        "the group never runs {when} the NMI watchdog holds a counter; \
                         leave out an event, or set kernel.nmi_watchdog to 0"
                    ));
                }
            }
        }
        for member in members {
            finding.iter().for_each(|(verdict, reason)| member.check.find(*verdict, reason));
            warning.iter().for_each(|warning| member.check.warn(warning));
        }
        Ok(())
    }

    /// The ways in which the NMI watchdog counts its cycles on this unit, if it may.
    fn watchdog(&self, unit: &Unit<'a>) -> Result<Vec<Needs<'a>>> {
        let may_run = self.has_watchdog != Some(false) && unit.rules().any(|rule| rule.action == Action::Watchdog);
        match unit.generic(TYPE_HARDWARE, 0)? {
            Generic::Config(config) if may_run => {
                event::judge(unit, &PerfAttr { config, ..PerfAttr::default() }, &mut Check::new(Verdict::Ok, ""))
            }
            _ => Ok(Vec::new()),
        }
    }
}

/// What only a leader may have, and the members that need a certain leader.
fn check_leader(members: &mut [Member]) {
    let Some(leader) = members.first().map(|leader| (leader.attr, leader.check.device.clone())) else { return };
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
            }
            led.push(attr.config);
        }
    }
}

fn explain(misfit: Misfit, device: &str) -> String {
    match misfit {
        Misfit::Counters { needed, among } => {
            format!("the group needs {needed} counters among {among} of {device}, which are {}; split it", among.len())
        }
        Misfit::Halved { most } => {
            format!("with SMT, an erratum leaves only {most} general counters to a group with these events; split it")
        }
        Misfit::Order => {
            format!("{device} never moves an event to make room; put those with the fewest counters first")
        }
        Misfit::Shared { name, values } => {
            let name = name.replace('_', " ");
            format!("the group needs {values} different values for the {name} of {device}, which holds fewer; split it")
        }
    }
}
