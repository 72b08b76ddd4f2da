//! Counts events while a command runs. It prints nothing.
//!
//! ```text
//! schedule (the plan) -> layout (what to open) -> opened -> session (one run) -> series (all runs, joined) -> repeats
//! ```
//!
//! A task's counters are opened on this process, switched off. The command inherits them, and its `exec` switches
//! its own copies on, so nothing that `pfm` does is counted.

mod child;
mod layout;
mod opened;
#[cfg_attr(not(perf_event_open_sys), path = "no_perf_event.rs")]
mod perf_event;
mod refusal;
mod repeats;
mod schedule;
mod series;
mod session;
mod signals;
mod tally;
mod verdicts;
mod witness;

use std::ffi::OsString;

use clap::builder::RangedU64ValueParser;

pub use child::{Surroundings, pass_on};
pub use perf_event::Descriptor;
pub use refusal::reason;
pub use repeats::measure;
pub use schedule::Schedule;
pub use series::{Measurement, Notice, Run};
pub use tally::Count;

/// The status for a failure of `pfm` itself beside a command, as `env` and `timeout` have it.
pub const OWN_FAILURE: u8 = 125;

/// What to count for.
#[derive(clap::Args)]
pub struct Target {
    /// Count all that every CPU does while the command runs
    #[arg(short, long)]
    pub all_cpus: bool,
    /// Run the command as often as it takes to count everything without multiplexing
    #[arg(long)]
    pub exact: bool,
    /// Count N times over, and print the means with their spreads
    #[arg(short, long, value_name = "N", default_value = "1", value_parser = RangedU64ValueParser::<usize>::from(1..=10_000))]
    pub repeat: usize,
    /// Send the command SIGTERM after so many milliseconds of each run
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u32).range(1..))]
    pub timeout: Option<u32>,
    /// The program to run, and its arguments
    #[arg(required = true, trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
    pub command: Vec<OsString>,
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
