//! What `<perfmon/pfmlib.h>` declares. The comments on public items go into that header.

mod constants;
mod encoding;
mod library;
mod listing;
mod pmu_ids;
mod types;

pub use constants::*;
pub use encoding::*;
pub use library::*;
pub use listing::*;
pub use pmu_ids::*;
pub use types::*;
