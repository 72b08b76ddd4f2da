//! Work whose size follows the input. Where there is no memory for it, the call fails and the process goes on.

use std::collections::TryReserveError;

use crate::error::{Fault, Result};

impl From<TryReserveError> for Fault {
    fn from(_: TryReserveError) -> Self {
        Self::out_of_memory()
    }
}

/// Comes before work that cannot stop half-way, and whose result is kept. It fails unless the system has room for these
/// bytes, and for more than an allocator's reserve would give at once.
pub(crate) fn require_room(bytes: usize) -> Result<()> {
    const LEAST: usize = (1 << 20) + 1;
    libpfm_tables::memory::ensure(bytes.max(LEAST)).map_err(|_| Fault::out_of_memory())
}

/// Watches the memory during one call.
///
/// Small allocations cannot fail in Rust. An allocator may serve them from a reserve when the system has no memory, and
/// count how often it had to. Long work then stops at its next item, before the reserve runs out.
#[derive(Clone, Copy)]
pub(crate) struct Memory {
    failures: fn() -> usize,
    failures_before: usize,
}

impl Memory {
    pub fn watching(failures: fn() -> usize) -> Self {
        Self { failures, failures_before: failures() }
    }

    pub fn check(self) -> Result<()> {
        if (self.failures)() == self.failures_before { Ok(()) } else { Err(Fault::out_of_memory()) }
    }

    pub fn push<T>(self, items: &mut Vec<T>, item: T) -> Result<()> {
        items.try_reserve(1)?;
        items.push(item);
        self.check()
    }

    pub fn collect<T>(self, items: impl Iterator<Item = T>) -> Result<Vec<T>> {
        self.try_collect(items.map(Ok))
    }

    pub fn try_collect<T>(self, mut items: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
        let mut all = Vec::new();
        all.try_reserve(items.size_hint().0)?;
        items.try_for_each(|item| self.push(&mut all, item?))?;
        Ok(all)
    }
}
