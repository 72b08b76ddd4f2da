//! Turns counters into items: asks the driver about each, and lets equal encodings share one.

use std::cell::Cell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::problem::{Device, Item, Problem};
use super::wanted::List;
use crate::attr::PerfAttr;
use crate::driver::{Check, Checker, Demand, Verdict, is_generic};
use crate::error::Result;
use crate::expand::Counter;
use crate::memory::Memory;
use crate::pmu::PmuSet;

/// The kernel's group in which an item is opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Group {
    /// The one that a run has for this device and CPU.
    Device(usize, Option<u32>),
    /// The one that this counter of this list leads. It is pinned or exclusive, or has only software events.
    AsWritten {
        list: usize,
        leader: usize,
    },
    Alone,
}

/// What the solver does not need to know of an item.
pub(super) struct Detail {
    /// The list and the counter that asked for it first.
    pub first: (usize, usize),
    pub group: Group,
    pub check: Check,
}

pub(super) struct Items<'a> {
    pub problem: Problem<'a>,
    /// By device and place.
    details: Vec<Vec<Detail>>,
    /// For each list, the item of each counter. One that is not counted has none.
    pub of_counters: Vec<Vec<Option<Item>>>,
}

/// A counter that its driver takes.
struct Accepted<'a> {
    device: usize,
    demand: Demand<'a>,
    check: Check,
    programmed: Option<PerfAttr>,
}

/// An attr, with the CPU and the group that it is opened for.
type Identity = (PerfAttr, Option<u32>, Group);

struct Finder<'a> {
    checker: Checker<'a>,
    memory: Memory,
    items: Items<'a>,
    device_named: FxHashMap<&'a str, usize>,
    by_attr: FxHashMap<Identity, Item>,
    /// The generic events, by what their device is given.
    generic: FxHashMap<(usize, Identity), Item>,
    /// The members of exclusive groups, each with its leader.
    exclusive: FxHashMap<Item, Item>,
}

impl<'a> Items<'a> {
    /// Notes in the lists which events the drivers refuse.
    pub fn find(pmus: &'a PmuSet, lists: &mut [List<'a>], has_watchdog: bool) -> Result<Self> {
        let problem = Problem { devices: Vec::new(), has_watchdog, steps: Cell::new(0) };
        let mut finder = Finder {
            checker: Checker::new(pmus),
            memory: pmus.memory(),
            items: Self { problem, details: Vec::new(), of_counters: Vec::new() },
            device_named: FxHashMap::default(),
            by_attr: FxHashMap::default(),
            generic: FxHashMap::default(),
            exclusive: FxHashMap::default(),
        };
        lists.iter_mut().try_for_each(|list| finder.add_list(list))?;
        finder.keep_exclusive_groups_apart();
        Ok(finder.items)
    }

    pub fn detail(&self, item: Item) -> &Detail {
        &self.details[item.device][item.place]
    }
}

