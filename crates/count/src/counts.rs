//! Turns a row of the kernel's words into a result for each event and metric.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use crate::count::Count;
use crate::kernel::{Place, Reading};
use crate::metric::{Formula, MetricValue};
use crate::tally::Tally;

/// What was counted in one stretch of time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counts {
    /// One for each event of the lists, in order.
    pub events: Vec<Count>,
    /// One for each metric, in order.
    pub metrics: Vec<MetricValue>,
    /// How long the counters were started, by the wall clock.
    pub elapsed: Duration,
    legend: Arc<Legend>,
    row: Arc<[u64]>,
}

impl Counts {
    pub(crate) fn new(legend: &Arc<Legend>, row: Arc<[u64]>, elapsed: Duration) -> Self {
        Self::of_parts(legend, row, elapsed, &|_| true)
    }

    fn of_parts(legend: &Arc<Legend>, row: Arc<[u64]>, elapsed: Duration, is_wanted: &dyn Fn(&Part) -> bool) -> Self {
        let counts = |events: Range<usize>| legend.events[events].iter().map(|it| it.count(&row, is_wanted)).collect();
        let evaluate = |(formula, events): &(Formula, Range<usize>)| {
            formula.evaluate(counts(events.clone()), elapsed.as_secs_f64())
        };
        let (events, metrics) = (counts(0..legend.listed), legend.metrics.iter().map(evaluate).collect());
        Self { events, metrics, elapsed, legend: legend.clone(), row }
    }

    /// The event of this name, as it was written.
    pub fn event(&self, name: &str) -> Option<&Count> {
        self.events.iter().find(|count| count.name == name)
    }

    /// The metric of this name, in any letter case. Where cores differ and no `pmu::` says which, it is the first kind
    /// that has a value.
    pub fn metric(&self, name: &str) -> Option<&MetricValue> {
        let fits = |it: &&MetricValue| {
            let bare = it.name.split_once("::").map(|(_, bare)| bare);
            it.name.eq_ignore_ascii_case(name) || bare.is_some_and(|bare| bare.eq_ignore_ascii_case(name))
        };
        self.metrics.iter().filter(fits).min_by_key(|it| (it.name != name, it.value.is_none()))
    }

    /// The value of the event or metric of this name. None if it was not counted, or not asked for.
    pub fn value(&self, name: &str) -> Option<f64> {
        self.event(name).map_or_else(|| self.metric(name)?.value, |count| count.value)
    }

    /// Of counts for whole CPUs, the part that these had. An uncore event belongs to the CPU that reads its box.
    pub fn on_cpus(&self, cpus: &[u32]) -> Self {
        let is_wanted = |part: &Part| part.cpu.is_some_and(|cpu| cpus.contains(&cpu));
        Self::of_parts(&self.legend, self.row.clone(), self.elapsed, &is_wanted)
    }
}

/// What the words of a row mean.
#[derive(Debug)]
pub(crate) struct Legend {
    /// Those of the lists, and then those of each metric.
    pub events: Vec<Sum>,
    /// How many belong to the lists.
    pub listed: usize,
    /// Each with the places of its events.
    pub metrics: Arc<[(Formula, Range<usize>)]>,
    pub warnings: Vec<String>,
}

/// The descriptors that add up to one event.
#[derive(Debug)]
pub(crate) struct Sum {
    /// All that is known before counting. It has an absence if the event is not open.
    pub blank: Count,
    pub parts: Vec<Part>,
}

#[derive(Debug)]
pub(crate) struct Part {
    pub place: Place,
    pub scale: f64,
    /// Set if it counts every task there.
    pub cpu: Option<u32>,
    /// If it follows a task on some CPUs alone: software events that tell how long the task ran on each. The kernel's
    /// own "time enabled" includes the time on the others, and scaling by that would invent counts.
    pub stopwatches: Vec<Place>,
}

impl Sum {
    fn count(&self, row: &[u64], is_wanted: &dyn Fn(&Part) -> bool) -> Count {
        if self.blank.absence.is_some() {
            return self.blank.clone();
        }
        let mut tally = Tally::default();
        self.parts.iter().filter(|part| is_wanted(part)).for_each(|part| tally.add(part.reading(row), part.scale));
        tally.total(self.blank.clone())
    }
}

impl Part {
    fn reading(&self, row: &[u64]) -> Reading {
        let own = self.place.reading(row);
        // Stopwatches are read a moment later, so they are asked only about a counter that did not always run.
        if self.stopwatches.is_empty() || own.running == own.enabled {
            return own;
        }
        Reading { enabled: self.stopwatches.iter().map(|place| place.reading(row).running).sum(), ..own }
    }
}

/// What was counted between two rows.
pub(crate) fn difference<'a>(later: &'a [u64], earlier: &'a [u64]) -> impl Iterator<Item = u64> + 'a {
    later.iter().zip(earlier).map(|(later, earlier)| later.saturating_sub(*earlier))
}
