//! `pfm stat -M`: the events that the chosen metrics need, and their values from the counts.

use std::collections::{BTreeSet, HashMap, HashSet};

use libpfm::metrics::{Definition, Metric, MetricError, Metrics};
use serde_json::{Value, json};

use super::report::{count_to_json, joined, run_note, scaled_note, with_commas};
use crate::counting::{Count, Measurement, Schedule};
use crate::metrics::sources::{Selection, not_found, unknown_constants};
use crate::output::Column::{Name, Number, Text};
use crate::output::Table;
use crate::{Failure, Result};

/// The chosen metrics, parents before their children.
#[derive(Default)]
pub struct Chosen<'a> {
    rows: Vec<Row<'a>>,
}

struct Row<'a> {
    definition: &'a Definition,
    label: String,
    depth: usize,
    metric: std::result::Result<Metric, MetricError>,
}

/// What came of one metric.
pub struct Outcome<'a> {
    row: &'a Row<'a>,
    counts: &'a [Count],
    /// The runs of the command that its counts come from, in order.
    runs: Vec<usize>,
    /// Why its events do not fit one group.
    split: Option<&'a str>,
    value: std::result::Result<f64, String>,
}

impl Outcome<'_> {
    pub fn label(&self) -> &str {
        &self.row.label
    }

    pub fn value(&self) -> Option<f64> {
        self.value.as_ref().ok().copied()
    }
}

impl<'a> Chosen<'a> {
    /// Fails if a pattern matches nothing, or if none of the metrics can be counted.
    pub fn new(metrics: &'a Metrics, patterns: &[String]) -> Result<Self> {
        let Selection { found: chosen, unmatched, .. } = Selection::new(metrics, patterns);
        if let Some(pattern) = unmatched.first() {
            return Err(not_found(pattern));
        }
        let row = |(definition, depth)| Row {
            definition,
            label: metrics.label(definition),
            depth,
            metric: metrics.resolve(definition),
        };
        let rows: Vec<_> = as_tree(chosen).into_iter().map(row).collect();
        match rows.first().map(|row| &row.metric) {
            Some(Err(error)) if rows.iter().all(|row| row.metric.is_err()) => Err(Failure::new(error)),
            _ => Ok(Self { rows }),
        }
    }

    /// The name and the events of each, for a [`Schedule`]. One that does not resolve has none.
    pub fn requests(&'a self) -> Vec<(&'a str, Vec<&'a str>)> {
        let events = |row: &'a Row| row.metric.iter().flat_map(Metric::events).map(|event| event.name()).collect();
        self.rows.iter().map(|row| (row.label.as_str(), events(row))).collect()
    }

    pub fn outcomes(&'a self, schedule: &'a Schedule, measurement: &'a Measurement) -> Vec<Outcome<'a>> {
        let outcome = |(at, row): (usize, &'a Row)| {
            let counts = &measurement.metrics[at];
            let mut runs: BTreeSet<_> = counts.iter().filter_map(|count| count.run).collect();
            // A metric of the time alone takes the first run's.
            runs.extend((counts.is_empty() && row.metric.is_ok()).then_some(0));
            // Every run does the same work, so a split metric takes its counts as they are, and the mean time.
            let total: f64 = runs.iter().map(|&run| measurement.runs[run].elapsed.as_secs_f64()).sum();
            let metric = row.metric.as_ref().map_err(|error| error.cause().to_string());
            let value = metric.and_then(|metric| evaluate(metric, counts, total / runs.len() as f64));
            Outcome { row, counts, runs: runs.into_iter().collect(), split: schedule.split(at), value }
        };
        self.rows.iter().enumerate().map(outcome).collect()
    }
}

/// Each definition with its depth, followed by those of the others that are below it.
fn as_tree<'a>(all: Vec<&'a Definition>) -> Vec<(&'a Definition, usize)> {
    let as_parent = |it: &'a Definition| (Some(it.name()), it.source(), it.pmu());
    let parent_of = |it: &'a Definition| (it.parent(), it.source(), it.pmu());
    let parents: HashSet<_> = all.iter().map(|it| as_parent(it)).collect();
    let mut children = HashMap::<_, Vec<_>>::new();
    (0..all.len()).for_each(|at| children.entry(parent_of(all[at])).or_default().push(at));
    // Only metrics that are each other's parents have no root. They come last.
    let roots = (0..all.len()).filter(|&at| !parents.contains(&parent_of(all[at]))).chain(0..all.len());
    let (mut tree, mut is_placed) = (Vec::new(), vec![false; all.len()]);
    for root in roots {
        let mut pending = vec![(root, 0)];
        while let Some((at, depth)) = pending.pop() {
            if !std::mem::replace(&mut is_placed[at], true) {
                let below = children.remove(&as_parent(all[at])).unwrap_or_default();
                pending.extend(below.into_iter().rev().map(|child| (child, depth + 1)));
                tree.push((all[at], depth));
            }
        }
    }
    tree
}

