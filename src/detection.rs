//! What was found out about the processor, for tools that show it.

use libpfm_tables::{Arch, Fact, PmuFlags};

use crate::host::System;
use crate::machine::Processor;
use crate::pmu::{PmuSet, cpu_ranges};

/// What was found out about the processor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Detection {
    /// The family of architectures.
    pub arch: &'static str,
    /// Where the facts are read from.
    pub source: String,
    /// The facts about each kind of core, under the names that tables test them by.
    pub processors: Vec<Vec<(&'static str, String)>>,
    /// Whether CPUID admits to a hypervisor.
    pub is_guest: bool,
    /// False on the RISC-V and old Arm cores that cannot count user code and the kernel apart.
    pub can_filter: bool,
    /// Whether a device of sysfs counts in the cores.
    pub has_core_device: bool,
    /// Whether RISC-V's legacy driver counts in the cores. It has only the generic cycles and instructions.
    pub has_legacy_driver: bool,
    /// Where RISC-V harts differ in their events: the PMU of each kind, and its CPUs as in `0-7`.
    pub differing_harts: Vec<(String, String)>,
}

impl Detection {
    pub(crate) fn of(pmus: &PmuSet) -> Self {
        let (machine, kernel) = (pmus.machine(), pmus.kernel());
        let source = match (machine.arch, &pmus.options().cpuinfo) {
            (Arch::X86_64 | Arch::I686, _) => "CPUID".to_owned(),
            _ if machine.system == System::MacOs => "sysctl".to_owned(),
            (_, None) if machine.system == System::Windows => "the registry".to_owned(),
            (Arch::S390x, _) => "/proc/sysinfo and /proc/service_levels".to_owned(),
            (Arch::Aarch64 | Arch::Arm, Some(replacement)) => replacement.display().to_string(),
            (Arch::Riscv, _) if machine.processors[0].text(Fact::Compatible).is_some() => {
                "/proc/cpuinfo and the device tree".to_owned()
            }
            _ => "/proc/cpuinfo".to_owned(),
        };
        let mut cores = pmus.with_tables().filter(|pmu| pmu.is_core() || pmu.name().starts_with("cpum_"));
        let harts = pmus.differing_harts().into_iter();
        Self {
            arch: machine.arch.word(),
            source,
            processors: machine.processors.iter().map(facts).collect(),
            is_guest: kernel.host().is_guest(),
            can_filter: machine.can_filter
                && !machine.has_legacy_driver
                && !pmus.with_tables().any(|pmu| pmu.flags().contains(PmuFlags::NO_FILTER)),
            has_core_device: kernel.cpu_device().is_some() || cores.any(|pmu| pmu.device_name().is_some()),
            has_legacy_driver: machine.has_legacy_driver,
            differing_harts: harts
                .filter_map(|kind| Some((kind.pmu?.name().to_owned(), cpu_ranges(&kind.cpus))))
                .collect(),
        }
    }
}

fn facts(processor: &Processor) -> Vec<(&'static str, String)> {
    // A board has several names, and a core's name is already there as its `uarch`.
    let is_board = processor.text(Fact::Uarch).is_none();
    let board = processor.texts.iter().filter(|(fact, _)| *fact == Fact::Compatible && is_board);
    let board = board.map(|(_, name)| name.clone()).reduce(|all, name| all + " " + &name);
    let texts = processor.texts.iter().filter(|(fact, _)| !matches!(fact, Fact::DeviceTree | Fact::Compatible));
    let numbers =
        processor.numbers.iter().filter(|known| **known != (Fact::Perfmon, 0)).map(|&(fact, number)| match fact {
            Fact::Implementer | Fact::Part | Fact::Pvr => (fact.word(), format!("{number:#x}")),
            _ => (fact.word(), number.to_string()),
        });
    texts
        .map(|(fact, text)| (fact.word(), text.clone()))
        .chain(board.map(|names| (Fact::Compatible.word(), names)))
        .chain(numbers)
        .collect()
}
