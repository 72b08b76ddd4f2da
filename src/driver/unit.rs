//! One device, with the rules of its driver.

use libpfm_tables::driver::{Action, AttrField, AttrTest, Operand, Rule, StandsFor};
use libpfm_tables::{CounterSet, parse_number};

use super::lists::Lists;
use super::other_systems;
use super::rules::rules_for;
use super::shared_device::{Sharer, sharers};
use crate::attr::{PerfAttr, TYPE_HARDWARE};
use crate::error::Result;
use crate::kernel::Device;
use crate::pmu::{Pmu, PmuSet};
use crate::syntax::{generic_event, generic_name};

pub(super) struct Unit<'a> {
    pub pmus: &'a PmuSet,
    pub name: &'a str,
    /// None where sysfs does not show it.
    pub device: Option<Device<'a>>,
    /// None if we do not know its driver.
    rules: Option<Vec<&'a Rule>>,
    /// The numbers in the files that its rules compare with.
    limits: Vec<(&'a str, u64)>,
    /// Empty unless its rules look codes up.
    lists: Lists<'a>,
    /// The kinds of Arm core that it covers, if they are several.
    pub sharers: Vec<Sharer<'a>>,
    pub counters: Option<CounterSet>,
    pub may_have_more_counters: bool,
    pub is_system_wide: bool,
}

/// What the driver makes of a generic event.
pub(super) enum Generic {
    Config(u64),
    Lacking,
    Unknown,
}

/// The counters that Linux has for a PMU's events, if a rule tells.
pub(crate) fn counters_of(pmu: Pmu) -> Result<Option<CounterSet>> {
    let (device, elsewhere) = (pmu.device()?, other_systems::device_of(pmu.set().machine().system));
    let Some(name) = device.map(Device::name).or(elsewhere.filter(|_| pmu.is_core())) else { return Ok(None) };
    let unit = Unit::new(pmu.set(), name, device)?;
    Ok(unit.counters.filter(|_| !unit.may_have_more_counters))
}

impl<'a> Unit<'a> {
    pub fn new(pmus: &'a PmuSet, name: &'a str, device: Option<Device<'a>>) -> Result<Self> {
        let rules = rules_for(pmus, name, device)?;
        let read = |path| device.map_or(Ok(None), |device| device.read(path));
        let mut limits = Vec::new();
        for test in rules.iter().flatten().flat_map(|rule| &rule.on_attr) {
            if let AttrTest::Above(_, path) = test {
                limits.extend(read(path)?.and_then(|text| parse_number(&text)).map(|limit| (path.as_str(), limit)));
            }
        }
        let mut tests = rules.iter().flatten().flat_map(|rule| &rule.on_attr);
        let lists = match device {
            Some(device) if tests.any(|test| matches!(test, AttrTest::Listed { .. })) => Lists::read(pmus, device)?,
            _ => Lists::without_sysfs(other_systems::owner(pmus, name)),
        };
        let has = rules.iter().flatten().find_map(|rule| match rule.action {
            Action::Has { counters, is_least } => Some((counters.or_else(|| counters_in_cpuid(pmus))?, is_least)),
            _ => None,
        });
        let (counters, may_have_more_counters) = (has.map(|(set, _)| set), has.is_some_and(|(_, is_least)| is_least));
        let is_system_wide = device.map_or(Ok(false), Device::is_system_wide)?;
        let sharers = sharers(pmus, device)?;
        Ok(Self { pmus, name, device, rules, limits, lists, sharers, counters, may_have_more_counters, is_system_wide })
    }

    pub fn has_rules(&self) -> bool {
        self.rules.is_some()
    }

    /// Whether these counters are all that an event which may use them has.
    pub fn knows_counters_for(&self, usable: CounterSet) -> bool {
        self.counters.is_some_and(|all| !self.may_have_more_counters || all.general() & !usable.general() != 0)
    }

