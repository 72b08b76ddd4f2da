//! PAPI adds up the counters of all uncore PMUs, and warns in every process if there are more than it can multiplex.
//!
//! So `pfm_get_pmu_info` reports none for the boxes of ours that would pass that sum. They have the highest ids, and
//! their events count as any others do.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use libpfm::{Pfm, PmuInfo, PmuKind};

/// PAPI's `num_mpx_cntrs`.
const MOST_COUNTERS: u32 = 384;
/// No PMU has this id.
const NOT_KNOWN_YET: u32 = 0;

/// The id of the first box whose counters pass PAPI's limit. Threads that race work out the same.
#[derive(Default)]
pub struct CounterLimit(AtomicU32);

impl CounterLimit {
    /// The general and the fixed counters to report.
    #[inline]
    pub fn reported(&self, pfm: &Pfm, pmu: &PmuInfo) -> (u32, u32) {
        let counters = (pmu.counters, pmu.fixed_counters);
        if pmu.has_libpfm4_id || counters == (0, 0) || !self.is_passed_by(pfm, pmu) { counters } else { (0, 0) }
    }

    #[cold]
    fn is_passed_by(&self, pfm: &Pfm, pmu: &PmuInfo) -> bool {
        if pmu.kind != PmuKind::Uncore {
            return false;
        }
        if self.0.load(Relaxed) == NOT_KNOWN_YET {
            self.0.store(first_past_the_limit(pfm).unwrap_or(u32::MAX), Relaxed);
        }
        pmu.id >= self.0.load(Relaxed)
    }
}

fn first_past_the_limit(pfm: &Pfm) -> Option<u32> {
    let boxes = pfm.pmus().filter(|pmu| pmu.kind() == PmuKind::Uncore);
    let mut boxes: Vec<_> = boxes.map(|pmu| (pmu.id(), pmu.counters() + pmu.fixed_counters())).collect();
    boxes.sort_unstable();
    let mut sum = 0;
    boxes.into_iter().find_map(|(id, counters)| {
        sum += counters;
        (sum > MOST_COUNTERS).then_some(id)
    })
}
