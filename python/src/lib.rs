//! `libpfm._native`, the extension behind the Python package.
//!
//! Results cross as JSON text, which is made without the GIL and borrows nothing. The package makes its classes of them.
#![forbid(unsafe_code)]

// Each module uses only those above it.
mod failure;

mod events;
mod metrics;
mod planning;

mod machine;

mod counting;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::counting::{Counters, Regions};
    #[pymodule_export]
    use crate::machine::{Machine, models};
    #[pymodule_export]
    use crate::metrics::Formula;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Python cannot tell this number, which differs by architecture.
    #[pymodule_export]
    const SYS_PERF_EVENT_OPEN: libc::c_long = libc::SYS_perf_event_open;
}
