//! The counts of `pfm stat` as JSON.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use serde_json::{Value, json};

use super::rows::{Outcome, Rows};
use super::table::total_times;
use crate::counting::{Figure, Measurement, Place, Run};

pub fn of_measurement(command: &[OsString], measurement: &Measurement, rows: &Rows) -> Value {
    let run = |run: &Run| {
        let (status, is_timed_out) = (run.status, run.is_timed_out);
        let own = json!({"spread": run.spread, "status": status.code(), "signal": status.signal(), "timed_out": is_timed_out});
        joined(own, times(run))
    };
    let own = json!({
        "command": command.iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>(),
        "status": measurement.status.code(),
        "signal": measurement.status.signal(),
        "repeats": measurement.repeats,
        "runs": measurement.runs.iter().map(run).collect::<Vec<_>>(),
    });
    joined(joined(own, times(&total_times(&measurement.runs))), of_rows(rows))
}

pub fn of_interval(length: Duration, rows: &Rows) -> Value {
    joined(json!({"time": rows.time.map(|time| time.as_secs_f64()), "seconds": length.as_secs_f64()}), of_rows(rows))
}

fn times(Run { elapsed, processor, .. }: &Run) -> Value {
    let [user, system] = [0, 1].map(|at| processor.map(|times| times[at].as_secs_f64()));
    json!({"seconds": elapsed.as_secs_f64(), "user_seconds": user, "system_seconds": system})
}

fn of_rows(Rows { events, metrics, .. }: &Rows) -> Value {
    let at = |place: &Place, row| joined(row, json!({"place": place.label, "cpus": place.size}));
    json!({
        "events": events.iter().map(|(place, figure)| at(place, of_figure(figure))).collect::<Value>(),
        "metrics": metrics.iter().map(|(place, outcome)| at(place, of_outcome(outcome))).collect::<Value>(),
    })
}

fn of_figure(Figure { count, run, spread }: &Figure) -> Value {
    let mut all = joined(count.to_json(), json!({"spread": spread, "run": run}));
    if spread.is_some() {
        all["value"] = json!(count.value);
    }
    all
}

fn of_outcome(Outcome { chosen, metric, figures, runs }: &Outcome) -> Value {
    let own = json!({
        "metric": chosen.definition.name(),
        "pmu": chosen.definition.pmu(),
        "parent": chosen.definition.parent(),
        "run": runs.first().filter(|_| runs.len() == 1),
        "events": figures.iter().map(of_figure).collect::<Value>(),
    });
    joined(metric.to_json(), own)
}

/// The keys of both objects. The second's win.
fn joined(mut first: Value, second: Value) -> Value {
    if let (Value::Object(all), Value::Object(more)) = (&mut first, second) {
        all.extend(more);
    }
    first
}
