//! From the words of an event string to what they select on one host.
//!
//! A string can be read in several ways. Each reading has a file here and offers candidates, and each candidate gives
//! a [`Selection`] or an error. Whether that encodes is for the caller to find out.

mod attributes;
mod candidate;
mod libpfm4;
mod literal;
mod perf_symbol;
mod reading;
mod request;
mod selection;
mod settings;
mod slashes;
mod sparc;
mod sysfs;
mod terms;
mod tracepoint;
mod vendor;

pub(crate) use candidate::{Candidates, NamedCandidate};
pub(crate) use reading::{Failures, Reading, as_libpfm4};
pub(crate) use request::{Configuration, Encode, Request};
pub(crate) use selection::{AttributeId, AttributeValue, Literal, Named, Selection};
pub(crate) use settings::Settings;
pub(crate) use slashes::on_device;
pub(crate) use tracepoint::tracepoints_matching;
