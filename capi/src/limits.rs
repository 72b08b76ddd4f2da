//! The most that a caller may pass. Strings are measured in bytes.

pub const LONGEST_STRING: usize = 4096;
pub const LONGEST_LIST: usize = 65535;
/// Room for the 10,000 events that the planner takes.
pub const LONGEST_PLANNED_LIST: usize = 1 << 20;
/// The planner refuses more.
pub const MOST_COUNTERS: usize = 1 << 17;
/// No larger group can be read at once: Linux gives at most 16 KiB, and each count takes 8 bytes.
pub const LARGEST_GROUP: usize = 2048;
pub const MOST_CPUS: usize = 1 << 16;
