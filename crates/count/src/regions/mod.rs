//! Named regions of a program, with totals for each thread.

mod report;
mod seats;
mod table;
mod thread;

use std::ffi::OsString;
use std::sync::Arc;

use libpfm::Pfm;

use crate::counters::Counters;
use crate::counts::Legend;
use crate::error::Result;
use crate::kernel::Groups;
use crate::request::Request;
use crate::target::Target;
pub use report::{Region, Report, Totals};
use seats::Seats;
use thread::{ThreadRegions, unmatched};

/// Counts between [`begin`](Self::begin) and [`end`](Self::end), in any number of threads.
///
/// ```no_run
/// let regions = libpfm_count::Regions::open("page-faults:u")?;
/// regions.begin("fill")?;
/// std::hint::black_box(vec![1_u8; 1 << 20]);
/// regions.end("fill")?;
/// print!("{}", regions.report()?);
/// # Ok::<(), libpfm_count::Error>(())
/// ```
///
/// A thread opens its counters at its first `begin`. Once it has ended, they are closed at the next thread's first
/// `begin` or at a report, and its totals stay. A child of `fork` starts with no totals and no open region.
#[derive(Debug)]
pub struct Regions {
    pattern: Groups,
    legend: Arc<Legend>,
    seats: Seats,
}

impl Regions {
    /// For [a list of events](Request::events).
    pub fn open(events: &str) -> Result<Self> {
        Self::new(&Pfm::from_env()?, Request::new().events(events))
    }

    /// For the events of `LIBPFM_REGION_EVENTS` and the metrics of `LIBPFM_REGION_METRICS`. With neither, for the
    /// [usual events](Request::usual_events).
    pub fn from_env() -> Result<Self> {
        Self::from_variables(&Pfm::from_env()?, |name| std::env::var_os(name))
    }

    /// The same, for a program that has its own way to the environment.
    pub fn from_variables(pfm: &Pfm, variable: impl Fn(&str) -> Option<OsString>) -> Result<Self> {
        let text = |name| variable(name).map(|it| it.to_string_lossy().into_owned()).filter(|it| !it.trim().is_empty());
        let mut request = Request::new();
        text("LIBPFM_REGION_EVENTS").into_iter().for_each(|list| _ = request.events(list));
        text("LIBPFM_REGION_METRICS").into_iter().for_each(|names| _ = request.metrics(&names));
        if request.is_empty() {
            request.usual_events(pfm);
        }
        Self::new(pfm, &request)
    }

    /// Fails as [`Request::open`] does.
    pub fn new(pfm: &Pfm, request: &Request) -> Result<Self> {
        let Counters { groups, legend, .. } = request.open_with(pfm, &Target::Thread)?;
        Ok(Self { pattern: groups.into_pattern(), legend, seats: Seats::default() })
    }

    /// Enters a region in the calling thread. Regions nest, and what an inner one counts is in the outer one too.
    #[inline(never)]
    pub fn begin(&self, name: &str) -> Result<()> {
        self.in_thread(|thread| thread.begin(name)).unwrap_or_else(|| self.begin_first(name))
    }

    /// Leaves the calling thread's innermost region. If that has another name, it fails and changes nothing.
    #[inline(never)]
    pub fn end(&self, name: &str) -> Result<()> {
        self.in_thread(|thread| thread.end(name)).unwrap_or_else(|| Err(unmatched(name, None)))
    }

    /// Runs `work` as a region.
    pub fn within<T>(&self, name: &str, work: impl FnOnce() -> T) -> Result<T> {
        self.begin(name)?;
        let result = work();
        self.end(name).map(|()| result)
    }

    /// The totals of the calls that have ended so far, in every thread. It fails only for lack of memory.
    pub fn report(&self) -> Result<Report> {
        Ok(Report::new(&self.legend, &self.pattern, self.seats.records(1 + self.legend.events.len())?))
    }

    /// What may spoil the counts.
    pub fn warnings(&self) -> &[String] {
        &self.legend.warnings
    }

    #[cold]
    fn begin_first(&self, name: &str) -> Result<()> {
        self.seats.take(|| ThreadRegions::open(&self.pattern))?;
        // Both calls are gone through once, so that their own page faults are not counted later.
        let rehearsal = self.begin("rehearsal").and_then(|()| self.end("rehearsal"));
        self.in_thread(ThreadRegions::forget);
        rehearsal.and_then(|()| self.begin(name))
    }

    /// None before the calling thread's first `begin`.
    fn in_thread<T>(&self, action: impl FnOnce(&mut ThreadRegions) -> T) -> Option<T> {
        self.seats.own()?.lock().current.as_mut().map(action)
    }
}
