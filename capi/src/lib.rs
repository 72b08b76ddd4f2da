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
// What only `unload` calls.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

// The modules are in layers. Each uses only those declared before it.

// What needs nothing else.
mod c_library;
mod fields;
mod limits;
#[cfg_attr(not(target_os = "linux"), path = "per_thread_elsewhere.rs")]
mod per_thread;
mod reserve;

mod environment;

// The constants and types that C sees.
pub mod abi;

// Each thread's record of why its last call failed.
mod last_error;

// The error type, which fills that record.
mod failure;

// Checks around a call, and memory for its results.
mod argument;
mod guard;
mod handed_out;
mod memory_watch;

// The caller's structures, and its output streams.
mod caller_attr;
mod libpfm4_sizes;
mod linked_list;
mod log;
mod sized_output;

// The library's state.
mod papi_limits;
mod session;

mod region_state;

#[cfg(target_os = "linux")]
mod unload;

mod start;

// Encoding for perf_event, which `classic` calls too.
pub mod perf_event;

// The other exported functions.
pub mod classic;
pub mod ext;

#[global_allocator]
static ALLOCATOR: reserve::Allocator = reserve::Allocator;
