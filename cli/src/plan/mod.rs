//! `pfm plan`.

mod grid;
mod job;
mod json;
mod names;
mod papi;
mod perf;
mod remarks;
mod report;
mod script;
mod stat;

use std::ffi::OsString;

use clap::{ArgGroup, ValueEnum};
use libpfm::{PlanRequest, System};

use crate::host::HostArg;
use crate::metrics::sources::Sources;
use crate::output::{Page, print_json};
use crate::{Failure, Result, WRONG_USAGE};
use job::Job;
use remarks::Remarks;
use script::Script;

/// Find the fewest runs that count events and metrics with no multiplexing
///
/// Nothing is opened: the plan comes from the rules of Linux's drivers.
/// The status is 0 only if everything is planned and nothing miscounts.
#[derive(clap::Args)]
#[command(verbatim_doc_comment, group(ArgGroup::new("wanted").required(true).multiple(true)))]
pub struct Args {
    /// Events separated by commas, perhaps in {groups}, which stay whole. May be repeated
    #[arg(short, long = "events", alias = "event", value_name = "EVENTS", group = "wanted")]
    events: Vec<String>,
    /// More events, as with -e
    #[arg(value_name = "EVENTS", group = "wanted")]
    lists: Vec<String>,
    /// Metrics or groups of them, separated by commas; `pfm metrics` lists them. May be repeated
    #[arg(short = 'M', long, value_name = "METRICS", value_delimiter = ',', group = "wanted")]
    metrics: Vec<String>,
    #[command(flatten)]
    sources: Sources,
    /// Whether to leave a counter to the NMI watchdog. By default, only if the host says that it is on
    #[arg(long, ignore_case = true)]
    watchdog: Option<Switch>,
    /// Print a shell's line for each run, which counts with this tool
    #[arg(long, value_name = "TOOL", ignore_case = true)]
    format: Option<Tool>,
    /// What the lines of --format run. By default "$@"
    #[arg(last = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    host: HostArg,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Switch {
    On,
    Off,
}

#[derive(Clone, Copy, ValueEnum)]
enum Tool {
    Perf,
    Pfm,
    Papi,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        if json && self.format.is_some() {
            return Err(Failure::new("--json and --format exclude each other").with_status(WRONG_USAGE));
        }
        if !self.command.is_empty() && self.format.is_none() {
            let message = "`pfm plan` runs nothing; a command after -- is for the lines of --format perf, pfm or papi";
            crate::output::note(message);
        }
        let (pfm, mut request) = (self.host.detect()?, PlanRequest::new());
        if self.format.is_some() && pfm.host().system() != System::Linux {
            let system = pfm.host().system();
            return Err(Failure::new(format_args!("the tools of --format need Linux, and this host runs {system}"))
                .with_hint("give each run's events to `pfm export`"));
        }
        self.events.iter().chain(&self.lists).for_each(|list| _ = request.events(list));
        if let Some(watchdog) = self.watchdog {
            request.watchdog(watchdog == Switch::On);
        }
        let job = Job::new(&pfm, request, &self.sources, &self.metrics)?;
        let remarks = Remarks::new(&job);
        let mut is_good = remarks.is_good();
        if let Some(tool) = self.format {
            let mut script = Script::new(&self.command);
            match tool {
                Tool::Perf => perf::write(&job, &mut script),
                Tool::Pfm => stat::write(&job, &self.sources, &mut script),
                Tool::Papi => papi::write(&job, &mut script),
            }
            is_good &= script.is_complete();
            script.print()?;
            let mut page = Page::for_stderr();
            report::print_beside_script(&mut page, &job, &remarks);
            page.print_or_drop();
        } else if json {
            print_json(&json::to_json(&job))?;
        } else {
            let mut page = Page::for_stdout();
            report::print(&mut page, &job, &remarks);
            page.print()?;
        }
        if is_good { Ok(()) } else { Err(Failure::silent(1)) }
    }
}
