//! The options of `pfm stat` that say whose work is counted, and when.

use std::ffi::OsString;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use clap::{ArgGroup, value_parser};
use libpfm_count::Target;

#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("work").required(true).multiple(true).args(["command", "all_cpus", "cpus", "pids", "tids"]),
    group = ArgGroup::new("whole").multiple(true).args(["all_cpus", "cpus"]).conflicts_with_all(["pids", "tids"]),
    group = ArgGroup::new("split").args(["per_cpu", "per_core", "per_socket"]).requires("whole"),
)]
pub struct Options {
    /// Count all that every CPU does
    #[arg(short, long)]
    all_cpus: bool,
    /// Count all that these CPUs do, such as 0,2-3
    #[arg(short = 'C', long = "cpu", value_name = "CPUS", value_parser = Cpus::parse)]
    cpus: Option<Cpus>,
    /// Count in these running processes, with all their threads
    #[arg(short, long = "pid", value_name = "PIDS", value_delimiter = ',')]
    pub(super) pids: Vec<u32>,
    /// Count in these running threads
    #[arg(short, long = "tid", value_name = "TIDS", value_delimiter = ',', conflicts_with = "pids")]
    pub(super) tids: Vec<u32>,
    /// With -a or -C, print each CPU's counts
    #[arg(short = 'A', long = "no-aggr")]
    pub per_cpu: bool,
    /// With -a or -C, print each core's counts
    #[arg(long)]
    pub(super) per_core: bool,
    /// With -a or -C, print each socket's counts
    #[arg(long)]
    pub(super) per_socket: bool,
    /// Run the command as often as it takes to count everything without multiplexing
    #[arg(long, requires = "command")]
    pub exact: bool,
    /// Count N times over, and print the means with their spreads
    #[arg(short, long, value_name = "N", default_value = "1", requires = "command")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::from(1..=10_000))]
    pub repeat: usize,
    /// Print the counts of each interval of so many milliseconds
    #[arg(short = 'I', long = "interval-print", value_name = "MS", value_parser = value_parser!(u32).range(1..))]
    #[arg(conflicts_with_all = ["exact", "repeat"])]
    interval: Option<u32>,
    /// Start counting after so many milliseconds
    #[arg(short = 'D', long, value_name = "MS", default_value = "0", hide_default_value = true)]
    delay: u32,
    /// Stop after counting for so many milliseconds. A command gets SIGTERM
    #[arg(long, value_name = "MS", value_parser = value_parser!(u32).range(1..))]
    timeout: Option<u32>,
    /// The program to run, and its arguments. With -a, -C, -p or -t it only says for how long to count
    #[arg(trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
    pub command: Vec<OsString>,
}

#[derive(Clone)]
struct Cpus(Vec<u32>);

impl Cpus {
    fn parse(text: &str) -> Result<Self, &'static str> {
        // A range that runs backwards would be left out in silence.
        let is_range = |range: &str| libpfm::cpu_list(range).is_some_and(|cpus| !cpus.is_empty());
        let ranges = Vec::from_iter(text.split(',').map(str::trim));
        let cpus = libpfm::cpu_list(&ranges.join(",")).filter(|_| ranges.into_iter().all(is_range));
        cpus.map(Self).ok_or("expected numbers and rising ranges, such as 0,2-3")
    }
}

impl Options {
    /// None if the command itself is counted.
    pub(super) fn other_target(&self) -> Option<Target> {
        match &self.cpus {
            Some(Cpus(cpus)) => Some(Target::Cpus(cpus.clone())),
            None if self.all_cpus => Some(Target::AllCpus),
            None if !self.pids.is_empty() => Some(Target::Processes(self.pids.clone())),
            None => (!self.tids.is_empty()).then(|| Target::Threads(self.tids.clone())),
        }
    }

    /// `command` is the id of its process, before its `exec`.
    pub(super) fn target(&self, command: u32) -> Target {
        let own = if self.delay == 0 { Target::Exec(command) } else { Target::Threads(vec![command]) };
        self.other_target().unwrap_or(own)
    }

    pub fn is_for_cpus(&self) -> bool {
        self.all_cpus || self.cpus.is_some()
    }

    pub(super) fn has_cpu(&self, cpu: u32) -> bool {
        self.cpus.as_ref().is_none_or(|Cpus(cpus)| cpus.contains(&cpu))
    }

    pub(super) fn is_for_tasks(&self) -> bool {
        !self.pids.is_empty() || !self.tids.is_empty()
    }

    pub fn interval(&self) -> Option<Duration> {
        self.interval.map(milliseconds)
    }

    pub(super) fn delay(&self) -> Duration {
        milliseconds(self.delay)
    }

    pub(super) fn timeout(&self) -> Option<Duration> {
        self.timeout.map(milliseconds)
    }
}

fn milliseconds(number: u32) -> Duration {
    Duration::from_millis(number.into())
}
