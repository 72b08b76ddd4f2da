//! The vendors' names: built in, and loaded through `LIBPFM_EVENT_PATH`.

mod arm;
mod event_path;
mod folders;
mod habits;
mod maps;
mod mistakes;
#[path = "../support/mod.rs"]
mod support;
mod x86;
