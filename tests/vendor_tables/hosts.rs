//! Small hosts, and what the tests ask of them.

use libpfm::{ErrorKind, Host, Options, Pfm, PmuKind};
use serde_json::{Value, json};

pub const INTEL: &str = "GenuineIntel";
pub const AMD: &str = "AuthenticAMD";

/// The `type` of a host's first device. The others count on from it.
pub const FIRST_TYPE: u32 = 20;

pub fn x86(vendor: &str, family: u16, model: u16, stepping: u16) -> Value {
    let leaves = json!({"a": ["8300805", "0", "f", "8604"]});
    let cpuid = json!({"vendor": vendor, "family": family, "model": model, "stepping": stepping, "leaves": leaves});
    json!({"arch": "x86_64", "cpuid": cpuid})
}

pub fn with_cpuinfo(arch: &str, cpuinfo: String) -> Value {
    json!({"arch": arch, "files": {"/proc/cpuinfo": cpuinfo}})
}

pub fn arm_core(cpu: u32, implementer: u64, part: u64) -> String {
    format!("processor\t: {cpu}\nCPU implementer\t: {implementer:#x}\nCPU part\t: {part:#x}\n\n")
}

pub fn riscv(id: &str) -> Value {
    let [vendor, core, release] = id.split('-').collect::<Vec<_>>()[..] else { panic!("{id}") };
    let cpuinfo =
        format!("processor\t: 0\nisa\t: rv64gc\nmvendorid\t: {vendor}\nmarchid\t: {core}\nmimpid\t: {release}\n");
    with_cpuinfo("riscv64", cpuinfo)
}

/// The nth device serves CPU n.
pub fn detect_with(mut snapshot: Value, devices: &[impl AsRef<str>], options: &Options) -> Pfm {
    snapshot["devices"] = json!({"software": {"type": "1"}});
    for (at, device) in (0..).zip(devices) {
        snapshot["devices"][device.as_ref()] = json!({"type": (FIRST_TYPE + at).to_string(), "cpus": at.to_string()});
    }
    Pfm::with(Host::from_snapshot(snapshot.to_string().as_bytes()).unwrap(), options)
}

pub fn detect(snapshot: Value, devices: &[&str]) -> Pfm {
    detect_with(snapshot, devices, &Options::default())
}

/// The one PMU of type core that PAPI needs.
#[track_caller]
pub fn main_core(pfm: &Pfm) -> &str {
    let cores = pfm.pmus().filter(|pmu| pmu.kind() == PmuKind::Core).map(|pmu| pmu.name());
    let cores: Vec<_> = cores.filter(|name| !["ix86arch", "amd64_fam17h"].contains(name)).collect();
    assert_eq!(cores.len(), 1, "{cores:?}");
    cores[0]
}

/// The PMU that counts an event, and its `config`.
pub fn encode<'a>(pfm: &'a Pfm, event: &str) -> Result<(&'a str, u64), ErrorKind> {
    let encoding = pfm.encode(event).map_err(|error| error.kind())?;
    Ok((encoding.event().pmu().name(), encoding.attr().config))
}

#[track_caller]
pub fn perf_type(pfm: &Pfm, event: &str) -> u32 {
    pfm.encode(event).unwrap().attr().type_
}
