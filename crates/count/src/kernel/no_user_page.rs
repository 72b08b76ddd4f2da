//! Stands in for `user_page.rs` where counters are read by a system call alone.

use libpfm::PerfAttr;

use super::descriptor::Descriptor;

#[derive(Debug)]
pub enum UserPage {}

impl UserPage {
    pub fn map(_: &Descriptor, _: &PerfAttr) -> Option<Self> {
        None
    }

    pub fn read(&self) -> Option<[u64; 3]> {
        match *self {}
    }
}
