//! Runs the `pfm` command as a user would. One program, so that it is linked once.

mod check;
mod docs;
mod doctor;
mod events;
mod export;
mod files;
mod hosts;
mod memory;
mod metrics;
mod output;
mod plan;
mod plan_lines;
mod run;
mod search;
mod snapshot;
mod stat;
mod stat_options;
mod stat_output;
mod stat_plan;
mod stat_signals;
mod stat_targets;
#[path = "../../../tests/support/mod.rs"]
mod support;
mod verify;
