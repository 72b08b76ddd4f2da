//! What users wrote for libpfm4's Intel cores, on the later ones. The expected codes are those of Intel's lists.

use std::collections::HashSet;

use libpfm::{AttributeKind, ErrorKind, Layer, Levels, Pfm, Pmu};

use crate::support::answers::{refusal, words};
use crate::support::hosts::host;

const HOSTS: [&str; 10] = ["mtl", "lnl", "arl-h", "ptl", "nvl", "srf", "grr", "cwf", "adl-n", "glp"];

fn intel(name: &str) -> Pfm {
    host(&format!("intel-{name}"))
}

fn cores(pfm: &Pfm) -> impl Iterator<Item = Pmu<'_>> {
    pfm.pmus().filter(|pmu| pmu.is_core() && pmu.name() != "ix86arch")
}

/// Each listed event, by itself and with each of its umasks.
fn listed_strings(pmu: Pmu) -> Vec<String> {
    let mut strings = Vec::new();
    for event in pmu.events() {
        let name = format!("{}::{}", pmu.name(), event.name());
        let umasks = event.attributes(Layer::Raw).filter(|attribute| attribute.kind() == AttributeKind::Umask);
        strings.extend(umasks.map(|umask| format!("{name}:{}", umask.name())));
        strings.push(name);
    }
    strings
}

/// Checks `config` and `config1` in every layer, by the string and by its full name, and that decoding finds a name.
#[track_caller]
fn assert_encodes(pfm: &Pfm, text: &str, config: u64, config1: u64) {
    assert_eq!(words(pfm, text).1, [config, config1, 0, 0], "{text}");
    let (encoding, raw) = (pfm.encode(text).unwrap(), pfm.encode_raw(text, Levels::default()).unwrap());
    assert_eq!(raw.codes(), &[config | 0x53_0000, config1][..if config1 == 0 { 1 } else { 2 }], "{text}");
    let plain = pfm.encode_perf(text, Layer::PerfEvent, Levels::default(), &Default::default()).unwrap();
    assert_eq!(plain.attr(), encoding.attr(), "{text}");
    assert_eq!(pfm.find(text).unwrap().index(), encoding.event().index(), "{text}");
    assert_eq!(pfm.encode(encoding.to_string()).unwrap().attr(), encoding.attr(), "{encoding}");
    let is_named = |decoded: &libpfm::Decoded| decoded.text.contains("::");
    assert!(pfm.decode(encoding.attr()).iter().any(is_named), "{text}");
}

#[test]
fn the_big_cores_take_defaults_numbers_and_thresholds() {
    for pfm in ["mtl", "lnl", "arl", "ptl", "nvl"].map(intel) {
        for (text, config, config1) in [
            ("MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=3", 0x1cd, 3),
            ("mem_trans_retired.load_latency:ldlat=65535", 0x1cd, 65535),
            ("MEM_TRANS_RETIRED:LOAD_LATENCY", 0x1cd, 3),
            ("MEM_TRANS_RETIRED:LOAD_LATENCY_GT_8:ldlat=8", 0x1cd, 8),
            ("UOPS_ISSUED", 0x1ae, 0),
            ("UOPS_ISSUED:c=2", 0x200_01ae, 0),
            ("INST_RETIRED", 0xc0, 0),
            ("INST_RETIRED:0x1", 0x1c0, 0),
            ("CPU_CLK_UNHALTED:0x1", 0x13c, 0),
            ("FRONTEND_RETIRED:0x11", 0x3c6, 0x11),
            ("FRONTEND_RETIRED:LATENCY_GE_8:fe_thres=8", 0x3c6, 0x60_0806),
            ("FRONTEND_RETIRED:LATENCY_GE_8:c=1", 0x100_03c6, 0x60_0806),
            ("FRONTEND_RETIRED:MISP_ANT", 0x2c6, 9),
            ("UOPS_EXECUTED:STALL_CYCLES", 0x180_01b1, 0),
            ("TOPDOWN_M:BAD_SPEC", 0x8100, 0),
        ] {
            assert_encodes(&pfm, text, config, config1);
        }
        for (text, kind) in [
            ("MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=65536", ErrorKind::AttributeValue),
            ("MEM_TRANS_RETIRED:LOAD_LATENCY_GT_8:ldlat=9", ErrorKind::AttributeSet),
            ("MEM_TRANS_RETIRED:STORE_SAMPLE:ldlat=3", ErrorKind::Attribute),
            ("FRONTEND_RETIRED:LATENCY_GE_8:fe_thres=9", ErrorKind::AttributeSet),
            ("UOPS_EXECUTED:STALL_CYCLES:c=2", ErrorKind::AttributeSet),
            ("INST_RETIRED:0x100", ErrorKind::Attribute),
            ("L2_RQSTS", ErrorKind::Umask),
        ] {
            assert_eq!(refusal(&pfm, text), kind, "{text}");
        }
    }
}

