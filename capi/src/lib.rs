//! `libpfm.so.4` and `libpfm.a`: the C interface to the `libpfm` crate.
//!
//! An exported function converts its arguments, makes a safe call and converts the result, all inside
//! [`guard::guard`]. It writes to the caller's memory only once nothing can fail any more.
//!
//! # Safety
//!
//! One condition holds for every function: a pointer argument, or a pointer inside an argument, is null or is
//! valid for what the header says of it. Strings end in a NUL. Integers and enums may have any value.
//! `SAFETY` comments call this "the caller's promise".
#![allow(non_camel_case_types, clippy::missing_safety_doc)]
#![warn(clippy::undocumented_unsafe_blocks)]

pub mod classic;
pub mod ext;
pub mod perf_event;

mod argument;
mod caller_attr;
mod environment;
mod failure;
mod fields;
mod guard;
mod handed_out;
mod last_error;
mod linked_list;
mod log;
mod memory_watch;
mod reserve;
mod session;
mod sized;

#[global_allocator]
static ALLOCATOR: reserve::Allocator = reserve::Allocator;
