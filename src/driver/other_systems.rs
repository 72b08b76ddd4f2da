//! macOS and Windows have one way to the cores' counters, and no sysfs. The tables' rules know it by a device's name.

use crate::host::System;
use crate::pmu::{Pmu, PmuSet};

pub(super) fn device_of(system: System) -> Option<&'static str> {
    match system {
        System::Linux => None,
        System::MacOs => Some("kpc"),
        System::Windows => Some("wpr"),
    }
}

pub(super) fn system_of(device: &str) -> System {
    [System::MacOs, System::Windows].into_iter().find(|it| device_of(*it) == Some(device)).unwrap_or(System::Linux)
}

/// The PMU whose events such a device counts.
pub(super) fn owner<'a>(pmus: &'a PmuSet, device: &str) -> Option<Pmu<'a>> {
    (system_of(device) != System::Linux).then(|| pmus.with_tables().find(|pmu| pmu.is_core()))?
}
