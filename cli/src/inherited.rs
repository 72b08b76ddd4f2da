//! What `pfm` was given and Rust's runtime changes before `main`: closed standard streams, and `SIGPIPE`'s action.

use std::mem::zeroed;
use std::ptr::null;
use std::sync::atomic::{AtomicBool, Ordering};

static IGNORES_SIGPIPE: AtomicBool = AtomicBool::new(false);

// SAFETY: the C library calls each function of this section before the runtime starts, and this one needs no runtime.
#[unsafe(link_section = ".init_array")]
#[used]
static BEFORE_THE_RUNTIME: extern "C" fn() = preserve;

extern "C" fn preserve() {
    for stream in [libc::STDIN_FILENO, libc::STDOUT_FILENO, libc::STDERR_FILENO] {
        // The runtime would fill the gap with a descriptor that swallows all output. This one refuses a write as a
        // closed one does, and is closed again for a command.
        // SAFETY: the path ends in a NUL. The new descriptor is the lowest free one, which is `stream`.
        unsafe {
            if libc::fcntl(stream, libc::F_GETFD) < 0 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDONLY | libc::O_CLOEXEC);
            }
        }
    }
    // SAFETY: zeros are a valid `sigaction`, and the call only fills it in.
    let action = unsafe {
        let mut action = zeroed::<libc::sigaction>();
        libc::sigaction(libc::SIGPIPE, null(), &raw mut action);
        action.sa_sigaction
    };
    IGNORES_SIGPIPE.store(action == libc::SIG_IGN, Ordering::Relaxed);
}

/// `SIG_IGN` or `SIG_DFL`, since no handler outlives an `exec`.
pub fn on_sigpipe() -> libc::sighandler_t {
    if IGNORES_SIGPIPE.load(Ordering::Relaxed) { libc::SIG_IGN } else { libc::SIG_DFL }
}
