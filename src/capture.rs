//! Writes a host as a snapshot. Only what is named here is copied, so no serial number or host name gets in.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use libpfm_tables::{Arch, Fact, glob};
use serde_json::{Map, Value, json};

use crate::catalog::builtin;
use crate::error::{Error, Fault, Result};
use crate::host::{
    DEVICES, Entries, Host, PARANOID, SNAPSHOT_VERSION, SYSCTLS, System, cpu_list, without_descriptions,
};
use crate::kernel::{RELEASE, Tracefs};
use crate::machine::{DEVICE_TREE, Machine, core_name, fields};
use crate::options::Options;

type Files = BTreeMap<String, String>;

const CPUS: &str = "/sys/devices/system/cpu";
const TRACEPOINTS: &str = "/sys/kernel/tracing/events";

/// Lists are single strings here, so that they need no relocation.
const PLAIN_FILES: &str = "\
/proc/sys/kernel/nmi_watchdog
/sys/devices/system/cpu/online
/sys/devices/system/cpu/present
/sys/devices/system/cpu/smt/active
/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq
/sys/devices/system/node/online";
const FILES_OF_EACH_CPU: &str = "topology/physical_package_id topology/die_id topology/thread_siblings_list regs/identification/midr_el1 cpu_capacity";
/// Only its presence matters: the machine has persistent memory.
const NFIT: &str = "/sys/firmware/acpi/tables/NFIT";

const DEVICE_FILES: &str = "type cpus cpumask alias identifier";
const DEVICE_FOLDERS: &str = "format events caps";

/// The keys of `/proc/cpuinfo` that tell one core from another.
const CPUINFO_KEYS: &str = "processor,CPU implementer,CPU architecture,CPU variant,CPU part,CPU revision,\
    hart,isa,uarch,mvendorid,marchid,mimpid";
/// Those of which only the first line is read.
const CPUINFO_KEYS_ONCE: &str = "model name,siblings,cpu cores,cpu MHz,bogomips,cpu,revision,pmu,cpu model,\
    Model Name,ISA";

/// The architectural counters, and the frequency of the time-stamp counter.
const CPUID_LEAVES: [u32; 2] = [0xa, 0x15];

impl Host {
    /// This host as the JSON that [`Self::from_snapshot`] reads back to the same answers.
    ///
    /// It holds the processor's model and topology and the kernel's events, and nothing that names the machine
    /// or its users.
    ///
    /// ```
    /// use libpfm::{Host, Options, Pfm};
    ///
    /// let names = |host| Pfm::with(host, &Options::default()).pmus().map(|pmu| pmu.name().to_owned()).collect::<Vec<_>>();
    /// let copy = Host::from_snapshot(Host::live().to_snapshot().as_bytes())?;
    /// assert_eq!(names(copy), names(Host::live()));
    /// # Ok::<(), libpfm::Error>(())
    /// ```
    ///
    /// A file that cannot be read just now is left out. [`Self::try_to_snapshot`] fails instead.
    pub fn to_snapshot(&self) -> String {
        Capture { host: self, failure: OnceCell::new() }.snapshot()
    }

    /// As [`Self::to_snapshot`], but it fails rather than leave out a file that cannot be read just now.
    pub fn try_to_snapshot(&self) -> Result<String, Error> {
        let capture = Capture { host: self, failure: OnceCell::new() };
        let snapshot = capture.snapshot();
        capture.failure.into_inner().map_or(Ok(snapshot), |fault| Err(fault.into()))
    }
}

/// Reads on after a failure, and remembers the first.
struct Capture<'a> {
    host: &'a Host,
    failure: OnceCell<Fault>,
}

