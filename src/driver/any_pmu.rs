//! What holds for an attr whatever its driver.

use super::check::{Check, Verdict};
use crate::attr::{PerfAttr, TYPE_CACHE};

/// The default of `kernel.perf_event_max_sample_rate`. The kernel lowers it when sampling takes too long.
const USUAL_HIGHEST_FREQUENCY: u64 = 100_000;

pub(super) fn judge(attr: &PerfAttr, check: &mut Check) {
    if !attr.freq && attr.sample_period >> 63 == 1 {
        check.find(Verdict::Refused, "Linux takes no period of 2^63 or more; lower it");
    }
    if attr.freq && attr.sample_period > USUAL_HIGHEST_FREQUENCY {
        check.warn("Linux refuses a frequency above kernel.perf_event_max_sample_rate, which is 100000 unless raised");
    }
    let [cache, operation, result, ..] = attr.config.to_le_bytes();
    if attr.type_ == TYPE_CACHE && (cache > 6 || operation > 2 || result > 1) {
        check.find(Verdict::Refused, "a cache event has a cache of 0-6, an operation of 0-2 and a result of 0 or 1");
    }
    if attr.exclude_user && attr.exclude_kernel {
        check.warn("it counts in neither user code nor the kernel");
    }
}
