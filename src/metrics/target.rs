//! The host as metrics see it: its kinds of core and its processors.

use libpfm_tables::{Arch, parse_number};

use crate::core_size::biggest_first;
use crate::error::Result;
use crate::kernel::Device;
use crate::pmu::PmuSet;

/// The bits of Arm's `MIDR_EL1` that hold the variant and the revision.
const ARM_REVISION: u64 = 0x00f0_000f;

#[derive(Debug)]
pub(super) struct Target<'a> {
    pub(super) pmus: &'a PmuSet,
    /// One for each kind of core, the biggest first.
    pub(super) cores: Vec<Core<'a>>,
}

#[derive(Debug)]
pub(super) struct Core<'a> {
    pub(super) pmu: &'a str,
    pub(super) id: u32,
    pub(super) counters: u32,
    pub(super) device: Option<Device<'a>>,
    /// One of its CPUs, on Arm.
    pub(super) cpu: u32,
}

impl<'a> Target<'a> {
    pub(super) fn new(pmus: &'a PmuSet) -> Result<Self> {
        let cores = biggest_first(pmus)?.into_iter();
        let cores = cores.map(|pmu| {
            Ok(Core { pmu: pmu.name(), id: pmu.id(), counters: pmu.counters(), device: pmu.device()?, cpu: pmu.cpu() })
        });
        Ok(Self { pmus, cores: cores.collect::<Result<_>>()? })
    }

    /// The core that `pmu` names, or the biggest.
    pub(super) fn core(&self, pmu: Option<&str>) -> Option<&Core<'a>> {
        self.cores.iter().find(|core| pmu.is_none_or(|pmu| core.pmu == pmu))
    }

    /// The core PMU of a device such as `cpu_atom`, or the same name if this host has none.
    pub(super) fn pmu_of_device(&self, device: &str) -> String {
        let core = self.cores.iter().find(|core| core.device.map(Device::name) == Some(device));
        core.map_or(device, |core| core.pmu).to_owned()
    }

    /// perf's `strcmp_cpuid_str`. On Arm it holds for that revision of the core and for later ones.
    pub(super) fn is_processor(&self, wanted: &str, pmu: Option<&str>) -> Option<bool> {
        let machine = self.pmus.machine();
        let id = machine.processors.iter().find_map(|processor| processor.perf_id(machine.arch))?;
        if !matches!(machine.arch, Arch::Aarch64 | Arch::Arm) {
            let is_it = |id: &str| id.eq_ignore_ascii_case(wanted);
            return Some(is_it(&id) || id.rsplit_once('-').is_some_and(|(model, _)| is_it(model)));
        }
        let (wanted, midr) = (parse_number(wanted)?, self.midr(self.core(pmu)?.cpu)?);
        Some(midr & !ARM_REVISION == wanted & !ARM_REVISION && midr & ARM_REVISION >= wanted & ARM_REVISION)
    }

    /// The identity of an Arm CPU, with its revision.
    pub(super) fn midr(&self, cpu: u32) -> Option<u64> {
        let path = format!("/sys/devices/system/cpu/cpu{cpu}/regs/identification/midr_el1");
        parse_number(&self.pmus.kernel().host().read_value(&path).ok()??)
    }
}
