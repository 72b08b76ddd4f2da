//! Tells when the processes or threads of `-p` and `-t` have ended. They are not `pfm`'s children, so no signal does.

use std::fs;
use std::io::ErrorKind;
use std::time::Duration;

use super::options::Options;

/// How often to look.
pub(super) const PAUSE: Duration = Duration::from_millis(10);

pub(super) fn have_ended(options: &Options) -> bool {
    options.is_for_tasks()
        && options.pids.iter().all(|&id| has_ended(id, true))
        && options.tids.iter().all(|&id| has_ended(id, false))
}

fn has_ended(id: u32, is_process: bool) -> bool {
    match fs::read(format!("/proc/{id}/status")) {
        // A process outlives its first thread, which stays a zombie until then.
        Ok(bytes) => {
            let status = String::from_utf8_lossy(&bytes);
            status.contains("\nState:\tZ") && (!is_process || status.contains("\nThreads:\t1\n"))
        }
        Err(error) => error.kind() == ErrorKind::NotFound || error.raw_os_error() == Some(libc::ESRCH),
    }
}
