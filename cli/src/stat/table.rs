//! The counts of `pfm stat` as tables.

use std::time::Duration;

use super::rows::{Outcome, Rows};
use crate::counting::{Figure, Measurement, Place, Run};
use crate::output::Column::{Name, Number, Text};
use crate::output::{Page, Table};

const BAR_WIDTH: usize = 20;
/// The numbers of all intervals line up, though each is a table of its own.
const INTERVAL_WIDTH: usize = 18;

/// The time, the place, the value, the unit, the name and notes.
type Sheet = Table<6>;

/// What the notes depend on.
pub struct Layout {
    pub has_several_runs: bool,
    pub is_exact: bool,
}

impl Layout {
    /// An interval has no measurement, and so no summary.
    pub fn print(&self, page: &mut Page, rows: &Rows, measurement: Option<&Measurement>) {
        let new_table = || Table::new([Number, Text, Number, Text, Name, Text]).indented();
        let (mut events, mut metrics) = (new_table(), new_table());
        rows.events.iter().for_each(|(place, figure)| add(&mut events, rows.time, place, self.of_figure(figure)));
        measurement.inspect(|measurement| self.add_summary(&mut events, measurement));
        rows.metrics.iter().for_each(|(place, outcome)| add(&mut metrics, rows.time, place, self.of_outcome(outcome)));
        page.table(&events);
        if measurement.is_some() && !rows.metrics.is_empty() {
            page.gap();
        }
        page.table(&metrics);
    }

    fn of_figure(&self, figure: &Figure) -> [String; 4] {
        let Some(value) = figure.value else {
            return ["not counted", "", &figure.name, figure.reason.as_deref().unwrap_or_default()].map(String::from);
        };
        let value = figure.whole().map_or_else(|| format!("{value:.3}"), |whole| whole.to_string());
        let notes = [
            spread_note(figure.spread),
            self.run_note(figure.run.as_slice()),
            self.scaled_note(figure.share()),
            (figure.devices.len() > 1).then(|| format!("sum of {} PMUs", figure.devices.len())),
            figure.is_system_wide.then(|| "system-wide".to_owned()),
            figure.is_user_only.then(|| "user code only".to_owned()),
        ];
        [with_commas(&value), figure.unit.clone().unwrap_or_default(), figure.name.clone(), joined(notes)]
    }

    fn of_outcome(&self, Outcome { chosen, metric, figures, runs }: &Outcome) -> [String; 4] {
        let label = "  ".repeat(chosen.depth) + &metric.name;
        let Some(value) = metric.value else {
            return ["no value", "", &label, metric.reason.as_deref().unwrap_or_default()].map(String::from);
        };
        let least = figures.iter().filter(|it| it.value.is_some()).map(|it| it.share()).fold(1.0, f64::min);
        let notes = joined([
            self.run_note(runs),
            metric.split.as_ref().map(|_| "split: its events do not fit one group".to_owned()),
            self.scaled_note(least).map(|note| note + " or more"),
            figures.iter().any(|it| it.is_system_wide).then(|| "system-wide counts".to_owned()),
            figures.iter().any(|it| it.is_user_only).then(|| "user code only".to_owned()),
        ]);
        let notes = if chosen.is_top_down() { format!("{}  {notes}", bar(value)).trim_end().to_owned() } else { notes };
        [number(value), metric.unit.clone(), label, notes]
    }

    fn add_summary(&self, table: &mut Sheet, Measurement { runs, repeats, .. }: &Measurement) {
        let seconds = |time: Duration| format!("{:.6}", time.as_secs_f64());
        for (at, run) in runs.iter().enumerate() {
            // The counts of a run that failed may be of less work than the others'.
            let notes = [
                spread_note(run.spread),
                (*repeats > 1).then(|| format!("mean of {repeats}")),
                self.run_note(&[at]).map(|note| if run.is_success() { note } else { note + ", which failed" }),
                run.is_timed_out.then(|| "timed out".to_owned()),
            ];
            table.row(["", "", &seconds(run.elapsed), "s", "elapsed", &joined(notes)]);
        }
        if let Run { processor: Some([user, system]), lifetime, .. } = total_times(runs) {
            table.row(["", "", &seconds(user), "s", "user", ""]);
            table.row(["", "", &seconds(system), "s", "system", ""]);
            table.row(["", "", &format!("{:.3}", (user + system).div_duration_f64(lifetime)), "", "CPUs used", ""]);
        }
    }

    /// Such as `run 2`, unless there was to be only one.
    fn run_note(&self, runs: &[usize]) -> Option<String> {
        let numbers: Vec<_> = runs.iter().map(|run| (run + 1).to_string()).collect();
        let word = if runs.len() > 1 { "runs" } else { "run" };
        self.has_several_runs.then(|| format!("{word} {}", numbers.join("+")))
    }

    fn scaled_note(&self, share: f64) -> Option<String> {
        let flag = if self.is_exact { "not exact: " } else { "" };
        (share < 1.0).then(|| format!("{flag}scaled from {:.1}% of the time", share * 100.0))
    }
}

fn add(table: &mut Sheet, time: Option<Duration>, place: &Place, [value, unit, name, notes]: [String; 4]) {
    let width = if time.is_some() { INTERVAL_WIDTH } else { 0 };
    let time = time.map_or_else(String::new, |time| format!("{:9.3}", time.as_secs_f64()));
    table.row([&time, place.label.as_deref().unwrap_or_default(), &format!("{value:>width$}"), &unit, &name, &notes]);
}

/// A run with the times of all.
pub fn total_times(runs: &[Run]) -> Run {
    let processor_time = |at: usize| runs.iter().map(|run| run.processor.unwrap_or_default()[at]).sum();
    Run {
        elapsed: runs.iter().map(|run| run.elapsed).sum(),
        lifetime: runs.iter().map(|run| run.lifetime).sum(),
        processor: runs[0].processor.map(|_| [0, 1].map(processor_time)),
        ..Run::default()
    }
}

fn bar(percent: f64) -> String {
    let filled = (percent.clamp(0.0, 100.0) / 100.0 * BAR_WIDTH as f64).round() as usize;
    format!("{:.<BAR_WIDTH$}", "#".repeat(filled))
}

fn spread_note(spread: Option<f64>) -> Option<String> {
    spread.map(|spread| format!("+- {:.2}%", spread * 100.0))
}

/// The notes that a row has, for its last column.
fn joined(notes: impl IntoIterator<Item = Option<String>>) -> String {
    notes.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// With three decimals, or in powers of ten where those would hide it.
fn number(value: f64) -> String {
    let sign = if value < 0.0 { "-" } else { "" };
    match value.abs() {
        small if small != 0.0 && small < 0.01 => format!("{value:.2e}"),
        size => format!("{sign}{}", with_commas(&format!("{size:.3}"))),
    }
}

pub fn with_commas(number: &str) -> String {
    let mut text = number.to_owned();
    let digits = number.find('.').unwrap_or(number.len());
    (1..digits).rev().filter(|at| (digits - at).is_multiple_of(3)).for_each(|at| text.insert(at, ','));
    text
}
