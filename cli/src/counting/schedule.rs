//! The events and metrics to count: as they were written, and where the plan puts them.

use std::ops::Range;

use libpfm::{Counter, Host, Levels, PerfAttr, Pfm, Plan, PlanRequest, PlannedEvent};

use super::Count;
use crate::perf_types::{TYPE_SOFTWARE, TYPE_TRACEPOINT};
use crate::{Failure, Result};

/// Context switches, migrations and cgroup switches.
const ONLY_IN_THE_KERNEL: [u64; 3] = [3, 4, 11];

pub struct Schedule<'a> {
    pub(super) pfm: &'a Pfm,
    pub(super) plan: Plan<'a>,
    /// The counters of every list, and then of every metric.
    pub(super) written: Vec<Written<'a>>,
    /// In the same order.
    pub(super) events: Vec<Event>,
    /// The places among `events` of each metric's own.
    pub(super) metrics: Vec<Range<usize>>,
}

/// A counter as its list gives it.
pub(super) struct Written<'a> {
    /// Its `leader` is a place in [`Schedule::written`].
    pub counter: Counter<'a>,
    /// What may stand in for it if the kernel's part is not permitted.
    pub at_user_level: Option<Counter<'a>>,
    /// For a leader, its group with itself first.
    pub members: Vec<usize>,
    /// Its run and its place there. None if the plan leaves it out, or if it is an added leader.
    pub place: Option<(usize, usize)>,
}

pub(super) struct Event {
    /// Its places in [`Schedule::written`]: one for each box or kind of core.
    pub counters: Vec<usize>,
    /// The kernel is the last judge, so what the plan leaves out is tried too: beside the rest of its group, or else
    /// in a run after the plan's last.
    pub run: usize,
    pub is_for_metric: bool,
}

impl<'a> Schedule<'a> {
    /// Each metric is its name and its events. Fails if a string does not encode, or if there are too many counters.
    pub fn new(pfm: &'a Pfm, lists: &[String], metrics: &[(&str, Vec<&str>)]) -> Result<Self> {
        let mut request = PlanRequest::new();
        lists.iter().for_each(|list| _ = request.events(list));
        metrics.iter().for_each(|(name, events)| _ = request.metric(*name, events));
        // The counters are this machine's, whichever host the events are encoded for.
        if let Some(is_on) = Host::live().has_nmi_watchdog() {
            request.watchdog(is_on);
        }
        let (mut written, mut events, mut ranges) = (Vec::new(), Vec::new(), Vec::new());
        for list in lists {
            events.extend(add_list(pfm, list, &mut written)?);
        }
        let listed = events.len();
        for (_, names) in metrics {
            let start = events.len();
            for list in in_short_lists(names) {
                events.extend(add_list(pfm, &list, &mut written)?);
            }
            ranges.push(start..events.len());
        }
        let plan = pfm.plan(&request)?;
        let planned = plan.events.iter().chain(plan.metrics.iter().flat_map(|metric| &metric.events));
        for (counters, PlannedEvent { run, places, .. }) in events.iter().zip(planned) {
            for (&at, &place) in counters.iter().zip(places) {
                written[at].place = run.as_ref().ok().map(|&run| (run, place));
            }
        }
        let run_of_group = |leader: &Written| leader.members.iter().find_map(|&at| Some(written[at].place?.0));
        let runs: Vec<_> = written.iter().map(run_of_group).collect();
        let event = |(at, counters): (usize, Vec<usize>)| {
            let run = counters.iter().find_map(|&at| runs[written[at].counter.leader]).unwrap_or(plan.runs.len());
            Event { counters, run, is_for_metric: at >= listed }
        };
        let events = events.into_iter().enumerate().map(event).collect();
        Ok(Self { pfm, plan, written, events, metrics: ranges })
    }

    pub fn counters(&self) -> impl Iterator<Item = &Counter<'a>> {
        self.written.iter().map(|written| &written.counter)
    }

    /// Why the events of this metric do not fit one group, if they do not.
    pub fn split(&self, metric: usize) -> Option<&str> {
        self.plan.metrics[metric].split.as_deref()
    }

    /// The places of the events that are counted in these runs.
    pub(super) fn events_in(&self, runs: &Range<usize>) -> Vec<usize> {
        (0..self.events.len()).filter(|&at| runs.contains(&self.events[at].run)).collect()
    }

    /// Gives a count the name, the unit and the devices of an event.
    pub(super) fn labelled(&self, event: usize, count: Count) -> Count {
        let counters = &self.events[event].counters;
        let first = &self.written[counters[0]].counter;
        let devices = counters.iter().filter_map(|&at| self.written[at].counter.device).map(str::to_owned).collect();
        Count { name: first.name.clone(), unit: first.unit.clone(), devices, ..count }
    }
}

/// A list has at most 65,535 bytes, and a metric over a hundred boxes may have more.
fn in_short_lists(names: &[&str]) -> Vec<String> {
    let mut lists = Vec::<String>::new();
    for name in names {
        match lists.last_mut().filter(|list| list.len() + name.len() < usize::from(u16::MAX)) {
            Some(list) => list.extend([",", name]),
            None => lists.push((*name).to_owned()),
        }
    }
    lists
}

/// Returns the places in `written` of each event's counters.
fn add_list<'a>(pfm: &'a Pfm, list: &str, written: &mut Vec<Written<'a>>) -> Result<Vec<Vec<usize>>> {
    let encode = |levels| pfm.event_list(list, levels).map_err(|error| Failure::in_event(pfm, list, &error));
    let start = written.len();
    for (mut counter, at_user_level) in encode(Levels::default())?.into_iter().zip(encode(Levels::USER)?) {
        counter.leader += start;
        let (place, leader) = (written.len(), counter.leader);
        let at_user_level = Some(at_user_level).filter(|it| can_fall_back(counter.encoding.attr(), it.encoding.attr()));
        written.push(Written { counter, at_user_level, members: Vec::new(), place: None });
        written[leader].members.push(place);
    }
    let position = |at: &usize| written[*at].counter.position;
    let mut places: Vec<_> = (start..written.len()).filter(|&at| !written[at].counter.is_added).collect();
    // A leader may have been moved to the head of its group.
    places.sort_by_key(position);
    Ok(places.chunk_by(|a, b| position(a) == position(b)).map(<[usize]>::to_vec).collect())
}

/// `at_user_level` is what the event encodes to when user code is the default.
fn can_fall_back(attr: &PerfAttr, at_user_level: &PerfAttr) -> bool {
    let would_read_as_zero =
        attr.type_ == TYPE_TRACEPOINT || (attr.type_ == TYPE_SOFTWARE && ONLY_IN_THE_KERNEL.contains(&attr.config));
    at_user_level.exclude_kernel && !attr.exclude_kernel && !would_read_as_zero
}
