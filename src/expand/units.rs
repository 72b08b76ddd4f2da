//! Puts one event on every box or kind of core that it applies to.

use libpfm_tables::Encoder;

use crate::attr::{PerfAttr, TYPE_CACHE, TYPE_HARDWARE, TYPE_RAW, TYPE_SOFTWARE, TYPE_TRACEPOINT};
use crate::encode::{Encoding, Target};
use crate::error::{Cause, Result, unless_refused};
use crate::kernel::Device;
use crate::pmu::{Pmu, PmuSet};
use crate::syntax::{EventSpec, Slashed};
use crate::{read, topology};

/// An encoding, and the device that it is for.
pub(super) struct Placed<'a> {
    pub encoding: Encoding<'a>,
    pub device: Option<Device<'a>>,
}

pub(super) fn on_every_unit<'a>(pmus: &'a PmuSet, spec: &EventSpec, target: &Target) -> Result<Vec<Placed<'a>>> {
    let first = read::encode(pmus, spec, target)?;
    let on_devices = on_matching_devices(pmus, spec, target)?;
    if !on_devices.is_empty() {
        return Ok(on_devices);
    }
    let pmu = first.event().pmu();
    if pmu.is_generic() {
        return on_each_kind_of_core(pmus, first);
    }
    // `type:config` and `pmu::event` say where they count.
    if spec.name().first().is_some_and(|byte| byte.is_ascii_digit()) && spec.pmu.is_none() {
        return Ok(vec![Placed { encoding: first, device: pmu.device()? }]);
    }
    let mut placed = on_devices_of(pmu, first)?;
    if spec.pmu.is_some() {
        return Ok(placed);
    }
    for peer in topology::peers(pmu)? {
        if peer.id() != pmu.id()
            && peer.device()?.is_some()
            && let Some(encoding) = unless_refused(read::encode(pmus, &spec.on_pmu(peer.name()), target))?
        {
            on_devices_of(peer, encoding)?.into_iter().for_each(|new| add_if_new(&mut placed, new));
        }
    }
    // A box for which no id was left has no PMU to ask.
    for device in topology::boxes_of(pmu) {
        if let Some(perf_type) = device.perf_type()? {
            let encoding = placed[0].encoding.retargeted(perf_type, placed[0].encoding.attr().config);
            add_if_new(&mut placed, Placed { encoding, device: Some(device) });
        }
    }
    Ok(placed)
}

fn add_if_new<'a>(placed: &mut Vec<Placed<'a>>, new: Placed<'a>) {
    if placed.iter().all(|earlier| earlier.encoding.attr().type_ != new.encoding.attr().type_) {
        placed.push(new);
    }
}

/// An event of this PMU, on each of the devices that count for it.
fn on_devices_of<'a>(pmu: Pmu<'a>, encoding: Encoding<'a>) -> Result<Vec<Placed<'a>>> {
    let (own, further) = (pmu.device()?, topology::further_devices(pmu)?);
    if further.is_empty() {
        return Ok(vec![Placed { encoding, device: own }]);
    }
    // libpfm4's type 4 would mean whichever of them the kernel tries first.
    let mut placed = Vec::new();
    for device in own.into_iter().chain(further) {
        let perf_type = device.perf_type()?.ok_or(Cause::NoDevice)?;
        placed.push(Placed { encoding: encoding.retargeted(perf_type, encoding.attr().config), device: Some(device) });
    }
    Ok(placed)
}

/// For `device/terms/`, on each device that has the terms. Gives none for a string of another form.
fn on_matching_devices<'a>(pmus: &'a PmuSet, spec: &EventSpec, target: &Target) -> Result<Vec<Placed<'a>>> {
    let Some(Slashed { head, rest: Ok(terms) }) = spec.slashed() else { return Ok(Vec::new()) };
    let mut placed = Vec::new();
    for device in head.as_device().map_or(Ok(Vec::new()), |name| pmus.kernel().devices_matching(name))? {
        if let Some(encoding) = unless_refused(read::encode_on_device(pmus, device, &terms, target))? {
            let is_kernels_own = matches!(encoding.attr().type_, TYPE_SOFTWARE | TYPE_TRACEPOINT);
            placed.push(Placed { encoding, device: Some(device).filter(|_| !is_kernels_own) });
        }
    }
    Ok(placed)
}

/// For an event of `perf` or `perf_raw`.
fn on_each_kind_of_core<'a>(pmus: &'a PmuSet, first: Encoding<'a>) -> Result<Vec<Placed<'a>>> {
    let PerfAttr { type_, config, .. } = *first.attr();
    let is_generic = matches!(type_, TYPE_HARDWARE | TYPE_CACHE) && config >> 32 == 0;
    let mut cores = Vec::new();
    if is_generic || type_ == TYPE_RAW {
        for device in topology::core_devices(pmus)? {
            cores.extend(device.perf_type()?.map(|own_type| (device, own_type)));
        }
    }
    let must_name_device = match cores[..] {
        [] => false,
        [(only, _)] => type_ == TYPE_RAW && would_miss(pmus, only, config)?,
        _ => true,
    };
    if !must_name_device {
        return Ok(vec![Placed { encoding: first, device: None }]);
    }
    if type_ == TYPE_RAW && first.event().pmu().encoder() == Encoder::Perf {
        return top_down_on(&cores, &first);
    }
    let on_core = |(device, own_type): (Device<'a>, u32)| {
        let (type_, config) =
            if is_generic { topology::generic_on(pmus, device, own_type, type_, config)? } else { (own_type, config) };
        Ok(Placed { encoding: first.retargeted(type_, config), device: Some(device) })
    };
    cores.into_iter().map(on_core).collect()
}

/// Each kind of core has its own code for a top-down event, or lacks the event.
fn top_down_on<'a>(cores: &[(Device<'a>, u32)], first: &Encoding<'a>) -> Result<Vec<Placed<'a>>> {
    let (event, mut placed) = (first.event(), Vec::new());
    let of_terms = first.attr().config & !event.code();
    for &(device, own_type) in cores {
        if let Some([code, ..]) = device.event(event.name().as_bytes())?.map_or(Ok(None), |own| own.words())? {
            placed.push(Placed { encoding: first.retargeted(own_type, code | of_terms), device: Some(device) });
        }
    }
    if placed.is_empty() {
        placed.push(Placed { encoding: first.clone(), device: None });
    }
    Ok(placed)
}

/// Whether type 4 would take a raw code to another device than the core's, and one that has no such event.
/// On IBM Z, it is the sampler's type.
fn would_miss(pmus: &PmuSet, core: Device, code: u64) -> Result<bool> {
    let Some(other) = pmus.kernel().device_of_type(TYPE_RAW)?.filter(|device| *device != core) else {
        return Ok(false);
    };
    Ok(pmus.owner(other)?.is_some_and(|owner| owner.table_events().all(|event| event.code() != code)))
}
