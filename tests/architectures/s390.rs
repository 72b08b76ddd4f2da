use libpfm::{ErrorKind, Pfm};
use serde_json::{Value, json};

use crate::support::answers::{core, encode, listed, summary};
use crate::support::models::host_with_files;

fn files(machine: u16, versions: &str) -> Value {
    json!({
        "/proc/sysinfo": format!("Manufacturer:         IBM\nType:                 {machine}\n"),
        "/proc/service_levels": format!("CPU-MF: Counter facility: version={versions} authorization=002f\n"),
    })
}

fn partition(files: Value) -> Pfm {
    let counters = json!({"type": "8", "format/event": "config:0-63", "events/NEW_COUNTER": "event=0x0123"});
    let devices =
        json!({"cpum_cf": counters, "cpum_sf": {"type": "4"}, "pai_crypto": {"type": "9"}, "pai_ext": {"type": "10"}});
    host_with_files("s390x", files, devices)
}

#[test]
fn the_kernels_names_are_not_listed_a_second_time() {
    for (machine, versions, events) in [(2097, "1.1", 46), (2964, "1.4", 84), (8561, "3.6", 85), (9175, "3.8", 105)] {
        let pfm = partition(files(machine, versions));
        let pmu = core(&pfm);
        assert_eq!((pmu.name(), listed(pmu).len(), pmu.fixed_counters() as usize), ("cpum_cf", events, events));
    }
}

#[test]
fn the_basic_counters_are_there_whatever_the_version() {
    for files in [json!({}), files(3931, "2.7"), files(3931, "4.9"), files(3931, "unreadable")] {
        let pfm = partition(files);
        assert!(listed(core(&pfm)).contains(&"CPU_CYCLES"));
        assert_eq!(encode(&pfm, "INSTRUCTIONS"), Ok((8, 0x1)));
    }
}

#[test]
fn cpuinfo_alone_gives_the_generation() {
    let cpuinfo = "processor 0: version = FF,  identification = 012345,  machine = 3931\n";
    let pfm = partition(json!({"/proc/cpuinfo": cpuinfo}));
    assert!(listed(core(&pfm)).contains(&"NNPA_INVOCATIONS"));
    assert_eq!(encode(&pfm, "ECC_FUNCTION_COUNT"), Ok((8, 0x50)));
}

#[test]
fn a_later_machine_has_the_counters_that_its_device_lists() {
    let pfm = partition(files(9999, "3.9"));
    assert_eq!(encode(&pfm, "cpum_cf::NEW_COUNTER"), Ok((8, 0x123)));
    assert_eq!(encode(&pfm, "NNPA_INVOCATIONS"), Err(ErrorKind::NotFound));
}

#[test]
fn activity_counters_go_to_their_own_devices() {
    let pfm = partition(files(3931, "3.7"));
    assert_eq!(encode(&pfm, "KM_DEA"), Ok((9, 0x1001)));
    assert_eq!(encode(&pfm, "pai_ext::NNPA_ADD"), Ok((10, 0x1801)));
}

#[test]
fn a_raw_code_in_a_list_is_a_counter_unless_the_sampler_has_it() {
    let pfm = partition(files(8561, "3.6"));
    assert_eq!(
        summary(&pfm, "{r1,cycles},rb0000"),
        [(0, 0, "cpum_cf", 8, 1), (1, 0, "-", 0, 0), (2, 2, "-", 4, 0xb0000)]
    );
}
