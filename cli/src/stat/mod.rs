//! `pfm stat`.

mod metrics;
mod report;
mod separated;

use std::io::{IsTerminal, stderr};
use std::path::PathBuf;

use libpfm::Pfm;

use crate::counting::{Measurement, Notice, OWN_FAILURE, Schedule, Surroundings, Target, measure, pass_on};
use crate::host::HostArg;
use crate::metrics::sources::Sources;
use crate::output::{self, Destination, Page, Separator};
use crate::{Failure, Result};
use metrics::Chosen;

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
    /// Add the counts to the end of that file
    #[arg(long, requires = "output")]
    append: bool,
    /// Print the columns of `perf stat -x`, with this between them
    #[arg(short = 'x', long, value_name = "SEP", allow_hyphen_values = true, value_parser = Separator::parse)]
    field_separator: Option<Separator>,
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub fn run(mut self, json: bool) -> Result<()> {
        let own = |failure: Failure| failure.with_status(OWN_FAILURE);
        if json && self.field_separator.is_some() {
            return Err(own(Failure::new("--json and -x exclude each other")));
        }
        let pfm = HostArg::default().detect().map_err(own)?;
        let load = || self.sources.load_for_counting(&pfm, self.target.all_cpus);
        let known = (!self.metrics.is_empty()).then(load).transpose().map_err(own)?;
        let chosen = known.as_ref().map(|known| Chosen::new(known, &self.metrics)).transpose().map_err(own)?;
        let chosen = chosen.unwrap_or_default();
        if self.events.is_empty() && self.metrics.is_empty() {
            self.events.push(SOFTWARE_EVENTS.to_owned());
            self.events.extend(pfm.detection().has_core_device.then(|| HARDWARE_EVENTS.to_owned()));
        }
        let destination = match &self.output {
            Some(path) if self.append => Destination::appended(path).map_err(own)?,
            Some(path) => Destination::named(path).map_err(own)?,
            None if json => Destination::Stdout,
            None => Destination::Stderr,
        };
        destination.check().map_err(own)?;
        let surroundings = Surroundings::take_over().map_err(own)?;
        let schedule = self.schedule(&pfm, &chosen).map_err(own)?;
        let measurement = measure(surroundings, &schedule, &self.target, |notice| self.tell(notice))?;
        let outcomes = chosen.outcomes(&schedule, &measurement);
        let report = |destination| {
            let mut page = Page::new(destination);
            if json {
                page.json(&report::to_json(&self.target.command, &measurement, &outcomes));
            } else if let Some(separator) = &self.field_separator {
                let rows = separated::rows(&measurement, &outcomes, self.target.repeat > 1);
                rows.iter().for_each(|row| page.fields(row, separator));
            } else {
                page.table(&report::table(&measurement, self.target.exact));
                if !outcomes.is_empty() {
                    page.gap();
                    page.table(&metrics::table(&outcomes, &measurement, self.target.exact));
                }
            }
            page.print()
        };
        let has_fallback = !matches!(destination, Destination::Stderr);
        if let Err(failure) = report(destination) {
            let is_saved = has_fallback && report(Destination::Stderr).is_ok();
            return Err(own(if is_saved { failure.with_hint("the counts are above") } else { failure }));
        }
        self.tell_of_multiplexing(&measurement);
        let (made, wanted) = (measurement.repeats, self.target.repeat);
        if made < wanted {
            output::warn(format_args!("the repeats ended early: the counts are of {made}, not of {wanted}"));
        }
        measurement.failure.map_or_else(|| pass_on(measurement.status), Err)
    }

    fn schedule<'a>(&self, pfm: &'a Pfm, chosen: &Chosen) -> Result<Schedule<'a>> {
        if !pfm.host().is_live() {
            output::warn("LIBPFM_HOST is set: the events are encoded for that machine, but counted on this one");
        }
        let schedule = Schedule::new(pfm, &self.events, &chosen.requests())?;
        schedule.counters().for_each(|it| output::warn_if_it_counts_nowhere(&it.name, it.encoding.attr()));
        Ok(schedule)
    }

    fn tell(&self, notice: Notice) {
        match notice {
            Notice::Warning(text) => output::warn(text),
            Notice::Runs(runs) => output::note(format_args!("the command will run {runs} times")),
            Notice::Repeat(number) if stderr().is_terminal() => {
                output::note(format_args!("repeat {number} of {}", self.target.repeat));
            }
            Notice::Repeat(_) => {}
        }
    }

    fn tell_of_multiplexing(&self, Measurement { counts, metrics, .. }: &Measurement) {
        if !counts.iter().chain(metrics.iter().flatten()).any(|count| count.is_multiplexed) {
            return;
        }
        if self.target.exact {
            output::warn(
                "some events were multiplexed after all, so their counts are not exact; another program may hold \
                 counters, or a hypervisor may offer fewer",
            );
        } else {
            output::note("some events were multiplexed; --exact runs the command as often as it takes to avoid that");
        }
    }
}
