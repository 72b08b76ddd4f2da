//! What was found out about the processor, for tools that show it.

use libpfm_tables::{Arch, Fact, PmuFlags};

use crate::machine::Processor;
use crate::pmu::PmuSet;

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
}

impl Detection {
    pub(crate) fn of(pmus: &PmuSet) -> Self {
        let (machine, kernel) = (pmus.machine(), pmus.kernel());
        let source = match (machine.arch, &pmus.options().cpuinfo) {
            (Arch::X86_64 | Arch::I686, _) => "CPUID".to_owned(),
            (Arch::S390x, _) => "/proc/sysinfo and /proc/service_levels".to_owned(),
            (Arch::Aarch64 | Arch::Arm, Some(replacement)) => replacement.display().to_string(),
            _ => "/proc/cpuinfo".to_owned(),
        };
        let mut cores = pmus.all().filter(|pmu| pmu.is_core() || pmu.name().starts_with("cpum_"));
        Self {
            arch: machine.arch.word(),
            source,
            processors: machine.processors.iter().map(facts).collect(),
            is_guest: kernel.host().is_guest(),
            can_filter: machine.can_filter
                && !pmus.has_legacy_driver().unwrap_or(false)
                && !pmus.with_tables().any(|pmu| pmu.flags().contains(PmuFlags::NO_FILTER)),
            has_core_device: kernel.device_named("cpu").is_some() || cores.any(|pmu| pmu.device_name().is_some()),
        }
    }
}

fn facts(processor: &Processor) -> Vec<(&'static str, String)> {
    let texts = processor.texts.iter().filter(|(fact, _)| *fact != Fact::DeviceTree);
    let numbers =
        processor.numbers.iter().filter(|known| **known != (Fact::Perfmon, 0)).map(|&(fact, number)| match fact {
            Fact::Implementer | Fact::Part | Fact::Pvr => (fact.word(), format!("{number:#x}")),
            _ => (fact.word(), number.to_string()),
        });
    texts.map(|(fact, text)| (fact.word(), text.clone())).chain(numbers).collect()
}
