//! A plan, as its caller sees it.

use libpfm_tables::CounterSet;

use crate::attr::PerfAttr;
use crate::driver::Check;
use crate::expand::Counter;

/// Runs of a program, in each of which every counter counts all the time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan<'a> {
    /// Empty only if there is nothing that can be counted.
    pub runs: Vec<Run<'a>>,
    /// No plan has fewer runs than this, unless it splits a group or a metric.
    pub lower_bound: usize,
    /// Each event of the lists, in order.
    pub events: Vec<PlannedEvent<'a>>,
    /// Each metric, in order.
    pub metrics: Vec<PlannedMetric<'a>>,
    /// Whether a counter is left to the NMI watchdog. None if neither the request nor the host tells.
    pub watchdog: Option<bool>,
    /// What the plan takes for granted, such as the counters of a PMU for which there are no rules.
    pub notes: Vec<String>,
}

/// What is counted at the same time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run<'a> {
    /// Group by group, in the order in which they must be opened.
    pub counters: Vec<PlannedCounter<'a>>,
}

/// One counter of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlannedCounter<'a> {
    /// What to open. Its `leader` is a place in the run. Its name, position and scale are those of the first event that
    /// asked for it; for the others, see [`PlannedEvent`].
    pub counter: Counter<'a>,
    /// The other names by which this encoding was asked for.
    pub also: Vec<String>,
    /// The device in sysfs whose driver gets it.
    pub device: &'a str,
    /// One counter on which it fits. Linux may choose another. None if it needs none, or if no rule tells.
    pub hardware: Option<CounterSet>,
    /// The same number on the counters of a run that a metric, a `{group}` or a leader needs together. Those with
    /// different numbers share a group only to fill the run.
    pub tie: usize,
    /// What Linux does with it. It is never refused, but may miscount.
    pub check: Check,
}

/// Where one event of a list or a metric is counted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlannedEvent<'a> {
    /// As it was written, or the label that its `name=` gave.
    pub name: String,
    /// Its counter on each box or kind of core, with its own scale and unit. Empty if it does not encode.
    pub counters: Vec<Counter<'a>>,
    /// Its run, from 0, or why it has none and what to do.
    pub run: Result<usize, String>,
    /// The place in that run of each of its counters.
    pub places: Vec<usize>,
}

/// Where one metric is counted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlannedMetric<'a> {
    /// As it was given.
    pub name: String,
    /// In the order in which they were given. If one of them cannot be counted, none has a run.
    pub events: Vec<PlannedEvent<'a>>,
    /// Why its events do not fit one run as a group, if they do not. Its value then rests on counts from different runs.
    pub split: Option<String>,
    /// Why it cannot be counted, if it cannot.
    pub problem: Option<String>,
}

impl Plan<'_> {
    /// Whether it is known that no plan has fewer runs.
    pub fn is_minimal(&self) -> bool {
        self.runs.len() == self.lower_bound
    }

    /// The name of each event and metric that is not counted, with the cause and a remedy.
    pub fn unplanned(&self) -> impl Iterator<Item = (&str, &str)> {
        let events = self.events.iter().filter_map(|it| Some((it.name.as_str(), it.run.as_ref().err()?.as_str())));
        events.chain(self.metrics.iter().filter_map(|it| Some((it.name.as_str(), it.problem.as_deref()?))))
    }
}

impl Run<'_> {
    /// The highest `perf_event_paranoid` at which a user without `CAP_PERFMON` can count it for a task: 2 for user code,
    /// 1 with the kernel, and 0 with a box.
    pub fn highest_paranoid(&self) -> i32 {
        let level = |counter: &Counter| match counter.encoding.attr() {
            _ if counter.is_system_wide => 0,
            PerfAttr { exclude_kernel: false, .. } => 1,
            _ => 2,
        };
        self.counters.iter().map(|planned| level(&planned.counter)).min().unwrap_or(2)
    }
}

impl PlannedMetric<'_> {
    /// The runs that count its events, in order.
    pub fn runs(&self) -> Vec<usize> {
        let mut runs: Vec<_> = self.events.iter().filter_map(|event| event.run.as_ref().ok().copied()).collect();
        runs.sort_unstable();
        runs.dedup();
        runs
    }
}
