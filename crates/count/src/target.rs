//! Whose work is counted.

use std::path::Path;
use std::{fs, io};

use libpfm::{ErrorKind, Host};

use crate::error::{Error, Result};

/// Whose work to count. Uncore events count for the whole machine, whatever the target.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// The thread that opens the counters, and no other.
    #[default]
    Thread,
    /// The threads with these ids, and the threads and processes that they start later.
    Threads(Vec<u32>),
    /// Every thread of the processes with these ids, and the threads and processes that they start later.
    Processes(Vec<u32>),
    /// A process that is about to call `exec`. Its counters start by themselves at that moment.
    Exec(u32),
    /// Every task on these CPUs.
    Cpus(Vec<u32>),
    /// Every task on every CPU.
    AllCpus,
}

impl Target {
    /// The calling process.
    pub fn process() -> Self {
        Self::Processes(vec![std::process::id()])
    }

    pub(crate) fn is_cpus(&self) -> bool {
        matches!(self, Self::Cpus(_) | Self::AllCpus)
    }

    /// Where a counter that may count anywhere is opened.
    pub(crate) fn scopes(&self, online: &[u32]) -> Result<Vec<Scope>> {
        let mut scopes = Vec::new();
        match self {
            Self::Thread => scopes.push(Scope::Task(Task::Own, None)),
            Self::Exec(id) => scopes.push(Scope::Task(Task::FromExec(existing(*id, "process")?), None)),
            Self::Threads(ids) => {
                for &id in ids {
                    scopes.push(Scope::Task(Task::WithChildren(existing(id, "thread")?), None));
                }
            }
            Self::Processes(ids) => {
                for &id in ids {
                    scopes.extend(threads_of(id)?.into_iter().map(|id| Scope::Task(Task::WithChildren(id), None)));
                }
            }
            _ if online.is_empty() => {
                return Err(Error::new(ErrorKind::NotSupported, "cannot tell which CPUs are online: is /sys mounted?"));
            }
            Self::AllCpus => scopes.extend(online.iter().copied().map(Scope::Cpu)),
            Self::Cpus(cpus) => {
                for &cpu in cpus {
                    scopes.push(Scope::Cpu(online_cpu(cpu, online)?));
                }
            }
        }
        // What is named twice must not count twice.
        scopes.sort_unstable();
        scopes.dedup();
        if scopes.is_empty() {
            Err(Error::invalid("the list of processes, threads or CPUs is empty"))
        } else {
            Ok(scopes)
        }
    }
}

/// Where one descriptor counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Scope {
    /// In a task, on one CPU or on any.
    Task(Task, Option<u32>),
    /// In every task on one CPU.
    Cpu(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Task {
    Own,
    WithChildren(u32),
    FromExec(u32),
}

impl Scope {
    /// Its CPU, if it counts every task there.
    pub fn whole_cpu(self) -> Option<u32> {
        match self {
            Self::Cpu(cpu) => Some(cpu),
            Self::Task(..) => None,
        }
    }
}

/// The counters are this machine's, whichever host the events are encoded for. Empty if it does not tell.
pub(crate) fn online_cpus() -> Vec<u32> {
    Host::live().online_cpus().unwrap_or_default()
}

pub(crate) fn online_cpu(cpu: u32, online: &[u32]) -> Result<u32> {
    if online.is_empty() || online.binary_search(&cpu).is_ok() {
        return Ok(cpu);
    }
    let exists = Path::new(&format!("/sys/devices/system/cpu/cpu{cpu}")).exists();
    let range = |row: &[u32]| match row {
        [first, .., last] => format!("{first}-{last}"),
        _ => row[0].to_string(),
    };
    let ranges = Vec::from_iter(online.chunk_by(|a, b| a + 1 == *b).map(range)).join(",");
    let state = if exists { "is offline" } else { "does not exist" };
    Err(Error::invalid(format_args!("CPU {cpu} {state}; the online CPUs are {ranges}")))
}

fn no_such(id: u32, what: &str) -> Error {
    Error::new(ErrorKind::NotFound, format_args!("there is no {what} {id}"))
}

fn existing(id: u32, what: &str) -> Result<u32> {
    // To the kernel, 0 means the caller, and a negative number every task.
    let pid = i32::try_from(id).ok().filter(|pid| *pid > 0).ok_or_else(|| no_such(id, what))?;
    if is_gone(pid) { Err(no_such(id, what)) } else { Ok(id) }
}

#[cfg(unix)]
fn is_gone(pid: i32) -> bool {
    // SAFETY: signal 0 is never sent. The call only tells whether the task exists.
    let has_failed = unsafe { libc::kill(pid, 0) } != 0;
    has_failed && io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH)
}

#[cfg(not(unix))]
fn is_gone(_: i32) -> bool {
    false
}

fn threads_of(process: u32) -> Result<Vec<u32>> {
    let folder = format!("/proc/{}/task", existing(process, "process")?);
    let names = fs::read_dir(&folder).and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
    let names = names.map_err(|error| Error::in_call(format_args!("list the threads in {folder}"), &error))?;
    Ok(names.iter().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect())
}
