//! A plan for programs.

use libpfm::{CounterSet, PlannedCounter, PlannedEvent, PlannedMetric, Run};
use serde_json::{Map, Value, json};

use super::job::Job;
use crate::encode::attr_fields;

pub fn to_json(job: &Job) -> Value {
    let plan = &job.plan;
    json!({
        "runs": plan.runs.iter().map(run).collect::<Value>(),
        "minimal": plan.is_minimal(),
        "lower_bound": plan.lower_bound,
        "events": plan.events.iter().map(event).collect::<Value>(),
        "metrics": plan.metrics.iter().map(metric).collect::<Value>(),
        "unplanned": job.unplanned().map(|(event, reason)| json!({"event": event, "reason": reason})).collect::<Value>(),
        "notes": plan.notes,
        "watchdog": plan.watchdog,
        "model": job.pfm.host().model_name(),
    })
}

fn run(run: &Run) -> Value {
    json!({"counters": run.counters.iter().map(counter).collect::<Value>(), "highest_paranoid": run.highest_paranoid()})
}

fn counter(PlannedCounter { counter, also, device, hardware, check, .. }: &PlannedCounter) -> Value {
    let attr = attr_fields(counter.encoding.attr()).map(|(name, value)| (name.to_owned(), value));
    json!({
        "event": counter.name,
        "device": device,
        "counter": hardware.map(number_or_name),
        "also": also,
        "added": counter.is_added,
        "group": counter.leader,
        "attr": Map::from_iter(attr),
        "cpus": counter.cpus,
        "system_wide": counter.is_system_wide,
        "verdict": check.verdict.as_str(),
        "reason": check.reason,
        "warnings": check.warnings,
    })
}

fn number_or_name(counter: CounterSet) -> Value {
    counter.general().checked_ilog2().map_or_else(|| counter.to_string().into(), Value::from)
}

fn event(event: &PlannedEvent) -> Value {
    json!({"event": event.name, "run": event.run.as_ref().ok(), "places": event.places})
}

fn metric(metric: &PlannedMetric) -> Value {
    json!({
        "metric": metric.name,
        "runs": metric.runs(),
        "split": metric.split,
        "events": metric.events.iter().map(event).collect::<Value>(),
    })
}
