//! The constants and types of `<perfmon/pfmlib.h>`. The comments on public items go into that header.

pub mod constants;
pub mod pmu_ids;
pub mod types;
