//! `pfm stat`.

mod json;
mod metrics;
mod printer;
mod rows;
mod separated;
mod table;

use std::io::{IsTerminal, stderr};
use std::path::PathBuf;

use libpfm_count::{Request, Schedule};

use crate::counting::{Job, Notice, Options, Place, Surroundings, measure, pass_on, times};
use crate::host::HostArg;
use crate::metrics::sources::Sources;
use crate::output::{self, Destination, Separator};
use crate::{Failure, OWN_FAILURE, Result};
use metrics::Chosen;
use printer::{Format, Printer};
pub use table::with_commas;

/// Count events in a command, in running processes or on CPUs
///
/// The counts go to standard error, so that the command's output stays its own.
/// JSON goes to standard output. The status is the command's, or 125 if pfm
/// failed, 126 if the command cannot be run and 127 if it was not found.
/// Without a command, Ctrl-C ends the counting.
#[derive(clap::Args)]
#[command(verbatim_doc_comment, override_usage = USAGE)]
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
    options: Options,
}

const USAGE: &str =
    "pfm stat [OPTIONS] <COMMAND>...\n       pfm stat [OPTIONS] <-a|-C CPUS|-p PIDS|-t TIDS> [COMMAND]...";

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        let own = |failure: Failure| failure.with_status(OWN_FAILURE);
        let format = self.format(json).map_err(own)?;
        let destination = self.destination(json).map_err(own)?;
        // The witness starts beside the work below, and has less to copy now.
        let mut surroundings = Surroundings::take_over();
        let pfm = HostArg::default().detect().map_err(own)?;
        let load = || self.sources.load(&pfm, self.options.is_for_cpus());
        let known = (!self.metrics.is_empty()).then(load).transpose().map_err(own)?;
        let mut request = Request::new();
        let chosen = known.as_ref().map(|known| Chosen::all(known, &self.metrics, &mut request));
        let chosen = chosen.transpose().map_err(own)?.unwrap_or_default();
        self.events.iter().for_each(|list| _ = request.events(times::with_dummies(list)));
        if request.is_empty() {
            request.usual_events(&pfm);
        }
        let schedule = Schedule::new(&pfm, &request).map_err(|error| own(Failure::in_counting(&error)))?;
        let places = Place::all(&self.options).map_err(own)?;
        let job = Job { schedule: &schedule, options: &self.options, places: &places };
        let mut printer = Printer::new(&job, &chosen, format, destination);
        let measurement = measure(&mut surroundings, &job, |notice| self.tell(notice, &mut printer))?;
        printer.finish(&measurement).map_err(own)?;
        if printer.has_seen_multiplexing {
            self.tell_of_multiplexing();
        }
        let (made, wanted) = (measurement.repeats, self.options.repeat);
        if made < wanted {
            output::warn(format_args!("the repeats ended early: the counts are of {made}, not of {wanted}"));
        }
        measurement.failure.map_or_else(|| pass_on(measurement.status), Err)
    }

    fn format(&self, json: bool) -> Result<Format<'_>> {
        match &self.field_separator {
            Some(_) if json => Err(Failure::new("--json and -x exclude each other")),
            Some(separator) => Ok(Format::Separated(separator)),
            None => Ok(if json { Format::Json } else { Format::Table }),
        }
    }

    fn destination(&self, json: bool) -> Result<Destination> {
        let destination = match &self.output {
            Some(path) if self.append => Destination::appended(path)?,
            Some(path) => Destination::named(path)?,
            None if json => Destination::Stdout,
            None => Destination::Stderr,
        };
        destination.check().map(|()| destination)
    }

    fn tell(&self, notice: Notice, printer: &mut Printer) {
        match notice {
            Notice::Warning(text) => output::warn(text),
            Notice::Runs(runs) => output::note(format_args!("the command will run {runs} times")),
            Notice::Repeat(number) if stderr().is_terminal() => {
                output::note(format_args!("repeat {number} of {}", self.options.repeat));
            }
            Notice::Repeat(_) => {}
            Notice::Interval(interval) => printer.interval(&interval),
        }
    }

    fn tell_of_multiplexing(&self) {
        if self.options.exact {
            output::warn(
                "some events were multiplexed after all, so their counts are not exact; another program may hold \
                 counters, or a hypervisor may offer fewer",
            );
        } else if self.options.command.is_empty() || self.options.interval().is_some() {
            output::note("some events were multiplexed; `pfm plan` says which fit together");
        } else {
            output::note("some events were multiplexed; --exact runs the command as often as it takes to avoid that");
        }
    }
}
