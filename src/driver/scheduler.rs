//! What the planner needs of a driver: what each event asks for, and an order in which a set of them gets counters.

use std::hash::BuildHasher;

use libpfm_tables::CounterSet;
use libpfm_tables::driver::{Action, Order};
use libpfm_tables::layout::x86;
use rustc_hash::FxBuildHasher;

use super::fit;
use super::member::Member;
use super::obstacle::Obstacle;
use super::placement::{Misfit, Needs, Search, Share, place};
use super::route::is_kernels_own;
use super::unit::Unit;
use crate::error::Result;

/// What an event provides that others need as their leader.
const LEADER: &str = "leader";

/// What one event asks of its device.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Demand<'a> {
    /// Each way to count it. Never empty.
    ways: Vec<Needs<'a>>,
    /// Those of all its ways.
    pub counters: CounterSet,
    /// Other events need it at the head of their group.
    must_lead: bool,
    /// No rule tells which counters it may use, so it is taken to accept any general one.
    pub is_assumed: bool,
    /// It takes a counter, or may, and no rule tells how many the device has.
    pub is_uncounted: bool,
}

/// One device's way to hand out counters.
#[derive(Debug)]
pub(crate) struct Scheduler<'a> {
    pub name: &'a str,
    /// Those that the plan uses. Empty if the device needs none, or if nothing tells how many it has.
    pub counters: CounterSet,
    /// Those of them that a rule knows.
    pub known_counters: CounterSet,
    pub has_rules: bool,
    pub may_have_more_counters: bool,
    /// Whether Linux keeps its events and those of other such devices in separate groups.
    pub needs_own_group: bool,
    search: Search,
    /// The ways in which the NMI watchdog counts here. Empty if it does not.
    watchdog: Vec<Needs<'a>>,
    /// The configs that a group may have only once, as they were met.
    unique_configs: Vec<u64>,
}

impl<'a> Demand<'a> {
    /// Whether it fits beside anything.
    pub fn is_free(&self) -> bool {
        let is_free = |it: &Needs| it.shares.is_empty() && it.pools.is_empty() && it.requires.is_empty();
        self.counters.is_empty() && self.ways.iter().all(is_free)
    }

    pub fn is_paired(&self) -> bool {
        self.ways.iter().all(|way| way.is_paired)
    }

    pub fn takes_from_pool(&self) -> bool {
        !self.ways[0].pools.is_empty()
    }

    /// How many general counters may be in use beside it, if not all.
    pub fn most_general(&self) -> Option<usize> {
        self.ways[0].most_general
    }

    /// Whether another event may need it earlier in its group.
    pub fn provides(&self) -> bool {
        !self.ways[0].provides.is_empty()
    }

    pub fn requires(&self) -> bool {
        !self.ways[0].requires.is_empty()
    }

    /// The name, the value and the registers of each value that it puts in a shared register, whichever way it takes.
    pub fn shares(&self) -> impl Iterator<Item = (&'a str, u64, CounterSet)> {
        let always = self.ways[0].shares.iter().filter(|it| self.ways[1..].iter().all(|way| way.shares.contains(it)));
        always.map(|share| (share.name, share.value, share.registers))
    }

    /// Lets it run only beside events that are given the same `owner`.
    pub fn keep_apart(&mut self, owner: u64) {
        let share = Share { name: "exclusive_use", value: owner, registers: CounterSet::new(1, 0) };
        self.ways.iter_mut().for_each(|way| way.shares.push(share));
    }
}

impl<'a> Scheduler<'a> {
    pub(super) fn new(unit: &Unit<'a>, first: &Member) -> Result<Self> {
        let known_counters = unit.counters.unwrap_or_default();
        let mut counters = known_counters;
        if (unit.counters.is_none() || unit.may_have_more_counters)
            && let Some(owner) = unit.device.map_or(Ok(None), |device| unit.pmus.owner(device))?
        {
            let lowest = known_counters.general().trailing_zeros() % u64::BITS;
            counters = counters | CounterSet::new(!u64::MAX.unbounded_shl(owner.counters()) << lowest, 0);
        }
        let joins_any_group = unit.rules().any(|rule| rule.action == Action::JoinsAnyGroup);
        Ok(Self {
            name: unit.name,
            counters,
            known_counters,
            has_rules: unit.has_rules(),
            may_have_more_counters: unit.may_have_more_counters,
            needs_own_group: !joins_any_group && !is_kernels_own(&first.attr),
            search: fit::search(unit).0,
            watchdog: fit::watchdog(unit)?,
            unique_configs: Vec::new(),
        })
    }

