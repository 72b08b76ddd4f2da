//! Runs the command as if `pfm` were not there: with its limits and signals, and ending as it ends.

use std::ffi::{OsString, c_int};
use std::io;
use std::mem::zeroed;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::ptr::null_mut;

use super::OWN_FAILURE;
use crate::{Failure, Result};

const FORWARDED: [c_int; 6] = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGUSR1, libc::SIGUSR2];
/// The shell's statuses.
const CANNOT_EXECUTE: u8 = 126;
const NOT_FOUND: u8 = 127;
const KILLED: u8 = 128;

/// What `pfm` changed for itself, as it was before.
#[derive(Clone, Copy)]
pub struct Surroundings {
    open_files: libc::rlimit,
    blocked: libc::sigset_t,
    on_child: libc::sighandler_t,
}

impl Surroundings {
    /// Makes room for a descriptor on each box and CPU, and holds signals back until the counts are printed.
    pub fn take_over() -> Self {
        // SAFETY: zeros are valid for both structures, and each call gets pointers to whole ones.
        unsafe {
            let (mut open_files, mut blocked) = (zeroed::<libc::rlimit>(), zeroed());
            libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut open_files);
            libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: open_files.rlim_max, ..open_files });
            libc::sigprocmask(libc::SIG_BLOCK, &awaited(), &raw mut blocked);
            // Were it ignored, the kernel would throw the command's status away.
            Self { open_files, blocked, on_child: libc::signal(libc::SIGCHLD, libc::SIG_DFL) }
        }
    }

    pub fn run(self, words: &[OsString]) -> Result<ExitStatus> {
        let mut command = Command::new(&words[0]);
        // SAFETY: the closure makes only system calls that are allowed between `fork` and `exec`.
        unsafe {
            command.args(&words[1..]).pre_exec(move || {
                libc::setrlimit(libc::RLIMIT_NOFILE, &self.open_files);
                libc::signal(libc::SIGCHLD, self.on_child);
                libc::sigprocmask(libc::SIG_SETMASK, &self.blocked, null_mut());
                Ok(())
            })
        };
        let child = command.spawn().map_err(|error| {
            let status = if error.kind() == io::ErrorKind::NotFound { NOT_FOUND } else { CANNOT_EXECUTE };
            Failure::new(format_args!("cannot run {}: {error}", words[0].display())).with_status(status)
        })?;
        wait(child).map_err(|error| Failure::from(error).with_status(OWN_FAILURE))
    }
}

fn wait(mut child: Child) -> io::Result<ExitStatus> {
    let pid = child.id() as libc::pid_t;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        // SAFETY: zeros are a valid `siginfo_t`. The child is not yet reaped, so `pid` is still its own.
        unsafe {
            let mut info = zeroed::<libc::siginfo_t>();
            let signal = libc::sigwaitinfo(&awaited(), &raw mut info);
            // The terminal's keys reach the command by themselves.
            let is_typed = info.si_code == libc::SI_KERNEL && signal != libc::SIGHUP;
            if FORWARDED.contains(&signal) && !is_typed && info.si_pid() != pid {
                libc::kill(pid, signal);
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
            libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong);
            libc::signal(signal, libc::SIG_DFL);
            libc::sigprocmask(libc::SIG_UNBLOCK, &set_of([signal]), null_mut());
            libc::raise(signal);
        }
        return Err(Failure::silent(KILLED + signal as u8));
    }
    status.code().filter(|code| *code != 0).map_or(Ok(()), |code| Err(Failure::silent(code as u8)))
}

fn awaited() -> libc::sigset_t {
    set_of(FORWARDED.into_iter().chain([libc::SIGCHLD]))
}

fn set_of(signals: impl IntoIterator<Item = c_int>) -> libc::sigset_t {
    // SAFETY: zeros are a valid set, and both calls write only to it.
    unsafe {
        let mut set = zeroed();
        libc::sigemptyset(&raw mut set);
        signals.into_iter().for_each(|signal| _ = libc::sigaddset(&raw mut set, signal));
        set
    }
}
