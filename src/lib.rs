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

mod attribute;
mod builtin;
mod by_code;
mod decode;
mod detect;
mod encode;
mod error;
mod event;
mod event_list;
mod event_path;
mod explain;
mod host;
mod inspect;
mod instance;
mod kernel_events;
mod layer;
pub mod metrics;
mod options;
mod perf_attr;
mod perf_syntax;
mod pfm;
mod pmu;
mod resolve;
#[cfg(all(
    target_os = "linux",
    any(
        target_arch = "x86_64",
        target_arch = "x86",
        target_arch = "aarch64",
        target_arch = "riscv64",
        target_arch = "powerpc64",
        target_arch = "s390x",
        target_arch = "loongarch64"
    )
))]
mod sys_attr;
mod sysfs;
mod validate;

pub use attribute::{Attribute, AttributeKind};
pub use decode::{Decoded, Spelling};
pub use encode::Encoding;
pub use error::{Error, ErrorKind};
pub use event::Event;
pub use event_list::Counter;
pub use explain::Explanation;
pub use host::Host;
#[doc(hidden)]
pub use inspect::{Detection, RegisterField};
pub use layer::{Layer, Levels};
#[doc(hidden)]
pub use libpfm_tables::Text;
pub use options::Options;
pub use perf_attr::PerfAttr;
/// The bindings whose `perf_event_attr` a [`PerfAttr`] converts to, on the targets that they exist for.
#[cfg(all(
    target_os = "linux",
    any(
        target_arch = "x86_64",
        target_arch = "x86",
        target_arch = "aarch64",
        target_arch = "riscv64",
        target_arch = "powerpc64",
        target_arch = "s390x",
        target_arch = "loongarch64"
    )
))]
pub use perf_event_open_sys;
pub use pfm::Pfm;
pub use pmu::{Pmu, PmuKind};

/// The result of everything that can fail in this crate.
pub type Result<T> = std::result::Result<T, Error>;

#[cfg(all(doctest, target_arch = "x86_64"))]
#[doc = include_str!("../docs/rust-api.md")]
struct ManualExamples;
