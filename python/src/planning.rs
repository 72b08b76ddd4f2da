//! Checks and plans as JSON.

use libpfm::metrics::Metrics;
use libpfm::{CheckedEvent, CounterSet, Pfm, PlanRequest, PlannedCounter, PlannedMetric};
use serde_json::{Value, json};

use crate::failure::Result;
use crate::metrics::Selection;

pub fn checked(CheckedEvent { name, check, .. }: &CheckedEvent) -> Value {
    json!({
        "event": name,
        "verdict": check.verdict.as_str(),
        "reason": check.reason,
        "device": check.device,
        "counters": check.counters.map(|counters| counters.to_string()),
        "warnings": check.warnings,
    })
}

/// Adds the metrics of `patterns` to the request, and plans it.
pub fn plan(pfm: &Pfm, mut request: PlanRequest, metrics: &Metrics, patterns: &str) -> Result<Value> {
    let Selection { found, unmatched, lacks: mut notes } = Selection::new(metrics, patterns);
    let mut unplanned: Vec<_> = unmatched.iter().map(|name| json!([name, metrics.why_none(name)])).collect();
    for definition in found {
        let label = metrics.label(definition);
        match metrics.resolve(definition) {
            Ok(metric) => {
                notes.extend(metric.caveat().map(|caveat| format!("for {label}, {caveat}")));
                request.metric(label, metric.events());
            }
            Err(error) => unplanned.push(json!([label, error.cause().to_string()])),
        }
    }
    let plan = pfm.plan(&request)?;
    unplanned.extend(plan.unplanned().map(|pair| json!(pair)));
    let runs = plan.runs.iter().enumerate();
    let runs = runs.map(|(number, run)| run.counters.iter().map(|it| counter(number, it)).collect::<Value>());
    let metric = |it: &PlannedMetric| json!({"name": it.name, "runs": it.runs(), "split": it.split});
    Ok(json!({
        "runs": runs.collect::<Value>(),
        "metrics": plan.metrics.iter().map(metric).collect::<Value>(),
        "unplanned": unplanned,
        "is_minimal": plan.is_minimal(),
        "lower_bound": plan.lower_bound,
        "notes": plan.notes.iter().chain(&notes).collect::<Vec<_>>(),
    }))
}

fn counter(run: usize, PlannedCounter { counter, device, hardware, .. }: &PlannedCounter) -> Value {
    let number_or_name =
        |it: CounterSet| it.general().checked_ilog2().map_or_else(|| it.to_string().into(), Value::from);
    json!({
        "run": run,
        "event": counter.name,
        "device": device,
        "counter": hardware.map(number_or_name),
        "leader": counter.leader,
        "name": counter.encoding.to_string(),
    })
}
