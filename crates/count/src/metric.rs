//! Works a metric out from the counts of its events.

use libpfm::metrics::{Definition, Metric, Metrics};
use serde_json::{Value, json};

use crate::count::{Absence, Count};

/// The result for one metric.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MetricValue {
    /// With `pmu::` before it where cores differ.
    pub name: String,
    /// In `unit`.
    pub value: Option<f64>,
    /// Such as `%` or `MB/s`. May be empty.
    pub unit: String,
    /// Why there is no value.
    pub reason: Option<String>,
    /// Why its events do not fit one group, if they do not. They were then counted at different moments.
    pub split: Option<String>,
    /// What it was worked out from.
    pub events: Vec<Count>,
}

impl MetricValue {
    /// An object with `metric`, `value`, `unit`, `reason`, `split` and `events`.
    pub fn to_json(&self) -> Value {
        let Self { name, value, unit, reason, split, events } = self;
        let events: Value = events.iter().map(Count::to_json).collect();
        json!({"metric": name, "value": value, "unit": unit, "reason": reason, "split": split, "events": events})
    }
}

/// A metric that was asked for.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub name: String,
    pub unit: String,
    /// Or why this host cannot count it.
    pub metric: Result<Metric, String>,
    pub split: Option<String>,
}

impl Formula {
    pub fn new(metrics: &Metrics, definition: &Definition) -> Self {
        let metric = metrics.resolve(definition).map_err(|error| error.cause().to_string());
        Self { name: metrics.label(definition), unit: definition.unit().to_owned(), metric, split: None }
    }

    pub fn event_names(&self) -> Vec<&str> {
        self.metric.iter().flat_map(Metric::events).map(|event| event.name()).collect()
    }

    pub fn evaluate(&self, events: Vec<Count>, seconds: f64) -> MetricValue {
        let result = self.metric.as_ref().map_err(String::clone).and_then(|metric| value(metric, &events, seconds));
        let (name, unit, split) = (self.name.clone(), self.unit.clone(), self.split.clone());
        MetricValue { name, unit, split, events, value: result.as_ref().ok().copied(), reason: result.err() }
    }
}

fn value(metric: &Metric, counts: &[Count], seconds: f64) -> Result<f64, String> {
    let had_no_time = |count: &Count| count.absence == Some(Absence::NoTime);
    if !counts.is_empty() && counts.iter().all(had_no_time) {
        return Err("it never ran on these cores".to_owned());
    }
    // A kind of core that the task never visited adds nothing to a sum.
    let number = |count: &Count| if had_no_time(count) { 0.0 } else { count.estimate.unwrap_or(f64::NAN) };
    metric.value(&counts.iter().map(number).collect::<Vec<_>>(), seconds).ok_or_else(|| {
        match (counts.iter().find(|count| number(count).is_nan()), metric.unknown_constants()) {
            (Some(count), _) => format!("{}: {}", count.name, count.reason.as_deref().unwrap_or("not counted")),
            (None, []) => "a divisor is zero, or the formula gives none".to_owned(),
            (None, names) => format!("this host does not tell #{}", names.join(", #")),
        }
    })
}

#[cfg(test)]
mod tests {
    use libpfm::{Host, Options, Pfm};

    use super::*;

    #[test]
    fn a_kind_of_core_that_was_never_visited_adds_nothing() {
        let pfm = Pfm::with(Host::named("alder-lake").unwrap(), &Options::default());
        let files = [concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/metrics/files/linux").into()];
        let both = Metrics::with_files(&pfm, &files).get("all_branches").unwrap();
        let counted = Count { name: "branches".to_owned(), estimate: Some(7.0), ..Count::default() };
        let (unvisited, refused) =
            (counted.absent(Absence::NoTime, ""), counted.absent(Absence::Refused(2), "refused"));
        assert_eq!(value(&both, &[counted.clone(), unvisited.clone()], 1.0), Ok(7.0));
        assert_eq!(value(&both, &[counted, refused], 1.0), Err("branches: refused".to_owned()));
        assert!(value(&both, &[unvisited.clone(), unvisited], 1.0).is_err());
    }
}
