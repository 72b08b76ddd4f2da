//! Stands in for `descriptor.rs` on the targets that perf-event-open-sys has no bindings for.

use std::io;

use libpfm::PerfAttr;

use crate::target::Scope;

#[derive(Debug)]
pub enum Descriptor {}

impl Descriptor {
    pub fn open(_: &PerfAttr, _: Scope, _: Option<&Self>, _: bool) -> io::Result<Self> {
        Err(io::Error::other("not supported: this library cannot open counters on this architecture"))
    }

    pub fn switch(&self, _: bool) -> io::Result<()> {
        match *self {}
    }

    pub fn read(&self, _: &mut [u64]) -> io::Result<()> {
        match *self {}
    }
}
