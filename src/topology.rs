//! How a host's PMUs belong together: its kinds of core, its families of boxes, and its packages.

use libpfm_tables::{Arch, PmuFlags};

use crate::error::Result;
use crate::kernel::Device;
use crate::pmu::{Pmu, PmuKind, PmuSet};

/// Each core PMU that has a device of its own, with that device, in search order.
fn cores_with_devices(pmus: &PmuSet) -> Result<Vec<(Pmu<'_>, Device<'_>)>> {
    let mut cores = Vec::new();
    for pmu in pmus.with_tables().filter(|pmu| pmu.is_core()) {
        // IBM Z's sampler is no kind of core.
        if let Some(device) = pmu.device()?.filter(|device| !device.name().starts_with("cpum_sf"))
            && pmus.owner(device)?.is_some_and(|owner| owner.id() == pmu.id())
        {
            cores.push((pmu, device));
        }
    }
    Ok(cores)
}

/// The devices that count in the cores, in search order. Each has CPUs of its own.
pub(crate) fn core_devices(pmus: &PmuSet) -> Result<Vec<Device<'_>>> {
    let mut devices = Vec::new();
    for (pmu, device) in cores_with_devices(pmus)? {
        devices.push(device);
        devices.extend(further_devices(pmu)?);
    }
    Ok(devices)
}

/// The devices of a core PMU beside its own. With ACPI, Linux makes one for each variant and revision of an Arm core.
pub(crate) fn further_devices(pmu: Pmu<'_>) -> Result<Vec<Device<'_>>> {
    let (pmus, mut further) = (pmu.set(), Vec::new());
    if pmu.is_core() && pmus.machine().kind_of(pmu.cpu()).is_some() {
        for device in pmus.kernel().devices().filter(|device| pmus.is_searched(*device)) {
            let first_cpu = device.cpu_list("cpus")?.and_then(|cpus| cpus.first().copied());
            if first_cpu.and_then(|cpu| pmus.machine().kind_of(cpu)) == Some(pmu.cpu())
                && pmu.device()? != Some(device)
                && !pmus.owner(device)?.is_some_and(Pmu::is_core)
            {
                further.push(device);
            }
        }
    }
    Ok(further)
}

/// The type and config of a generic event on one of several core devices, whose own type is `own_type`.
pub(crate) fn generic_on(
    pmus: &PmuSet,
    device: Device,
    own_type: u32,
    perf_type: u32,
    config: u64,
) -> Result<(u32, u64)> {
    /// The first release whose Arm drivers take a device's type in a generic event.
    const EXTENDED_TYPES_ON_ARM: (u32, u32) = (6, 6);
    if matches!(pmus.machine().arch, Arch::Aarch64 | Arch::Arm)
        && pmus.kernel().release()?.is_some_and(|release| release < EXTENDED_TYPES_ON_ARM)
        && let Some(code) = device.arm_code_of_generic(perf_type, config)?
    {
        return Ok((own_type, code));
    }
    // The upper half of the config says which device is meant.
    Ok((perf_type, config | u64::from(own_type) << 32))
}

/// One PMU for each kind of core, in search order. The first is there even if the kernel has no device for it.
pub(crate) fn kinds_of_core(pmus: &PmuSet) -> Result<Vec<Pmu<'_>>> {
    let cores = || pmus.with_tables().filter(|pmu| pmu.is_core() && !pmu.flags().contains(PmuFlags::DEPRECATED));
    let models = cores().find(|pmu| pmu.kind() == PmuKind::Core && pmu.name() != "ix86arch");
    let Some(first) = models.or_else(|| cores().next()) else { return Ok(Vec::new()) };
    let others = cores_with_devices(pmus)?.into_iter().map(|(pmu, _)| pmu).filter(|pmu| pmu.id() != first.id());
    Ok([first].into_iter().chain(others).collect())
}

/// The PMUs that may count the same events as this one, which is among them: every core, or the boxes of its family.
pub(crate) fn peers(pmu: Pmu<'_>) -> Result<Vec<Pmu<'_>>> {
    let own_family = family(pmu);
    let is_peer = |other: &Pmu| if pmu.is_core() { other.is_core() } else { family(*other) == own_family };
    Ok(pmu.set().with_tables().chain(pmu.set().without_tables()?).filter(is_peer).collect())
}

/// A box's name without its numbers. A device's own name may end in an address, as `smmuv3_pmcg_ff880` does.
fn family(pmu: Pmu) -> String {
    let is_address = |end: &str| end.bytes().all(|byte| byte.is_ascii_hexdigit());
    let stem = match pmu.name().rsplit_once('_') {
        Some((stem, end)) if is_address(end) && pmu.device_name() == Some(pmu.name()) => stem,
        _ => pmu.name(),
    };
    without_digits(stem)
}

/// What numbered boxes or counters of one kind have in common.
pub(crate) fn without_digits(name: &str) -> String {
    name.replace(|character: char| character.is_ascii_digit(), "")
}

/// The devices of a PMU's family of boxes, also those for which no id was left.
pub(crate) fn boxes_of(pmu: Pmu<'_>) -> impl Iterator<Item = Device<'_>> {
    pmu.set().kernel().devices().filter(move |device| pmu.has_sibling(*device))
}

/// The number of each box within its package. Linux numbers AMD's memory controllers on through the packages.
pub(crate) fn numbers_in_package<'a>(boxes: impl Iterator<Item = Option<Device<'a>>>) -> Result<Vec<usize>> {
    let packages = boxes.map(|device| device.map_or(Ok(None), |device| device.read("cpumask")));
    let packages = packages.collect::<Result<Vec<_>>>()?;
    let earlier_in_package = |at: usize| packages[..at].iter().filter(|other| **other == packages[at]).count();
    Ok((0..packages.len()).map(earlier_in_package).collect())
}
