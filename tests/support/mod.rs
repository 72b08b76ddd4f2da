//! What the test suites share. Each includes this module by its path.
#![allow(dead_code, reason = "each suite uses a part")]

pub mod answers;
pub mod hosts;
#[cfg(target_os = "linux")]
pub mod kernel;
pub mod kpep;
pub mod models;
