//! Which kind of core a metric without a prefix is for.

use libpfm::{Host, Options, Pfm};
use serde_json::json;

use crate::loading::load;
use crate::support::hosts::{detect, host};

pub const A53: u32 = 0xd03;
const A55: u32 = 0xd05;
pub const A72: u32 = 0xd08;
const A76: u32 = 0xd0b;
const A78: u32 = 0xd41;
const X1: u32 = 0xd44;
const A520: u32 = 0xd80;
const A720: u32 = 0xd81;
const X4: u32 = 0xd82;
const UNKNOWN: u32 = 0xdff;

/// A board with one CPU of each of these parts. The device of CPU n has the type 8 + n.
pub fn board(parts: &[u32], capacities: &[u32]) -> Pfm {
    let (mut snapshot, mut cpuinfo) = (json!({"arch": "aarch64"}), String::new());
    for (cpu, part) in parts.iter().enumerate() {
        cpuinfo += &format!("processor : {cpu}\nCPU implementer : 0x41\nCPU part : {part:#x}\n\n");
        snapshot["devices"][format!("armv8_pmuv3_{cpu}")] =
            json!({"type": (8 + cpu).to_string(), "cpus": cpu.to_string()});
    }
    snapshot["files"]["/proc/cpuinfo"] = cpuinfo.into();
    snapshot["files"]["/sys/devices/system/cpu/online"] = format!("0-{}", parts.len() - 1).into();
    for (cpu, capacity) in capacities.iter().enumerate() {
        snapshot["files"][format!("/sys/devices/system/cpu/cpu{cpu}/cpu_capacity")] = capacity.to_string().into();
    }
    detect(&snapshot)
}

fn names(pfm: &Pfm) -> Vec<&str> {
    pfm.cores().unwrap().into_iter().map(|pmu| pmu.name()).collect()
}

#[test]
fn ipc_counts_on_the_big_core_and_the_search_order_stays() {
    let pfm = host("arm-biglittle-rk3588");
    assert_eq!(load(&pfm, &[]).events("ipc"), [(9, 0x08), (9, 0x11)]);
    assert_eq!(load(&pfm, &[]).events("arm_ac55::ipc"), [(8, 0x08), (8, 0x11)]);
    assert_eq!(pfm.encode("INST_RETIRED").unwrap().attr().type_, 8);
    assert_eq!(names(&host("intel-adl")), ["adl_glc", "adl_grt"]);
}

#[test]
fn the_biggest_core_is_found_without_the_kernels_word() {
    let boards: [(&[u32], usize); 9] = [
        (&[A55, A76], 1),
        (&[A76, A55], 0),
        (&[A72, A53], 0),
        (&[A55, A76, X1], 2),
        (&[X1, A78, A55], 0),
        (&[A720, A520], 0),
        (&[A520, A720, X4], 2),
        (&[UNKNOWN, A55], 0),
        (&[A520, UNKNOWN], 1),
    ];
    for (parts, cpu) in boards {
        assert_eq!(load(&board(parts, &[]), &[]).events("PAPI_TOT_INS"), [(8 + cpu as u32, 0x08)], "{parts:x?}");
    }
}

#[test]
fn the_kernels_capacities_decide_and_a_snapshot_keeps_them() {
    let pfm = board(&[X1, A76, A55], &[1024, 700, 160]);
    assert_eq!(names(&pfm), ["arm_x1", "arm_ac76", "arm_ac55"]);
    let copy = Pfm::with(Host::from_snapshot(pfm.host().to_snapshot().as_bytes()).unwrap(), &Options::default());
    assert_eq!(names(&copy), names(&pfm));
    // Equal figures, or figures for some cores only, say nothing.
    for capacities in [&[1024, 1024][..], &[400]] {
        assert_eq!(names(&board(&[A55, A76], capacities)), ["arm_ac76", "arm_ac55"]);
    }
}
