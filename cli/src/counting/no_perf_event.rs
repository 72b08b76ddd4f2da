//! Stands in for `perf_event.rs` on the targets that perf-event-open-sys has no bindings for.

use std::io;

use libpfm::PerfAttr;

use super::{Reading, Scope};

pub enum Descriptor {}

impl Descriptor {
    pub fn open(_: &PerfAttr, _: Scope, _: Option<&Self>) -> io::Result<Self> {
        Err(io::Error::other("the pfm command cannot open counters on this architecture"))
    }

    pub fn switch(&self, _: bool) -> io::Result<()> {
        match *self {}
    }

    pub fn read(&self) -> io::Result<Reading> {
        match *self {}
    }
}
