//! What decoding gives.

use crate::pmu::Event;

/// Whose way of writing an event a string follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Spelling {
    /// `pmu::EVENT:UMASK`.
    Libpfm4,
    /// The name in the vendor's tables, such as `EVENT.UMASK`.
    Vendor,
    /// What `perf stat -e` takes with no table, such as `cpu/event=0xc0/`.
    Perf,
}

/// A string that encodes to the attr that was decoded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decoded<'a> {
    /// The string.
    pub text: String,
    /// Whose spelling it is.
    pub spelling: Spelling,
    /// The event that it names.
    pub event: Event<'a>,
}
