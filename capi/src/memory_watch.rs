//! Giving `PFM_ERR_NOMEM` from the calls that keep what they allocate.

use crate::failure::{Failure, Outcome};
use crate::reserve;

/// Notices that `malloc` has failed, which the reserve hides from the rest of the code.
pub struct MemoryWatch {
    failures_before: usize,
}

impl MemoryWatch {
    pub fn start() -> Self {
        Self { failures_before: reserve::malloc_failures() }
    }

    pub fn check(&self) -> Outcome<()> {
        (reserve::malloc_failures() == self.failures_before).then_some(()).ok_or_else(Failure::out_of_memory)
    }
}
