//! The only door to the machine. Everything behind it is a function of what it answers.

mod capture;
mod snapshot;

use std::fs::File;
use std::io::{self, Read};
use std::mem::MaybeUninit;
use std::path::Path;

use libpfm_tables::Arch;
use rustix::fs::{FileType, Mode, OFlags, RawDir};

use crate::{Error, Result};
use snapshot::Snapshot;

pub(crate) const DEVICES: &str = "/sys/bus/event_source/devices";
pub(crate) const PARANOID: &str = "/proc/sys/kernel/perf_event_paranoid";

const LARGEST_SYSFS_FILE: usize = 4096;
/// For a snapshot, and for the files of `/proc` that grow with the number of processors.
pub(crate) const LARGEST_FILE: usize = 16 << 20;

/// A machine to encode for: this one, or a snapshot of any.
#[derive(Clone, Debug)]
pub struct Host {
    snapshot: Option<Box<Snapshot>>,
    around_io: fn(&mut dyn FnMut()),
}

impl PartialEq for Host {
    fn eq(&self, other: &Self) -> bool {
        self.snapshot == other.snapshot
    }
}

impl Eq for Host {}

impl Host {
    /// The machine that this program runs on.
    pub fn live() -> Self {
        Self::live_with(|io| io())
    }

    /// As [`Self::live`], with each reading of a file or folder run by `around_io`. The C library keeps a
    /// thread from being cancelled there, which would cost too much around every call.
    #[doc(hidden)]
    pub fn live_with(around_io: fn(&mut dyn FnMut())) -> Self {
        Self { snapshot: None, around_io }
    }

    fn io<T: Default>(&self, action: impl Fn() -> T) -> T {
        let mut result = T::default();
        (self.around_io)(&mut || result = action());
        result
    }

    /// The machine that a snapshot describes, in the JSON that `pfm snapshot` writes.
    pub fn from_snapshot(json: &[u8]) -> Result<Self> {
        Self::parse(json).map_err(|cause| Error::file(format_args!("host snapshot: {cause}")))
    }

    /// As [`Self::from_snapshot`], from a file of at most 16 MiB.
    pub fn from_snapshot_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let json = read_at_most(path, LARGEST_FILE).map_err(|cause| cause.to_string());
        json.and_then(|json| Self::parse(&json))
            .map_err(|cause| Error::file(format_args!("{}: {cause}", path.display())))
    }

    fn parse(json: &[u8]) -> std::result::Result<Self, String> {
        Snapshot::parse(json).map(|snapshot| Self { snapshot: Some(Box::new(snapshot)), ..Self::live() })
    }

    /// Whether this is the machine that the program runs on.
    pub fn is_live(&self) -> bool {
        self.snapshot.is_none()
    }

    pub(crate) fn arch(&self) -> Arch {
        self.snapshot.as_ref().map_or_else(
            || snapshot::arch_named(std::env::consts::ARCH).unwrap_or(Arch::Other),
            |snapshot| snapshot.arch,
        )
    }

    /// EAX, EBX, ECX and EDX.
    pub(crate) fn cpuid(&self, leaf: u32) -> [u32; 4] {
        match &self.snapshot {
            Some(snapshot) => snapshot.leaves.get(&leaf).copied().unwrap_or_default(),
            #[cfg(any(target_arch = "x86_64", target_arch = "x86"))]
            None => {
                let registers = raw_cpuid::cpuid!(leaf, 0);
                [registers.eax, registers.ebx, registers.ecx, registers.edx]
            }
            #[cfg(not(any(target_arch = "x86_64", target_arch = "x86")))]
            None => [0; 4],
        }
    }

    pub(crate) fn exists(&self, path: &str) -> bool {
        match &self.snapshot {
            Some(snapshot) => snapshot.files.contains_key(path),
            None => self.io(|| Path::new(path).exists()),
        }
    }

    /// A file of `/proc`.
    pub(crate) fn read(&self, path: &str) -> Option<String> {
        self.read_limited(path, LARGEST_FILE)
    }

    /// A file of sysfs or tracefs, trimmed. An empty or oversized one counts as missing.
    pub(crate) fn read_value(&self, path: &str) -> Option<String> {
        let text = self.read_limited(path, LARGEST_SYSFS_FILE)?;
        Some(text.trim().to_owned()).filter(|value| !value.is_empty())
    }

    fn read_limited(&self, path: &str, limit: usize) -> Option<String> {
        match &self.snapshot {
            Some(snapshot) => snapshot.files.get(path).filter(|text| text.len() <= limit).cloned(),
            None => self
                .io(|| read_at_most(path.as_ref(), limit).ok())
                .map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
        }
    }

    /// The names in a folder, in its own order.
    pub(crate) fn list(&self, folder: &str, wanted: Entries) -> Vec<String> {
        match &self.snapshot {
            Some(snapshot) => snapshot.list(folder, wanted),
            None => self.io(|| list_folder(folder, wanted)).unwrap_or_default(),
        }
    }
}

/// Not `read_dir`: that fails when the C library's `malloc` does, and the folder would be remembered as empty.
fn list_folder(folder: &str, wanted: Entries) -> Option<Vec<String>> {
    let folder = rustix::fs::open(folder, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty()).ok()?;
    let mut buffer = [MaybeUninit::uninit(); 2048];
    let (mut entries, mut names) = (RawDir::new(folder, &mut buffer), Vec::new());
    while let Some(Ok(entry)) = entries.next() {
        if wanted == Entries::All || entry.file_type() != FileType::RegularFile {
            names.extend(entry.file_name().to_str().ok().filter(|name| !matches!(*name, "." | "..")).map(String::from));
        }
    }
    Some(names)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entries {
    All,
    /// Links count as folders: sysfs's devices are links.
    Folders,
}

pub(crate) fn read_at_most(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(io::Error::other(format!("larger than {limit} bytes"))) } else { Ok(bytes) }
}
