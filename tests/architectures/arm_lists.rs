//! Event lists on Arm, where each device has a type and CPUs of its own.

use libpfm::{Host, Layer, Levels, Options, Pfm};
use serde_json::{Value, json};

use crate::support::answers::summary;
use crate::support::hosts::detect;
use crate::support::models::{arm_core, with_cpuinfo, with_devices};

const A55: (u64, u64) = (0x41, 0xd05);
const A76: (u64, u64) = (0x41, 0xd0b);
const ORYON: (u64, u64) = (0x51, 0x001);

/// One CPU for each of these cores, with the devices `pmu0`, `pmu1` and so on, of the types from 20.
fn board(cores: &[(u64, u64)]) -> Value {
    let cpuinfo = String::from_iter((0..).zip(cores).map(|(cpu, core)| arm_core(cpu, core.0, core.1)));
    with_devices(with_cpuinfo("aarch64", cpuinfo), &Vec::from_iter((0..cores.len()).map(|cpu| format!("pmu{cpu}"))))
}

#[test]
fn a_core_with_two_devices_counts_on_both() {
    for (core, named) in [(ORYON, "qcom_oryon::INST_RETIRED"), (A76, "arm_ac76::INST_RETIRED")] {
        let pfm = detect(&board(&[core, core]));
        for list in ["INST_RETIRED", named, "r8"] {
            assert_eq!(summary(&pfm, list), [(0, 0, "pmu0", 20, 8), (0, 1, "pmu1", 21, 8)], "{list}");
        }
        assert_eq!(summary(&pfm, "cycles"), [(0, 0, "pmu0", 0, 20 << 32), (0, 1, "pmu1", 0, 21 << 32)]);
        assert_eq!(summary(&pfm, "20:8"), [(0, 0, "pmu0", 20, 8)]);
    }
}

#[test]
fn a_further_device_gets_only_the_events_of_its_own_kind_of_core() {
    let pfm = detect(&board(&[A76, A55, A76]));
    let devices = |list| Vec::from_iter(summary(&pfm, list).into_iter().map(|counter| counter.2));
    assert_eq!(devices("arm_ac76::INST_RETIRED"), ["pmu0", "pmu2"]);
    assert_eq!(devices("arm_ac55::INST_RETIRED"), ["pmu1"]);
    assert_eq!(devices("INST_RETIRED"), ["pmu1", "pmu0", "pmu2"]);
}

#[test]
fn generic_and_named_events_share_a_group_where_all_cores_are_alike() {
    let leaders = |cores: &[_]| {
        let pfm = detect(&board(cores));
        Vec::from_iter(summary(&pfm, "{instructions,L1D_CACHE,r11,cs}").into_iter().map(|counter| counter.1))
    };
    assert_eq!(leaders(&[A76]), [0; 4]);
    assert_eq!(leaders(&[A55, A76]), [0, 1, 0, 1, 0, 1, 6]);
}

#[test]
fn before_linux_6_6_a_generic_event_is_each_devices_own() {
    let on = |release: &str| {
        let mut snapshot = board(&[A55, A76]);
        snapshot["files"]["/proc/sys/kernel/osrelease"] = json!(release);
        for device in ["pmu0", "pmu1"] {
            snapshot["devices"][device]["format/event"] = json!("config:0-15");
            snapshot["devices"][device]["events/cpu_cycles"] = json!("event=0x0011");
        }
        // The release must outlast a copy, but not the words after its numbers.
        let copy = detect(&snapshot).host().to_snapshot();
        assert!(!copy.contains("private"));
        Pfm::with(Host::from_snapshot(copy.as_bytes()).unwrap(), &Options::default())
    };
    for old in ["5.10.160-private", "6.5.0"].map(on) {
        assert_eq!(summary(&old, "cycles"), [(0, 0, "pmu0", 20, 0x11), (0, 1, "pmu1", 21, 0x11)]);
        assert_eq!(summary(&old, "pmu1/cycles/"), [(0, 0, "pmu1", 21, 0x11)]);
        // The devices lack this one. It is left for the kernel to refuse, rather than counted on some CPUs only.
        assert_eq!(summary(&old, "bus-cycles")[0], (0, 0, "pmu0", 0, 20 << 32 | 6));
    }
    for new in ["6.6.0", "6.12.1-private", "7.0", ""].map(on) {
        assert_eq!(summary(&new, "cycles"), [(0, 0, "pmu0", 0, 20 << 32), (0, 1, "pmu1", 0, 21 << 32)]);
    }
}

#[test]
fn a_snapshot_with_a_release_and_no_devices_still_has_perf_events() {
    let pfm = detect(&json!({"arch": "aarch64", "files": {"/proc/sys/kernel/osrelease": "6.1.0"}}));
    assert!(pfm.supports(Layer::PerfEvent));
}

fn with_spe() -> Pfm {
    let mut snapshot = board(&[A76]);
    snapshot["devices"]["arm_dsu_0"] = json!({"type": "31", "cpumask": "0"});
    snapshot["devices"]["arm_spe_0"] = json!({
        "type": "30", "cpumask": "0-1", "format/ts_enable": "config:0", "format/inv_data_src_filter": "config4:0-63",
    });
    detect(&snapshot)
}

#[test]
fn statistical_profiling_follows_a_task() {
    let pfm = with_spe();
    let counters = pfm.event_list("arm_spe/ts_enable=1/,arm_dsu/config=1/", Levels::default()).unwrap();
    let scopes = counters.iter().map(|counter| (counter.is_system_wide, &counter.cpus[..]));
    assert_eq!(Vec::from_iter(scopes), [(false, &[0, 1][..]), (true, &[0])]);
}

#[test]
fn a_term_may_fill_config4() {
    let pfm = with_spe();
    for (text, config4) in [("arm_spe/inv_data_src_filter=1/", 1), ("arm_spe/inv_data_src_filter=1,config4=6/", 7)] {
        let encoding = pfm.encode(text).unwrap();
        assert_eq!((encoding.attr().config4, encoding.required_attr_size()), (config4, 144), "{text}");
        assert!(pfm.encode_raw(text, Levels::default()).is_err(), "{text}");
        let decoded = pfm.decode(encoding.attr());
        assert_eq!(pfm.encode(&decoded[0].text).unwrap().attr(), encoding.attr());
    }
}
