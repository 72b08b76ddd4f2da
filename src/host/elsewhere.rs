//! Stands in for `linux.rs` on the systems without `/proc` and sysfs. Their few facts pose as files.

use std::io;

use super::files::Entries;
#[cfg(target_os = "macos")]
use super::macos::file;
#[cfg(windows)]
use super::windows::file;
use crate::error::Result;

pub(super) fn unless_absent<T>(result: io::Result<T>) -> Result<Option<T>> {
    Ok(result.ok())
}

pub(super) fn probe(path: &str) -> io::Result<()> {
    file(path).map(drop).ok_or(io::ErrorKind::NotFound.into())
}

pub(super) fn read(path: &str, _limit: usize) -> Result<Option<String>> {
    Ok(file(path))
}

pub(super) fn list(_folder: &str, _wanted: Entries) -> io::Result<Vec<String>> {
    Ok(Vec::new())
}
