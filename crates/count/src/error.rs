//! Why nothing could be counted.

use std::ops::Range;
use std::{fmt, io};

use libpfm::{ErrorKind, Pfm};

/// The result of everything that can fail in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure. It prints as a sentence with the cause and, where there is one, the remedy.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    os_error: Option<i32>,
    mistake: Option<(String, Range<usize>)>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), os_error: None, mistake: None }
    }

    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn from_kernel(errno: i32, message: impl fmt::Display) -> Self {
        let kind = if errno == libc::ENOMEM { ErrorKind::NoMemory } else { ErrorKind::NotSupported };
        Self { os_error: Some(errno), ..Self::new(kind, message) }
    }

    /// `action` follows "cannot".
    pub(crate) fn in_call(action: impl fmt::Display, error: &io::Error) -> Self {
        let remedy = if errno(error) == libc::EMFILE { "; raise `ulimit -n`" } else { "" };
        Self::from_kernel(errno(error), format_args!("cannot {action}: {error}{remedy}"))
    }

    pub(crate) fn in_list(pfm: &Pfm, list: &str, error: &libpfm::Error) -> Self {
        let mistake = error.span().map(|span| (list.to_owned(), span));
        Self { mistake, ..Self::new(error.kind(), pfm.explain(list, error)) }
    }

    pub(crate) fn out_of_memory() -> Self {
        Self::new(ErrorKind::NoMemory, "out of memory")
    }

    /// The class of failure. What the kernel refuses is `NotSupported`.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The `errno`, if the kernel refused.
    pub fn os_error(&self) -> Option<i32> {
        self.os_error
    }

    /// The list that does not encode, and the bytes of it that are at fault.
    pub fn mistake(&self) -> Option<(&str, Range<usize>)> {
        self.mistake.as_ref().map(|(list, span)| (list.as_str(), span.clone()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<libpfm::Error> for Error {
    fn from(error: libpfm::Error) -> Self {
        Self::new(error.kind(), error)
    }
}

impl From<std::collections::TryReserveError> for Error {
    fn from(_: std::collections::TryReserveError) -> Self {
        Self::out_of_memory()
    }
}

pub(crate) fn errno(error: &io::Error) -> i32 {
    error.raw_os_error().unwrap_or(libc::ENOSYS)
}

/// Comes before work on so many counters or descriptors, because Rust aborts when an ordinary allocation fails.
pub(crate) fn require_room(items: usize) -> Result<()> {
    const BYTES_FOR_AN_ITEM: usize = 2048;
    libpfm_tables::memory::ensure(items.saturating_mul(BYTES_FOR_AN_ITEM)).map_err(|_| Error::out_of_memory())
}
