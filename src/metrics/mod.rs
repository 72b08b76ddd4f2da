//! Numbers that are worked out from counts: PAPI's presets, bandwidth, FLOP/s, power and top-down shares, and the
//! metrics in Linux's, Intel's, Arm's, LIKWID's and PAPI's own files.
//!
//! [`Metrics`] holds the [`Definition`]s for one host. Resolving one gives a [`Metric`]: the events to count, and a
//! function of their counts. Nothing here opens a counter.
//!
//! ```
//! use libpfm::metrics::Metrics;
//! use libpfm::{Host, Options, Pfm};
//!
//! let zen4 = br#"{"arch": "x86_64", "cpuid": {"vendor": "AuthenticAMD", "family": 25, "model": 97, "stepping": 2}}"#;
//! let pfm = Pfm::with(Host::from_snapshot(zen4)?, &Options::default());
//!
//! let ipc = Metrics::new(&pfm).get("ipc")?;
//! let mut configs = Vec::new();
//! for event in ipc.events() {
//!     configs.push(pfm.encode(event.name())?.attr().config);
//! }
//! assert_eq!(configs, [0xc0, 0x76]);
//!
//! // 3000 instructions and 2000 cycles, in a quarter of a second.
//! assert_eq!(ipc.value(&[3000.0, 2000.0], 0.25), Some(1.5));
//! assert_eq!(ipc.value(&[3000.0, 0.0], 0.25), None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
// Without the readers, nothing uses the aliases and the other parts of a definition that only files have.
#![cfg_attr(not(feature = "vendor-files"), allow(dead_code))]

mod constants;
mod counters;
mod definition;
mod error;
mod expr;
mod lack;
mod metric;
mod papi_preset;
mod papi_table;
mod parse;
mod preset_table;
mod presets;
#[cfg(feature = "vendor-files")]
mod read;
mod resolve;
mod set;
mod target;

pub use definition::{Definition, Source};
pub use error::{Cause, MetricError};
pub use metric::{Metric, MetricEvent};
pub use papi_preset::PapiPreset;
pub use papi_table::{PapiTable, papi_presets};
pub use set::Metrics;
