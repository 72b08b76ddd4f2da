//! The only door to the machine. Everything behind it is a function of what it answers.
//!
//! A file that is missing, forbidden or too large reads as `None`, and callers may remember that. A failure that
//! can pass, such as a lack of file descriptors, is an error, so that nobody takes it for a fact about the machine.

mod files;
mod linux;
mod snapshot;

use std::path::Path;

use libpfm_tables::Arch;

use crate::error::{Error, Result};
pub use files::cpu_list;
pub(crate) use files::{DEVICES, Entries, PARANOID};
use files::{LARGEST_FILE, LARGEST_SYSFS_FILE, read_users_file};
use snapshot::Snapshot;
pub(crate) use snapshot::{VERSION as SNAPSHOT_VERSION, arch_named};

/// A machine to encode for: this one, or a snapshot of any.
#[derive(Clone, Debug)]
pub struct Host {
    snapshot: Option<Box<Snapshot>>,
    around_io: fn(&mut dyn FnMut()),
}

/// Where a CPU is, by Linux's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct CpuPlace {
    /// Its package, or socket.
    pub package: i32,
    /// Its die in that package. 0 where Linux knows no dies.
    pub die: i32,
    /// Its core on that die.
    pub core: i32,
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

    /// As [`Self::live`], with each reading of a file or folder passed to `around_io`, which must call it.
    ///
    /// A [`Pfm`](crate::Pfm) reads the kernel's files when it first needs them, so any call may do so. This lets a
    /// program prepare for just those moments: `libpfm.so.4` holds off `pthread_cancel` there.
    pub fn live_with(around_io: fn(&mut dyn FnMut())) -> Self {
        Self { snapshot: None, around_io }
    }

    fn io<T>(&self, action: impl Fn() -> T) -> T {
        let mut result = None;
        (self.around_io)(&mut || result = Some(action()));
        result.unwrap_or_else(action)
    }

    /// The machine that a snapshot describes, in the JSON that `pfm snapshot` writes.
    pub fn from_snapshot(json: &[u8]) -> Result<Self, Error> {
        Self::parse(json).map_err(|cause| Error::file(format_args!("host snapshot: {cause}")))
    }

    /// As [`Self::from_snapshot`], from a file of at most 16 MiB.
    pub fn from_snapshot_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let json = read_users_file(path).map_err(|cause| cause.to_string());
        json.and_then(|json| Self::parse(&json))
            .map_err(|cause| Error::file(format_args!("{}: {cause}", path.display())))
    }

    fn parse(json: &[u8]) -> Result<Self, String> {
        Snapshot::parse(json).map(|snapshot| Self { snapshot: Some(Box::new(snapshot)), ..Self::live() })
    }

    /// Whether this is the machine that the program runs on.
    pub fn is_live(&self) -> bool {
        self.snapshot.is_none()
    }

    /// The name of the [model](crate::Model) that this is, or that its snapshot was made from.
    pub fn model_name(&self) -> Option<&str> {
        self.snapshot.as_ref()?.model.as_deref()
    }

    /// The CPUs that are online, if the host tells.
    pub fn online_cpus(&self) -> Option<Vec<u32>> {
        cpu_list(&self.read_value("/sys/devices/system/cpu/online").ok()??)
    }

    /// Where an online CPU is, if the host tells.
    pub fn cpu_place(&self, cpu: u32) -> Option<CpuPlace> {
        let path = |file| format!("/sys/devices/system/cpu/cpu{cpu}/topology/{file}");
        let number = |file| self.read_value(&path(file)).ok()??.parse::<i32>().ok();
        let die = number("die_id").unwrap_or(0).max(0);
        Some(CpuPlace { package: number("physical_package_id")?, die, core: number("core_id")? })
    }

    /// The kernel's `perf_event_paranoid`, which decides what an ordinary user may count, if the host tells.
    pub fn perf_event_paranoid(&self) -> Option<i32> {
        self.read_value(PARANOID).ok()??.parse().ok()
    }

    /// Whether the kernel's NMI watchdog, which takes a counter of each core, is on, if the host tells.
    pub fn has_nmi_watchdog(&self) -> Option<bool> {
        Some(self.read_value("/proc/sys/kernel/nmi_watchdog").ok()?? == "1")
    }

    /// Whether CPUID admits to a hypervisor.
    pub(crate) fn is_guest(&self) -> bool {
        self.cpuid(1, 0)[2] >> 31 == 1
    }

    pub(crate) fn arch(&self) -> Arch {
        self.snapshot
            .as_ref()
            .map_or_else(|| arch_named(std::env::consts::ARCH).unwrap_or(Arch::Other), |snapshot| snapshot.arch)
    }

    /// EAX, EBX, ECX and EDX.
    pub(crate) fn cpuid(&self, leaf: u32, subleaf: u32) -> [u32; 4] {
        match &self.snapshot {
            Some(snapshot) => snapshot.leaves.get(&(leaf, subleaf)).copied().unwrap_or_default(),
            #[cfg(any(target_arch = "x86_64", target_arch = "x86"))]
            None => {
                let registers = raw_cpuid::cpuid!(leaf, subleaf);
                [registers.eax, registers.ebx, registers.ecx, registers.edx]
            }
            #[cfg(not(any(target_arch = "x86_64", target_arch = "x86")))]
            None => [0; 4],
        }
    }

    pub(crate) fn exists(&self, path: &str) -> Result<bool> {
        match &self.snapshot {
            Some(snapshot) => Ok(snapshot.files.contains_key(path)),
            None => Ok(linux::unless_absent(self.io(|| linux::probe(path)))?.is_some()),
        }
    }

    /// A file of `/proc`.
    pub(crate) fn read(&self, path: &str) -> Result<Option<String>> {
        self.read_limited(path, LARGEST_FILE)
    }

    /// A file of sysfs or tracefs, trimmed. An empty one counts as missing.
    pub(crate) fn read_value(&self, path: &str) -> Result<Option<String>> {
        let text = self.read_limited(path, LARGEST_SYSFS_FILE)?;
        Ok(text.map(|text| text.trim().to_owned()).filter(|value| !value.is_empty()))
    }

    /// A file that the user put in the place of one of `/proc`. It is on this machine, whatever the host.
    pub(crate) fn read_replacement(path: &Path) -> Result<Option<String>> {
        Ok(linux::unless_absent(read_users_file(path))?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    fn read_limited(&self, path: &str, limit: usize) -> Result<Option<String>> {
        match &self.snapshot {
            Some(snapshot) => Ok(snapshot.files.get(path).filter(|text| text.len() <= limit).cloned()),
            None => self.io(|| linux::read(path, limit)),
        }
    }

    /// The names in a folder, in its own order. A missing folder has none.
    pub(crate) fn list(&self, folder: &str, wanted: Entries) -> Result<Vec<String>> {
        match &self.snapshot {
            Some(snapshot) => Ok(snapshot.list(folder, wanted)),
            None => Ok(linux::unless_absent(self.io(|| linux::list(folder, wanted)))?.unwrap_or_default()),
        }
    }
}
