//! Types that Rust cannot spell as C does. `cbindgen.toml` has their C form.

use std::ffi::c_uint;

/// A `pfm_os_t` that has not been checked: callers pass any integer.
pub type RawOs = c_uint;
/// A `pfm_pmu_t`, which need not be one of the enumerators.
pub type RawPmu = c_uint;

pub type PmuFlags = c_uint;
pub type EventFlags = c_uint;
pub type AttributeFlags = c_uint;
pub type AttributeDefault = u64;

/// A run of C bit-fields, from their widths and values in declaration order.
pub fn bit_fields<const N: usize>(fields: [(u32, c_uint); N]) -> c_uint {
    let mut used = 0;
    fields.into_iter().fold(0, |unit, (width, value)| {
        used += width;
        // Compilers fill a unit from its high end on big-endian machines.
        unit | value << if cfg!(target_endian = "big") { c_uint::BITS - used } else { used - width }
    })
}
