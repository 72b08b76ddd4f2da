//! The planner's problem without names: devices, what is asked of each, and whether a set fits.

use std::cell::Cell;

use libpfm_tables::CounterSet;
use smallvec::SmallVec;

use crate::driver::{Demand, Obstacle, Scheduler};

/// One encoding on one device. However often it is asked for, a run counts it once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Item {
    pub device: usize,
    /// Among the device's demands.
    pub place: usize,
}

/// Items that must be in the same run, sorted. A run's items are kept in the same way.
pub(super) type Bundle = Vec<Item>;

pub(super) struct Device<'a> {
    pub scheduler: Scheduler<'a>,
    pub demands: Vec<Demand<'a>>,
}

pub(super) struct Problem<'a> {
    pub devices: Vec<Device<'a>>,
    pub has_watchdog: bool,
    /// The work so far. Searches stop by this and not by the clock, so that a request always gives the same plan.
    pub steps: Cell<usize>,
}

/// What a driver's whole search costs, beside a first look.
const STEPS_OF_A_SEARCH: usize = 10;

pub(super) fn by_device(items: &[Item]) -> impl Iterator<Item = &[Item]> {
    items.chunk_by(|a, b| a.device == b.device)
}

/// Each of these items once.
pub(super) fn sorted<'i>(items: impl IntoIterator<Item = &'i Item>) -> Bundle {
    let mut all: Bundle = items.into_iter().copied().collect();
    all.sort_unstable();
    all.dedup();
    all
}

pub(super) fn contains(run: &[Item], bundle: &[Item]) -> bool {
    bundle.iter().all(|item| run.binary_search(item).is_ok())
}

impl<'a> Problem<'a> {
    pub fn demand(&self, item: Item) -> &Demand<'a> {
        &self.devices[item.device].demands[item.place]
    }

    pub fn demands(&self, items: &[Item]) -> SmallVec<[&Demand<'a>; 16]> {
        items.iter().map(|item| self.demand(*item)).collect()
    }

    /// The counters of which the watchdog takes one in every run.
    pub fn watchdog_counters(&self, device: usize) -> Option<CounterSet> {
        self.devices[device].scheduler.watchdog_counters().filter(|_| self.has_watchdog)
    }

    /// Why the items do not fit one run. None if they do.
    pub fn obstacle(&self, items: &[Item]) -> Option<Obstacle> {
        let on_device =
            |items: &[Item]| self.devices[items[0].device].scheduler.obstacle(&self.demands(items), self.has_watchdog);
        by_device(items).find_map(on_device)
    }

    /// Whether a run that fits still does with this bundle.
    pub fn has_room(&self, run: &[Item], bundle: &[Item]) -> bool {
        by_device(bundle).all(|added| {
            let device = added[0].device;
            let own = &run[run.partition_point(|it| it.device < device)..run.partition_point(|it| it.device <= device)];
            let mut all: SmallVec<[Item; 16]> = own.into();
            all.extend(added.iter().copied().filter(|item| own.binary_search(item).is_err()));
            self.steps.set(self.steps.get() + 1);
            if all.len() == own.len() {
                return true;
            }
            if self.is_plainly_full(&all, own.len()) {
                return false;
            }
            all.sort_unstable();
            self.steps.set(self.steps.get() + STEPS_OF_A_SEARCH);
            self.devices[device].scheduler.arrange(&self.demands(&all), self.has_watchdog).is_ok()
        })
    }

    /// Most runs that are tried are full. This tells so for most of those, without the driver's search.
    fn is_plainly_full(&self, items: &[Item], first_new: usize) -> bool {
        let (demands, watchdog) = (self.demands(items), self.watchdog_counters(items[0].device));
        let is_crowded = |counters: CounterSet| {
            let is_within = |own: CounterSet| !own.is_empty() && own.without(counters).is_empty();
            let wanting = demands.iter().map(|it| it.counters).chain(watchdog);
            wanting.filter(|own| is_within(*own)).count() > counters.len()
        };
        let has_too_many_values = |name: &str| {
            let (mut values, mut registers) = (SmallVec::<[u64; 8]>::new(), CounterSet::NONE);
            for (_, value, own) in demands.iter().flat_map(|it| it.shares()).filter(|share| share.0 == name) {
                values.extend((!values.contains(&value)).then_some(value));
                registers = registers | own;
            }
            values.len() > registers.len()
        };
        let all = demands.iter().fold(CounterSet::NONE, |all, it| all | it.counters);
        is_crowded(all)
            || demands[first_new..]
                .iter()
                .any(|new| is_crowded(new.counters) || new.shares().any(|(name, ..)| has_too_many_values(name)))
    }
}
