//! Expands a request into counters.

use super::request::PlanRequest;
use crate::check::{Failure, expand_the_rest};
use crate::error::{Cause, Result};
use crate::expand::{self, Counter, MOST_COUNTERS};
use crate::pmu::PmuSet;
use crate::syntax::short_lists;

/// A list of events, or a metric's.
#[derive(Default)]
pub(super) struct List<'a> {
    pub metric: Option<String>,
    /// With the leaders that the kernel needs.
    pub counters: Vec<Counter<'a>>,
    /// The place among `events` of each counter's event.
    pub event_of: Vec<usize>,
    pub events: Vec<Event>,
    /// Why a metric's events do not fit one run.
    pub split: Option<String>,
}

pub(super) struct Event {
    pub name: String,
    /// Why it cannot be counted.
    pub problem: Option<String>,
}

/// Every list, and then every metric.
pub(super) fn expand<'a>(pmus: &'a PmuSet, request: &PlanRequest) -> Result<Vec<List<'a>>> {
    let (memory, mut lists, mut count) = (pmus.memory(), Vec::new(), 0);
    let written = request.lists.iter().flat_map(|list| short_lists(list)).map(|list| (None, vec![list]));
    let metrics =
        request.metrics.iter().map(|(name, events)| (Some(name), events.iter().map(String::as_bytes).collect()));
    for (metric, texts) in written.chain(metrics) {
        let mut list = List { metric: metric.cloned(), ..List::default() };
        // The place among the list's events of each position. Only those that encode have a position.
        let mut places = Vec::new();
        for text in texts {
            count += list.add(pmus, text, request, &mut places)?;
            if count > MOST_COUNTERS {
                return Err(Cause::TooManyCounters.into());
            }
        }
        list.counters = expand::lead_by_slots(pmus, list.counters)?;
        list.event_of = memory.collect(list.counters.iter().map(|counter| places[counter.position]))?;
        memory.push(&mut lists, list)?;
    }
    Ok(lists)
}

impl<'a> List<'a> {
    /// Whether it is a metric that lacks an event. Its others are then not counted for it.
    pub fn is_broken_metric(&self) -> bool {
        self.metric.is_some() && self.events.iter().any(|event| event.problem.is_some())
    }

    /// Returns the number of new counters.
    fn add(&mut self, pmus: &'a PmuSet, text: &[u8], request: &PlanRequest, places: &mut Vec<usize>) -> Result<usize> {
        let (memory, (counters, failures)) = (pmus.memory(), expand_the_rest(pmus, text, request.levels)?);
        // A long request is read in pieces, and a plan of only the small ones would look whole.
        if failures.iter().any(|failure| matches!(failure.cause, Cause::TooManyCounters)) {
            return Err(Cause::TooManyCounters.into());
        }
        let refused = |failure: Failure| Event { name: failure.name, problem: Some(failure.reason) };
        let (first_place, first_position, mut failures) =
            (self.counters.len(), places.len(), failures.into_iter().peekable());
        for counter in counters {
            while let Some(failure) = failures.next_if(|failure| failure.position <= counter.position) {
                memory.push(&mut self.events, refused(failure))?;
            }
            let (position, leader) = (first_position + counter.position, first_place + counter.leader);
            if position == places.len() {
                memory.push(places, self.events.len())?;
                memory.push(&mut self.events, Event { name: counter.name.clone(), problem: None })?;
            }
            memory.push(&mut self.counters, Counter { position, leader, ..counter })?;
        }
        failures.try_for_each(|failure| memory.push(&mut self.events, refused(failure)))?;
        Ok(self.counters.len() - first_place)
    }
}
