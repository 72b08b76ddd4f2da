//! Puts the errors of `perf_event_open` into words.

use std::io;

use libpfm::{Check, Host, PerfAttr, Verdict};

use crate::error::{Error, errno};
use crate::schedule::Spec;
use crate::target::Scope;

pub(super) struct Refusal {
    pub errno: i32,
    cause: Cause,
}

enum Cause {
    /// `highest_paranoid` is the level of `perf_event_paranoid` that would allow it.
    Kernel {
        highest_paranoid: u8,
        is_member: bool,
    },
    Other(String),
}

/// For example `perf_event_paranoid is 2`.
pub(super) fn paranoia() -> String {
    let level = Host::live().perf_event_paranoid().map_or_else(|| "unknown".to_owned(), |level| level.to_string());
    format!("perf_event_paranoid is {level}")
}

impl Refusal {
    pub fn new(error: &io::Error, attr: &PerfAttr, scope: Scope, is_member: bool) -> Self {
        let highest_paranoid = if scope.whole_cpu().is_some() { 0 } else { 1 + u8::from(attr.exclude_kernel) };
        let from_kernel = error.raw_os_error().map(|_| Cause::Kernel { highest_paranoid, is_member });
        Self { errno: errno(error), cause: from_kernel.unwrap_or_else(|| Cause::Other(error.to_string())) }
    }

    pub fn for_its_leader(errno: i32, leader: &str, cause: &str) -> Self {
        Self { errno, cause: Cause::Other(format!("its group's leader, {leader}, {cause}")) }
    }

    pub fn is_forbidden(&self) -> bool {
        matches!(self.errno, libc::EACCES | libc::EPERM)
    }

    pub fn is_shortage(&self) -> bool {
        matches!(self.errno, libc::EMFILE | libc::ENFILE | libc::ENOMEM)
    }

    /// If the error is about the event and `check` foresaw it, the reason is the check's rule.
    pub fn reason(&self, check: Option<&Check>) -> String {
        let (highest_paranoid, is_member) = match &self.cause {
            Cause::Kernel { highest_paranoid, is_member } => (*highest_paranoid, *is_member),
            Cause::Other(reason) => return reason.clone(),
        };
        let cause = match self.errno {
            libc::EACCES if highest_paranoid == 0 => return format!("not permitted on a whole CPU: {}", paranoia()),
            libc::EACCES if self.is_allowed_by_level() => {
                return "not permitted: the task is another user's, or a security module forbids it".to_owned();
            }
            libc::EACCES => return format!("not permitted: {}", paranoia()),
            libc::EPERM => return "not permitted by the kernel or a sandbox".to_owned(),
            libc::EMFILE => return "too many open files".to_owned(),
            libc::ESRCH => return "the task has ended".to_owned(),
            libc::EBUSY => return "not supported: no counter is free for it".to_owned(),
            libc::ENOSYS => return "not supported: there is no perf_event_open here".to_owned(),
            libc::ENOENT | libc::ENXIO => "the kernel has no PMU that counts it",
            libc::ENODEV => "the CPU is offline, or lacks the feature",
            libc::EOPNOTSUPP => "the PMU lacks a feature that it asks for",
            libc::EINVAL if is_member => "the kernel refuses it, or it does not fit in its group",
            libc::EINVAL => "the kernel refuses its configuration",
            libc::ENOSPC => "no counter is free for it",
            other => return io::Error::from_raw_os_error(other).to_string(),
        };
        let rule = check.filter(|check| check.verdict == Verdict::Refused).map(|check| check.reason.as_str());
        format!("not supported: {}", rule.unwrap_or(cause))
    }

    fn is_allowed_by_level(&self) -> bool {
        let Cause::Kernel { highest_paranoid, .. } = self.cause else { return false };
        Host::live().perf_event_paranoid().is_some_and(|level| level <= highest_paranoid.into())
    }

    /// The reason, with the remedy that `pfm doctor` would give.
    pub fn to_error(&self, spec: &Spec, check: Option<&Check>) -> Error {
        let remedy = match (self.errno, &self.cause) {
            (libc::EACCES, Cause::Kernel { highest_paranoid, .. }) if !self.is_allowed_by_level() => &format!(
                "; run `sudo sysctl kernel.perf_event_paranoid={highest_paranoid}`, or give the program CAP_PERFMON"
            ),
            (libc::EPERM, _) => "; start a container with `--cap-add PERFMON`",
            (libc::EMFILE, _) => "; raise `ulimit -n`",
            _ => "",
        };
        Error::from_kernel(self.errno, format_args!("{}: {}{remedy}", spec.name, self.reason(check)))
    }
}
