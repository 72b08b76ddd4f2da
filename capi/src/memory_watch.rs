//! Giving `PFM_ERR_NOMEM` from the calls that keep what they allocate, or whose answer would lack something.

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

    pub fn collect<T>(&self, mut items: impl ExactSizeIterator<Item = T>) -> Outcome<Vec<T>> {
        let mut all = Vec::new();
        all.try_reserve_exact(items.len()).map_err(|_| Failure::out_of_memory())?;
        items.try_for_each(|item| self.check().map(|()| all.push(item)))?;
        Ok(all)
    }

    pub fn push<T>(&self, items: &mut Vec<T>, item: T) -> Outcome<()> {
        items.try_reserve(1).map_err(|_| Failure::out_of_memory())?;
        items.push(item);
        self.check()
    }

    /// Comes before allocations that cannot fail, and that may be too large for the reserve.
    pub fn require(&self, bytes: usize) -> Outcome<()> {
        let mut room = Vec::<u8>::new();
        room.try_reserve_exact(bytes).map_err(|_| Failure::out_of_memory())?;
        // The optimiser would take an allocation that nobody uses for granted.
        std::hint::black_box(&mut room);
        self.check()
    }

    pub fn check(&self) -> Outcome<()> {
        (reserve::malloc_failures() == self.failures_before).then_some(()).ok_or_else(Failure::out_of_memory)
    }
}
