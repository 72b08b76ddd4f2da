//! The counters to open for some runs of a schedule, in order, and the groups that they join.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use libpfm::Counter;

use super::schedule::Schedule;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Group {
    /// The plan's, by its run and its leader's place there, or one tie of it. A member that the kernel refuses may leave it.
    Planned { run: usize, leader: usize, tie: Option<usize> },
    /// A list's own, by its leader's slot. It stands or falls as it was written.
    Written(usize),
}

/// One counter to open.
pub(super) struct Slot<'a> {
    pub counter: &'a Counter<'a>,
    pub at_user_level: Option<&'a Counter<'a>>,
    pub group: Group,
    /// The events that read it.
    pub names: Vec<&'a str>,
}

#[derive(Default)]
pub(super) struct Layout<'a> {
    pub slots: Vec<Slot<'a>>,
    /// The slot that each written counter reads.
    pub slot_of: HashMap<usize, usize>,
}

/// How some runs are opened.
pub(super) struct Choice {
    pub runs: Range<usize>,
    /// Whether counters that only fill a run share its groups. Apart, they can take turns if another program holds a counter.
    pub has_whole_groups: bool,
    /// The leaders of the written groups that are opened as they were written, and not by the plan.
    pub as_written: HashSet<usize>,
}

impl<'a> Layout<'a> {
    /// `events` are those of the chosen runs.
    pub fn new(schedule: &'a Schedule, events: &[usize], choice: &Choice) -> Self {
        let counters =
            events.iter().flat_map(|&event| schedule.events[event].counters.iter().map(move |&at| (event, at)));
        let (as_written, planned): (Vec<_>, Vec<_>) =
            counters.partition(|&(_, at)| choice.as_written.contains(&schedule.written[at].counter.leader));
        let mut layout = Self::default();
        let given_up = as_written.iter().filter_map(|&(_, at)| schedule.written[at].place).collect();
        layout.add_planned(schedule, planned.into_iter().map(|(_, at)| at), &given_up, choice);
        layout.add_written(schedule, &as_written);
        layout
    }

    /// `given_up` are the places in the plan of the counters that are opened as written.
    fn add_planned(
        &mut self,
        Schedule { plan, written, .. }: &'a Schedule,
        counters: impl Iterator<Item = usize>,
        given_up: &HashSet<(usize, usize)>,
        choice: &Choice,
    ) {
        let (mut readers, mut added_leaders) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for (at, (run, place)) in counters.filter_map(|at| Some((at, written[at].place?))) {
            readers.entry((run, place)).or_default().push(at);
            let leader = &written[written[at].counter.leader];
            added_leaders.extend(leader.counter.is_added.then(|| ((run, leader.counter.encoding.attr()), leader)));
        }
        for (run, content) in plan.runs.iter().enumerate().filter(|(run, _)| choice.runs.contains(run)) {
            for (place, planned) in content.counters.iter().enumerate() {
                let (counter, readers) = (&planned.counter, readers.remove(&(run, place)).unwrap_or_default());
                let leader = added_leaders.get(&(run, counter.encoding.attr())).copied();
                let askers: Vec<_> = readers.iter().map(|&at| &written[at]).chain(leader).collect();
                // Any other counter that nobody reads is there because an event requires it in its group.
                if askers.is_empty() && (counter.is_added || given_up.contains(&(run, place))) {
                    continue;
                }
                self.slot_of.extend(readers.iter().map(|&at| (at, self.slots.len())));
                let tie = (!choice.has_whole_groups).then_some(planned.tie);
                self.slots.push(Slot {
                    counter,
                    at_user_level: askers.iter().find_map(|it| it.at_user_level.as_ref()),
                    group: Group::Planned { run, leader: counter.leader, tie },
                    names: askers.iter().map(|it| it.counter.name.as_str()).collect(),
                });
            }
        }
    }

    /// Adds the whole group of each counter, which comes with its event. Metrics share their equal groups.
    fn add_written(&mut self, Schedule { written, events, .. }: &'a Schedule, counters: &[(usize, usize)]) {
        let mut of_metrics = HashMap::new();
        for &(event, at) in counters {
            if self.slot_of.contains_key(&at) {
                continue;
            }
            let (members, next) = (&written[written[at].counter.leader].members, self.slots.len());
            let encodings = members.iter().map(|&at| &written[at].counter.encoding);
            let identity: Vec<_> = encodings.map(|encoding| (encoding.attr(), encoding.cpu())).collect();
            let first = if events[event].is_for_metric { *of_metrics.entry(identity).or_insert(next) } else { next };
            self.slot_of.extend(members.iter().copied().zip(first..));
            if first == next {
                self.slots.extend(members.iter().map(|&at| Slot {
                    counter: &written[at].counter,
                    at_user_level: written[at].at_user_level.as_ref(),
                    group: Group::Written(first),
                    names: vec![&written[at].counter.name],
                }));
            }
        }
    }
}
