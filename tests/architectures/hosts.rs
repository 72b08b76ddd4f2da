//! Small hosts, and what the tests ask of them.

use libpfm::{ErrorKind, Host, Options, Pfm, Pmu, PmuKind};
use serde_json::{Value, json};

pub fn host(arch: &str, files: Value, mut devices: Value) -> Pfm {
    devices["software"] = json!({"type": "1"});
    let snapshot = json!({"arch": arch, "files": files, "devices": devices});
    Pfm::with(Host::from_snapshot(snapshot.to_string().as_bytes()).unwrap(), &Options::default())
}

/// A host whose one hardware device is `cpu`.
pub fn with_cpuinfo(arch: &str, cpuinfo: &str) -> Pfm {
    host(arch, json!({"/proc/cpuinfo": cpuinfo}), json!({"cpu": {"type": "4"}}))
}

/// The PMU of type core. PAPI needs there to be exactly one, with an id that old clients reach.
#[track_caller]
pub fn core(pfm: &Pfm) -> Pmu<'_> {
    let cores: Vec<_> = pfm.pmus().filter(|pmu| pmu.kind() == PmuKind::Core).collect();
    assert!(cores.len() == 1 && cores[0].id() < 700, "{cores:?}");
    cores[0]
}

/// `attr.type` and `attr.config`.
pub fn encode(pfm: &Pfm, event: &str) -> Result<(u32, u64), ErrorKind> {
    pfm.encode(event).map(|encoding| (encoding.attr().type_, encoding.attr().config)).map_err(|error| error.kind())
}

/// The `exclude_` bits that an event gets, by name.
#[track_caller]
pub fn excluded(pfm: &Pfm, event: &str) -> String {
    let attr = *pfm.encode(event).unwrap().attr();
    let bits = [
        (attr.exclude_user, "user"),
        (attr.exclude_kernel, "kernel"),
        (attr.exclude_hv, "hv"),
        (attr.exclude_idle, "idle"),
        (attr.exclude_host, "host"),
        (attr.exclude_guest, "guest"),
    ];
    Vec::from_iter(bits.iter().filter(|bit| bit.0).map(|bit| bit.1)).join(" ")
}

pub fn listed(pmu: Pmu<'_>) -> Vec<&str> {
    pmu.events().map(|event| event.name()).collect()
}
