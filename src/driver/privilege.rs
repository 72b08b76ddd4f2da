//! The privilege that an event needs. It is no part of the verdict, since it depends on who asks.

use super::check::Check;
use super::unit::Unit;
use crate::attr::PerfAttr;

/// `paranoid` is the kernel's `perf_event_paranoid`, if the host tells.
pub(super) fn warn(unit: &Unit, attr: &PerfAttr, paranoid: Option<i32>, check: &mut Check) {
    let remedy = |most: i32| {
        let now = paranoid.map_or_else(String::new, |now| format!(", not {now}"));
        format!("needs CAP_PERFMON, or perf_event_paranoid at most {most}{now}")
    };
    match paranoid {
        _ if unit.is_system_wide && paranoid.is_none_or(|level| level > 0) => {
            check.warn(format!("it counts for the whole machine, which {}", remedy(0)));
        }
        Some(2) if !attr.exclude_kernel => check.warn(format!("counting the kernel {}", remedy(1))),
        // Debian's and Android's kernels have this further level.
        Some(3..) => check.warn(format!("counting {}", remedy(if attr.exclude_kernel { 2 } else { 1 }))),
        _ => {}
    }
}
