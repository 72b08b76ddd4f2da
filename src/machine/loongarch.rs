//! Recognises LoongArch by `/proc/cpuinfo`. Linux has one driver for all its cores, so their models do not matter.

use super::cpuinfo::fields;

/// Kernels differ in the letter case of their keys.
pub(super) fn is_named_in(cpuinfo: &str) -> bool {
    fields(cpuinfo).any(|(key, value)| {
        (key.eq_ignore_ascii_case("isa") && value.contains("loongarch"))
            || (key.eq_ignore_ascii_case("model name") && value.starts_with("Loongson-"))
    })
}
