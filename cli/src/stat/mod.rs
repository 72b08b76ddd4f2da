//! `pfm stat`.

mod metrics;

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::counting::{Count, Measurement, OWN_FAILURE, Target, measure, pass_on};
use crate::host::HostArg;
use crate::metrics::sources::Sources;
use crate::output::Column::{Name, Number, Text};
use crate::output::{Destination, Page, Table};
use crate::{Failure, Result};
use metrics::{Outcome, Plan};

const SOFTWARE_EVENTS: &str = "task-clock,context-switches,cpu-migrations,page-faults";
const HARDWARE_EVENTS: &str = "cycles,instructions,branches,branch-misses";

/// Run a command and count events in it
///
/// The counts go to standard error, so that the command's output stays its own.
/// JSON goes to standard output. The status is the command's, or 125 if pfm
/// failed, 126 if the command cannot be run and 127 if it was not found.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    /// Events separated by commas, perhaps in {groups}. A few generic ones by default
    #[arg(short, long = "events", alias = "event", value_name = "EVENTS")]
    events: Vec<String>,
    /// Metrics or groups of them, separated by commas; `pfm metrics` lists them
    #[arg(short = 'M', long, value_name = "METRICS", value_delimiter = ',')]
    metrics: Vec<String>,
    #[command(flatten)]
    sources: Sources,
    /// Write the counts to this file, or to standard error if that fails
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub fn run(mut self, json: bool) -> Result<()> {
        let own = |failure: Failure| failure.with_status(OWN_FAILURE);
        let pfm = HostArg::default().detect().map_err(own)?;
        let whole_cpus = f64::from(u8::from(self.target.all_cpus));
        let load = || self.sources.load(&pfm, &[("target_cpu", whole_cpus), ("core_wide", whole_cpus)]);
        let known = (!self.metrics.is_empty()).then(load).transpose().map_err(own)?;
        let plan = known.as_ref().map(|known| Plan::new(&pfm, known, &self.metrics)).transpose().map_err(own)?;
        let plan = plan.unwrap_or_default();
        if self.events.is_empty() && self.metrics.is_empty() {
            self.events.push(SOFTWARE_EVENTS.to_owned());
            self.events.extend(pfm.detection().has_core_device.then(|| HARDWARE_EVENTS.to_owned()));
        }
        let destination = match &self.output {
            Some(path) => Destination::named(path).map_err(own)?,
            None if json => Destination::Stdout,
            None => Destination::Stderr,
        };
        destination.check().map_err(own)?;
        self.events.extend(plan.lists());
        let mut measurement = measure(&pfm, &self.events, &self.target)?;
        let counts = plan.take_counts(&mut measurement);
        let outcomes = plan.outcomes(&counts, measurement.elapsed.as_secs_f64());
        let report = |destination| {
            let mut page = Page::new(destination);
            if json {
                page.json(&self.to_json(&measurement, &outcomes));
            } else {
                page.table(&table(&measurement));
                if !outcomes.is_empty() {
                    page.gap();
                    page.table(&metrics::table(&outcomes));
                }
            }
            page.print()
        };
        let has_fallback = !matches!(destination, Destination::Stderr);
        if let Err(failure) = report(destination) {
            let is_saved = has_fallback && report(Destination::Stderr).is_ok();
            return Err(own(if is_saved { failure.with_hint("the counts are above") } else { failure }));
        }
        pass_on(measurement.status)
    }

    fn to_json(&self, measurement: &Measurement, outcomes: &[Outcome]) -> Value {
        json!({
            "command": self.target.command.iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>(),
            "status": measurement.status.code(),
            "signal": measurement.status.signal(),
            "seconds": measurement.elapsed.as_secs_f64(),
            "events": measurement.counts.iter().map(count_to_json).collect::<Vec<_>>(),
            "metrics": outcomes.iter().map(metrics::to_json).collect::<Vec<_>>(),
        })
    }
}

/// A count of events stays a whole number when it is an estimate.
fn whole(count: &Count) -> Option<u64> {
    let estimate = count.estimate.filter(|_| count.estimate == count.value)?;
    Some(if count.share < 1.0 { estimate.round() as u64 } else { count.raw })
}

fn count_to_json(count: &Count) -> Value {
    json!({
        "event": count.name,
        "value": whole(count).map_or_else(|| json!(count.value), Value::from),
        "unit": count.unit,
        "reason": count.reason,
        "raw": count.value.map(|_| count.raw),
        "running": count.share,
        "devices": count.devices,
        "system_wide": count.is_system_wide,
        "user_only": count.is_user_only,
    })
}

fn table(measurement: &Measurement) -> Table<4> {
    let mut table = Table::new([Number, Text, Name, Text]).indented();
    for count in &measurement.counts {
        let Some(value) = count.value else {
            table.row(["not counted", "", &count.name, count.reason.as_deref().unwrap_or_default()]);
            continue;
        };
        let value = whole(count).map_or_else(|| format!("{value:.3}"), |whole| whole.to_string());
        table.row([&with_commas(&value), count.unit.as_deref().unwrap_or_default(), &count.name, &notes(count)]);
    }
    table.row([&format!("{:.6}", measurement.elapsed.as_secs_f64()), "s", "elapsed", ""]);
    table
}

fn notes(count: &Count) -> String {
    let notes = [
        (count.share < 1.0).then(|| format!("scaled from {:.1}% of the time", count.share * 100.0)),
        (count.devices.len() > 1).then(|| format!("sum of {} PMUs", count.devices.len())),
        count.is_system_wide.then(|| "system-wide".to_owned()),
        count.is_user_only.then(|| "user code only".to_owned()),
    ];
    notes.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn with_commas(number: &str) -> String {
    let mut text = number.to_owned();
    let digits = number.find('.').unwrap_or(number.len());
    (1..digits).rev().filter(|at| (digits - at).is_multiple_of(3)).for_each(|at| text.insert(at, ','));
    text
}
