//! An attr from the Rust API opens on this kernel, and counts what its name says.
#![cfg(perf_event_open_sys)]

mod support;

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::FromRawFd;

use libpfm::perf_event_open_sys::bindings::perf_event_attr;
use libpfm::perf_event_open_sys::perf_event_open;
use libpfm::{Host, Options, Pfm};

use crate::support::kernel::{Reach, must_skip};

#[test]
fn touching_new_memory_counts_page_faults() {
    if must_skip(Reach::UserCode) {
        return;
    }
    let pfm = Pfm::with(Host::live(), &Options::default());
    let mut attr = perf_event_attr::from(pfm.encode("page-faults:u").unwrap().attr());
    // SAFETY: `attr` is a whole perf_event_attr.
    let descriptor = unsafe { perf_event_open(&mut attr, 0, -1, -1, 0) };
    assert!(descriptor >= 0, "{}", io::Error::last_os_error());
    // SAFETY: the descriptor is new, and nothing else owns it.
    let mut counter = unsafe { File::from_raw_fd(descriptor) };
    let mut faults = || {
        let mut count = [0; 8];
        counter.read_exact(&mut count).unwrap();
        u64::from_ne_bytes(count)
    };

    let before = faults();
    std::hint::black_box(vec![1_u8; 64 << 20]);
    assert!(faults() > before);
}
