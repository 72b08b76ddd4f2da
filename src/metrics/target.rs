//! The host as metrics see it: its kinds of core and its processors.

use libpfm_import::Architecture;
use libpfm_tables::{PmuFlags, parse_number};

use crate::event_path::map_id;
use crate::{Pfm, PmuKind};

/// The bits of Arm's `MIDR_EL1` that hold the variant and the revision.
const ARM_REVISION: u64 = 0x00f0_000f;

#[derive(Debug)]
pub(super) struct Target<'a> {
    pub(super) pfm: &'a Pfm,
    /// One for each kind of core, the biggest first.
    pub(super) cores: Vec<Core>,
    /// Only Arm has more than one.
    pub(super) processors: Vec<MapId>,
}

/// A processor as the vendors' maps spell it.
#[derive(Debug)]
pub(super) struct MapId {
    pub(super) architecture: Architecture,
    pub(super) id: String,
    cpu: u32,
}

#[derive(Debug)]
pub(super) struct Core {
    pub(super) pmu: String,
    pub(super) device: Option<String>,
    /// One of its CPUs, on Arm.
    cpu: u32,
}

impl<'a> Target<'a> {
    pub(super) fn new(pfm: &'a Pfm) -> Self {
        let mut pmus: Vec<_> = pfm.present.iter().map(|instance| pfm.view(instance)).collect();
        pmus.retain(|pmu| pmu.is_core() && !pmu.flags().contains(PmuFlags::DEPRECATED));
        // A further core PMU is a kind of its own only if it has a device of its own, which `ix86arch` has not.
        let has_own_device = |pmu: &crate::Pmu| {
            pfm.core_devices().any(|device| pfm.owner(device).is_some_and(|owner| owner.id() == pmu.id()))
        };
        let first = pmus.iter().find(|pmu| pmu.kind() == PmuKind::Core && pmu.name() != "ix86arch").or(pmus.first());
        let others = pmus.iter().filter(|pmu| first.is_some_and(|first| first.id() != pmu.id()) && has_own_device(pmu));
        let cores = first.into_iter().chain(others).map(|pmu| Core {
            pmu: pmu.name().to_owned(),
            device: pmu.device_name().map(str::to_owned),
            cpu: pmu.instance.cpu,
        });
        let processors = pfm.machine.processors.iter().filter_map(|processor| {
            let (architecture, id) = map_id(pfm.machine.arch, processor)?;
            Some(MapId { architecture, id, cpu: processor.cpu })
        });
        Self { pfm, cores: cores.collect(), processors: processors.collect() }
    }

    /// The core that `pmu` names, or the biggest.
    pub(super) fn core(&self, pmu: Option<&str>) -> Option<&Core> {
        self.cores.iter().find(|core| pmu.is_none_or(|pmu| core.pmu == pmu))
    }

    /// The core PMU of a device such as `cpu_atom`, or the same name if this host has none.
    pub(super) fn pmu_of_device(&self, device: &str) -> String {
        let core = self.cores.iter().find(|core| core.device.as_deref() == Some(device));
        core.map_or(device, |core| &core.pmu).to_owned()
    }

    /// The core PMU of a processor, if the host has several processors to tell apart.
    pub(super) fn pmu_of_processor(&self, processor: &MapId) -> Option<&str> {
        let core = self.cores.iter().find(|core| core.cpu == processor.cpu && self.processors.len() > 1);
        core.map(|core| core.pmu.as_str())
    }

    pub(super) fn has_boxes(&self, family: &str) -> bool {
        self.pfm.devices_matching(family).next().is_some()
    }

    /// perf's `strcmp_cpuid_str`. On Arm it holds for that revision of the core and for later ones.
    pub(super) fn is_processor(&self, wanted: &str, pmu: Option<&str>) -> Option<bool> {
        let MapId { architecture, id, .. } = self.processors.first()?;
        if *architecture != Architecture::Arm {
            let is_it = |id: &str| id.eq_ignore_ascii_case(wanted);
            return Some(is_it(id) || id.rsplit_once('-').is_some_and(|(model, _)| is_it(model)));
        }
        let wanted = parse_number(wanted)?;
        let cpu = self.core(pmu)?.cpu;
        let midr = self.pfm.host.read_value(&format!("/sys/devices/system/cpu/cpu{cpu}/regs/identification/midr_el1"));
        let midr = parse_number(&midr?)?;
        Some(midr & !ARM_REVISION == wanted & !ARM_REVISION && midr & ARM_REVISION >= wanted & ARM_REVISION)
    }
}
