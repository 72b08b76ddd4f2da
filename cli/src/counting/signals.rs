//! Blocks signals and takes them one by one.
//!
//! The C library's own calls would leave out the real-time signals that it keeps for threads, which end a process too.

use std::ffi::{c_int, c_ulong};
use std::mem::zeroed;
use std::ptr::null;
use std::time::Duration;

/// Those that cannot be blocked, and those whose default is not to end a process.
const NOT_PASSED_ON: [c_int; 9] = [
    libc::SIGKILL,
    libc::SIGSTOP,
    libc::SIGTSTP,
    libc::SIGTTIN,
    libc::SIGTTOU,
    libc::SIGCONT,
    libc::SIGCHLD,
    libc::SIGURG,
    libc::SIGWINCH,
];

/// Laid out as a `sigset_t`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SignalSet([c_ulong; WORDS]);

const WORDS: usize = size_of::<libc::sigset_t>() / size_of::<c_ulong>();

/// One signal, and who sent it.
#[derive(Clone, Copy)]
pub struct Signal {
    pub number: c_int,
    /// 0 for the kernel.
    pub sender: libc::pid_t,
    /// What `sigqueue` sent with it.
    value: Option<libc::sigval>,
}

impl SignalSet {
    pub const EMPTY: Self = Self([0; WORDS]);
    pub const ALL: Self = Self([c_ulong::MAX; WORDS]);

    /// Those that would end `pfm`.
    pub fn fatal() -> Self {
        (1..=libc::SIGRTMAX()).filter(|number| !NOT_PASSED_ON.contains(number)).fold(Self::EMPTY, Self::with)
    }

    pub fn with(mut self, number: c_int) -> Self {
        let bit = number as u32 - 1;
        self.0[(bit / c_ulong::BITS) as usize] |= 1 << (bit % c_ulong::BITS);
        self
    }

    pub fn has(&self, number: c_int) -> bool {
        self.with(number).0 == self.0
    }

    /// Gives the mask as it was. `how` is as for `sigprocmask`.
    pub fn change_mask(&self, how: c_int) -> Self {
        let (mut before, kernels_size) = (Self::EMPTY, (libc::SIGRTMAX() as usize).div_ceil(8));
        // SAFETY: both sets are at least as large as the kernel's.
        unsafe { libc::syscall(libc::SYS_rt_sigprocmask, how, &raw const *self, &raw mut before, kernels_size) };
        before
    }

    /// One of these that is pending.
    pub fn poll(&self) -> Option<Signal> {
        self.wait(Some(Duration::ZERO))
    }

    /// Waits for one of these, which must be blocked. None if the time is up, or the process was stopped meanwhile.
    pub fn wait(&self, at_most: Option<Duration>) -> Option<Signal> {
        // SAFETY: the set is a `sigset_t`, and zeros are valid for both structures. The union in `siginfo_t` is read
        // only as `si_code` says.
        unsafe {
            let (mut info, mut time) = (zeroed::<libc::siginfo_t>(), zeroed::<libc::timespec>());
            let timeout = at_most.map_or(null(), |at_most| {
                (time.tv_sec, time.tv_nsec) = (at_most.as_secs() as _, at_most.subsec_nanos() as _);
                &raw const time
            });
            let number = libc::sigtimedwait((&raw const *self).cast(), &raw mut info, timeout);
            let has_sender = matches!(info.si_code, libc::SI_USER | libc::SI_QUEUE | libc::SI_TKILL);
            let sender = if has_sender { info.si_pid() } else { 0 };
            (number > 0).then(|| Signal {
                number,
                sender,
                value: (info.si_code == libc::SI_QUEUE).then(|| info.si_value()),
            })
        }
    }
}

impl Signal {
    pub const TERMINATE: Self = Self { number: libc::SIGTERM, sender: 0, value: None };

    /// A message that could not be written leaves a `SIGPIPE` or `SIGXFSZ` from `pfm` itself.
    pub fn is_own(self) -> bool {
        self.sender as u32 == std::process::id()
    }

    /// Whether this process ignores it, as it does `SIGHUP` under `nohup`. A blocked signal arrives all the same.
    pub fn is_ignored(self) -> bool {
        // SAFETY: zeros are a valid `sigaction`, and without a new action the call only reads.
        unsafe {
            let mut action = zeroed::<libc::sigaction>();
            libc::sigaction(self.number, null(), &raw mut action);
            action.sa_sigaction == libc::SIG_IGN
        }
    }

    pub fn send_to(self, process: libc::pid_t) {
        // SAFETY: neither call follows a pointer.
        unsafe {
            match self.value {
                Some(value) => libc::sigqueue(process, self.number, value),
                None => libc::kill(process, self.number),
            }
        };
    }
}
