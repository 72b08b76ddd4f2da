//! What a host tells about itself: sysfs, `/proc/cpuinfo` and its like, and whole snapshots.

use libpfm::{ExportFormat, Host, Levels, Options, Pfm, System};
use serde_json::{Value, json};

use super::Target;
use super::inputs::{bundle, pick, unbundle};
use super::invariants::{check_host, check_one_core, check_string};
use super::support::hosts::{detect, snapshot};
use super::support::kpep;

pub const SYSFS: Target = Target { name: "sysfs", check: check_sysfs, seeds: sysfs_seeds };
pub const CPUINFO: Target = Target { name: "cpuinfo", check: check_cpuinfo, seeds: cpuinfo_seeds };
pub const SNAPSHOT: Target = Target { name: "snapshot", check: check_snapshot, seeds: snapshot_seeds };

/// One without a table, a core, and a box that has a table.
const DEVICES: [&str; 3] = ["odd", "cpu", "uncore_imc_0"];
const DEVICE_FILES: &str =
    "type format/event format/umask format/flag events/one events/slots events/one.scale events/one.unit cpumask cpus";

fn check_sysfs(input: &[u8]) -> bool {
    let [choice, contents @ ..] = input else { return false };
    let device = *pick(&DEVICES, *choice);
    let mut snapshot = json!({
        "arch": "x86_64",
        "cpuid": {"vendor": "GenuineIntel", "family": 6, "model": 0x55, "stepping": 4},
        "devices": {"sound": {"type": "77", "format/event": "config:8-15", "events/good": "event=0x12"}},
    });
    let files = unbundle(&["typed"].into_iter().chain(DEVICE_FILES.split(' ')).collect::<Vec<_>>(), contents);
    for (path, content) in &files[1..] {
        snapshot["devices"][device][path] = String::from_utf8_lossy(content).into();
    }
    let pfm = detect(&snapshot);
    check_host(&pfm);
    // A garbled file costs that one entry.
    assert_eq!(pfm.encode("sound/good/").map(|good| (good.attr().type_, good.attr().config)), Ok((77, 0x1200)));
    _ = pfm.event_list("slots,one", Levels::default());
    check_string(&pfm, &[device.as_bytes(), b"/", files[0].1].concat(), Levels::default())
}

fn sysfs_seeds() -> Vec<Vec<u8>> {
    let files = [
        "one/ 40 config:0-7,32-35 config1:1,6-10,44 config3:63 event=0x1ff,umask=0x7f,flag event=0,umask=4 6.1e-5 MiB 0,28",
        "one,umask=3/u 4 config:0-49 config:8-15 config2:0-63 event=0x3c,umask=? config=0x1234,config1=5,period=3 1 J  0-3,8",
        "event=1,flag,name=x/ 0x10 config:0-7 config:8-15 config:18 event=1|2 r12",
    ];
    let on_device = |device| files.map(|files| bundle(device, &files.split(' ').collect::<Vec<_>>()));
    (0..DEVICES.len()).flat_map(on_device).collect()
}

/// A host of each architecture that is detected from files, and x86, whose metrics read `/proc/cpuinfo`.
const CPUINFO_HOSTS: [&str; 9] = [
    "arm-biglittle-rk3588",
    "arm-cortex-a9",
    "ibm-power9",
    "ibm-z15-zvm",
    "riscv-sifive-p550",
    "riscv-thead-c910",
    "sparc-niagara2",
    "mips-74k",
    "amd-zen3-vm",
];
const PROC_FILES: [&str; 3] = ["/proc/cpuinfo", "/proc/sysinfo", "/proc/service_levels"];

fn check_cpuinfo(input: &[u8]) -> bool {
    let [choice, contents @ ..] = input else { return false };
    let mut snapshot = snapshot(pick::<&str>(&CPUINFO_HOSTS, *choice));
    for (path, content) in unbundle(&PROC_FILES, contents) {
        snapshot["files"][path] = String::from_utf8_lossy(content).into();
    }
    let pfm = detect(&snapshot);
    check_machine(&pfm);
    pfm.pmus().any(|pmu| pmu.is_core() && !pmu.is_fallback())
}

fn cpuinfo_seeds() -> Vec<Vec<u8>> {
    let seed = |(choice, name)| {
        let files = &snapshot(name)["files"];
        bundle(choice, &PROC_FILES.map(|path| files[path].as_str().unwrap_or_default()))
    };
    CPUINFO_HOSTS.into_iter().enumerate().map(seed).collect()
}

fn check_snapshot(input: &[u8]) -> bool {
    let host = Host::from_snapshot(input).inspect_err(|error| assert!(!error.to_string().is_empty()));
    host.map(|host| check_machine(&Pfm::with(host, &Options::default()))).is_ok()
}

fn snapshot_seeds() -> Vec<Vec<u8>> {
    let names = CPUINFO_HOSTS.into_iter().chain(["sysfs-formats", "intel-adl", "intel-snb", "ibm-power7-torrent"]);
    let by_hand = json!({
        "Version": "1",
        "arch": "AMD64",
        "cpuid": {"vendor": " genuineintel", "Family": "6", "model": "0x8F", "stepping": 8.0, "leaves": {"a": [134219781, "0", 0, "0x8604"]}},
        "files": null,
        "devices": {"cpu": {"type": 4}},
    });
    let snapshots = names.map(snapshot).chain([by_hand]).map(|snapshot: Value| snapshot.to_string());
    snapshots
        .chain([kpep::apple(), kpep::intel()].map(|database| kpep::xml(&database)))
        .map(String::into_bytes)
        .collect()
}

fn check_machine(pfm: &Pfm) {
    check_host(pfm);
    check_one_core(pfm);
    if pfm.host().system() == System::Linux {
        assert_eq!(pfm.encode("cs").map(|generic| (generic.attr().type_, generic.attr().config)), Ok((1, 3)));
    }
    _ = pfm.export(ExportFormat::Kpc, "cycles:u,ONE,TWO.B");
    _ = pfm.event_list("{cycles,r11}", Levels::default());

    let copy = Host::from_snapshot(pfm.host().to_snapshot().as_bytes()).expect("our own snapshot is read back");
    let cores = |pfm: &Pfm| pfm.pmus().filter(|pmu| pmu.is_core()).map(|pmu| pmu.name().to_owned()).collect::<Vec<_>>();
    assert_eq!(cores(&Pfm::with(copy, &Options::default())), cores(pfm), "a snapshot of it is another machine");
}
