//! Finds events and metrics by name, by description and by purpose, and tells what a string names.
//!
//! This is what `pfm list` and `pfm show` print. A [`Search`] knows [`Topic`]s, such as memory bandwidth, from
//! model-written rules over names. It finds every event that has the words of a [`Query`], and those of the topics
//! that the words stand for, with the best first.
//!
//! ```
//! use libpfm::search::{Query, Relevance, Search};
//! use libpfm::{Host, Options, Pfm};
//!
//! let zen4 = br#"{"arch": "x86_64", "cpuid": {"vendor": "AuthenticAMD", "family": 25, "model": 97, "stepping": 2}}"#;
//! let pfm = Pfm::with(Host::from_snapshot(zen4)?, &Options::default());
//! let search = Search::new(&pfm);
//!
//! let best = &search.events(&Query::new("floating point"))?[0];
//! assert_eq!((best.entry.name.as_str(), best.relevance), ("RETIRED_SSE_AVX_FLOPS:ANY", Relevance::Key));
//! assert_eq!(search.topics_of(&best.entry)[0].name(), "FLOPs");
//! # Ok::<(), libpfm::Error>(())
//! ```

mod entries;
mod families;
mod finder;
mod named;
mod pattern;
mod query;
mod rank;
mod subject;
mod suggest;
mod terms;
mod topics;

pub use entries::{Entry, VendorNames, folded};
pub use families::families;
pub use finder::{Hit, Search};
pub use named::{Form, Named};
pub use query::Query;
pub use rank::Relevance;
pub use topics::Topic;