impl Capture<'_> {
    fn or_note<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.failure.set(error)).ok()
    }

    fn read(&self, path: &str) -> Option<String> {
        self.or_note(self.host.read(path))?
    }

    fn read_value(&self, path: &str) -> Option<String> {
        self.or_note(self.host.read_value(path))?
    }

    fn list(&self, folder: &str, wanted: Entries) -> Vec<String> {
        self.or_note(self.host.list(folder, wanted)).unwrap_or_default()
    }

    fn snapshot(&self) -> String {
        let machine = self.or_note(Machine::identify(self.host, &Options::default()));
        let machine = machine.unwrap_or_else(|| Machine::unknown(self.host));
        let mut files = self.processor_files(&machine);
        files.extend(self.plain_files());
        files.extend(self.release().map(|release| (RELEASE.to_owned(), release)));
        files.extend(self.tracepoint_files());
        let devices = self.list(DEVICES, Entries::Folders).into_iter();
        let devices: BTreeMap<_, _> = devices.map(|name| (name.clone(), self.device_files(&name))).collect();
        let arch = arch_name(machine.arch);
        let mut root = json!({"version": SNAPSHOT_VERSION, "arch": arch, "files": files, "devices": devices});
        if matches!(machine.arch, Arch::X86_64 | Arch::I686) {
            root["cpuid"] = self.cpuid_object(&machine);
        }
        if machine.system != System::Linux {
            root["system"] = machine.system.as_str().into();
        }
        if let Some((_, Ok(database))) = self.host.kpep() {
            root["kpep"] = without_descriptions(database);
        }
        if let Some(name) = self.host.model_name() {
            root["made_from_model"] = name.into();
        }
        format!("{root:#}\n")
    }

    fn cpuid_object(&self, machine: &Machine) -> Value {
        let [max_leaf, ebx, ecx, edx] = self.host.cpuid(0, 0);
        let offered =
            CPUID_LEAVES.into_iter().filter(|leaf| *leaf <= max_leaf).map(|leaf| (leaf, self.host.cpuid(leaf, 0)));
        let leaves = offered.chain([(1, [0, 0, u32::from(self.host.is_guest()) << 31, 0])]);
        let leaves: Map<_, _> = leaves
            .chain([(7, [0, 0, 0, u32::from(machine.is_hybrid) << 15])])
            .filter(|(_, registers)| *registers != [0; 4])
            .map(|(leaf, registers)| (format!("{leaf:#x}"), json!(registers.map(|value| format!("{value:#x}")))))
            .collect();
        let number = |fact| machine.processors[0].number(fact).unwrap_or(0);
        json!({
            "vendor": String::from_utf8_lossy([ebx, edx, ecx].map(u32::to_le_bytes).as_flattened()),
            "family": number(Fact::Family),
            "model": number(Fact::Model),
            "stepping": number(Fact::Stepping),
            "max_leaf": max_leaf,
            "leaves": leaves,
        })
    }

    fn processor_files(&self, machine: &Machine) -> Files {
        let lines = |path: &str, start: &str| -> String {
            let text = self.read(path).unwrap_or_default();
            text.split_inclusive('\n').filter(|line| line.starts_with(start)).collect()
        };
        let mut files = Files::from([("/proc/cpuinfo".to_owned(), self.cpuinfo())]);
        // The type may have come from a line of /proc/cpuinfo that also holds the serial number.
        if let Some(number) = machine.processors[0].number(Fact::Machine) {
            files.insert("/proc/sysinfo".to_owned(), format!("Type: {number}\n{}", lines("/proc/sysinfo", "Model:")));
            files.insert("/proc/service_levels".to_owned(), lines("/proc/service_levels", "CPU-MF:"));
        }
        for entry in tested_texts(machine, Fact::DeviceTree) {
            files.insert(format!("{DEVICE_TREE}/{entry}"), String::new());
        }
        if machine.processors.iter().any(|processor| processor.text(Fact::Compatible).is_some()) {
            files.extend(self.riscv_names(machine, &files["/proc/cpuinfo"]));
        }
        files
    }

    /// What the device tree calls the cores and the board.
    fn riscv_names(&self, machine: &Machine, cpuinfo: &str) -> Files {
        let key = if fields(cpuinfo).any(|(key, _)| key == "hart") { "hart" } else { "processor" };
        let harts = fields(cpuinfo).filter(|field| field.0 == key).filter_map(|(_, hart)| hart.parse().ok());
        let cores = harts.filter_map(|hart| self.or_note(core_name(self.host, hart))?);
        let is_cores = |name: &&str| machine.processors.iter().any(|it| it.text(Fact::Uarch) == Some(name));
        let board: Vec<_> = tested_texts(machine, Fact::Compatible).filter(|name| !is_cores(name)).collect();
        let board = (!board.is_empty()).then(|| (String::new(), board.join("\0")));
        cores.chain(board).map(|(node, names)| (format!("{DEVICE_TREE}{node}/compatible"), names + "\0")).collect()
    }

    fn cpuinfo(&self) -> String {
        let mut unseen: Vec<_> = CPUINFO_KEYS_ONCE.split(',').collect();
        let is_kept = |line: &&str| {
            let key = line.split_once(':').map_or("", |(key, _)| key.trim());
            let first = unseen.iter().position(|other| *other == key).map(|at| unseen.swap_remove(at));
            first.is_some() || line.trim().is_empty() || CPUINFO_KEYS.split(',').any(|other| other == key)
        };
        self.read("/proc/cpuinfo").unwrap_or_default().split_inclusive('\n').filter(is_kept).collect()
    }

    fn plain_files(&self) -> Files {
        let of_cpu = |cpu| FILES_OF_EACH_CPU.split(' ').map(move |file| format!("{CPUS}/cpu{cpu}/{file}"));
        let paths = PLAIN_FILES.lines().chain([PARANOID]).chain(SYSCTLS).map(str::to_owned);
        let online = self.read_value(&format!("{CPUS}/online")).and_then(|list| cpu_list(&list));
        let paths = paths.chain(online.into_iter().flatten().flat_map(of_cpu));
        let contents = paths.filter_map(|path| self.read_value(&path).map(|content| (path, content)));
        contents
            .chain((self.or_note(self.host.exists(NFIT)) == Some(true)).then(|| (NFIT.to_owned(), String::new())))
            .collect()
    }

    /// Only the numbers: whoever built the kernel chose the rest, which may be a name.
    fn release(&self) -> Option<String> {
        let release = self.read_value(RELEASE)?;
        let numbers = release.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
        (!numbers.is_empty()).then(|| numbers.to_owned())
    }

    fn device_files(&self, device: &str) -> Files {
        let in_folder = |folder: &'static str| {
            let names = self.list(&format!("{DEVICES}/{device}/{folder}"), Entries::All);
            names.into_iter().map(move |name| format!("{folder}/{name}"))
        };
        let paths = DEVICE_FILES.split(' ').map(str::to_owned).chain(DEVICE_FOLDERS.split(' ').flat_map(in_folder));
        paths
            .filter_map(|path| self.read_value(&format!("{DEVICES}/{device}/{path}")).map(|text| (path, text)))
            .collect()
    }

    /// Without the probes that users have added, whose names tell what they work on.
    fn tracepoint_files(&self) -> Files {
        let tracefs = self.or_note(Tracefs::find(self.host)).unwrap_or_default();
        let (subsystems, root) = (tracefs.subsystems().iter().map(|subsystem| &subsystem.name), tracefs.root());
        let added = |file| self.read(&format!("{}/{file}", root.trim_end_matches("/events"))).unwrap_or_default();
        let added = ["dynamic_events", "kprobe_events", "uprobe_events"].map(added).join("\n");
        // "p:probe_app/main /usr/bin/app:0x1000". A user event's line, "u:name", has no group.
        let groups = added.lines().filter_map(|line| line.split_once(':')?.1.split(['/', ' ']).next());
        let groups: Vec<_> = groups.chain(["user_events", "user_events_multi"]).collect();
        let mut files = Files::new();
        for subsystem in subsystems.filter(|name| !groups.contains(&name.as_str())) {
            for name in self.list(&format!("{root}/{subsystem}"), Entries::Folders) {
                let id = self.read_value(&format!("{root}/{subsystem}/{name}/id"));
                files.extend(id.map(|id| (format!("{TRACEPOINTS}/{subsystem}/{name}/id"), id)));
            }
        }
        files
    }
}

/// The names from a device tree that a table tests for. The others may tell whose machine it is.
fn tested_texts(machine: &Machine, fact: Fact) -> impl Iterator<Item = &str> {
    let catalog = builtin();
    let is_tested = move |text: &&str| {
        let mut conditions = catalog.conditions.iter().filter(|condition| condition.fact == fact as u8);
        conditions.any(|condition| glob::matches(catalog.name(condition.accepted), text))
    };
    let texts = machine.processors.iter().flat_map(|processor| &processor.texts);
    texts.filter(move |(known, _)| *known == fact).map(|(_, text)| text.as_str()).filter(is_tested)
}

/// Byte order and word size make no difference beyond x86 and Arm.
fn arch_name(arch: Arch) -> &'static str {
    match arch {
        Arch::Power => "ppc64le",
        Arch::Sparc => "sparc64",
        Arch::Mips => "mipsel",
        Arch::Riscv => "riscv64",
        Arch::Loongarch => "loongarch64",
        _ => arch.word(),
    }
}
