//! Finds Linux's devices for a LIKWID counter in a box, such as `MBOX3C0`.

use crate::kernel::Device;
use crate::metrics::target::Target;
use crate::topology::numbers_in_package;

/// Each kind of counter in a box, and the families of devices that Linux may have for it.
const BOXES: &str = "CPMC amd_l3, DFC amd_df, UMC amd_umc, MBOX uncore_imc, HBM uncore_hbm, M2M uncore_m2m, \
    CBOX uncore_cha uncore_cbox, UPI uncore_upi, QBOX uncore_upi uncore_qpi, SBOX uncore_sbox uncore_upi uncore_qpi, \
    BBOX uncore_ha, UBOX uncore_ubox, WBOX uncore_pcu, SCF nvidia_scf_pmu";
/// The counters of Grace's links. Linux may count nothing on them unless a filter names their ports.
const LINKS: [&str; 4] = ["CNV", "NV0", "NV1", "PCIE"];

/// The family of a counter such as `MBOX3C0`, `MBOX3FIX` or `CPMC0`, and the devices of its box on the core PMU `pmu`.
/// There are none if the host has other boxes of the family but not this one.
pub(super) fn devices_of<'a>(
    target: &Target<'a>,
    pmu: &str,
    register: &str,
) -> Result<(&'static str, Vec<&'a str>), String> {
    if LINKS.iter().any(|kind| register.starts_with(kind)) {
        return Err("that link needs a filter for its ports, which LIKWID's groups do not give".to_owned());
    }
    let row = BOXES.split(", ").filter_map(|row| row.split_once(' ')).find(|(kind, _)| register.starts_with(kind));
    let (kind, families) = row.ok_or("only LIKWID's direct access to the registers reaches that counter")?;
    let present =
        families.split(' ').map(|family| (family, boxes_of(target, family))).find(|(_, boxes)| !boxes.is_empty());
    let (family, mut boxes) =
        present.ok_or_else(|| format!("this host has no device {}", families.replace(' ', " or ")))?;
    if family == "amd_umc" {
        let numbers =
            numbers_in_package(boxes.iter().map(|(device, _)| Some(*device))).map_err(|why| why.to_string())?;
        boxes.iter_mut().zip(numbers).for_each(|((_, number), in_package)| *number = in_package);
    }
    if let Some(number) = register[kind.len()..].split_once(['C', 'F']).and_then(|(number, _)| number.parse().ok()) {
        let wanted = if kind == "MBOX" { memory_channel(pmu, number, &boxes)? } else { number };
        boxes.retain(|(_, number)| *number == wanted);
    }
    Ok((family, boxes.into_iter().map(|(device, _)| device.name()).collect()))
}

/// Each device of a family, with the number in its name. A box that is missing leaves a gap in the numbers.
fn boxes_of<'a>(target: &Target<'a>, family: &str) -> Vec<(Device<'a>, usize)> {
    let pattern = format!("{family}_#");
    target.pmus.kernel().devices().filter_map(|device| Some((device, device.box_number(&pattern)?.into()))).collect()
}

/// The number of the `uncore_imc` that is LIKWID's `MBOX` of this number.
fn memory_channel(pmu: &str, number: usize, boxes: &[(Device, usize)]) -> Result<usize, String> {
    match pmu {
        // Each of four controllers has two channels. Linux numbers three boxes for each, unless it has just eight.
        "icx" if !boxes.iter().map(|(_, number)| *number).eq(0..8) => {
            Ok((number / 2).saturating_mul(3).saturating_add(number % 2))
        }
        // LIKWID numbers each controller's own box after its three channels, and Linux the channels alone.
        "knl" if number % 4 == 3 => {
            Err("that box is a memory controller, and only its channels are translated".to_owned())
        }
        "knl" => Ok(number - number / 4),
        _ => Ok(number),
    }
}
