//! `pfm stat -M`: the events that the chosen metrics need, and their values from the counts.

use std::collections::{HashMap, HashSet};

use libpfm::metrics::{Definition, Metric, MetricError, Metrics};
use libpfm::{PerfAttr, Pfm};
use serde_json::{Value, json};

use super::{count_to_json, with_commas};
use crate::counting::{Count, Measurement};
use crate::metrics::sources::{Labels, not_found, unknown_constants};
use crate::output::Column::{Name, Number, Text};
use crate::output::Table;
use crate::{Failure, Result};

/// The chosen metrics, parents before their children, and each event that they need once.
#[derive(Default)]
pub struct Plan<'a> {
    rows: Vec<Row<'a>>,
    /// An event that leads a group comes first in it.
    groups: Vec<Vec<Event>>,
    /// The group that each event is in.
    group_of: HashMap<Identity, usize>,
}

struct Row<'a> {
    definition: &'a Definition,
    label: String,
    depth: usize,
    metric: std::result::Result<Metric, MetricError>,
    /// Of each of the metric's events.
    identities: Vec<Identity>,
}

/// Two metrics may spell one event differently.
type Identity = (PerfAttr, Option<u32>);

struct Event {
    name: String,
    identity: Identity,
}

/// What came of one metric.
pub struct Outcome<'a> {
    row: &'a Row<'a>,
    counts: Vec<&'a Count>,
    value: std::result::Result<f64, String>,
}

impl<'a> Plan<'a> {
    /// Fails if a pattern matches nothing, or if none of the metrics can be counted.
    pub fn new(pfm: &Pfm, metrics: &'a Metrics, patterns: &[String]) -> Result<Self> {
        let (mut chosen, mut seen) = (Vec::new(), HashSet::new());
        for pattern in patterns {
            let mut found = metrics.select(pattern);
            if found.is_empty() {
                return Err(not_found(pattern));
            }
            found.retain(|definition| seen.insert(std::ptr::from_ref(*definition)));
            chosen.extend(found);
        }
        let labels = Labels::new(metrics);
        let mut plan = Self::default();
        for (definition, depth) in as_tree(chosen) {
            let metric = metrics.resolve(definition);
            let identities = metric.as_ref().map_or(Ok(Vec::new()), |metric| plan.add_events(pfm, metric))?;
            plan.rows.push(Row { definition, label: labels.of(definition), depth, metric, identities });
        }
        match plan.rows.first().map(|row| &row.metric) {
            Some(Err(error)) if plan.rows.iter().all(|row| row.metric.is_err()) => Err(Failure::new(error)),
            _ => Ok(plan),
        }
    }

    fn add_events(&mut self, pfm: &Pfm, metric: &Metric) -> Result<Vec<Identity>> {
        let mut identities: Vec<Identity> = Vec::new();
        for event in metric.events() {
            let encoding = pfm.encode(event.name())?;
            let identity = (*encoding.attr(), encoding.cpu());
            if !self.group_of.contains_key(&identity) {
                let leader = event.leader().map(|at| identities[at]);
                let led = leader.and_then(|leader| self.group_of.get(&leader).copied());
                let group = led.filter(|&group| Some(self.groups[group][0].identity) == leader).unwrap_or_else(|| {
                    self.groups.push(Vec::new());
                    self.groups.len() - 1
                });
                self.groups[group].push(Event { name: event.name().to_owned(), identity });
                self.group_of.insert(identity, group);
            }
            identities.push(identity);
        }
        Ok(identities)
    }

    /// The event lists to count, after any others.
    pub fn lists(&self) -> impl Iterator<Item = String> {
        self.groups.iter().map(|group| match &group[..] {
            [only] => only.name.clone(),
            _ => format!("{{{}}}", group.iter().map(|event| event.name.as_str()).collect::<Vec<_>>().join(",")),
        })
    }

    /// Takes the counts of [`Self::lists`] off the end of a measurement.
    pub fn take_counts(&self, measurement: &mut Measurement) -> Vec<Count> {
        measurement.counts.split_off(measurement.counts.len() - self.groups.iter().flatten().count())
    }