    pub(super) fn demand(&mut self, unit: &Unit<'a>, Member { attr, ways, .. }: &Member<'a>) -> Demand<'a> {
        let general = self.counters & CounterSet::GENERAL;
        let (mut ways, is_assumed) = (ways.clone(), ways.is_empty());
        let is_uncounted = unit.counters.is_none() && (is_assumed || !ways[0].counters.is_empty());
        if is_assumed {
            ways.push(Needs { counters: general, ..Needs::default() });
        }
        // What takes any general counter that we know takes the assumed ones too.
        let any = unit.counters.unwrap_or(CounterSet::GENERAL) & CounterSet::GENERAL;
        for way in ways.iter_mut().filter(|way| !any.is_empty() && any.without(way.counters).is_empty()) {
            way.counters = way.counters.without(CounterSet::GENERAL) | general;
        }
        for action in unit.actions_for(attr) {
            let Action::Leader { reason, .. } = action else { continue };
            // Each such config has a register of its own, which two different attrs cannot share.
            let place = self.unique_configs.iter().position(|config| *config == attr.config).unwrap_or_else(|| {
                self.unique_configs.push(attr.config);
                self.unique_configs.len() - 1
            });
            let (value, registers) = (FxBuildHasher.hash_one(attr), CounterSet::new(1 << (place % 32), 0));
            for way in &mut ways {
                way.shares.push(Share { name: "top-down_metric", value, registers });
                way.requires.push((LEADER, reason));
            }
        }
        let code = x86::SELECTOR.read(attr.config);
        let must_lead = unit.rules().any(|it| matches!(it.action, Action::Leader { code: own, .. } if own == code));
        if must_lead && attr.sample_period == 0 {
            ways.iter_mut().for_each(|way| way.provides.push(LEADER));
        }
        let counters = ways.iter().fold(CounterSet::NONE, |all, way| all | way.counters);
        Demand { ways, counters, must_lead, is_assumed, is_uncounted }
    }

    /// Whether the same events would get the same counters on the other device.
    pub fn works_as(&self, other: &Self) -> bool {
        (self.counters, self.search, &self.watchdog) == (other.counters, other.search, &other.watchdog)
    }

    /// The counters of which the NMI watchdog takes one, if it counts here.
    pub fn watchdog_counters(&self) -> Option<CounterSet> {
        self.watchdog.iter().map(|way| way.counters).reduce(|all, counters| all | counters)
    }

    /// The events by their places, in an order in which they can be opened as a group, each with its counter.
    pub fn arrange(&self, events: &[&Demand<'a>], has_watchdog: bool) -> Result<Vec<(usize, CounterSet)>, Misfit<'a>> {
        let watchdog = (has_watchdog && !self.watchdog.is_empty()).then_some(&self.watchdog[..]);
        let attempt = |order: &[usize], search| {
            let ways: Vec<_> = watchdog.into_iter().chain(order.iter().map(|&at| &events[at].ways[..])).collect();
            let counters = place(&ways, search)?.into_iter().skip(watchdog.iter().len());
            Ok(order.iter().copied().zip(counters).collect::<Vec<_>>())
        };
        let mut order: Vec<_> = (0..events.len()).collect();
        order.sort_unstable_by_key(|&at| (!events[at].must_lead, !events[at].provides(), at));
        match (attempt(&order, self.search), self.search) {
            // If the events come in the order in which the driver hands out counters, each finds its own still free.
            (Err(Misfit::Order), Search::InOrder(direction)) => {
                let mut placed = attempt(&order, Search::Full)?;
                placed.sort_unstable_by_key(|&(at, counter)| (turn_of(counter, direction), at));
                attempt(&placed.iter().map(|(at, _)| *at).collect::<Vec<_>>(), self.search)
            }
            (other, _) => other,
        }
    }

    /// For events that fit: the condition under which they do, if they need a substitute that has one.
    pub fn caveat(&self, events: &[&Demand<'a>], has_watchdog: bool) -> Option<&'a str> {
        let watchdog = (has_watchdog && !self.watchdog.is_empty()).then_some(&self.watchdog[..]);
        events.iter().flat_map(|event| &event.ways).find_map(|way| way.caveat)?;
        let order = self.arrange(events, has_watchdog).ok()?;
        let ways: Vec<_> = watchdog.into_iter().chain(order.iter().map(|(at, _)| &events[*at].ways[..])).collect();
        fit::caveat(&ways, self.search)
    }

    /// Why events do not fit together. None if they do.
    pub fn obstacle(&self, events: &[&Demand<'a>], has_watchdog: bool) -> Option<Obstacle> {
        let misfit = self.arrange(events, has_watchdog).err()?;
        Some(match misfit {
            _ if has_watchdog && self.arrange(events, false).is_ok() => Obstacle::watchdog(true),
            Misfit::Counters { needed, .. } if self.may_have_more_counters || self.known_counters.is_empty() => {
                Obstacle::unknown_counters(self.name, needed)
            }
            other => Obstacle::of(other, self.name),
        })
    }
}

/// Smaller for a counter that the driver tries earlier.
fn turn_of(counter: CounterSet, direction: Order) -> i64 {
    let (general, fixed) = (counter.general(), counter.fixed());
    let upward = i64::from(if fixed == 0 { general.trailing_zeros() } else { u64::BITS + fixed.trailing_zeros() });
    match direction {
        Order::Downward => -upward,
        Order::FixedFirst if fixed != 0 => upward - 2 * i64::from(u64::BITS),
        _ => upward,
    }
}
