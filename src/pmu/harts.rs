//! Which PMU describes which harts. RISC-V has one device for all of them, so sysfs does not tell.

use libpfm_tables::Arch;

use super::handle::Pmu;
use super::set::PmuSet;
use crate::catalog::satisfies;
use crate::machine::Processor;

/// The CPUs that have the same events.
pub(crate) struct Harts<'a> {
    /// None if their PMU is disabled, or another is forced.
    pub pmu: Option<Pmu<'a>>,
    pub cpus: Vec<u32>,
}

impl PmuSet {
    /// Each kind of hart, in the order of their first CPUs. Empty unless kinds with different events share a device.
    pub(crate) fn differing_harts(&self) -> Vec<Harts<'_>> {
        let (machine, mut kinds) = (self.machine(), Vec::<Harts>::new());
        for processor in machine.processors.iter().filter(|_| machine.arch == Arch::Riscv) {
            let pmu = self.with_tables().find(|pmu| pmu.is_core() && pmu.serves(processor));
            match kinds.iter_mut().find(|kind| kind.pmu.map(Pmu::id) == pmu.map(Pmu::id)) {
                Some(kind) => kind.cpus.extend(&processor.harts),
                None => kinds.push(Harts { pmu, cpus: processor.harts.clone() }),
            }
        }
        if kinds.len() > 1 { kinds } else { Vec::new() }
    }
}

impl Pmu<'_> {
    fn serves(self, processor: &Processor) -> bool {
        let catalog = &self.instance.catalog;
        catalog.rules_of(self.row()).iter().any(|rule| rule.is_part == 0 && satisfies(processor, catalog, rule))
    }
}

/// CPUs as `taskset -c` takes them, such as `0-3,8`.
pub(crate) fn cpu_ranges(cpus: &[u32]) -> String {
    let mut cpus = cpus.to_vec();
    cpus.sort_unstable();
    cpus.dedup();
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    cpus.chunk_by(|a, b| b - a == 1).map(range).collect::<Vec<_>>().join(",")
}
