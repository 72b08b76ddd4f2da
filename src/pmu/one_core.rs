//! PAPI disables itself unless exactly one PMU has the type core, and libpfm4's generic PMUs take after that one.

use libpfm_tables::{Arch, PmuFlags, PmuType};

use super::instance::Instance;
use crate::attr::Levels;
use crate::machine::Machine;

/// Marks every core PMU after the first, and lets the generic PMUs filter the levels that the first can.
pub(super) fn settle_cores(present: &mut [Instance], machine: &Machine) {
    let mut first_levels = None;
    let mut driver_levels = None;
    let mut has_core = false;
    // On libpfm4's cores without a filter, the generic PMUs keep libpfm4's levels.
    let lacks_filter = |it: &Instance| it.row.flags().contains(PmuFlags::NO_FILTER) && !it.is_libpfm4s();
    let can_filter = machine.can_filter && !present.iter().any(lacks_filter);
    for instance in present.iter_mut().filter(|instance| instance.row.pmu_type() == PmuType::Core) {
        if !machine.can_filter || lacks_filter(instance) {
            instance.set_levels(0, false);
        }
        first_levels.get_or_insert(instance.row.plm);
        let flags = instance.row.flags();
        if flags.intersects(PmuFlags::NO_FILTER | PmuFlags::FILTERS_KERNEL) {
            driver_levels.get_or_insert(instance.driver_levels);
        }
        // PAPI overlooks `ix86arch` and `amd64_fam17h`.
        if flags.contains(PmuFlags::FALLBACK) || !flags.intersects(PmuFlags::ARCHITECTURAL | PmuFlags::DEPRECATED) {
            instance.is_further_core = std::mem::replace(&mut has_core, true);
        }
    }
    for instance in present {
        let follows_core = (machine.arch == Arch::Riscv || !can_filter) && instance.is_generic();
        if instance.row.flags().contains(PmuFlags::PLM_FROM_CORE) || follows_core {
            instance.set_levels(first_levels.unwrap_or(instance.row.plm), can_filter);
        }
        // On RISC-V the levels depend on the driver too, and libpfm4 has no answers to keep.
        instance.follows_driver = machine.arch == Arch::Riscv;
        if machine.has_thead_erratum && (instance.is_generic() || instance.row.pmu_type() == PmuType::Core) {
            instance.driver_levels = Levels::USER | Levels::KERNEL;
        }
        if instance.is_generic() {
            instance.driver_levels = driver_levels.unwrap_or(instance.driver_levels);
            instance.follows_driver |= !can_filter;
        }
    }
}