impl<'a> Finder<'a> {
    /// The inner error is why the driver refuses it.
    fn judge(&mut self, counter: &Counter) -> Result<Result<Accepted<'a>, String>> {
        let (judged, devices) = (self.checker.judge_alone(&counter.encoding)?, &mut self.items.problem.devices);
        let judged = match judged {
            Ok(judged) => judged,
            Err(reason) => return Ok(Err(reason)),
        };
        let device = *self.device_named.entry(judged.device()).or_insert(devices.len());
        if device == devices.len() {
            devices.push(Device { scheduler: judged.scheduler()?, demands: Vec::new() });
            self.items.details.push(Vec::new());
        }
        let (demand, programmed) =
            (judged.demand(&mut devices[device].scheduler), judged.programmed(counter.encoding.attr()));
        Ok(Ok(Accepted { device, demand, programmed, check: judged.into_check() }))
    }

    fn add_list(&mut self, list: &mut List) -> Result<()> {
        let mut accepted = Vec::new();
        for (counter, &event) in list.counters.iter().zip(&list.event_of) {
            // A sum that lacks a box would pass for the whole, so one refusal is the whole event's.
            let judged = self.judge(counter)?.map_err(|reason| list.events[event].problem.get_or_insert(reason));
            self.memory.push(&mut accepted, judged.ok())?;
        }
        self.check_pinned_groups(list)?;
        let is_broken_metric = list.is_broken_metric();
        let is_counted = |at: usize| !is_broken_metric && list.events[list.event_of[at]].problem.is_none();
        // For each leader: how many it leads, and the first of their devices that needs a group of its own.
        let mut groups = vec![(0, None); list.counters.len()];
        for (at, counter) in list.counters.iter().enumerate().filter(|(at, _)| is_counted(*at)) {
            let (size, device) = &mut groups[counter.leader];
            *size += 1;
            *device = device.or(accepted[at].as_ref().and_then(|it| self.if_it_needs_a_group(it.device)));
        }
        let (number, mut items) = (self.items.of_counters.len(), Vec::new());
        for (at, (counter, accepted)) in list.counters.iter().zip(accepted).enumerate() {
            // An added leader goes with the first event of its group, which the others may outlive.
            let is_needed = is_counted(at) || (counter.is_added && groups[at].0 > 0);
            let &PerfAttr { pinned, exclusive, .. } = list.counters[counter.leader].encoding.attr();
            self.by_attr.try_reserve(1)?;
            let item = accepted.filter(|_| is_needed).map(|accepted| {
                let (size, of_others) = groups[counter.leader];
                let group = match self.if_it_needs_a_group(accepted.device).or(of_others) {
                    Some(device) if !pinned && !exclusive => Group::Device(device, counter.encoding.cpu()),
                    _ if size == 1 => Group::Alone,
                    _ => Group::AsWritten { list: number, leader: counter.leader },
                };
                self.item(counter, accepted, (number, at), group, list.metric.is_some())
            });
            self.memory.push(&mut items, item)?;
            self.exclusive.extend(item.zip(items[counter.leader]).filter(|_| exclusive));
        }
        self.items.of_counters.push(items);
        Ok(())
    }

    /// A metric also takes a generic event that was asked for, such as `cycles`, for the core's own.
    fn item(
        &mut self,
        counter: &Counter,
        accepted: Accepted<'a>,
        first: (usize, usize),
        group: Group,
        is_metrics: bool,
    ) -> Item {
        let (attr, cpu, device) = (*counter.encoding.attr(), counter.encoding.cpu(), accepted.device);
        let programmed = accepted.programmed.map(|programmed| (device, (programmed, cpu, group)));
        if let Some(item) = programmed.filter(|_| is_metrics).and_then(|key| self.generic.get(&key)) {
            return *item;
        }
        *self.by_attr.entry((attr, cpu, group)).or_insert_with(|| {
            let item = Item { device, place: self.items.details[device].len() };
            self.items.problem.devices[device].demands.push(accepted.demand);
            self.items.details[device].push(Detail { first, group, check: accepted.check });
            self.generic.extend(programmed.filter(|_| is_generic(&attr)).map(|key| (key, item)));
            item
        })
    }

    fn if_it_needs_a_group(&self, device: usize) -> Option<usize> {
        self.items.problem.devices[device].scheduler.needs_own_group.then_some(device)
    }

    /// Only a leader may be pinned or exclusive, so such a group is opened just as it is written.
    fn check_pinned_groups(&mut self, List { counters, event_of, events, .. }: &mut List) -> Result<()> {
        let is_special = |counter: &&Counter| counter.encoding.attr().pinned || counter.encoding.attr().exclusive;
        let mut groups: BTreeMap<_, _> = counters.iter().filter(is_special).map(|it| (it.leader, Vec::new())).collect();
        for (at, counter) in counters.iter().enumerate().filter(|(at, _)| events[event_of[*at]].problem.is_none()) {
            groups.entry(counter.leader).and_modify(|members| members.push(at));
        }
        for members in groups.into_values().filter(|members| members.len() > 1) {
            let checks =
                self.checker.check(&members.iter().map(|&at| *counters[at].encoding.attr()).collect::<Vec<_>>())?;
            if let Some(check) = checks.iter().find(|check| check.verdict == Verdict::Refused) {
                members.iter().for_each(|&at| events[event_of[at]].problem = Some(check.reason.clone()));
            }
        }
        Ok(())
    }

    /// An exclusive group runs only while no other has a counter of its device.
    fn keep_exclusive_groups_apart(&mut self) {
        for (device, Device { scheduler, demands }) in self.items.problem.devices.iter_mut().enumerate() {
            if scheduler.needs_own_group && self.exclusive.keys().any(|item| item.device == device) {
                for (place, demand) in demands.iter_mut().enumerate() {
                    let leader = self.exclusive.get(&Item { device, place });
                    demand.keep_apart(leader.map_or(0, |leader| leader.place as u64 + 1));
                }
            }
        }
    }
}
