//! Detection and encoding on the architectures other than x86, through snapshots.

mod arm;
mod arm_lists;
mod arm_sysfs;
mod filters;
mod harts;
mod others;
mod power;
mod riscv;
mod s390;
#[path = "../support/mod.rs"]
mod support;
