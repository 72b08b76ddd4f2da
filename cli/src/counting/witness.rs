//! Tells a signal for the whole process group, which the command gets by itself, from one for `pfm` alone.
//!
//! Linux gives both the same `siginfo_t`. So a second process idles in the group, and is asked whether it got the
//! signal too. Moving the command to a group of its own would take the terminal and job control from it.

use std::ffi::{CStr, c_int};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::ptr::null_mut;

use super::signals::{Signal, SignalSet};

/// Not `pfm`: after `pkill pfm` it would vouch for a signal that the command never got.
const NAME: &CStr = c"signal-witness";

/// The kernel's first real-time signal.
const FIRST_QUEUED: c_int = 32;

/// A signal's number and its sender.
type Question = [c_int; 2];
const FORGET_ALL: Question = [0, 0];

pub struct Witness {
    pid: libc::pid_t,
    socket: UnixStream,
}

impl Witness {
    /// Call it with the fatal signals blocked.
    pub fn start() -> io::Result<Self> {
        let (socket, other_end) = UnixStream::pair()?;
        // SAFETY: `pfm` has one thread, so the copy may do all that it could.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                drop(socket);
                serve(&other_end);
                // SAFETY: it ends the copy, without running what is the original's to run.
                unsafe { libc::_exit(0) }
            }
            pid => Ok(Self { pid, socket }),
        }
    }

    pub fn forget_all(&self) {
        _ = self.ask(FORGET_ALL);
    }

    /// Returns once it has started and idles. No signal has this number.
    pub fn wait_until_idle(&self) {
        _ = self.ask([-1, 0]);
    }

    /// Each signal that it got answers one question. If it was killed, it has got none.
    pub fn has_got(&self, signal: Signal) -> bool {
        self.ask([signal.number, signal.sender]).unwrap_or(false)
    }

    /// Lets it end while `pfm` does other work. It has then got no signal.
    pub fn dismiss(&self) {
        // SAFETY: it is not yet reaped, so `pid` is still its own.
        unsafe { libc::kill(self.pid, libc::SIGKILL) };
    }

    fn ask(&self, question: Question) -> io::Result<bool> {
        // The group may have been stopped, and `pfm` alone continued.
        // SAFETY: the witness is not yet reaped, so `pid` is still its own.
        unsafe { libc::kill(self.pid, libc::SIGCONT) };
        let mut answer = [0];
        (&self.socket).write_all(question.map(c_int::to_ne_bytes).as_flattened())?;
        (&self.socket).read_exact(&mut answer)?;
        Ok(answer != [0])
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        self.dismiss();
        // SAFETY: the status may be left out.
        unsafe { libc::waitpid(self.pid, null_mut(), 0) };
    }
}

/// Answers until `pfm` has gone.
fn serve(mut socket: &UnixStream) {
    SignalSet::ALL.change_mask(libc::SIG_BLOCK);
    // SAFETY: the name ends in a NUL.
    unsafe { libc::prctl(libc::PR_SET_NAME, NAME.as_ptr()) };
    replace_command_line();
    let (fatal, mut got, mut bytes) = (SignalSet::fatal(), Vec::new(), FORGET_ALL.map(c_int::to_ne_bytes));
    while socket.read_exact(bytes.as_flattened_mut()).is_ok() {
        // Linux holds a lock while it signals a group's members. This call changes nothing, but waits for that lock.
        // SAFETY: neither call takes a pointer.
        unsafe { libc::setpgid(0, libc::getpgrp()) };
        while let Some(Signal { number, sender, .. }) = fatal.poll() {
            // `pfm` has an ordinary signal pending only once, and one too many here would hide a later one.
            got.retain(|earlier| number >= FIRST_QUEUED || *earlier != [number, sender]);
            got.push([number, sender]);
        }
        let question = bytes.map(c_int::from_ne_bytes);
        if question == FORGET_ALL {
            got.clear();
        }
        let found = got.iter().position(|signal| *signal == question).map(|at| got.swap_remove(at));
        _ = socket.write_all(&[found.is_some().into()]);
    }
}

/// `pkill -f` and `pidof` go by the arguments, which Linux reads from the process's memory.
fn replace_command_line() -> Option<()> {
    /// `arg_start` in proc_pid_stat(5), counted from the field after the name. `arg_end` follows it.
    const ARG_START: usize = 45;
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ').skip(ARG_START).map(|field| field.parse::<u64>().ok());
    let (start, end) = (fields.next()??, fields.next()??);
    let length = end.checked_sub(start)? as usize;
    let mut line = NAME.to_bytes().to_vec();
    line.truncate(length.checked_sub(1)?);
    line.resize(length, 0);
    File::options().write(true).open("/proc/self/mem").ok()?.write_all_at(&line, start).ok()
}
