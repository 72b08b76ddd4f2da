//! Where a page goes, and whether a path stands for a stream to add to or for a file to replace.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, IsTerminal, Seek, SeekFrom};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::result_file::{ResultFile, folder_of, links_from};
use super::stream;
use crate::{Failure, Result};

const OWN_DESCRIPTORS: &str = "/proc/self/fd";

pub enum Destination {
    Stdout,
    Stderr,
    /// A descriptor, a FIFO, a device or a file to add to, with the name that the user gave it.
    Stream(PathBuf, File),
    File(ResultFile),
}

impl Destination {
    /// Changes no file. For a FIFO it waits for a reader.
    pub fn named(path: &Path) -> Result<Self> {
        Ok(match open_stream(path).map_err(|error| Failure::in_file(path, error))? {
            Some(file) => Self::Stream(path.to_owned(), file),
            None => Self::File(ResultFile::new(path)),
        })
    }

    /// Keeps what a file holds, and makes one that is missing.
    pub fn appended(path: &Path) -> Result<Self> {
        let file = || File::options().append(true).create(true).open(path);
        let stream = open_stream(path).transpose().unwrap_or_else(file);
        Ok(Self::Stream(path.to_owned(), stream.map_err(|error| Failure::in_file(path, error))?))
    }

    pub(super) fn shows_colour(&self) -> bool {
        self.stream().is_some_and(|stream| stream.is_terminal())
    }

    pub(super) fn width(&self) -> Option<usize> {
        stream::terminal_width(self.stream()?)
    }

    fn stream(&self) -> Option<BorrowedFd<'_>> {
        match self {
            Self::Stdout => Some(stream::STDOUT),
            Self::Stderr => Some(stream::STDERR),
            Self::Stream(_, file) => Some(file.as_fd()),
            Self::File(_) => None,
        }
    }

    /// Fails if it is plain already that a write would.
    pub fn check(&self) -> Result<()> {
        let result = match self {
            Self::File(file) => file.check(),
            _ => self.stream().map_or(Ok(()), |stream| stream::check_writable(stream.as_raw_fd())),
        };
        result.map_err(|error| self.failure(&error))
    }

    pub(super) fn write(&self, bytes: &[u8]) -> Result<()> {
        // A reader that has gone, as `head` does, is no failure.
        let standard = |stream| match stream::write_all(stream, bytes) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            result => result,
        };
        let result = match self {
            Self::Stdout => standard(stream::STDOUT),
            Self::Stderr => standard(stream::STDERR),
            Self::Stream(_, file) => append(file, bytes),
            Self::File(file) => file.replace(bytes),
        };
        result.map_err(|error| self.failure(&error))
    }

    fn failure(&self, error: &io::Error) -> Failure {
        match self {
            Self::Stdout | Self::Stderr => Failure::new(format_args!("cannot write the output: {error}")),
            Self::Stream(path, _) => Failure::in_file(path, error),
            Self::File(file) => Failure::in_file(file.path(), error),
        }
    }
}

fn append(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    if file.metadata()?.is_file() {
        file.seek(SeekFrom::End(0))?;
    }
    stream::write_all(file.as_fd(), bytes)
}

/// None for a regular file that is ours to replace, or a name that is free.
fn open_stream(path: &Path) -> io::Result<Option<File>> {
    let open = || File::options().append(true).open(path).map(Some);
    if let Some((folder, number)) = links_from(path).find_map(|step| as_descriptor(&step)) {
        let is_own = fs::canonicalize("/proc/self").is_ok_and(|own| folder.starts_with(own));
        return if is_own { stream::duplicate(number).map(Some) } else { open() };
    }
    match fs::metadata(path) {
        Ok(file) if file.is_file() => writer_of(&file).map(stream::duplicate).transpose(),
        Ok(_) => open(),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// The folder and the number of a path such as `/proc/self/fd/1`, to which `/dev/stdout` and `/dev/fd/1` lead.
fn as_descriptor(path: &Path) -> Option<(PathBuf, RawFd)> {
    let (number, folder) = (number_of(path)?, fs::canonicalize(folder_of(path)).ok()?);
    (folder.starts_with("/proc") && folder.ends_with("fd")).then_some((folder, number))
}

fn number_of(path: &Path) -> Option<RawFd> {
    path.file_name()?.to_str()?.parse().ok()
}

/// The descriptor through which `pfm` was given this file for writing, as in `-o log >> log`.
fn writer_of(file: &Metadata) -> Option<RawFd> {
    let listed = fs::read_dir(OWN_DESCRIPTORS).into_iter().flatten().filter_map(|entry| number_of(&entry.ok()?.path()));
    let is_same = |other: Metadata| (other.dev(), other.ino()) == (file.dev(), file.ino());
    // The first two are found without /proc too.
    [libc::STDOUT_FILENO, libc::STDERR_FILENO].into_iter().chain(listed).find(|&number| {
        stream::check_writable(number).and_then(|()| stream::duplicate(number)?.metadata()).is_ok_and(is_same)
    })
}
