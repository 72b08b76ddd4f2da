//! The check, which says what Linux's drivers do with an event.

#[path = "../support/mod.rs"]
mod support;

mod amd_boxes;
mod amd_cores;
mod arm;
mod every_name;
mod intel_boxes;
mod intel_cores;
mod lists;
mod mips;
mod power;
mod riscv;
mod s390;
mod vendors_counters;
mod verdicts;
