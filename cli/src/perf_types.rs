//! The values of `perf_event_attr.type` that are the same on every machine.

pub const TYPE_HARDWARE: u32 = 0;
pub const TYPE_TRACEPOINT: u32 = 2;
pub const TYPE_CACHE: u32 = 3;
pub const TYPE_BREAKPOINT: u32 = 5;
