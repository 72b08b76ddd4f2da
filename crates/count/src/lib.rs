//! Counts hardware events and metrics by name, on Linux.
//!
//! ```no_run
//! let mut counters = libpfm_count::Counters::open("page-faults:u")?;
//! counters.start()?;
//! std::hint::black_box(vec![1_u8; 1 << 20]);
//! counters.stop()?;
//! println!("{:?}", counters.read()?.value("page-faults:u"));
//! # Ok::<(), libpfm_count::Error>(())
//! ```
//!
//! A [`Request`] adds metrics, and opens them for any [`Target`]. [`Regions`] keeps totals by name and thread. Nothing here
//! prints, starts a thread or handles a signal.
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

// Each module uses only those above it.
mod error;

mod target;

mod kernel;

mod count;
mod tally;

mod metric;

mod counts;

mod request;

mod schedule;

mod counters;

mod opening;

mod regions;

pub use count::{Absence, Count};
pub use counters::Counters;
pub use counts::Counts;
pub use error::{Error, Result};
pub use libpfm;
pub use metric::MetricValue;
pub use opening::Opening;
pub use regions::{Region, Regions, Report, Totals};
pub use request::Request;
pub use schedule::Schedule;
pub use target::Target;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/counting.md")]
struct ManualExamples;
