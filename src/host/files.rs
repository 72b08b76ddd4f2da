//! Where a host keeps its files, how large they may be, and how they write CPUs.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub(crate) const DEVICES: &str = "/sys/bus/event_source/devices";
pub(crate) const PARANOID: &str = "/proc/sys/kernel/perf_event_paranoid";
/// macOS's sysctls, in the order in which they name its database of events.
pub(crate) const SYSCTLS: [&str; 3] = ["/sysctl/hw.cputype", "/sysctl/hw.cpusubtype", "/sysctl/hw.cpufamily"];

pub(super) const LARGEST_SYSFS_FILE: usize = 4096;
/// For a snapshot, and for the files of `/proc` that grow with the number of processors.
pub(super) const LARGEST_FILE: usize = 16 << 20;

/// Which entries of a folder to list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entries {
    All,
    /// Links count as folders: sysfs's devices are links.
    Folders,
}

/// A file that the user named.
pub(super) fn read_users_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > LARGEST_FILE {
        Err(io::Error::other(format!("larger than {LARGEST_FILE} bytes")))
    } else {
        Ok(bytes)
    }
}

/// Reads a list of CPUs as Linux writes it, such as `0-3,8`. It stops after 65,536.
pub fn cpu_list(text: &str) -> Option<Vec<u32>> {
    /// Far above any kernel's limit; it keeps a garbled range from filling the memory.
    const MOST_CPUS: usize = 1 << 16;
    let mut cpus = Vec::new();
    for range in text.split(',') {
        let (low, high) = range.split_once('-').unwrap_or((range, range));
        cpus.extend((low.parse::<u32>().ok()?..=high.parse().ok()?).take(MOST_CPUS - cpus.len()));
    }
    Some(cpus)
}

/// The lines of `/proc/cpuinfo` for an Arm core with this id.
pub(crate) fn arm_cpuinfo(midr: u64) -> String {
    let (implementer, variant, part, revision) = (midr >> 24, midr >> 20 & 0xf, midr >> 4 & 0xfff, midr & 0xf);
    format!(
        "CPU implementer: {implementer:#x}\nCPU variant: {variant:#x}\nCPU part: {part:#05x}\nCPU revision: {revision}\n"
    )
}
