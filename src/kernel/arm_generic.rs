//! The events of an Arm core's device that Linux counts for its generic ones.

use super::device::Device;
use crate::attr::{TYPE_CACHE, TYPE_HARDWARE};
use crate::error::Result;

/// Names in sysfs, the best first. Apple's devices use perf's names.
fn own_names(perf_type: u32, config: u64) -> &'static str {
    match (perf_type, config) {
        (TYPE_HARDWARE, 0) => "cpu_cycles cycles",
        (TYPE_HARDWARE, 1) => "inst_retired instructions",
        (TYPE_HARDWARE, 2) | (TYPE_CACHE, 0) => "l1d_cache",
        (TYPE_HARDWARE, 3) | (TYPE_CACHE, 0x1_0000) => "l1d_cache_refill",
        (TYPE_HARDWARE, 4) => "br_retired pc_write_retired",
        (TYPE_HARDWARE, 5) | (TYPE_CACHE, 0x1_0005) => "br_mis_pred",
        (TYPE_HARDWARE, 6) => "bus_cycles",
        (TYPE_HARDWARE, 7) => "stall_frontend",
        (TYPE_HARDWARE, 8) => "stall_backend",
        (TYPE_CACHE, 1) => "l1i_cache",
        (TYPE_CACHE, 0x1_0001) => "l1i_cache_refill",
        (TYPE_CACHE, 2) => "ll_cache_rd",
        (TYPE_CACHE, 0x1_0002) => "ll_cache_miss_rd",
        (TYPE_CACHE, 3) => "l1d_tlb",
        (TYPE_CACHE, 0x1_0003) => "l1d_tlb_refill",
        (TYPE_CACHE, 4) => "l1i_tlb",
        (TYPE_CACHE, 0x1_0004) => "l1i_tlb_refill",
        (TYPE_CACHE, 5) => "br_pred",
        _ => "",
    }
}

impl Device<'_> {
    /// The code of its own event that means the same as a generic one.
    pub fn arm_code_of_generic(self, perf_type: u32, config: u64) -> Result<Option<u64>> {
        for name in own_names(perf_type, config).split_whitespace() {
            if let Some(event) = self.event(name.as_bytes())? {
                return Ok(event.words()?.map(|[code, ..]| code));
            }
        }
        Ok(None)
    }
}
