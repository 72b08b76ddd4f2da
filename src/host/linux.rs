//! Reads the files of the running Linux.
//!
//! It calls the kernel through rustix. `std` lists a folder with the C library's `opendir`, which fails when `malloc`
//! does.

use std::io;
use std::os::fd::{AsFd, OwnedFd};

use rustix::buffer::spare_capacity;
use rustix::fs::{Access, FileType, Mode, OFlags, RawDir};
use rustix::io::{Errno, retry_on_intr};

use super::files::Entries;
use crate::error::{Fault, Result};

/// The failures that say nothing about the file, and may be gone at the next try.
const PASSING: [Errno; 6] = [Errno::MFILE, Errno::NFILE, Errno::NOMEM, Errno::NOBUFS, Errno::AGAIN, Errno::IO];

/// Holds most files and folders whole.
const BUFFER_BYTES: usize = 2048;

/// Takes any lasting failure for a file that is not there.
pub(super) fn unless_absent<T>(result: io::Result<T>) -> Result<Option<T>> {
    match result.map_err(|error| Errno::from_io_error(&error)) {
        Ok(found) => Ok(Some(found)),
        Err(Some(errno)) if PASSING.contains(&errno) => Err(Fault::io(errno.raw_os_error())),
        Err(_) => Ok(None),
    }
}

fn open(path: &str, flags: OFlags) -> io::Result<OwnedFd> {
    Ok(retry_on_intr(|| rustix::fs::open(path, flags | OFlags::CLOEXEC, Mode::empty()))?)
}

pub(super) fn probe(path: &str) -> io::Result<()> {
    Ok(rustix::fs::access(path, Access::EXISTS)?)
}

/// A file that is larger than `limit` counts as missing.
pub(super) fn read(path: &str, limit: usize) -> Result<Option<String>> {
    let Some(file) = unless_absent(open(path, OFlags::RDONLY))? else { return Ok(None) };
    let mut bytes = Vec::with_capacity(BUFFER_BYTES);
    while bytes.len() <= limit {
        // It grows only when it is full.
        bytes.reserve(1);
        let length = retry_on_intr(|| rustix::io::read(&file, spare_capacity(&mut bytes)));
        match unless_absent(length.map_err(io::Error::from))? {
            Some(0) => return Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
            Some(_) => {}
            None => break,
        }
    }
    Ok(None)
}

pub(super) fn list(folder: &str, wanted: Entries) -> io::Result<Vec<String>> {
    let folder = open(folder, OFlags::DIRECTORY)?;
    let mut buffer = Vec::with_capacity(BUFFER_BYTES);
    let (mut entries, mut names) = (RawDir::new(folder.as_fd(), buffer.spare_capacity_mut()), Vec::new());
    while let Some(entry) = entries.next().transpose()? {
        if wanted == Entries::All || entry.file_type() != FileType::RegularFile {
            names.extend(entry.file_name().to_str().ok().filter(|name| !matches!(*name, "." | "..")).map(String::from));
        }
    }
    Ok(names)
}
