//! The system calls on one counter.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, FromRawFd};

use libpfm::PerfAttr;
use libpfm::perf_event_open_sys::bindings::{
    PERF_FLAG_FD_CLOEXEC, PERF_FORMAT_TOTAL_TIME_ENABLED, PERF_FORMAT_TOTAL_TIME_RUNNING, perf_event_attr,
};
use libpfm::perf_event_open_sys::{ioctls, perf_event_open};

use super::{Reading, Scope};

pub struct Descriptor(File);

impl Descriptor {
    /// A leader waits for an `exec` or for [`Self::switch`]; the members of its group follow it.
    pub fn open(event: &PerfAttr, scope: Scope, leader: Option<&Self>) -> io::Result<Self> {
        let mut attr = perf_event_attr::from(event);
        attr.read_format = (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING).into();
        attr.set_disabled(leader.is_none().into());
        let (pid, cpu) = match scope {
            Scope::Cpu(cpu) => (-1, cpu as i32),
            Scope::Command(cpu) => {
                attr.set_inherit(1);
                attr.set_enable_on_exec(leader.is_none().into());
                (0, cpu.map_or(-1, |cpu| cpu as i32))
            }
        };
        let group = leader.map_or(-1, |leader| leader.0.as_raw_fd());
        // SAFETY: `attr` is a whole `perf_event_attr` that holds its own size.
        let descriptor =
            checked(unsafe { perf_event_open(&raw mut attr, pid, cpu, group, PERF_FLAG_FD_CLOEXEC.into()) })?;
        // SAFETY: the descriptor is new, and nothing else owns it.
        Ok(Self(unsafe { File::from_raw_fd(descriptor) }))
    }

    pub fn switch(&self, on: bool) -> io::Result<()> {
        let request = if on { ioctls::ENABLE } else { ioctls::DISABLE };
        // SAFETY: the descriptor is open, and neither request takes a pointer.
        checked(unsafe { request(self.0.as_raw_fd(), 0) }).map(drop)
    }

    /// A pinned event that lost its counter gives no bytes, and so reads as one that never ran.
    pub fn read(&self) -> io::Result<Reading> {
        let mut words = [[0; 8]; 3];
        let _length = (&self.0).read(words.as_flattened_mut())?;
        let [count, enabled, running] = words.map(u64::from_ne_bytes);
        Ok(Reading { count, enabled, running })
    }
}

fn checked(result: i32) -> io::Result<i32> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
