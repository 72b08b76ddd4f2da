//! The vendors' names: built in, and loaded through `LIBPFM_EVENT_PATH`.

mod event_path;
mod hosts;
mod maps;
mod x86;
