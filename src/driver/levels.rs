//! Whether the attr leaves out the levels that its string leaves out. The attr alone cannot tell.

use super::check::{Check, Verdict};
use crate::attr::Levels;
use crate::encode::Encoding;

const REMEDY: &str = "use pfm_get_event_list, or perf's syntax with slashes";

pub(crate) fn check_levels(encoding: &Encoding, check: &mut Check) {
    let (attr, pmu) = (encoding.attr(), encoding.event().pmu);
    for (level, name, is_excluded) in
        [(Levels::KERNEL, "the kernel", attr.exclude_kernel), (Levels::USER, "user code", attr.exclude_user)]
    {
        if !encoding.unwanted_levels.contains(level) {
            continue;
        }
        if !is_excluded && pmu.driver_levels(attr.type_).contains(level) && !pmu.follows_driver() {
            let reason = format!("as in libpfm4, this string's level is dropped and {name} is counted too; {REMEDY}");
            check.find(Verdict::Miscounts, reason);
        } else if !is_excluded {
            let reason = format!("this PMU cannot filter by level, so it counts {name} too; leave out :u and :k");
            check.find(Verdict::Miscounts, reason);
        } else if encoding.is_from_table() && !pmu.follows_driver() && !pmu.filterable_levels().contains(level) {
            check.warn(format!(
                "pfm_get_os_event_encoding drops this string's level and counts {name} too, or refuses it, \
                 as libpfm4 does; {REMEDY}"
            ));
        }
    }
}
