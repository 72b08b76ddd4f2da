//! Puts the errors of `perf_event_open` into words.

use std::io;

use libpfm::Host;

use super::Scope;

pub(super) fn is_forbidden(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::PermissionDenied
}

/// For example `perf_event_paranoid is 2`.
pub(super) fn paranoia() -> String {
    let level = Host::live().perf_event_paranoid().map_or_else(|| "unknown".to_owned(), |level| level.to_string());
    format!("perf_event_paranoid is {level}")
}

pub fn reason(error: &io::Error, scope: Scope, is_member: bool) -> String {
    let cause = match (error.raw_os_error(), scope) {
        (Some(libc::EACCES), Scope::Cpu(_)) => return format!("not permitted on a whole CPU: {}", paranoia()),
        (Some(libc::EACCES), _) => return format!("not permitted: {}", paranoia()),
        (Some(libc::EPERM), _) => return "not permitted by the kernel or a sandbox".to_owned(),
        (Some(libc::ENOENT | libc::ENXIO), _) => "the kernel has no PMU that counts it",
        (Some(libc::ENODEV), _) => "the CPU is offline, or lacks the feature",
        (Some(libc::EOPNOTSUPP), _) => "the PMU lacks a feature that it asks for",
        (Some(libc::EINVAL), _) if is_member => "the kernel refuses it, or it does not fit in its group",
        (Some(libc::EINVAL), _) => "the kernel refuses its configuration",
        (Some(libc::ENOSPC | libc::EBUSY), _) => "no counter is free for it",
        (Some(libc::EMFILE), _) => "too many open files; raise `ulimit -Hn`",
        (Some(libc::ENOSYS), _) => "there is no perf_event_open here",
        _ => return error.to_string(),
    };
    format!("not supported: {cause}")
}