    pub fn rules(&self) -> impl Iterator<Item = &'a Rule> {
        self.rules.iter().flatten().copied()
    }

    /// What its rules say of this attr, in their order.
    pub fn actions_for(&self, attr: &PerfAttr) -> impl Iterator<Item = &'a Action> {
        self.rules().filter(move |rule| self.holds(rule, attr)).map(|rule| &rule.action)
    }

    pub fn holds(&self, rule: &Rule, attr: &PerfAttr) -> bool {
        rule.on_attr.iter().all(|test| match test {
            AttrTest::In(operand, ranges) => ranges.iter().any(|range| range.contains(&read(*operand, attr))),
            AttrTest::NotIn(operand, ranges) => !ranges.iter().any(|range| range.contains(&read(*operand, attr))),
            AttrTest::Above(operand, path) => {
                self.limits.iter().any(|(file, limit)| file == path && read(*operand, attr) > *limit)
            }
            AttrTest::Listed { field, lists, is_negated } => {
                lists.iter().any(|list| self.lists.has(*list, *field, attr.config)) != *is_negated
            }
        })
    }

    /// The kernel lists the generic events that a core has. A rule speaks for those that it never lists.
    pub fn generic(&self, perf_type: u32, config: u64) -> Result<Generic> {
        let listed = |name: &str| self.device.map_or(Ok(None), |device| device.event(name.as_bytes()));
        if listed("cpu-cycles")?.is_some() {
            // perf has a longer name for these two than the kernel.
            let name = generic_name(perf_type, config).unwrap_or_default().replace("idle-", "stalled-");
            match listed(&name)? {
                Some(event) => return Ok(event.words()?.map_or(Generic::Unknown, |[own, ..]| Generic::Config(own))),
                None if perf_type == TYPE_HARDWARE => return Ok(Generic::Lacking),
                None => {}
            }
        }
        let is_it = |name: &String| generic_event(name.as_bytes()) == Some((perf_type, config));
        let stated = self.rules().find_map(|rule| match &rule.action {
            Action::Generic { name, stands_for } if name.as_ref().is_none_or(is_it) => Some(match stands_for {
                StandsFor::Config(own) => Generic::Config(*own),
                StandsFor::Itself => Generic::Config(config),
                StandsFor::Nothing => Generic::Lacking,
            }),
            _ => None,
        });
        Ok(stated.unwrap_or(Generic::Unknown))
    }
}

/// Leaf 0xA also tells how many counters SMT or a hypervisor has left.
fn counters_in_cpuid(pmus: &PmuSet) -> Option<CounterSet> {
    let [eax, _, ecx, edx] = pmus.machine().perfmon_leaf;
    let lowest = |count: u32| !u64::MAX.unbounded_shl(count);
    let fixed = match eax & 0xff {
        0 => return None,
        1 => 0,
        // Early parts report too few, and Linux knows better.
        2..=4 => lowest((edx & 0x1f).max(3)),
        _ => lowest(edx & 0x1f) | u64::from(ecx),
    };
    Some(CounterSet::new(lowest(eax >> 8 & 0xff), fixed))
}

fn read(operand: Operand, attr: &PerfAttr) -> u64 {
    let field = match operand {
        Operand::Bits(format) => return format.read(attr.words()[format.word]),
        Operand::Field(field) => field,
    };
    let levels = [attr.exclude_user, attr.exclude_kernel, attr.exclude_hv];
    let others = [attr.exclude_idle, attr.exclude_host, attr.exclude_guest];
    match field {
        AttrField::Type => attr.type_.into(),
        AttrField::Config4 => attr.config4,
        AttrField::Precise => attr.precise_ip.into(),
        AttrField::Sampling => (attr.sample_period != 0).into(),
        AttrField::Freq => attr.freq.into(),
        AttrField::Period | AttrField::PeriodMod16 if attr.freq => 0,
        AttrField::PeriodMod16 => attr.sample_period % 16,
        AttrField::Period => attr.sample_period,
        AttrField::BpType => attr.bp_type.into(),
        AttrField::Exclude => (levels.contains(&true) || others.contains(&true)).into(),
        AttrField::ExcludeUser => attr.exclude_user.into(),
        AttrField::ExcludeKernel => attr.exclude_kernel.into(),
        AttrField::ExcludeHv => attr.exclude_hv.into(),
        AttrField::ExcludeIdle => attr.exclude_idle.into(),
        AttrField::ExcludeHost => attr.exclude_host.into(),
        AttrField::ExcludeGuest => attr.exclude_guest.into(),
    }
}
