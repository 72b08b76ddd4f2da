//! Opens a few events, because only the kernel knows what this user may count.

use libpfm::Pfm;
use libpfm_count::{Absence, Count, Opening, Request, Schedule, Target};

/// What `perf_event_paranoid` can forbid, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    UserCode,
    Kernel,
    WholeCpu,
}

pub struct Trial {
    pub what: &'static str,
    pub reach: Reach,
    pub errno: Option<i32>,
    pub refusal: Option<String>,
}

pub fn run(pfm: &Pfm) -> Vec<Trial> {
    let first_cpu = pfm.host().online_cpus().and_then(|cpus| cpus.first().copied()).unwrap_or(0);
    let trial = |(what, reach, event)| {
        let target = if reach == Reach::WholeCpu { Target::Cpus(vec![first_cpu]) } else { Target::Thread };
        let schedule = Schedule::new(pfm, Request::new().events(event)).ok()?;
        let counts = schedule.try_open(&target, Opening::Apart).and_then(|mut counters| counters.read());
        let (errno, refusal) = match counts.map(|mut counts| counts.events.remove(0)) {
            Ok(Count { absence: Some(Absence::Refused(errno)), reason, .. }) => (Some(errno), reason),
            Ok(_) => (None, None),
            Err(error) => (error.os_error(), Some(error.to_string())),
        };
        Some(Trial { what, reach, errno, refusal })
    };
    let trials = [
        ("a software event in user code", Reach::UserCode, "perf::page-faults:u"),
        ("a software event in the kernel", Reach::Kernel, "perf::page-faults:k"),
        ("a software event on a whole CPU", Reach::WholeCpu, "perf::page-faults:u"),
        ("a hardware event in user code", Reach::UserCode, "perf::instructions:u"),
    ];
    trials.into_iter().filter_map(trial).collect()
}
