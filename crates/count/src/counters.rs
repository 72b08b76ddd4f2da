//! Open counters: starting, stopping and reading them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::counts::{Counts, Legend, difference};
use crate::error::{Error, Result, require_room};
use crate::kernel::{Groups, ThreadId};

/// Events and metrics that are open, and stopped at first. Dropping it closes them, and so does an `exec`.
///
/// It may be used from any thread, but not in a child of `fork`: its descriptors there are still the parent's.
#[derive(Debug)]
pub struct Counters {
    pub(crate) groups: Groups,
    pub(crate) legend: Arc<Legend>,
    refusal: Option<Error>,
    opener: ThreadId,
    process: u32,
    /// The row at the last reset. The kernel's own reset would keep the times.
    baseline: Vec<u64>,
    /// The row of the last read.
    latest: Vec<u64>,
    /// Up to `running_since`, if it is running.
    elapsed: Duration,
    running_since: Option<Instant>,
}

// These are not inlined, so that `rehearse` touches the very pages that the caller's calls will.
impl Counters {
    pub(crate) fn new(groups: Groups, legend: Legend, refusal: Option<Error>) -> Self {
        let [baseline, latest] = [(); 2].map(|()| vec![0; groups.row_length()]);
        let (opener, process, legend) = (ThreadId::own(), std::process::id(), Arc::new(legend));
        Self {
            groups,
            legend,
            refusal,
            opener,
            process,
            baseline,
            latest,
            elapsed: Duration::ZERO,
            running_since: None,
        }
    }

    /// Goes through the calls once, so that their own page faults are not counted later.
    pub(crate) fn rehearse(&mut self) -> Result<()> {
        self.start()?;
        self.groups.map_pages().map_err(|error| Error::in_call("read the counters", &error))?;
        self.read()?;
        self.stop()?;
        self.reset()
    }

    /// Starts counting, or goes on after a stop.
    #[inline(never)]
    pub fn start(&mut self) -> Result<()> {
        self.is_opener()?;
        self.running_since.get_or_insert_with(Instant::now);
        self.groups.start().map_err(|error| Error::in_call("start the counters", &error))
    }

    /// Stops counting, and keeps the counts.
    #[inline(never)]
    pub fn stop(&mut self) -> Result<()> {
        self.is_opener()?;
        self.groups.stop().map_err(|error| Error::in_call("stop the counters", &error))?;
        self.elapsed += self.running_since.take().map_or(Duration::ZERO, |since| since.elapsed());
        Ok(())
    }

    /// Forgets the counts and times so far. It neither starts nor stops.
    #[inline(never)]
    pub fn reset(&mut self) -> Result<()> {
        self.take_row()?;
        self.forget();
        Ok(())
    }

    /// What was counted since the last reset. It may be called while they run, and is one system call for each group.
    #[inline(never)]
    pub fn read(&mut self) -> Result<Counts> {
        self.take_row()?;
        require_room(self.legend.events.len())?;
        Ok(Counts::new(&self.legend, difference(&self.latest, &self.baseline).collect(), self.elapsed))
    }

    /// Both at the same moment, so that no event falls between two intervals.
    #[inline(never)]
    pub fn read_and_reset(&mut self) -> Result<Counts> {
        self.read().inspect(|_| self.forget())
    }

    /// What may spoil the counts, such as an event that Linux miscounts, or a fall back to user code.
    pub fn warnings(&self) -> &[String] {
        &self.legend.warnings
    }

    /// Why nothing is open, if the kernel refused every event. Only [`Schedule::try_open`](crate::Schedule::try_open)
    /// gives such counters.
    pub fn refusal(&self) -> Option<&Error> {
        self.refusal.as_ref()
    }

    fn take_row(&mut self) -> Result<()> {
        let is_opener = self.is_opener()?;
        self.groups.read(&mut self.latest, is_opener).map_err(|error| Error::in_call("read the counters", &error))?;
        if let Some(since) = &mut self.running_since {
            let now = Instant::now();
            self.elapsed += now - std::mem::replace(since, now);
        }
        Ok(())
    }

    fn forget(&mut self) {
        self.baseline.copy_from_slice(&self.latest);
        self.elapsed = Duration::ZERO;
    }

    /// Fails in a child of `fork`. The thread that opened them is known without a system call.
    fn is_opener(&self) -> Result<bool> {
        let is_opener = ThreadId::own() == self.opener;
        if is_opener || std::process::id() == self.process {
            return Ok(is_opener);
        }
        Err(Error::invalid("these counters belong to the parent process; open new ones after a fork"))
    }
}