#[test]
fn an_old_name_gets_the_new_cores_code() {
    for (name, text, config, config1) in [
        ("mtl", "OCR0:0x10001", 0x12a, 0x10001),
        ("mtl", "OCR1:0x3fbfc00001", 0x12b, 0x3f_bfc0_0001),
        ("lnl", "OCR0:0x10001", 0x12a, 0x10001),
        ("lnl", "OCR1:DEMAND_DATA_RD_L3_MISS", 0x12b, 0x9e7_fa00_0001),
        ("ptl", "OFFCORE_RESPONSE_0:0x9e7fa000002", 0x12a, 0x9e7_fa00_0002),
        ("lnl", "MISC_RETIRED", 0x1e4, 0),
        ("lnl", "XQ", 0x100_012d, 0),
        ("lnl", "L1D_PEND_MISS.FB_FULL", 0x249, 0),
        ("ptl", "FP_ARITH_INST_RETIRED:VECTOR", 0x3cc7, 0),
        ("ptl", "IDQ_UOPS_NOT_DELIVERED:CYCLES_0_UOPS_DELIV_CORE", 0x800_019c, 0),
        ("nvl", "BR_INST_RETIRED:INDIRECT", 0x50c4, 0),
        ("mtl", "MEM_UOPS_RETIRED:LOAD_LATENCY:ldlat=30", 0x5d0, 30),
        ("mtl", "MEM_BOUND_STALLS:IFETCH_L2_HIT", 0x135, 0),
        ("arl-h", "arl_cmt::OCR1:DEMAND_RFO_ANY_RESPONSE", 0x2b7, 0x10002),
        ("adl-n", "OCR1:0x3f84400001", 0x2b7, 0x3f_8440_0001),
        ("srf", "OFFCORE_RESPONSE_1:DEMAND_DATA_RD_L3_MISS", 0x2b7, 0x3f_bfc0_0001),
        ("grr", "TOPDOWN_RETIRING", 0x72, 0),
        ("cwf", "BR_INST_RETIRED:JCC", 0x7c4, 0),
        ("srf", "UOPS_ISSUED", 0xe, 0),
        ("glp", "OFFCORE_RESPONSE_0:0x1000000001", 0x1b7, 0x10_0000_0001),
        ("glp", "DL1", 0x151, 0),
        ("glp", "OFFCORE_RESPONSE_0", 0x1b7, 0x18000),
        ("glp", "OFFCORE_RESPONSE_1:DMND_DATA_RD:DMND_RFO:L2_HIT", 0x2b7, 0x40003),
    ] {
        assert_encodes(&intel(name), text, config, config1);
    }
}

#[test]
fn what_means_something_else_now_is_refused() {
    for (name, text) in [
        // These codes exist, for other things.
        ("lnl", "UOPS_DISPATCHED:PORT_0"),
        ("srf", "MEM_LOAD_UOPS_RETIRED:DRAM_HIT"),
        ("srf", "MEM_BOUND_STALLS:LOAD_DRAM_HIT"),
        // Nova Lake has other registers in the place of the offcore ones.
        ("nvl", "OCR0:0x10001"),
        ("nvl", "nvl_arw::OCR:DEMAND_DATA_RD_ANY_RESPONSE"),
        ("mtl", "OCR0:0x4000000000"),
        ("mtl", "OCR0:DEMAND_DATA_RD_REMOTE_DRAM"),
    ] {
        assert!(matches!(refusal(&intel(name), text), ErrorKind::Attribute | ErrorKind::NotFound), "{text}");
    }
    for (name, text) in [
        ("lnl", "OCR0:0x3fbfc00001"),
        ("ptl", "OCR1:0x10003c0001"),
        ("lnl", "L1D_PEND_MISS:0x2"),
        ("lnl", "CPU_CLK_UNHALTED:0x2"),
        ("mtl", "TOPDOWN:0x2"),
        ("mtl", "MEM_TRANS_RETIRED:0x0"),
        ("srf", "MEM_BOUND_STALLS:0x8"),
    ] {
        let error = intel(name).encode(text).expect_err(text).to_string();
        assert!(error.contains("no such umask bits"), "{text}: {error}");
    }
}

#[test]
fn listings_show_the_habits_and_the_vendors_names_do_not() {
    let pfm = intel("lnl");
    let event = pfm.find("MEM_TRANS_RETIRED").unwrap();
    let attribute = |name| event.attributes(Layer::PerfEvent).find(|attribute| attribute.name() == name).unwrap();
    assert!(attribute("LOAD_LATENCY").is_default() && attribute("LOAD_LATENCY").is_precise());
    assert_eq!(attribute("ldlat").kind(), AttributeKind::Integer);
    assert!(event.pmu().events().any(|event| event.name() == "OCR1"));
    let is_habit = |name: &str| name.starts_with("OCR1") || name.ends_with(".LOAD_LATENCY");
    assert!(!event.pmu().vendor_names().iter().any(|(name, _)| is_habit(name)));
}

#[test]
fn every_listed_string_has_a_full_name_that_encodes_the_same() {
    for pfm in HOSTS.map(intel) {
        for text in cores(&pfm).flat_map(listed_strings) {
            match pfm.encode(&text) {
                Ok(encoding) => assert_eq!(pfm.encode(encoding.to_string()).unwrap().attr(), encoding.attr(), "{text}"),
                Err(error) => assert_eq!((error.kind(), text.matches(':').count()), (ErrorKind::Umask, 2), "{text}"),
            }
        }
    }
}

/// If this fails after an import, the name needs an `omit` row.
#[test]
fn no_habit_takes_a_name_from_a_smaller_core() {
    for pfm in HOSTS.map(intel) {
        let mut seen = HashSet::new();
        for pmu in cores(&pfm) {
            for (name, _) in pmu.vendor_names().into_iter().filter(|(name, _)| seen.insert(name.clone())) {
                assert_eq!(pfm.encode(&name).unwrap().event().pmu().name(), pmu.name(), "{name}");
            }
        }
    }
}
