//! Joins the threads' totals into one report.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::thread::{Record, Total};
use crate::count::Count;
use crate::counts::{Counts, Legend};
use crate::kernel::Groups;
use crate::metric::MetricValue;

/// The totals of a process's regions. It prints as a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The process's id.
    pub process: u32,
    /// Each is followed by those that were first begun within it.
    pub regions: Vec<Region>,
    /// What may spoil the counts.
    pub warnings: Vec<String>,
}

/// All calls of one name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Region {
    /// As it was begun.
    pub name: String,
    /// The region in which it was first begun.
    pub parent: Option<String>,
    /// How many are above it in that way.
    pub depth: usize,
    /// The sum over the threads. They are taken to run side by side, so the elapsed time and the counts of uncore events
    /// are those of the thread that was in it longest.
    pub total: Totals,
    /// Each thread that began it, by the id that `gettid` gives.
    pub threads: Vec<(u32, Totals)>,
}

/// What some calls of a region add up to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Totals {
    /// The calls that have ended.
    pub calls: u64,
    /// Those that have not, and so are not counted.
    pub unfinished: u64,
    /// With the time between begin and end as their `elapsed`.
    pub counts: Counts,
}

/// A region's parts, before they are added up.
struct Gathered<'a> {
    parts: Vec<(u32, &'a Total)>,
    parent: Option<usize>,
    children: Vec<usize>,
}

impl Report {
    pub(super) fn new(legend: &Arc<Legend>, groups: &Groups, mut records: Vec<Record>) -> Self {
        records.sort_unstable_by_key(|record| record.since);
        let all = gather(&records);
        let roots = (0..all.len()).rev().filter(|&at| all[at].parent.is_none());
        let (mut pending, mut regions) = (Vec::from_iter(roots.map(|at| (at, 0))), Vec::new());
        while let Some((at, depth)) = pending.pop() {
            let Gathered { parts, parent, children } = &all[at];
            pending.extend(children.iter().rev().map(|&child| (child, depth + 1)));
            let name_of = |at: usize| all[at].parts[0].1.name.clone();
            let threads = parts.iter().map(|part| (part.0, sum(legend, groups, &[*part]))).collect();
            let total = sum(legend, groups, parts);
            regions.push(Region { name: name_of(at), parent: parent.map(name_of), depth, total, threads });
        }
        Self { process: std::process::id(), regions, warnings: legend.warnings.clone() }
    }

    /// The region of this name.
    pub fn region(&self, name: &str) -> Option<&Region> {
        self.regions.iter().find(|region| region.name == name)
    }

    /// The [value](Counts::value) of an event or metric in a region, over all threads.
    pub fn value(&self, region: &str, name: &str) -> Option<f64> {
        self.region(region)?.total.counts.value(name)
    }

    /// An object with `process`, `warnings` and `regions`.
    pub fn to_json(&self) -> Value {
        let of_thread = |(thread, totals): &(u32, Totals)| totals.to_json([("thread", json!(thread))]);
        let of_region = |Region { name, parent, total, threads, .. }: &Region| {
            let threads = threads.iter().map(of_thread).collect();
            total.to_json([("name", json!(name)), ("parent", json!(parent)), ("threads", threads)])
        };
        let regions: Value = self.regions.iter().map(of_region).collect();
        json!({"process": self.process, "warnings": self.warnings, "regions": regions})
    }
}

impl Totals {
    fn to_json<const N: usize>(&self, more: [(&str, Value); N]) -> Value {
        let own = [
            ("calls", json!(self.calls)),
            ("unfinished", json!(self.unfinished)),
            ("seconds", json!(self.counts.elapsed.as_secs_f64())),
            ("events", self.counts.events.iter().map(Count::to_json).collect()),
            ("metrics", self.counts.metrics.iter().map(MetricValue::to_json).collect()),
        ];
        own.into_iter().chain(more).collect()
    }
}

fn gather(records: &[Record]) -> Vec<Gathered<'_>> {
    let (mut all, mut places) = (Vec::<Gathered>::new(), FxHashMap::<&str, usize>::default());
    for Record { thread, totals, .. } in records {
        for total in totals {
            // A parent was begun earlier, so it has its place.
            let (next, parent) = (all.len(), total.parent.map(|at| places[totals[at].name.as_str()]));
            let place = *places.entry(&total.name).or_insert(next);
            if place == next {
                all.push(Gathered { parts: Vec::new(), parent, children: Vec::new() });
                parent.into_iter().for_each(|parent| all[parent].children.push(place));
            }
            all[place].parts.push((*thread, total));
        }
    }
    all
}

fn sum(legend: &Arc<Legend>, groups: &Groups, parts: &[(u32, &Total)]) -> Totals {
    let (totals, mut row) = (|| parts.iter().map(|(_, total)| *total), vec![0_u64; groups.row_length()]);
    for total in totals() {
        row.iter_mut().zip(&total.row).for_each(|(sum, more)| *sum = sum.saturating_add(*more));
    }
    // Every thread reads the same counters of a box, so their sum would be a multiple.
    let longest = totals().max_by_key(|total| total.elapsed).unwrap_or(parts[0].1);
    groups.system_wide_words().for_each(|words| row[words.clone()].copy_from_slice(&longest.row[words]));
    Totals {
        calls: totals().map(|total| total.calls).sum(),
        unfinished: totals().map(|total| u64::from(total.open)).sum(),
        counts: Counts::new(legend, row.into(), longest.elapsed),
    }
}
