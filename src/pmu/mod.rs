//! Which PMUs a host has, and the handles by which callers see them, their events and the events' attributes.

mod absent;
mod attribute;
mod counter_lists;
mod detect;
mod event;
mod filter;
mod handle;
mod harts;
mod ids;
mod info;
mod instance;
mod kernel_events;
mod listed_names;
mod listing;
mod lookup;
mod one_core;
mod owners;
mod set;
mod tableless;

pub use attribute::{Attribute, AttributeKind};
pub use event::Event;
pub use handle::{Pmu, PmuKind, Texts};
pub(crate) use harts::{Harts, cpu_ranges};
pub use info::PmuInfo;
pub(crate) use instance::Vocabulary;
pub(crate) use set::PmuSet;
