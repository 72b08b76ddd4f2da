//! What Linux does with an attr, ours or not: whether it opens, counts what was asked for, and fits beside others.
//!
//! Nothing is opened. The drivers' rules are data, in the `driver` sections of the tables.

mod any_pmu;
mod check;
mod event;
mod fit;
mod group;
mod harts;
mod judged;
mod levels;
mod lists;
mod member;
mod obstacle;
mod other_systems;
mod placement;
mod privilege;
mod route;
mod rules;
mod scheduler;
mod shared_device;
mod unit;

pub use check::{Check, Verdict};
pub(crate) use group::Checker;
pub(crate) use harts::{check_harts, need_for_pinning};
pub(crate) use levels::check_levels;
pub(crate) use obstacle::Obstacle;
pub(crate) use placement::matching;
pub(crate) use route::is_generic;
pub(crate) use scheduler::{Demand, Scheduler};
pub(crate) use unit::counters_of;
