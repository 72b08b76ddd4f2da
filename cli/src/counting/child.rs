//! Runs the command as if `pfm` were not there: with its limits and signals, and ending as it ends.

use std::ffi::{OsString, c_int, c_ulong};
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::OWN_FAILURE;
use super::signals::{Signal, SignalSet};
use super::witness::Witness;
use crate::{Failure, Result, inherited};

/// The shell's statuses.
const CANNOT_EXECUTE: u8 = 126;
const NOT_FOUND: u8 = 127;
const KILLED: u8 = 128;

/// What `pfm` changed for itself, as it was before, and the witness that the command shares its group with.
#[derive(Clone)]
pub struct Surroundings {
    open_files: libc::rlimit,
    blocked: SignalSet,
    on_child: libc::sighandler_t,
    witness: Arc<Witness>,
    /// The first signal that would have ended `pfm`, had it not been held back.
    interruption: Option<c_int>,
}

/// How the command ended.
#[derive(Clone, Copy)]
pub struct End {
    pub status: ExitStatus,
    /// Whether `pfm` asked it to end, because its time was up.
    pub is_timed_out: bool,
}

impl End {
    /// Dying of the signal that the user asked for is no failure, as with `perf stat`.
    pub fn status_to_pass_on(self) -> ExitStatus {
        let has_obeyed = self.is_timed_out && self.status.signal() == Some(Signal::TERMINATE.number);
        if has_obeyed { ExitStatus::default() } else { self.status }
    }

    pub fn is_success(self) -> bool {
        self.status_to_pass_on().success()
    }
}

impl Surroundings {
    /// Makes room for a descriptor on each box and CPU, and holds signals back until the counts are printed.
    pub fn take_over() -> Result<Self> {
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
        let witness =
            Witness::start().map_err(|error| Failure::new(format_args!("cannot start a process: {error}")))?;
        Ok(Self { open_files, blocked, on_child, witness: Arc::new(witness), interruption: None })
    }

    /// A signal that asked `pfm` to end, during a run or since.
    pub(super) fn interruption(&mut self) -> Option<c_int> {
        while let Some(signal) = SignalSet::fatal().poll() {
            self.note(signal);
        }
        self.interruption
    }

    fn note(&mut self, signal: Signal) {
        if signal.sender != own_pid() && !signal.is_ignored() && !self.blocked.has(signal.number) {
            self.interruption.get_or_insert(signal.number);
        }
    }

    pub(super) fn run(&mut self, words: &[OsString], timeout: Option<Duration>) -> Result<End> {
        let (mut command, given, parent) = (Command::new(&words[0]), self.clone(), own_pid());
        // SAFETY: the closure makes only system calls that are allowed between `fork` and `exec`.
        unsafe {
            command.args(&words[1..]).pre_exec(move || {
                given.witness.forget_all();
                // `SIGKILL` is the one signal that `pfm` cannot pass on by itself.
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as c_ulong);
                if libc::getppid() != parent {
                    libc::raise(libc::SIGKILL);
                }
                libc::setrlimit(libc::RLIMIT_NOFILE, &given.open_files);
                libc::signal(libc::SIGCHLD, given.on_child);
                libc::signal(libc::SIGPIPE, inherited::on_sigpipe());
                given.blocked.change_mask(libc::SIG_SETMASK);
                Ok(())
            })
        };
        let child = command.spawn().map_err(|error| {
            let status = match error.raw_os_error() {
                Some(libc::ENOENT) => NOT_FOUND,
                // These say nothing against the command.
                Some(libc::EMFILE | libc::ENFILE | libc::EAGAIN | libc::ENOMEM) => OWN_FAILURE,
                _ => CANNOT_EXECUTE,
            };
            Failure::new(format_args!("cannot run {}: {error}", words[0].display())).with_status(status)
        })?;
        self.wait(child, timeout).map_err(|error| Failure::from(error).with_status(OWN_FAILURE))
    }

    fn wait(&mut self, mut child: Child, timeout: Option<Duration>) -> io::Result<End> {
        let (pid, awaited, start) = (child.id() as libc::pid_t, awaited(), Instant::now());
        let mut is_timed_out = false;
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(End { status, is_timed_out });
            }
            let time_left = timeout.filter(|_| !is_timed_out).map(|timeout| timeout.saturating_sub(start.elapsed()));
            if time_left == Some(Duration::ZERO) {
                Signal::TERMINATE.send_to(pid);
                is_timed_out = true;
            }
            // A warning that could not be written leaves a `SIGPIPE` or `SIGXFSZ` from `pfm` itself.
            let signal =
                awaited.wait(time_left).filter(|signal| signal.number != libc::SIGCHLD && signal.sender != own_pid());
            signal.into_iter().for_each(|signal| self.note(signal));
            // SAFETY: neither call takes a pointer.
            let is_in_group = unsafe { libc::getpgid(pid) == libc::getpgrp() };
            // The child is not yet reaped, so `pid` is still its own.
            if let Some(signal) = signal.filter(|signal| !(self.witness.has_got(*signal) && is_in_group)) {
                signal.send_to(pid);
            }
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
            libc::kill(own_pid(), signal);
        }
        SignalSet::EMPTY.with(signal).change_mask(libc::SIG_UNBLOCK);
        return Err(Failure::silent(KILLED + signal as u8));
    }
    status.code().filter(|code| *code != 0).map_or(Ok(()), |code| Err(Failure::silent(code as u8)))
}

/// The user and system time of all commands so far, with that of the descendants which they waited for.
pub(super) fn processor_times() -> [Duration; 2] {
    // SAFETY: zeros are a valid `rusage`, and the call writes one.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].map(|time| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000))
}

fn awaited() -> SignalSet {
    SignalSet::fatal().with(libc::SIGCHLD)
}

fn own_pid() -> libc::pid_t {
    std::process::id() as libc::pid_t
}
