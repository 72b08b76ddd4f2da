//! The only door to the machine. Everything behind it is a function of what it answers.
//!
//! A file that is missing, forbidden or too large reads as `None`, and callers may remember that. A failure that
//! can pass, such as a lack of file descriptors, is an error, so that nobody takes it for a fact about the machine.

mod files;
mod kpep;
#[cfg_attr(not(any(windows, target_os = "macos")), path = "linux.rs")]
#[cfg_attr(any(windows, target_os = "macos"), path = "elsewhere.rs")]
mod live;
#[cfg(target_os = "macos")]
mod macos;
mod snapshot;
mod system;
#[cfg(windows)]
mod windows;

use std::path::Path;

use libpfm_tables::{Arch, parse_number};
use serde_json::Value;

use crate::error::{Error, Result};
pub use files::cpu_list;
pub(crate) use files::{DEVICES, Entries, PARANOID, SYSCTLS, arm_cpuinfo};
use files::{LARGEST_FILE, LARGEST_SYSFS_FILE, read_users_file};
pub(crate) use kpep::without_descriptions;
use snapshot::Snapshot;
pub(crate) use snapshot::{VERSION as SNAPSHOT_VERSION, arch_named};
pub use system::System;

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

    /// As [`Self::from_snapshot`], from a file of at most 16 MiB. A kpep database (`.plist`) stands for a Mac that has it.
    pub fn from_snapshot_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let json = read_users_file(path).map_err(|cause| cause.to_string());
        json.and_then(|json| Self::parse(&json))
            .map_err(|cause| Error::file(format_args!("{}: {cause}", path.display())))
    }

    #[inline(never)]
    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let snapshot = match kpep::is_plist(bytes) {
            true => Snapshot::from_value(&kpep::snapshot_with(bytes)?),
            false => Snapshot::parse(bytes),
        };
        snapshot.map(|snapshot| Self { snapshot: Some(Box::new(snapshot)), ..Self::live() })
    }

    /// Its operating system.
    #[inline]
    pub fn system(&self) -> System {
        self.snapshot.as_ref().map_or(System::OWN, |snapshot| snapshot.system)
    }

    /// The name under which a Mac looks for its database of events.
    pub(crate) fn kpep_file_name(&self) -> Option<String> {
        let [kind, subtype, family] = SYSCTLS.map(|path| parse_number(&self.read_value(path).ok()??));
        Some(format!("cpu_{:x}_{:x}_{:x}.plist", kind?, subtype?, family?))
    }

    /// A Mac's own database of events, and where it is from.
    pub(crate) fn kpep(&self) -> Option<(String, Result<Value, String>)> {
        match &self.snapshot {
            Some(snapshot) => Some(("the host's kpep database".to_owned(), Ok(snapshot.kpep.clone()?))),
            None if System::OWN == System::MacOs && cfg!(feature = "vendor-files") => {
                let path = Path::new("/usr/share/kpep").join(self.kpep_file_name()?);
                let bytes = path.exists().then(|| self.io(|| read_users_file(&path)))?;
                let database = bytes.map_err(|error| error.to_string()).and_then(|bytes| kpep::parse_plist(&bytes));
                Some((path.display().to_string(), database))
            }
            None => None,
        }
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
        const BUILT_FOR: Option<Arch> = arch_named(std::env::consts::ARCH);
        self.snapshot.as_ref().map_or(BUILT_FOR.unwrap_or(Arch::Other), |snapshot| snapshot.arch)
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
            None => Ok(live::unless_absent(self.io(|| live::probe(path)))?.is_some()),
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
        Ok(live::unless_absent(read_users_file(path))?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    fn read_limited(&self, path: &str, limit: usize) -> Result<Option<String>> {
        match &self.snapshot {
            Some(snapshot) => Ok(snapshot.files.get(path).filter(|text| text.len() <= limit).cloned()),
            None => self.io(|| live::read(path, limit)),
        }
    }

    /// The names in a folder, in its own order. A missing folder has none.
    pub(crate) fn list(&self, folder: &str, wanted: Entries) -> Result<Vec<String>> {
        match &self.snapshot {
            Some(snapshot) => Ok(snapshot.list(folder, wanted)),
            None => Ok(live::unless_absent(self.io(|| live::list(folder, wanted)))?.unwrap_or_default()),
        }
    }
}
