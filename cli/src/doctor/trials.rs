//! Opens a few events, because only the kernel knows what this user may count.

use libpfm::Pfm;

use crate::counting::{Descriptor, Scope, reason};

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
        let scope = if reach == Reach::WholeCpu { Scope::Cpu(first_cpu) } else { Scope::Command(None) };
        let error = Descriptor::open(pfm.encode(event).ok()?.attr(), scope, None).err();
        let errno = error.as_ref().and_then(std::io::Error::raw_os_error);
        Some(Trial { what, reach, errno, refusal: error.map(|error| reason(&error, scope, false)) })
    };
    let trials = [
        ("a software event in user code", Reach::UserCode, "perf::page-faults:u"),
        ("a software event in the kernel", Reach::Kernel, "perf::page-faults:k"),
        ("a software event on a whole CPU", Reach::WholeCpu, "perf::page-faults:u"),
        ("a hardware event in user code", Reach::UserCode, "perf::instructions:u"),
    ];
    trials.into_iter().filter_map(trial).collect()
}