    pub fn outcomes(&'a self, counts: &'a [Count], seconds: f64) -> Vec<Outcome<'a>> {
        let by_identity: HashMap<_, _> = self.groups.iter().flatten().map(|event| event.identity).zip(counts).collect();
        let count_of = |identity: &Identity| by_identity.get(identity).copied();
        let outcome = |row: &'a Row| {
            let counts: Vec<_> = row.identities.iter().filter_map(count_of).collect();
            let metric = row.metric.as_ref().map_err(|error| error.cause().to_string());
            Outcome { row, value: metric.and_then(|metric| evaluate(metric, &counts, seconds)), counts }
        };
        self.rows.iter().map(outcome).collect()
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
fn evaluate(metric: &Metric, counts: &[&Count], seconds: f64) -> std::result::Result<f64, String> {
    if !counts.is_empty() && counts.iter().all(|count| count.had_no_time) {
        return Err("the command never ran on these cores".to_owned());
    }
    // A kind of core that the command never visited adds nothing to a sum.
    let number = |count: &&Count| if count.had_no_time { 0.0 } else { count.estimate.unwrap_or(f64::NAN) };
    metric.value(&counts.iter().map(number).collect::<Vec<_>>(), seconds).ok_or_else(|| {
        match counts.iter().find(|count| number(count).is_nan()) {
            Some(count) => format!("{}: {}", count.name, count.reason.as_deref().unwrap_or("not counted")),
            None if metric.unknown_constants().is_empty() => "a divisor is zero, or the formula gives none".to_owned(),
            None => unknown_constants(metric.unknown_constants()),
        }
    })
}

pub fn table(outcomes: &[Outcome]) -> Table<4> {
    let mut table = Table::new([Number, Text, Name, Text]).indented();
    for Outcome { row, counts, value } in outcomes {
        let label = "  ".repeat(row.depth) + &row.label;
        match value {
            Ok(value) => table.row([&number(*value), row.definition.unit(), &label, &notes(counts)]),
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

fn notes(counts: &[&Count]) -> String {
    let least = counts.iter().filter(|count| count.value.is_some()).map(|count| count.share).fold(1.0, f64::min);
    let notes = [
        (least < 1.0).then(|| format!("scaled from {:.1}% of the time or more", least * 100.0)),
        counts.iter().any(|count| count.is_system_wide).then(|| "system-wide counts".to_owned()),
        counts.iter().any(|count| count.is_user_only).then(|| "user code only".to_owned()),
    ];
    notes.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn to_json(Outcome { row, counts, value }: &Outcome) -> Value {
    json!({
        "metric": row.definition.name(),
        "pmu": row.definition.pmu(),
        "parent": row.definition.parent(),
        "value": value.as_ref().ok(),
        "unit": row.definition.unit(),
        "reason": value.as_ref().err(),
        "events": counts.iter().copied().map(count_to_json).collect::<Value>(),
    })
}

#[cfg(test)]
mod tests {
    use libpfm::{Host, Options};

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
    fn top_down_events_join_their_leader_and_shared_events_are_counted_once() {
        let pfm = hybrid();
        let metrics = Metrics::with_files(&pfm, &files());
        let plan = Plan::new(&pfm, &metrics, &["cpu_core::width".to_owned(), "cpu_core::busy".to_owned()]).unwrap();
        assert_eq!(plan.lists().collect::<Vec<_>>(), ["{TOPDOWN.SLOTS,cpu_core/topdown-retiring/}"]);
    }

    #[test]
    fn a_kind_of_core_that_was_never_visited_adds_nothing() {
        let pfm = hybrid();
        let metrics = Metrics::with_files(&pfm, &files());
        let both = metrics.get("all_branches").unwrap();
        let counted = Count { estimate: Some(7.0), ..Count::default() };
        let unvisited = Count { had_no_time: true, ..Count::default() };
        let refused = Count { name: "branches".to_owned(), reason: Some("refused".to_owned()), ..Count::default() };
        assert_eq!(evaluate(&both, &[&counted, &unvisited], 1.0), Ok(7.0));
        assert_eq!(evaluate(&both, &[&counted, &refused], 1.0), Err("branches: refused".to_owned()));
        assert!(evaluate(&both, &[&unvisited, &unvisited], 1.0).is_err());
    }
}
