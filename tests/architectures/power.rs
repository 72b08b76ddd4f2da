use libpfm::{ErrorKind, Pfm};
use serde_json::json;

use crate::support::answers::{core, encode, excluded, listed};
use crate::support::models::{host_with_cpuinfo, host_with_files};

fn power(version: u16) -> Pfm {
    host_with_cpuinfo(
        "ppc64le",
        &format!("processor\t: 0\ncpu\t\t: POWER9\nrevision\t: 2.0 (pvr {version:04x} 0200)\n"),
    )
}

#[test]
fn a_processor_with_its_predecessors_table_gets_that_pmu() {
    for (version, predecessor, name) in [(0x82, 0x80, "power10"), (0x66, 0x4b, "power8")] {
        let (pfm, original) = (power(version), power(predecessor));
        assert_eq!(core(&pfm).name(), name);
        assert_eq!(listed(core(&pfm)), listed(core(&original)));
    }
}

#[test]
fn where_the_kernels_code_differs_libpfm4s_stands() {
    assert_eq!(encode(&power(0x4e), "PM_CYC"), Ok((4, 0x1001e)));
}

#[test]
fn a_later_processor_has_the_events_of_the_instruction_set() {
    for (pfm, name) in [(power(0x83), "power12"), (power(0x84), "power_generic")] {
        assert_eq!(core(&pfm).name(), name);
        assert_eq!(encode(&pfm, "PM_CYC"), Ok((4, 0x600f4)));
        assert_eq!(encode(&pfm, "PM_INST_CMPL"), Ok((4, 0x500fa)));
        assert_eq!(encode(&pfm, "PM_BR_CMPL"), Err(ErrorKind::NotFound));
        assert_eq!(excluded(&pfm, "PM_CYC:u"), "kernel hv guest");
    }
}

#[test]
fn an_unrelated_processor_has_none() {
    let (cell, pa6t, e6500) = (0x70, 0x90, 0x8040);
    for pfm in [power(cell), power(pa6t), power(e6500)] {
        assert_eq!(core(&pfm).name(), "power_generic");
        assert_eq!(encode(&pfm, "PM_CYC"), Err(ErrorKind::NotFound));
    }
}

#[test]
fn a_torrent_hub_is_no_core() {
    let pfm = host_with_files("ppc64", json!({"/proc/device-tree/hfi-iohub@3/name": "hfi-iohub"}), json!({}));
    assert!(pfm.pmus().any(|pmu| pmu.name() == "power_torrent"));
    assert_eq!(core(&pfm).name(), "power_generic");
}
