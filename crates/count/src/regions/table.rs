//! A report as text: a row for each region and thread, and a column for each event and metric.

use std::fmt;

use super::report::{Report, Totals};
use crate::count::Count;

/// Deeper regions are not indented further.
const MOST_INDENTS: usize = 16;

#[derive(Default)]
struct Table {
    rows: Vec<Vec<String>>,
    /// Each once.
    notes: Vec<String>,
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some(first) = self.regions.first() else { return writeln!(out, "No region was begun.") };
        let mut table = Table { rows: vec![titles(&first.total)], notes: Vec::new() };
        self.warnings.iter().for_each(|warning| table.note(format!("warning: {warning}")));
        for region in &self.regions {
            let name = "  ".repeat(region.depth.min(MOST_INDENTS)) + &region.name;
            if let [(thread, _)] = region.threads[..] {
                table.add(name, thread.to_string(), &region.total);
            } else {
                table.add(name, "all".to_owned(), &region.total);
                region.threads.iter().for_each(|(thread, totals)| table.add(String::new(), thread.to_string(), totals));
            }
            if region.total.unfinished != 0 {
                table.notes.push(format!("{}: a call that has not ended is not counted", region.name));
            }
        }
        table.write(out)
    }
}

fn titles(Totals { counts, .. }: &Totals) -> Vec<String> {
    let title = |name: &str, unit: &str| if unit.is_empty() { name.to_owned() } else { format!("{name} ({unit})") };
    let events = counts.events.iter().map(|it| title(&it.name, it.unit.as_deref().unwrap_or_default()));
    let metrics = counts.metrics.iter().map(|it| title(&it.name, &it.unit));
    ["region", "thread", "calls", "seconds"].map(String::from).into_iter().chain(events).chain(metrics).collect()
}

impl Table {
    fn add(&mut self, name: String, thread: String, Totals { calls, counts, .. }: &Totals) {
        let mut row = vec![name, thread, calls.to_string(), format!("{:.6}", counts.elapsed.as_secs_f64())];
        for count in &counts.events {
            let value = count.whole().map(|whole| whole.to_string()).or_else(|| count.value.map(decimal));
            row.push(self.cell(&count.name, value, count.reason.as_deref(), std::slice::from_ref(count)));
        }
        for metric in &counts.metrics {
            row.push(self.cell(&metric.name, metric.value.map(decimal), metric.reason.as_deref(), &metric.events));
        }
        self.rows.push(row);
    }

    fn cell(&mut self, name: &str, value: Option<String>, reason: Option<&str>, counts: &[Count]) -> String {
        let Some(value) = value else {
            self.note(format!("- {name}: {}", reason.unwrap_or_default()));
            return "-".to_owned();
        };
        if counts.iter().any(|count| count.is_system_wide) {
            self.note(format!("{name} counts for the whole machine"));
        }
        if !counts.iter().any(Count::is_multiplexed) {
            return value;
        }
        self.note("~ an estimate: the events took turns on the counters".to_owned());
        format!("~{value}")
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn write(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let rows = Vec::from_iter(self.rows.iter().map(|row| Vec::from_iter(row.iter().map(|cell| printable(cell)))));
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
        for row in &rows {
            write!(out, "{:1$}", row[0], widths[0])?;
            row.iter().zip(&widths).skip(1).try_for_each(|(cell, width)| write!(out, "  {cell:>width$}"))?;
            writeln!(out)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "{}", printable(note)))
    }
}

/// With three decimals, or in powers of ten where those would hide it.
fn decimal(value: f64) -> String {
    if value != 0.0 && value.abs() < 0.01 { format!("{value:.2e}") } else { format!("{value:.3}") }
}

/// No name may break a row or steer the terminal.
fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}
