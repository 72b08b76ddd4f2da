//! Giving `PFM_ERR_NOMEM` from the calls that need much memory, or that keep it.

use std::ffi::OsStr;
use std::{fs, ptr};

use crate::failure::{Failure, Outcome};
use crate::reserve;

/// Notices that `malloc` has failed, which the reserve hides from the rest of the code.
pub struct MemoryWatch {
    failures_before: usize,
}

impl MemoryWatch {
    pub fn start() -> Self {
        Self { failures_before: reserve::malloc_failures() }
    }

    pub fn check(&self) -> Outcome<()> {
        self.check_room(0)
    }

    /// Also fails unless the process can have `bytes` more. Work on users' files may outgrow the reserve.
    pub fn check_room(&self, bytes: usize) -> Outcome<()> {
        let is_sound = reserve::malloc_failures() == self.failures_before && (bytes == 0 || can_map(bytes));
        is_sound.then_some(()).ok_or_else(Failure::out_of_memory)
    }
}

fn can_map(bytes: usize) -> bool {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the mapping is new, and is removed unused.
    unsafe {
        let memory = libc::mmap(ptr::null_mut(), bytes, access, kind, -1, 0);
        memory != libc::MAP_FAILED && libc::munmap(memory, bytes) == 0
    }
}

/// Parsed, a snapshot takes about ten times its size. The core refuses one beyond 16 MiB unparsed.
pub fn room_for_snapshot(path: &OsStr) -> usize {
    fs::metadata(path).ok().map(|file| file.len()).filter(|&size| size <= 16 << 20).map_or(0, |size| size as usize * 12)
}

/// Enough for the vendors' files of the largest servers.
pub fn room_for_event_path(is_set: bool) -> usize {
    if is_set { 96 << 20 } else { 0 }
}
