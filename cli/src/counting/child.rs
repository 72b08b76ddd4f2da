//! Runs the command as if `pfm` were not there: with its limits and signals.
//!
//! Its process waits before the `exec` until its counters are open, so nothing that `pfm` does is counted. Until then
//! it shares `pfm`'s memory, as with `posix_spawn`, since a copy would take longer than a short command does.

use std::ffi::{CString, OsString, c_char, c_int, c_ulong, c_void};
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::ptr::{null, null_mut};
use std::time::Duration;

use super::signals::Signal;
use super::surroundings::{Given, Surroundings};
use super::witness::Witness;
use crate::{Failure, OWN_FAILURE, Result};

/// The shell's statuses.
const CANNOT_EXECUTE: u8 = 126;
const NOT_FOUND: u8 = 127;

/// Beside this, `execvp` may put a copy of the arguments' addresses on the stack.
const STACK_BYTES: usize = 1 << 16;

pub(super) struct Child<'a> {
    words: &'a [OsString],
    pid: libc::pid_t,
    /// A byte lets it go on. It answers with the `errno` of its `exec`, or closes its end by succeeding.
    gate: UnixStream,
    is_reaped: bool,
    /// The process uses them until its `exec`.
    _memory: (Box<Orders>, Vec<u128>),
}

/// All that the new process needs, since it may not allocate.
struct Orders {
    /// Ends in a null, and points into `_words`.
    arguments: Vec<*const c_char>,
    _words: Vec<CString>,
    given: Given,
    parent: libc::pid_t,
    gate: RawFd,
    parents_gate: RawFd,
}

pub(super) struct Exit {
    pub status: ExitStatus,
    /// Its user and system time, with that of the descendants which it waited for.
    pub times: [Duration; 2],
}

impl<'a> Child<'a> {
    pub fn hold(words: &'a [OsString], surroundings: &Surroundings) -> Result<Self> {
        let (gate, other_end) = UnixStream::pair().map_err(|error| cannot_run(words, &error))?;
        // No argument of a process holds a NUL.
        let strings: Vec<_> = words.iter().map(|word| CString::new(word.as_bytes()).unwrap_or_default()).collect();
        let orders = Box::new(Orders {
            arguments: strings.iter().map(|word| word.as_ptr()).chain([null()]).collect(),
            _words: strings,
            given: surroundings.given,
            parent: std::process::id() as libc::pid_t,
            gate: other_end.as_raw_fd(),
            parents_gate: gate.as_raw_fd(),
        });
        let mut stack = Vec::<u128>::with_capacity(STACK_BYTES / size_of::<u128>() + words.len());
        let (top, argument) = (stack.spare_capacity_mut().as_mut_ptr_range().end, (&raw const *orders).cast_mut());
        // SAFETY: the stack and the orders last until the process has been reaped, and nothing else touches them.
        match unsafe { libc::clone(become_command, top.cast(), libc::CLONE_VM | libc::SIGCHLD, argument.cast()) } {
            -1 => Err(cannot_run(words, &io::Error::last_os_error())),
            pid => Ok(Self { words, pid, gate, is_reaped: false, _memory: (orders, stack) }),
        }
    }

    pub fn id(&self) -> u32 {
        self.pid as u32
    }

    /// Returns once the command runs. If a signal has killed it meanwhile, its exit tells that.
    pub fn release(&mut self) -> Result<()> {
        let mut errno = [0; 4];
        match self.gate.write_all(&[0]).and_then(|()| self.gate.read_exact(&mut errno)) {
            Ok(()) => Err(cannot_run(self.words, &io::Error::from_raw_os_error(i32::from_ne_bytes(errno)))),
            Err(_) => Ok(()),
        }
    }

    /// None while it runs.
    pub fn exit(&mut self) -> io::Result<Option<Exit>> {
        // SAFETY: zeros are a valid `rusage`, and the call writes one of those and a status.
        let (result, status, usage) = unsafe {
            let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
            (libc::wait4(self.pid, &raw mut status, libc::WNOHANG, &raw mut usage), status, usage)
        };
        self.is_reaped = result > 0;
        let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        let exit = Exit { status: ExitStatus::from_raw(status), times: [usage.ru_utime, usage.ru_stime].map(duration) };
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(self.is_reaped.then_some(exit)) }
    }

    /// It is not yet reaped, so its id is still its own.
    pub fn send(&self, signal: Signal) {
        signal.send_to(self.pid);
    }

    /// Passes on a signal that `pfm` got, unless the command got it too.
    pub fn forward(&self, signal: Signal, witness: Option<&Witness>) {
        // SAFETY: neither call takes a pointer.
        let is_in_group = unsafe { libc::getpgid(self.pid) == libc::getpgrp() };
        if !(signal.is_own() || witness.is_some_and(|witness| witness.has_got(signal)) && is_in_group) {
            self.send(signal);
        }
    }
}

impl Drop for Child<'_> {
    fn drop(&mut self) {
        if !self.is_reaped {
            // SAFETY: its id is still its own, and the status may be left out.
            unsafe {
                libc::kill(self.pid, libc::SIGKILL);
                libc::waitpid(self.pid, null_mut(), 0);
            }
        }
    }
}

/// Returns only if that fails. It shares `errno` with `pfm`, so no call may fail until `pfm` waits at the gate.
extern "C" fn become_command(orders: *mut c_void) -> c_int {
    // SAFETY: `hold` passes its orders. The calls take no lock and allocate nothing, and get whole buffers and strings.
    unsafe {
        let Orders { arguments, given, parent, gate, parents_gate, .. } = &*orders.cast::<Orders>();
        libc::close(*parents_gate);
        // `SIGKILL` is the one signal that `pfm` cannot pass on by itself.
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as c_ulong);
        if libc::read(*gate, [0_u8].as_mut_ptr().cast(), 1) == 1 && libc::getppid() == *parent {
            given.restore();
            libc::execvp(arguments[0], arguments.as_ptr());
            let errno = io::Error::last_os_error().raw_os_error().unwrap_or(libc::EINVAL);
            libc::write(*gate, (&raw const errno).cast(), size_of_val(&errno));
        }
    }
    OWN_FAILURE.into()
}

fn cannot_run(words: &[OsString], error: &io::Error) -> Failure {
    let status = match error.raw_os_error() {
        Some(libc::ENOENT) => NOT_FOUND,
        // These say nothing against the command.
        Some(libc::EMFILE | libc::ENFILE | libc::EAGAIN | libc::ENOMEM) => OWN_FAILURE,
        _ => CANNOT_EXECUTE,
    };
    Failure::new(format_args!("cannot run {}: {error}", words[0].display())).with_status(status)
}
