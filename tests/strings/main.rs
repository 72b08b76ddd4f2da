//! What can be written in an event string beyond libpfm4's grammar, and the look-ups around it.

mod by_code;
mod event_lists;
mod explanations;
mod intel_boxes;
mod intel_clients;
mod intel_habits;
mod perf_syntax;
mod pmu_info;
#[path = "../support/mod.rs"]
mod support;
mod sysfs;
mod tracepoints;
mod vendor_names;
mod x86_corrections;
