//! Arm cores without a published list, which have what the architecture and their device guarantee.

use libpfm::metrics::Metrics;
use libpfm::{ErrorKind, Levels, Pfm};
use serde_json::{Value, json};

use crate::support::answers::{core, encode, excluded, listed, pmu_and_config, summary};
use crate::support::hosts::detect;
use crate::support::models::{arm_core, with_cpuinfo, with_devices};

const ORYON: (u64, u64) = (0x51, 0x001);
/// How many events every core has.
const ARCHITECTURAL: usize = 7;

/// One CPU for each of these cores, with the devices `pmu0`, `pmu1` and so on, of the types from 20.
fn board(cores: &[(u64, u64)]) -> Value {
    let cpuinfo = String::from_iter((0..).zip(cores).map(|(cpu, core)| arm_core(cpu, core.0, core.1)));
    let devices = Vec::from_iter((0..cores.len()).map(|cpu| format!("pmu{cpu}")));
    let mut snapshot = with_devices(with_cpuinfo("aarch64", cpuinfo), &devices);
    for device in devices {
        let files = &mut snapshot["devices"][device];
        files["format/event"] = json!("config:0-15");
        for (name, code) in [("cpu_cycles", 0x11), ("br_retired", 0x21), ("l2d_cache", 0x16), ("sample_pop", 0x4000)] {
            files[format!("events/{name}")] = json!(format!("event={code:#06x}"));
        }
    }
    snapshot
}

#[test]
fn a_known_core_has_its_name_and_the_common_events_of_its_device() {
    let cores = [
        (ORYON, "qcom_oryon"),
        ((0x51, 0x800), "qcom_kryo2xx_gold"),
        ((0x51, 0x801), "qcom_kryo2xx_silver"),
        ((0x51, 0x802), "qcom_kryo3xx_gold"),
        ((0x51, 0x803), "qcom_kryo3xx_silver"),
        ((0x51, 0x804), "qcom_kryo4xx_gold"),
        ((0x51, 0x805), "qcom_kryo4xx_silver"),
        ((0x48, 0xd02), "arm_hip09"),
        ((0x48, 0xd06), "arm_hip12"),
        ((0x4e, 0x003), "arm_denver"),
        ((0x4e, 0x004), "arm_carmel"),
        ((0x41, 0xd85), "arm_x925"),
        ((0x41, 0xd87), "arm_ac725"),
        ((0x70, 0x663), "arm_generic"),
    ];
    for (id, name) in cores {
        let pfm = detect(&board(&[id]));
        let pmu = core(&pfm);
        assert_eq!((pmu.name(), pmu.event_count()), (name, ARCHITECTURAL + 3));
        assert_eq!(listed(pmu)[ARCHITECTURAL..], ["L2D_CACHE", "BR_RETIRED", "SAMPLE_POP"]);
        for text in ["BR_RETIRED".to_owned(), format!("{name}::br_retired")] {
            assert_eq!(encode(&pfm, &text), Ok((20, 0x21)));
            assert_eq!(pfm.find(&text).unwrap().index(), pmu.events().nth(ARCHITECTURAL + 1).unwrap().index());
        }
        assert_eq!(encode(&pfm, "L3D_CACHE"), Err(ErrorKind::NotFound));
        assert!(pmu.validate().is_empty(), "{name}");
    }
}

#[test]
fn they_are_events_like_the_others() {
    let pfm = detect(&board(&[ORYON]));
    assert_eq!(excluded(&pfm, "L2D_CACHE:u"), "kernel hv guest");
    assert_eq!(
        pfm.encode_raw("L2D_CACHE:u", Levels::default()).unwrap().to_string(),
        "qcom_oryon::L2D_CACHE:k=0:u=1:hv=0"
    );
    assert!(pfm.find("BR_RETIRED").unwrap().description().starts_with("Completed branches"));
    assert!(pfm.decode(pfm.encode("pmu0/event=0x21/").unwrap().attr())[0].text.contains("BR_RETIRED"));
    let has = |preset| Metrics::new(&pfm).definition(preset).is_ok();
    assert_eq!(["PAPI_BR_INS", "PAPI_L2_TCA", "PAPI_BR_MSP"].map(has), [true, true, false]);
}

#[test]
fn a_name_with_another_code_than_the_architectures_is_not_listed() {
    let mut snapshot = board(&[ORYON]);
    snapshot["devices"]["pmu0"]["events/l2d_cache"] = json!("event=0x99");
    let pfm = detect(&snapshot);
    assert_eq!(listed(core(&pfm))[ARCHITECTURAL..], ["BR_RETIRED", "SAMPLE_POP"]);
    assert_eq!(encode(&pfm, "l2d_cache"), Ok((20, 0x99)));
}

#[test]
fn a_bare_name_goes_to_the_biggest_core_that_has_it() {
    let with_little = |little, big| -> Pfm {
        let mut snapshot = board(&[little, big]);
        snapshot["devices"]["pmu0"]["events/l3d_cache"] = json!("event=0x002b");
        detect(&snapshot)
    };
    let machines = [
        (with_little((0x41, 0xd80), (0x41, 0xd85)), "arm_ac520", "arm_x925"),
        (with_little((0x41, 0xd80), (0x41, 0xdfe)), "arm_ac520", "arm_generic"),
        (with_little((0x51, 0x805), (0x51, 0x804)), "qcom_kryo4xx_silver", "qcom_kryo4xx_gold"),
    ];
    for (pfm, little, big) in machines {
        assert_eq!(core(&pfm).name(), big);
        assert_eq!(pmu_and_config(&pfm, "L2D_CACHE"), Ok((big, 0x16)));
        assert_eq!(pmu_and_config(&pfm, "L3D_CACHE"), Ok((little, 0x2b)));
    }
}

#[test]
fn they_count_on_each_device_of_their_core() {
    let pfm = detect(&board(&[ORYON, ORYON]));
    for list in ["BR_RETIRED", "qcom_oryon::BR_RETIRED"] {
        assert_eq!(summary(&pfm, list), [(0, 0, "pmu0", 20, 0x21), (0, 1, "pmu1", 21, 0x21)], "{list}");
    }
}
