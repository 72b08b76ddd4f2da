//! Stands in for `thread.rs` on other systems than Linux. Nothing opens there, so no thread owns a counter.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThreadId(pub i32);

impl ThreadId {
    pub const NONE: Self = Self(0);

    pub fn own() -> Self {
        Self::NONE
    }

    pub fn number(self) -> u32 {
        0
    }

    pub fn has_ended(self) -> bool {
        false
    }
}
