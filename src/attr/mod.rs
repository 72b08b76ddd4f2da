//! What an encoding is made of: the fields of `perf_event_attr`, privilege levels, and libpfm4's layers.

mod layer;
mod levels;
mod perf_attr;
#[cfg(perf_event_open_sys)]
mod sys;

pub use layer::Layer;
pub(crate) use layer::{LayerModifier, level_modifiers};
pub use levels::Levels;
pub use perf_attr::PerfAttr;
pub(crate) use perf_attr::{TYPE_BREAKPOINT, TYPE_CACHE, TYPE_HARDWARE, TYPE_RAW, TYPE_SOFTWARE, TYPE_TRACEPOINT};
