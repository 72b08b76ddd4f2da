//! The system calls, and the groups of descriptors that they work on.

#[cfg_attr(not(perf_event_open_sys), path = "no_descriptor.rs")]
mod descriptor;
mod group;
#[cfg_attr(not(target_os = "linux"), path = "no_thread.rs")]
mod thread;
#[cfg_attr(not(all(perf_event_open_sys, target_arch = "x86_64")), path = "no_user_page.rs")]
mod user_page;

pub(crate) use descriptor::Descriptor;
pub(crate) use group::{Groups, Place, Reading};
pub(crate) use thread::ThreadId;

pub(crate) const TYPE_SOFTWARE: u32 = 1;
pub(crate) const TYPE_TRACEPOINT: u32 = 2;
