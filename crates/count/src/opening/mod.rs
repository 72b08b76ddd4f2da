//! From a schedule to open counters.
//!
//! ```text
//! layout (what to open, in which groups) -> opened (what the kernel took) -> session -> legend (what the words mean)
//! ```

mod layout;
mod legend;
mod opened;
mod refusal;
mod session;
mod warnings;

use libpfm::Pfm;

use crate::counters::Counters;
use crate::error::Result;
use crate::request::Request;
use crate::schedule::Schedule;
use crate::target::Target;
pub use session::Opening;
use session::Session;

impl Schedule {
    /// Opens everything. It fails if the kernel refuses every event; where it refuses some, those have no value.
    pub fn open(&self, target: &Target) -> Result<Counters> {
        let counters = self.try_open(target, Opening::Together)?;
        counters.refusal().cloned().map_or(Ok(counters), Err)
    }

    /// As [`Self::open`], but a refusal of every event is no failure: a read then gives each one's reason.
    pub fn try_open(&self, target: &Target, opening: Opening) -> Result<Counters> {
        let session = Session::open(self, target, opening)?;
        let (refusal, warnings) = (session.total_refusal(), warnings::of(&session, target));
        let (groups, legend) = legend::assemble(session, warnings)?;
        let mut counters = Counters::new(groups, legend, refusal);
        if [Target::Thread, Target::process()].contains(target) {
            counters.rehearse()?;
        }
        Ok(counters)
    }
}

impl Request {
    /// Opens it on this machine, as [`Schedule::open`] does. The `LIBPFM_*` variables apply.
    pub fn open(&self, target: &Target) -> Result<Counters> {
        self.open_with(&Pfm::from_env()?, target)
    }

    /// The same, with the names of `pfm`.
    pub fn open_with(&self, pfm: &Pfm, target: &Target) -> Result<Counters> {
        Schedule::for_target(pfm, self, target.is_cpus())?.open(target)
    }
}

impl Counters {
    /// Opens [a list of events](Request::events) for the calling thread.
    pub fn open(events: &str) -> Result<Self> {
        Request::new().events(events).open(&Target::Thread)
    }
}
