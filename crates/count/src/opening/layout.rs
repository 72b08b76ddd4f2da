//! The counters to open for some runs of a schedule, in order, and the groups that they join.

use std::ops::Range;

use libpfm::PerfAttr;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::kernel::TYPE_SOFTWARE;
use crate::schedule::{Planned, Schedule, Spec};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Group {
    /// The plan's, by its run and its leader's place there, or one tie of it. A member that the kernel refuses may leave it.
    Planned { run: usize, leader: usize, tie: Option<usize> },
    /// Software events that would each stand alone. They need no counter, so nothing is lost by reading them at once.
    Software,
    /// A list's own, by its leader's slot. It stands or falls as it was written.
    Written(usize),
    /// The same, if it has `:W` and has fallen. Each member stands alone where it can.
    Broken(usize),
}

/// One counter to open.
pub(super) struct Slot<'a> {
    pub spec: &'a Spec,
    pub at_user_level: Option<&'a PerfAttr>,
    pub group: Group,
}

#[derive(Default)]
pub(super) struct Layout<'a> {
    pub slots: Vec<Slot<'a>>,
    /// The slot that each written counter reads.
    pub slot_of: FxHashMap<usize, usize>,
}

/// How some runs are opened.
pub(super) struct Choice {
    pub runs: Range<usize>,
    /// Whether counters that only fill a run share its groups.
    pub has_whole_groups: bool,
    pub joins_software: bool,
    /// The leaders of the written groups that are opened as they were written, and not by the plan.
    pub as_written: FxHashSet<usize>,
    /// Those of them that are broken up.
    pub broken: FxHashSet<usize>,
}

impl Choice {
    fn group_of(&self, run: usize, counters: &[Planned], place: usize) -> Group {
        let Planned { spec, tie } = &counters[place];
        // A group's members stand together.
        let is_alone = spec.leader == place && counters.get(place + 1).is_none_or(|next| next.spec.leader != place);
        let is_plain = spec.cpus.is_empty() && !spec.attr.pinned && !spec.attr.exclusive;
        if self.joins_software && is_alone && is_plain && spec.attr.type_ == TYPE_SOFTWARE {
            return Group::Software;
        }
        Group::Planned { run, leader: spec.leader, tie: (!self.has_whole_groups).then_some(*tie) }
    }
}

impl<'a> Layout<'a> {
    /// `events` are those of the chosen runs.
    pub fn new(schedule: &'a Schedule, events: &[usize], choice: &Choice) -> Self {
        let counters =
            events.iter().flat_map(|&event| schedule.events[event].counters.iter().map(move |&at| (event, at)));
        let (as_written, planned): (Vec<_>, Vec<_>) =
            counters.partition(|&(_, at)| choice.as_written.contains(&schedule.written[at].spec.leader));
        let mut layout = Self::default();
        let given_up = as_written.iter().filter_map(|&(_, at)| schedule.written[at].place).collect();
        layout.add_planned(schedule, planned.into_iter().map(|(_, at)| at), &given_up, choice);
        layout.add_written(schedule, &as_written, choice);
        layout
    }

    /// `given_up` are the places in the plan of the counters that are opened as written.
    fn add_planned(
        &mut self,
        Schedule { runs, written, .. }: &'a Schedule,
        counters: impl Iterator<Item = usize>,
        given_up: &FxHashSet<(usize, usize)>,
        choice: &Choice,
    ) {
        let (mut readers, mut added_leaders) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
        for (at, (run, place)) in counters.filter_map(|at| Some((at, written[at].place?))) {
            readers.entry((run, place)).or_default().push(at);
            let leader = &written[written[at].spec.leader];
            added_leaders.extend(leader.spec.is_added.then_some(((run, &leader.spec.attr), leader)));
        }
        for (run, counters) in runs.iter().enumerate().filter(|(run, _)| choice.runs.contains(run)) {
            for (place, Planned { spec, .. }) in counters.iter().enumerate() {
                let readers = readers.remove(&(run, place)).unwrap_or_default();
                let leader = added_leaders.get(&(run, &spec.attr)).copied();
                let askers: Vec<_> = readers.iter().map(|&at| &written[at]).chain(leader).collect();
                // Any other counter that nobody reads is there because an event requires it in its group.
                if askers.is_empty() && (spec.is_added || given_up.contains(&(run, place))) {
                    continue;
                }
                self.slot_of.extend(readers.iter().map(|&at| (at, self.slots.len())));
                let at_user_level = askers.iter().find_map(|it| it.at_user_level.as_ref());
                self.slots.push(Slot { spec, at_user_level, group: choice.group_of(run, counters, place) });
            }
        }
    }

    /// Adds the whole group of each counter, which comes with its event. Metrics share their equal groups.
    fn add_written(&mut self, schedule: &'a Schedule, counters: &[(usize, usize)], choice: &Choice) {
        let (written, mut of_metrics) = (&schedule.written, FxHashMap::default());
        for &(event, at) in counters {
            if self.slot_of.contains_key(&at) {
                continue;
            }
            let (leader, next) = (written[at].spec.leader, self.slots.len());
            let members = &written[leader].members;
            let identity: Vec<_> = members.iter().map(|&at| (&written[at].spec.attr, written[at].spec.cpu)).collect();
            let first = if event < schedule.listed { next } else { *of_metrics.entry(identity).or_insert(next) };
            self.slot_of.extend(members.iter().copied().zip(first..));
            if first == next {
                self.slots.extend(members.iter().map(|&at| Slot {
                    spec: &written[at].spec,
                    at_user_level: written[at].at_user_level.as_ref(),
                    group: if choice.broken.contains(&leader) { Group::Broken(first) } else { Group::Written(first) },
                }));
            }
        }
    }
}
