//! The counting library, on the kernel's software events.
//!
//! No test here forks, as that would give the others page faults. `compat-tests/c/counting.c` has those that do.

mod counters;
mod regions;
#[path = "../../../../tests/support/mod.rs"]
mod support;
mod work;
