//! The counts of `pfm stat`, as a table and as JSON.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;

use serde_json::{Value, json};

use super::metrics::{self, Outcome};
use crate::counting::{Count, Measurement, Run};
use crate::output::Column::{Name, Number, Text};
use crate::output::Table;

pub fn to_json(command: &[OsString], measurement: &Measurement, outcomes: &[Outcome]) -> Value {
    let run = |Run { elapsed, status }: &Run| json!({"seconds": elapsed.as_secs_f64(), "status": status.code(), "signal": status.signal()});
    json!({
        "command": command.iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>(),
        "status": measurement.status.code(),
        "signal": measurement.status.signal(),
        "seconds": measurement.runs.iter().map(|run| run.elapsed.as_secs_f64()).sum::<f64>(),
        "runs": measurement.runs.iter().map(run).collect::<Vec<_>>(),
        "events": measurement.counts.iter().map(count_to_json).collect::<Vec<_>>(),
        "metrics": outcomes.iter().map(metrics::to_json).collect::<Vec<_>>(),
    })
}

/// A count of events stays a whole number when it is an estimate.
fn whole(count: &Count) -> Option<u64> {
    let estimate = count.estimate.filter(|_| count.estimate == count.value)?;
    Some(if count.share < 1.0 { estimate.round() as u64 } else { count.raw })
}

pub fn count_to_json(count: &Count) -> Value {
    json!({
        "event": count.name,
        "value": whole(count).map_or_else(|| json!(count.value), Value::from),
        "unit": count.unit,
        "reason": count.reason,
        "raw": count.value.map(|_| count.raw),
        "running": count.share,
        "multiplexed": count.is_multiplexed,
        "run": count.run,
        "devices": count.devices,
        "system_wide": count.is_system_wide,
        "user_only": count.is_user_only,
    })
}

pub fn table(measurement: &Measurement, is_exact: bool) -> Table<4> {
    let mut table = Table::new([Number, Text, Name, Text]).indented();
    for count in &measurement.counts {
        let Some(value) = count.value else {
            table.row(["not counted", "", &count.name, count.reason.as_deref().unwrap_or_default()]);
            continue;
        };
        let value = whole(count).map_or_else(|| format!("{value:.3}"), |whole| whole.to_string());
        let notes = notes(count, measurement, is_exact);
        table.row([&with_commas(&value), count.unit.as_deref().unwrap_or_default(), &count.name, &notes]);
    }
    for (at, Run { elapsed, status }) in measurement.runs.iter().enumerate() {
        // The counts of a run that failed may be of less work than the others'.
        let note = run_note(&[at], measurement).map(|run| if status.success() { run } else { run + ", which failed" });
        table.row([&format!("{:.6}", elapsed.as_secs_f64()), "s", "elapsed", &note.unwrap_or_default()]);
    }
    table
}

/// Such as `run 2`, unless there was to be only one.
pub fn run_note(runs: &[usize], measurement: &Measurement) -> Option<String> {
    let numbers: Vec<_> = runs.iter().map(|run| (run + 1).to_string()).collect();
    let word = if runs.len() > 1 { "runs" } else { "run" };
    (measurement.planned_runs > 1).then(|| format!("{word} {}", numbers.join("+")))
}

pub fn scaled_note(share: f64, is_exact: bool) -> Option<String> {
    let flag = if is_exact { "not exact: " } else { "" };
    (share < 1.0).then(|| format!("{flag}scaled from {:.1}% of the time", share * 100.0))
}

fn notes(count: &Count, measurement: &Measurement, is_exact: bool) -> String {
    let notes = [
        run_note(count.run.as_slice(), measurement),
        scaled_note(count.share, is_exact),
        (count.devices.len() > 1).then(|| format!("sum of {} PMUs", count.devices.len())),
        count.is_system_wide.then(|| "system-wide".to_owned()),
        count.is_user_only.then(|| "user code only".to_owned()),
    ];
    notes.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn with_commas(number: &str) -> String {
    let mut text = number.to_owned();
    let digits = number.find('.').unwrap_or(number.len());
    (1..digits).rev().filter(|at| (digits - at).is_multiple_of(3)).for_each(|at| text.insert(at, ','));
    text
}
