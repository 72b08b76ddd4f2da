//! Small hosts that a test puts together from a processor's ids and a few devices.

use libpfm::Pfm;
use serde_json::{Value, json};

use super::hosts::detect;

pub const INTEL: &str = "GenuineIntel";
pub const AMD: &str = "AuthenticAMD";

/// The `type` of the first device of [`with_devices`]. The others count on from it.
pub const FIRST_TYPE: u32 = 20;

pub fn x86(vendor: &str, family: u16, model: u16, stepping: u16) -> Value {
    let leaves = json!({"a": ["8300805", "0", "f", "8604"]});
    let cpuid = json!({"vendor": vendor, "family": family, "model": model, "stepping": stepping, "leaves": leaves});
    json!({"arch": "x86_64", "cpuid": cpuid})
}

pub fn with_cpuinfo(arch: &str, cpuinfo: impl AsRef<str>) -> Value {
    json!({"arch": arch, "files": {"/proc/cpuinfo": cpuinfo.as_ref()}})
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

/// Gives a snapshot these devices, of which the nth serves CPU n.
pub fn with_devices(mut snapshot: Value, devices: &[impl AsRef<str>]) -> Value {
    snapshot["devices"] = json!({"software": {"type": "1"}});
    for (at, device) in (0..).zip(devices) {
        snapshot["devices"][device.as_ref()] = json!({"type": (FIRST_TYPE + at).to_string(), "cpus": at.to_string()});
    }
    // Without formats, it would be the legacy driver's.
    if snapshot["arch"] == "riscv64" && snapshot["devices"]["cpu"].is_object() {
        snapshot["devices"]["cpu"]["format/event"] = json!("config:0-47");
    }
    snapshot
}

pub fn host_with_devices(snapshot: Value, devices: &[&str]) -> Pfm {
    detect(&with_devices(snapshot, devices))
}

/// A host with these files, these devices and the software device.
pub fn host_with_files(arch: &str, files: Value, mut devices: Value) -> Pfm {
    devices["software"] = json!({"type": "1"});
    detect(&json!({"arch": arch, "files": files, "devices": devices}))
}

/// A host whose one hardware device is `cpu`.
pub fn host_with_cpuinfo(arch: &str, cpuinfo: &str) -> Pfm {
    host_with_files(
        arch,
        json!({"/proc/cpuinfo": cpuinfo}),
        json!({"cpu": {"type": "4", "format/event": "config:0-47"}}),
    )
}
