//! Stands in for `destination.rs` on other systems than Linux, where no subcommand takes a file to write to.

use std::io::{ErrorKind, IsTerminal, Write, stderr, stdout};

use terminal_size::terminal_size_of;

use crate::{Failure, Result};

pub enum Destination {
    Stdout,
    Stderr,
}

impl Destination {
    /// Windows's console prints the escapes as text unless it is told otherwise.
    pub(super) fn shows_colour(&self) -> bool {
        match self {
            _ if cfg!(windows) => false,
            Self::Stdout => stdout().is_terminal(),
            Self::Stderr => stderr().is_terminal(),
        }
    }

    pub(super) fn width(&self) -> Option<usize> {
        let (width, _) = match self {
            Self::Stdout => terminal_size_of(stdout()),
            Self::Stderr => terminal_size_of(stderr()),
        }?;
        Some(width.0.into())
    }

    pub(super) fn write(&self, bytes: &[u8]) -> Result<()> {
        let result = match self {
            Self::Stdout => stdout().write_all(bytes).and_then(|()| stdout().flush()),
            Self::Stderr => stderr().write_all(bytes),
        };
        match result {
            // A reader that has gone, as `head` does, is no failure.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Failure::new(format_args!("cannot write the output: {error}")))
            }
            _ => Ok(()),
        }
    }
}
