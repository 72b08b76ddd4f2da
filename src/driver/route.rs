//! Which device Linux hands an attr to.

use crate::attr::{PerfAttr, TYPE_BREAKPOINT, TYPE_CACHE, TYPE_HARDWARE, TYPE_RAW, TYPE_SOFTWARE, TYPE_TRACEPOINT};
use crate::error::Result;
use crate::kernel::Device;
use crate::pmu::PmuSet;
use crate::topology;

pub(super) enum Route<'a> {
    To(Device<'a>),
    /// The first of several kinds of core, which the attr did not choose.
    ToFirstCore(Device<'a>),
    /// A device that every kernel has, or that a host without sysfs may have.
    Unlisted(&'static str),
    Nowhere,
}

pub(crate) fn is_generic(attr: &PerfAttr) -> bool {
    matches!(attr.type_, TYPE_HARDWARE | TYPE_CACHE)
}

pub(super) fn is_kernels_own(attr: &PerfAttr) -> bool {
    matches!(attr.type_, TYPE_SOFTWARE | TYPE_TRACEPOINT | TYPE_BREAKPOINT)
}

pub(super) fn route<'a>(pmus: &'a PmuSet, attr: &PerfAttr) -> Result<Route<'a>> {
    let kernel = pmus.kernel();
    // A generic event may name its device in the upper half of its config.
    let named =
        if is_generic(attr) { Some((attr.config >> 32) as u32).filter(|it| *it != 0) } else { Some(attr.type_) };
    Ok(match named {
        _ if is_kernels_own(attr) => Route::Unlisted(match attr.type_ {
            TYPE_SOFTWARE => "software",
            TYPE_TRACEPOINT => "tracepoint",
            _ => "breakpoint",
        }),
        None | Some(TYPE_RAW) if kernel.devices().len() == 0 => Route::Unlisted("cpu"),
        None => to_first_core(pmus)?,
        Some(perf_type) => match kernel.device_of_type(perf_type)? {
            Some(device) => Route::To(device),
            None if perf_type == TYPE_RAW => to_first_core(pmus)?,
            None => Route::Nowhere,
        },
    })
}

fn to_first_core(pmus: &PmuSet) -> Result<Route<'_>> {
    Ok(match topology::core_devices(pmus)?[..] {
        [] => pmus.kernel().find_device(Device::is_core)?.map_or(Route::Nowhere, Route::To),
        [only] => Route::To(only),
        // Type 4 is the big cores' on x86. Elsewhere Linux tries the devices in the order in which it made them.
        ref several => {
            let mut types = Vec::new();
            for device in several {
                types.push((device.perf_type()?.unwrap_or(u32::MAX), *device));
            }
            types.into_iter().min_by_key(|(number, _)| *number).map_or(Route::Nowhere, |it| Route::ToFirstCore(it.1))
        }
    })
}