/// The value, or why there is none.
fn evaluate(metric: &Metric, counts: &[Count], seconds: f64) -> std::result::Result<f64, String> {
    if !counts.is_empty() && counts.iter().all(|count| count.had_no_time) {
        return Err("the command never ran on these cores".to_owned());
    }
    // A kind of core that the command never visited adds nothing to a sum.
    let number = |count: &Count| if count.had_no_time { 0.0 } else { count.estimate.unwrap_or(f64::NAN) };
    metric.value(&counts.iter().map(number).collect::<Vec<_>>(), seconds).ok_or_else(|| {
        match counts.iter().find(|count| number(count).is_nan()) {
            Some(count) => format!("{}: {}", count.name, count.reason.as_deref().unwrap_or("not counted")),
            None if metric.unknown_constants().is_empty() => "a divisor is zero, or the formula gives none".to_owned(),
            None => unknown_constants(metric.unknown_constants()),
        }
    })
}

pub fn table(outcomes: &[Outcome], measurement: &Measurement, is_exact: bool) -> Table<4> {
    let mut table = Table::new([Number, Text, Name, Text]).indented();
    for outcome @ Outcome { row, value, .. } in outcomes {
        let label = "  ".repeat(row.depth) + &row.label;
        match value {
            Ok(value) => {
                table.row([&number(*value), row.definition.unit(), &label, &notes(outcome, measurement, is_exact)])
            }
            Err(reason) => table.row(["no value", "", &label, reason]),
        }
    }
    table
}

/// With three decimals, or in powers of ten where those would hide it.
fn number(value: f64) -> String {
    let sign = if value < 0.0 { "-" } else { "" };
    match value.abs() {
        small if small != 0.0 && small < 0.01 => format!("{value:.2e}"),
        size => format!("{sign}{}", with_commas(&format!("{size:.3}"))),
    }
}

fn notes(Outcome { counts, runs, split, .. }: &Outcome, measurement: &Measurement, is_exact: bool) -> String {
    let least = counts.iter().filter(|count| count.value.is_some()).map(|count| count.share).fold(1.0, f64::min);
    let notes = [
        run_note(runs, measurement),
        split.map(|_| "split: its events do not fit one group".to_owned()),
        scaled_note(least, is_exact).map(|note| note + " or more"),
        counts.iter().any(|count| count.is_system_wide).then(|| "system-wide counts".to_owned()),
        counts.iter().any(|count| count.is_user_only).then(|| "user code only".to_owned()),
    ];
    joined(notes)
}

pub fn to_json(Outcome { row, counts, runs, split, value }: &Outcome) -> Value {
    json!({
        "metric": row.definition.name(),
        "pmu": row.definition.pmu(),
        "parent": row.definition.parent(),
        "value": value.as_ref().ok(),
        "unit": row.definition.unit(),
        "reason": value.as_ref().err(),
        "run": runs.first().filter(|_| runs.len() == 1),
        "split": split,
        "events": counts.iter().map(count_to_json).collect::<Value>(),
    })
}

#[cfg(test)]
mod tests {
    use libpfm::{Host, Options, Pfm};

    use super::*;

    const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

    fn hybrid() -> Pfm {
        let host = Host::from_snapshot_file(format!("{ROOT}/compat-tests/hosts/intel-adl.json")).unwrap();
        Pfm::with(host, &Options::default())
    }

    fn files() -> [std::path::PathBuf; 1] {
        [format!("{ROOT}/tests/metrics/files/linux").into()]
    }

    #[test]
    fn a_kind_of_core_that_was_never_visited_adds_nothing() {
        let pfm = hybrid();
        let metrics = Metrics::with_files(&pfm, &files());
        let both = metrics.get("all_branches").unwrap();
        let counted = Count { estimate: Some(7.0), ..Count::default() };
        let unvisited = Count { had_no_time: true, ..Count::default() };
        let refused = Count { name: "branches".to_owned(), reason: Some("refused".to_owned()), ..Count::default() };
        assert_eq!(evaluate(&both, &[counted.clone(), unvisited.clone()], 1.0), Ok(7.0));
        assert_eq!(evaluate(&both, &[counted, refused], 1.0), Err("branches: refused".to_owned()));
        assert!(evaluate(&both, &[unvisited.clone(), unvisited], 1.0).is_err());
    }
}
