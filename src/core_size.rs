//! Which kind of core is the biggest. The search order does not tell: libpfm4's has the Cortex-A55 before the A76.

use std::cmp::Reverse;

use libpfm_tables::{PmuFlags, parse_number};

use crate::error::Result;
use crate::pmu::{Pmu, PmuSet};
use crate::topology::kinds_of_core;

/// What tells a core's size, the best evidence first. A bigger core compares greater.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Size {
    /// The kernel's own measure.
    capacity: Option<u64>,
    is_more_than_little: bool,
    /// Most boards number their biggest cores last.
    last_cpu: Option<u32>,
}

/// One PMU for each kind of core, the biggest first.
pub(crate) fn biggest_first(pmus: &PmuSet) -> Result<Vec<Pmu<'_>>> {
    let cores = kinds_of_core(pmus)?;
    // Where the tables tell the kinds apart by device and not by CPU, as Intel's do, they declare the biggest first.
    if cores.iter().all(|core| core.cpu() == cores[0].cpu()) {
        return Ok(cores);
    }
    let capacities = cores.iter().map(|core| capacity(*core)).collect::<Result<Vec<_>>>()?;
    let has_every_capacity = capacities.iter().all(Option::is_some);
    // Cores of ours are declared biggest first too, but neither libpfm4's nor an unknown one has a place among them.
    let is_unranked = |core: &Pmu| !is_little(*core) && (core.is_libpfm4s() || core.is_fallback());
    let goes_by_cpu = cores.iter().any(is_unranked);
    let mut sized = Vec::new();
    for (place, (&core, capacity)) in cores.iter().zip(capacities).enumerate() {
        let size = Size {
            capacity: capacity.filter(|_| has_every_capacity),
            is_more_than_little: !is_little(core),
            last_cpu: goes_by_cpu.then(|| last_cpu(core)).transpose()?,
        };
        sized.push((Reverse(size), place));
    }
    sized.sort_unstable();
    Ok(sized.into_iter().map(|(_, place)| cores[place]).collect())
}

fn is_little(core: Pmu) -> bool {
    core.flags().contains(PmuFlags::LITTLE)
}

fn capacity(core: Pmu) -> Result<Option<u64>> {
    let path = format!("/sys/devices/system/cpu/cpu{}/cpu_capacity", core.cpu());
    Ok(core.set().kernel().host().read_value(&path)?.and_then(|text| parse_number(&text)))
}

fn last_cpu(core: Pmu) -> Result<u32> {
    let cpus = core.device()?.map_or(Ok(None), |device| device.cpu_list("cpus"))?;
    Ok(cpus.into_iter().flatten().max().unwrap_or(core.cpu()))
}
