//! The system calls on one counter.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::{slice, thread, time::Duration};

use libpfm::PerfAttr;
use libpfm::perf_event_open_sys::bindings::{
    PERF_FLAG_FD_CLOEXEC, PERF_FORMAT_GROUP, PERF_FORMAT_TOTAL_TIME_ENABLED, PERF_FORMAT_TOTAL_TIME_RUNNING,
    perf_event_attr,
};
use libpfm::perf_event_open_sys::{ioctls, perf_event_open};

use crate::target::{Scope, Task};

#[derive(Debug)]
pub struct Descriptor {
    file: File,
    reads_group: bool,
}

impl Descriptor {
    /// Without a leader it waits for an `exec` or for [`Self::switch`]; the members of its group follow it.
    ///
    /// `may_lead` says whether it may get members. The kernel reads a counter that stands alone sooner than a group of one.
    pub fn open(event: &PerfAttr, scope: Scope, leader: Option<&Self>, may_lead: bool) -> io::Result<Self> {
        let (mut attr, reads_group) = (perf_event_attr::from(event), may_lead && leader.is_none());
        let members = if reads_group { PERF_FORMAT_GROUP } else { 0 };
        attr.read_format = (members | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING).into();
        attr.set_disabled(leader.is_none().into());
        let (pid, cpu) = match scope {
            Scope::Cpu(cpu) => (-1, Some(cpu)),
            Scope::Task(Task::Own, cpu) => (0, cpu),
            Scope::Task(task @ (Task::WithChildren(id) | Task::FromExec(id)), cpu) => {
                attr.set_inherit(1);
                attr.set_enable_on_exec((leader.is_none() && task == Task::FromExec(id)).into());
                (id as i32, cpu)
            }
        };
        let (cpu, group) = (cpu.map_or(-1, |cpu| cpu as i32), leader.map_or(-1, Self::as_raw_fd));
        // SAFETY: `attr` is a whole `perf_event_attr` that holds its own size.
        let descriptor =
            checked(unsafe { perf_event_open(&raw mut attr, pid, cpu, group, PERF_FLAG_FD_CLOEXEC.into()) })?;
        // SAFETY: the descriptor is new, and nothing else owns it.
        Ok(Self { file: unsafe { File::from_raw_fd(descriptor) }, reads_group })
    }

    pub fn switch(&self, on: bool) -> io::Result<()> {
        let request = if on { ioctls::ENABLE } else { ioctls::DISABLE };
        // SAFETY: the descriptor is open, and neither request takes a pointer.
        checked(unsafe { request(self.as_raw_fd(), 0) }).map(drop)
    }

    /// Reads the group that it leads: a word that means nothing, the times enabled and running, and each count.
    #[inline]
    pub fn read(&self, words: &mut [u64]) -> io::Result<()> {
        // SAFETY: the bytes are those of `words`, and any bytes are a valid `u64`.
        let bytes = unsafe { slice::from_raw_parts_mut(words.as_mut_ptr().cast::<u8>(), size_of_val(words)) };
        match (&self.file).read(bytes).or_else(|error| self.read_again(bytes, error))? {
            // A pinned group that lost its counter gives no bytes, and so reads as one that never ran.
            0 => words.fill(0),
            // Alone, the count comes before the times.
            _ if !self.reads_group => words[3] = words[0],
            _ => {}
        }
        Ok(())
    }

    /// Linux refuses while a child that starts or ends has only a part of the group.
    #[cold]
    fn read_again(&self, bytes: &mut [u8], first: io::Error) -> io::Result<usize> {
        let mut result = Err(first);
        for _ in 0..2000 {
            if result.as_ref().is_err_and(|error| error.raw_os_error() == Some(libc::ECHILD)) {
                thread::sleep(Duration::from_micros(100));
                result = (&self.file).read(bytes);
            }
        }
        result
    }
}

impl AsRawFd for Descriptor {
    fn as_raw_fd(&self) -> RawFd {
        self.file.as_raw_fd()
    }
}

fn checked(result: i32) -> io::Result<i32> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
