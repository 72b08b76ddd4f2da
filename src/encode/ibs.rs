//! Precise events on AMD, which Linux hands on to instruction-based sampling (IBS).

use super::encoding::Encoding;
use crate::attr::{TYPE_HARDWARE, TYPE_RAW};
use crate::resolve::Settings;

const DEVICE: &str = "ibs_op";
const MOST_PRECISE: u8 = 2;
/// The types and configurations that Linux hands on: generic cycles, the core's cycles, and retired operations.
const FORWARDED: [(u32, u64); 3] = [(TYPE_HARDWARE, 0), (TYPE_RAW, 0x76), (TYPE_RAW, 0xc1)];

/// IBS refuses `exclude_guest` and `exclude_hv`, which are otherwise set by default. They stay if the string asks for
/// them, by naming a side or levels: better that the kernel refuses it than that it samples what was left out.
#[cold]
pub(super) fn drop_default_exclusions(settings: &Settings, encoding: &mut Encoding) {
    let attr = &mut encoding.attr;
    let may_be_forwarded = attr.precise_ip <= MOST_PRECISE && FORWARDED.contains(&(attr.type_, attr.config));
    if may_be_forwarded && encoding.event.pmu.set().kernel().device_named(DEVICE).is_some() {
        attr.exclude_guest &= settings.guest.is_some() || settings.host.is_some();
        attr.exclude_hv &= settings.levels().is_some();
    }
}
