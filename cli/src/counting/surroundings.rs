//! What `pfm` changes in its own process while it counts: its limit of descriptors, and its signals.

use std::ffi::{c_int, c_ulong};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use super::signals::{Signal, SignalSet};
use super::witness::Witness;
use crate::{Failure, Result, inherited};

/// The shell's status, before the signal's number is added.
const KILLED: u8 = 128;

/// The settings that `pfm` was given, which are the command's.
#[derive(Clone, Copy)]
pub(super) struct Given {
    open_files: libc::rlimit,
    blocked: SignalSet,
    on_child: libc::sighandler_t,
}

impl Given {
    pub fn restore(&self) {
        // SAFETY: the first call gets a whole `rlimit`, and the others set actions that run no code of ours.
        unsafe {
            libc::setrlimit(libc::RLIMIT_NOFILE, &self.open_files);
            libc::signal(libc::SIGCHLD, self.on_child);
            libc::signal(libc::SIGPIPE, inherited::on_sigpipe());
        }
        self.blocked.change_mask(libc::SIG_SETMASK);
    }
}

pub struct Surroundings {
    pub(super) given: Given,
    /// It shares its group with the command, and starts with the first.
    pub(super) witness: Option<Witness>,
    /// The first signal that would have ended `pfm`, had it not been held back.
    interruption: Option<c_int>,
}

impl Surroundings {
    /// Makes room for a descriptor on each box and CPU, and holds signals back until the counts are printed.
    pub fn take_over() -> Self {
        let mut open_files = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: each call gets a pointer to a whole `rlimit`.
        unsafe {
            libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut open_files);
            libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: open_files.rlim_max, ..open_files });
        }
        let blocked = awaited().change_mask(libc::SIG_BLOCK);
        // Were it ignored, the kernel would throw the command's status away.
        // SAFETY: the default action runs no code of ours.
        let on_child = unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
        Self { given: Given { open_files, blocked, on_child }, witness: None, interruption: None }
    }

    /// Call it once a command's process exists. That has missed all earlier signals, so the witness must know of none.
    pub(super) fn renew_witness(&mut self) -> Result<()> {
        if let Some(witness) = &self.witness {
            witness.forget_all();
            return Ok(());
        }
        let witness =
            Witness::start().map_err(|error| Failure::new(format_args!("cannot start a process: {error}")))?;
        self.witness = Some(witness);
        Ok(())
    }

    /// A signal that asked `pfm` to end, during a run or since.
    pub(super) fn interruption(&mut self) -> Option<c_int> {
        while let Some(signal) = SignalSet::fatal().poll() {
            self.note(signal);
        }
        self.interruption
    }

    /// Waits for a signal or for the end of a child. None for the latter, or if the time is up.
    pub(super) fn next_signal(&mut self, at_most: Option<Duration>) -> Option<Signal> {
        awaited().wait(at_most).filter(|signal| signal.number != libc::SIGCHLD).inspect(|signal| self.note(*signal))
    }

    fn note(&mut self, signal: Signal) {
        if !signal.is_own() && !signal.is_ignored() && !self.given.blocked.has(signal.number) {
            self.interruption.get_or_insert(signal.number);
        }
    }
}

/// Ends as the command did. A shell stops a loop only for a program that the interrupt really killed.
pub fn pass_on(status: ExitStatus) -> Result<()> {
    if let Some(signal) = status.signal() {
        // SAFETY: the calls change only this process, which is about to end.
        unsafe {
            // A core dump of `pfm` would overwrite the command's.
            libc::prctl(libc::PR_SET_DUMPABLE, 0 as c_ulong);
            libc::signal(signal, libc::SIG_DFL);
            libc::kill(libc::getpid(), signal);
        }
        SignalSet::EMPTY.with(signal).change_mask(libc::SIG_UNBLOCK);
        return Err(Failure::silent(KILLED + signal as u8));
    }
    status.code().filter(|code| *code != 0).map_or(Ok(()), |code| Err(Failure::silent(code as u8)))
}

fn awaited() -> SignalSet {
    SignalSet::fatal().with(libc::SIGCHLD)
}
