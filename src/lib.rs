//! Turns the name of a hardware event into the `perf_event_attr` that Linux counts.
//!
//! This is the safe library behind `libpfm.so.4` and the `pfm` command. A [`Pfm`] holds the PMUs of one
//! [`Host`], which is this machine or a snapshot of another. There is no global state.
//!
//! ```
//! use libpfm::{Host, Options, Pfm};
//!
//! let zen4 = br#"{"arch": "x86_64", "cpuid": {"vendor": "AuthenticAMD", "family": 25, "model": 97, "stepping": 2}}"#;
//! let pfm = Pfm::with(Host::from_snapshot(zen4)?, &Options::default());
//!
//! let encoding = pfm.encode("RETIRED_SSE_AVX_FLOPS:ADD_SUB_FLOPS:u")?;
//! assert_eq!(encoding.event().pmu().name(), "amd64_fam19h_zen4");
//! assert_eq!((encoding.attr().type_, encoding.attr().config), (4, 0x103));
//! assert!(encoding.attr().exclude_kernel);
//! # Ok::<(), libpfm::Error>(())
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs)]

// Each module uses only those above it. docs/architecture.md has the picture, and tests/layers.rs holds them to it.
mod bits;
mod error;
mod memory;
mod options;

mod attr;

mod syntax;

mod host;

mod machine;

mod catalog;
mod kernel;

mod capture;
mod pmu;

mod models;
mod topology;

mod core_size;

mod resolve;

mod encode;

mod driver;
mod read;

mod by_code;
mod decode;
mod detection;
mod expand;
mod explain;
mod validate;

mod check;
mod findings;

mod plan;

mod export;

mod pfm;

pub mod metrics;

pub mod search;

pub use attr::{Layer, Levels, PerfAttr};
pub use check::CheckedEvent;
pub use decode::{Decoded, Spelling};
pub use detection::Detection;
pub use driver::{Check, Verdict};
pub use encode::{Encoding, RegisterField};
pub use error::{Error, ErrorKind};
pub use expand::Counter;
pub use explain::Explanation;
pub use export::{Export, ExportFormat, ExportedEvent};
pub use findings::Findings;
pub use host::{CpuPlace, Host, System, cpu_list};
pub use libpfm_tables::{CounterSet, Text};
pub use models::Model;
pub use options::Options;
/// The bindings whose `perf_event_attr` a [`PerfAttr`] converts to, on the targets that they exist for.
#[cfg(perf_event_open_sys)]
pub use perf_event_open_sys;
pub use pfm::Pfm;
pub use plan::{Plan, PlanRequest, PlannedCounter, PlannedEvent, PlannedMetric, Run};
pub use pmu::{Attribute, AttributeKind, Event, Pmu, PmuInfo, PmuKind, Texts};

/// The result of everything that can fail in this crate.
pub type Result<T> = std::result::Result<T, Error>;

#[cfg(all(doctest, target_arch = "x86_64"))]
#[doc = include_str!("../docs/rust-api.md")]
struct ManualExamples;
