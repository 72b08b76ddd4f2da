//! Counts a list of events while a command runs.
//!
//! A task's counters are opened on this process, switched off. The command inherits them, and its `exec` switches
//! its own copies on, so nothing that `pfm` does is counted.

mod child;
#[cfg_attr(not(perf_event_open_sys), path = "no_perf_event.rs")]
mod perf_event;
mod refusal;
mod session;
mod signals;
mod tally;
mod verdicts;
mod witness;

use std::ffi::OsString;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use libpfm::Pfm;

use crate::{Failure, Result, output};
pub use child::pass_on;
pub use perf_event::Descriptor;
pub use refusal::reason;
use session::Session;
pub use tally::Count;

/// The status for a failure of `pfm` itself beside a command, as `env` and `timeout` have it.
pub const OWN_FAILURE: u8 = 125;

/// What to count for.
#[derive(clap::Args)]
pub struct Target {
    /// Count all that every CPU does while the command runs
    #[arg(short, long)]
    pub all_cpus: bool,
    /// The program to run, and its arguments
    #[arg(required = true, trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
    pub command: Vec<OsString>,
}

pub struct Measurement {
    /// One for each event of the lists, in order.
    pub counts: Vec<Count>,
    pub elapsed: Duration,
    /// Hand it to [`pass_on`] last.
    pub status: ExitStatus,
}

/// Where a counter counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// In the command and its descendants, on one CPU or on any.
    Command(Option<u32>),
    /// In every task on one CPU.
    Cpu(u32),
}

/// What the kernel says of one descriptor. Times are in nanoseconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    pub count: u64,
    pub enabled: u64,
    pub running: u64,
}

/// The command is not run unless at least one event can be opened.
pub fn measure(pfm: &Pfm, lists: &[impl AsRef<str>], target: &Target) -> Result<Measurement> {
    let own = |failure: Failure| failure.with_status(OWN_FAILURE);
    let surroundings = child::Surroundings::take_over().map_err(own)?;
    if !pfm.host().is_live() {
        output::warn("LIBPFM_HOST is set: the events are encoded for that machine, but counted on this one");
    }
    let session = Session::open(pfm, lists, target.all_cpus).map_err(own)?;
    let start = Instant::now();
    session.start().map_err(own)?;
    let status = surroundings.run(&target.command)?;
    let elapsed = start.elapsed();
    Ok(Measurement { counts: session.finish().map_err(own)?, elapsed, status })
}
