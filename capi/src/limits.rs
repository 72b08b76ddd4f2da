//! The longest strings that a caller may pass, in bytes.

pub const LONGEST_STRING: usize = 4096;
pub const LONGEST_LIST: usize = 65535;
