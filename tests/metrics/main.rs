//! Presets and metrics, on snapshots of hosts and on small files in each source's format.
//!
//! Expected configurations are the vendors' event codes, and expected values were worked out on paper.

mod agreement;
mod arm;
mod built_in;
mod core_sizes;
mod depth;
mod formulas;
mod intel;
mod likwid;
mod linux;
mod loading;
mod papi;
mod papi_table;
mod presets;
mod saved_files;
#[path = "../support/mod.rs"]
mod support;
mod workload;
