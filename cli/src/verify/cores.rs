//! Keeps the loops on one kind of core at a time, since each kind has its own events.

use std::io;

use libpfm::{Levels, Pfm, Pmu, cpu_list};

use crate::Result;

#[derive(Default)]
pub struct Kind {
    /// `pmu::`, or nothing where all cores are alike.
    pub prefix: String,
    /// Empty means any.
    cpus: Vec<u32>,
}

impl Kind {
    /// The biggest is first. There is at least one.
    pub fn all(pfm: &Pfm) -> Result<Vec<Self>> {
        let (cores, harts) = (pfm.cores()?, pfm.detection().differing_harts);
        let devices = pfm.event_list("instructions", Levels::USER).unwrap_or_default();
        let kind = |core: &Pmu| {
            let of_harts = harts.iter().find(|(pmu, _)| *pmu == core.name()).and_then(|(_, cpus)| cpu_list(cpus));
            let device = devices.iter().find(|counter| counter.device == core.device_name());
            let cpus = of_harts.or_else(|| Some(device?.cpus.clone())).unwrap_or_default();
            Self { prefix: format!("{}::", core.name()), cpus }
        };
        Ok(if cores.len() > 1 { cores.iter().map(kind).collect() } else { vec![Self::default()] })
    }

    pub fn run<T>(&self, work: impl FnOnce() -> T) -> io::Result<T> {
        if self.cpus.is_empty() {
            return Ok(work());
        }
        // SAFETY: zeros are an empty set, and each call gets a whole one. A number is set only if it has room.
        unsafe {
            let [mut before, mut wanted] = [std::mem::zeroed::<libc::cpu_set_t>(); 2];
            let cpus = self.cpus.iter().map(|cpu| *cpu as usize).filter(|cpu| *cpu < libc::CPU_SETSIZE as usize);
            cpus.for_each(|cpu| libc::CPU_SET(cpu, &mut wanted));
            let size = size_of_val(&before);
            if libc::sched_getaffinity(0, size, &mut before) != 0 || libc::sched_setaffinity(0, size, &wanted) != 0 {
                return Err(io::Error::last_os_error());
            }
            let result = work();
            libc::sched_setaffinity(0, size, &before);
            Ok(result)
        }
    }
}
