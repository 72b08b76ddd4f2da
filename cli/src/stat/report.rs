//! The counts of `pfm stat`, as a table and as JSON.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use serde_json::{Value, json};

use super::metrics::{self, Outcome};
use crate::counting::{Count, Measurement, Run};
use crate::output::Column::{Name, Number, Text};
use crate::output::Table;

pub fn to_json(command: &[OsString], measurement: &Measurement, outcomes: &[Outcome]) -> Value {
    let run = |Run { elapsed, spread, user, system, end }: &Run| {
        json!({
            "seconds": elapsed.as_secs_f64(),
            "spread": spread,
            "user_seconds": user.as_secs_f64(),
            "system_seconds": system.as_secs_f64(),
            "status": end.status.code(),
            "signal": end.status.signal(),
            "timed_out": end.is_timed_out,
        })
    };
    let [elapsed, user, system] = total_seconds(measurement);
    json!({
        "command": command.iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>(),
        "status": measurement.status.code(),
        "signal": measurement.status.signal(),
        "seconds": elapsed,
        "user_seconds": user,
        "system_seconds": system,
        "repeats": measurement.repeats,
        "runs": measurement.runs.iter().map(run).collect::<Vec<_>>(),
        "events": measurement.counts.iter().map(count_to_json).collect::<Vec<_>>(),
        "metrics": outcomes.iter().map(metrics::to_json).collect::<Vec<_>>(),
    })
}

/// The elapsed, user and system time of all runs.
fn total_seconds(Measurement { runs, .. }: &Measurement) -> [f64; 3] {
    let times: [fn(&Run) -> Duration; 3] = [|run| run.elapsed, |run| run.user, |run| run.system];
    times.map(|time| runs.iter().map(|run| time(run).as_secs_f64()).sum())
}

/// A count of events stays a whole number when it is an estimate or a mean.
pub fn whole(count: &Count) -> Option<u64> {
    let estimate = count.estimate.filter(|_| count.estimate == count.value)?;
    Some(if count.share < 1.0 { estimate.round() as u64 } else { count.raw })
}

pub fn count_to_json(count: &Count) -> Value {
    json!({
        "event": count.name,
        "value": whole(count).filter(|_| count.spread.is_none()).map_or_else(|| json!(count.value), Value::from),
        "spread": count.spread,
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
    for (at, Run { elapsed, spread, end, .. }) in measurement.runs.iter().enumerate() {
        // The counts of a run that failed may be of less work than the others'.
        let notes = [
            spread_note(*spread),
            (measurement.repeats > 1).then(|| format!("mean of {}", measurement.repeats)),
            run_note(&[at], measurement).map(|run| if end.is_success() { run } else { run + ", which failed" }),
            end.is_timed_out.then(|| "timed out".to_owned()),
        ];
        table.row([&format!("{:.6}", elapsed.as_secs_f64()), "s", "elapsed", &joined(notes)]);
    }
    let [elapsed, user, system] = total_seconds(measurement);
    table.row([&format!("{user:.6}"), "s", "user", ""]);
    table.row([&format!("{system:.6}"), "s", "system", ""]);
    table.row([&format!("{:.3}", (user + system) / elapsed), "", "CPUs used", ""]);
    table
}

fn spread_note(spread: Option<f64>) -> Option<String> {
    spread.map(|spread| format!("+- {:.2}%", spread * 100.0))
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
        spread_note(count.spread),
        run_note(count.run.as_slice(), measurement),
        scaled_note(count.share, is_exact),
        (count.devices.len() > 1).then(|| format!("sum of {} PMUs", count.devices.len())),
        count.is_system_wide.then(|| "system-wide".to_owned()),
        count.is_user_only.then(|| "user code only".to_owned()),
    ];
    joined(notes)
}

/// The notes that a row has, for its last column.
pub fn joined(notes: impl IntoIterator<Item = Option<String>>) -> String {
    notes.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn with_commas(number: &str) -> String {
    let mut text = number.to_owned();
    let digits = number.find('.').unwrap_or(number.len());
    (1..digits).rev().filter(|at| (digits - at).is_multiple_of(3)).for_each(|at| text.insert(at, ','));
    text
}
