//! The planner, held to the check and to a search of every plan.

mod examples;
mod properties;
mod sound;
#[path = "../support/mod.rs"]
mod support;
