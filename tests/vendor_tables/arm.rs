//! Arm's own files in `LIBPFM_EVENT_PATH`, in both of their layouts.

use std::path::{MAIN_SEPARATOR, Path};

use libpfm::{ErrorKind, Pfm};
use serde_json::{Value, json};

use crate::folders::{folder, load, load_cleanly};
use crate::support::answers::{core, encode, excluded, listed, pmu_and_config};
use crate::support::models::{INTEL, arm_core, with_cpuinfo, x86};

const UNKNOWN: u64 = 0xdfe;
const DEVICES: [&str; 2] = ["armv8_pmuv3_0", "armv8_pmuv3_1"];

fn board(parts: &[u64]) -> Value {
    with_cpuinfo("aarch64", String::from_iter((0..).zip(parts).map(|(cpu, part)| arm_core(cpu, 0x41, *part))))
}

fn on(parts: &[u64], folder: &Path) -> Pfm {
    load_cleanly(board(parts), &DEVICES[..parts.len()], &[folder])
}

fn data(part: u64, events: Value) -> String {
    json!({"_type": "Events", "cpuid": format!("0x41{part:x}"), "cpu": "Cortex-A999", "counters": 20, "events": events})
        .to_string()
}

fn telemetry(part: u64, events: Value) -> String {
    let product = json!({"product_name": "C9 Ultra", "implementer": "0x41", "part_num": format!("{part:#x}")});
    json!({"product_configuration": product, "events": events, "metrics": {"ipc": {"formula": "A / B"}}}).to_string()
}

/// The events that the unknown core has beyond the architecture's, and the warnings without their folders.
fn read(name: &str, files: &[(&str, String)]) -> (Vec<String>, Vec<String>) {
    let folder = folder(name, files);
    let pfm = load(board(&[UNKNOWN]), &DEVICES[..1], &[&folder]);
    let events = core(&pfm).events().skip(7).map(|event| format!("{} {:#x}", event.name(), event.code()));
    let warnings =
        pfm.warnings().iter().map(|warning| warning.replace(&format!("{}{MAIN_SEPARATOR}", folder.display()), ""));
    (events.collect(), warnings.collect())
}

#[test]
fn an_unknown_core_with_a_file_gets_a_pmu_and_its_events() {
    let events = json!([{"name": "NEW_THING", "code": 4660, "description": "Things\nthat are new"}, {"code": 192}]);
    let pfm = on(&[UNKNOWN], &folder("arm-data", &[("new.json", data(UNKNOWN, events))]));
    assert_eq!((core(&pfm).name(), core(&pfm).counters()), ("arm_cortex_a999", 20));
    assert_eq!(encode(&pfm, "new_thing"), Ok((20, 0x1234)));
    assert_eq!(excluded(&pfm, "NEW_THING:u"), "kernel hv guest");
    assert_eq!(pfm.find("NEW_THING").unwrap().description(), "Things that are new");
    assert_eq!(listed(core(&pfm))[5..], ["CPU_CYCLES", "BR_PRED", "NEW_THING"]);
}

#[test]
fn a_checkout_serves_each_kind_of_core_and_so_does_a_part_of_it() {
    let files = [
        ("data/pmu/cpu/family/big.json", telemetry(UNKNOWN, json!({"BIG": {"code": "0x00AB", "title": "Big things"}}))),
        ("data/pmu/cpu/family/little.json", telemetry(0xd80, json!({"LITTLE": {"code": "0x8123"}}))),
        ("data/pmu/cpu/family/other.json", telemetry(0xd81, json!({"OTHER": {"code": "none"}}))),
        ("data/pmu/cmn/mesh.json", json!({"product_configuration": {}, "events": {}, "components": []}).to_string()),
        ("data/schema/cpu.json", json!({"$defs": {"product_configuration": {}}}).to_string()),
        ("cpus.json", json!({"_type": "CPUs", "cpus": [{"cpuid": "0x41dfe"}]}).to_string()),
        ("pmu/common.json", json!({"_type": "Events", "cpu": "common ARMv9.0", "events": []}).to_string()),
    ];
    let checkout = folder("arm-checkout", &files);
    for folder in [checkout.clone(), checkout.join("data/pmu/cpu/family")] {
        let pfm = on(&[0xd80, UNKNOWN], &folder);
        assert_eq!(core(&pfm).name(), "arm_c9_ultra");
        assert_eq!(pmu_and_config(&pfm, "BIG"), Ok(("arm_c9_ultra", 0xab)));
        assert_eq!(pmu_and_config(&pfm, "LITTLE"), Ok(("arm_ac520", 0x8123)));
        assert_eq!(pmu_and_config(&pfm, "arm_ac520::L2D_CACHE"), Ok(("arm_ac520", 0x16)));
        assert_eq!(encode(&pfm, "arm_ac520::BIG"), Err(ErrorKind::NotFound));
        // A cluster may have other architectures too.
        load_cleanly(x86(INTEL, 6, 0x8f, 0), &["cpu"], &[&folder]);
    }
}

#[test]
fn a_file_adds_to_a_known_core_and_loses_to_libpfm4() {
    let events = json!([{"name": "NEW_THING", "code": 0x123}, {"name": "L1D_CACHE", "code": 0x124}]);
    let folder = folder("arm-known", &[("n1.json", data(0xd0c, events.clone())), ("x925.json", data(0xd85, events))]);
    let n1 = on(&[0xd0c], &folder);
    assert_eq!(
        ["NEW_THING", "L1D_CACHE"].map(|name| pmu_and_config(&n1, name)),
        [Ok(("arm_n1", 0x123)), Ok(("arm_n1", 4))]
    );
    // This core has no list of its own, and its device does not list the event.
    assert_eq!(pmu_and_config(&on(&[0xd85], &folder), "NEW_THING"), Ok(("arm_x925", 0x123)));
}

#[test]
fn revisions_add_up_unless_they_contradict_each_other() {
    let revision = |events| telemetry(UNKNOWN, events);
    let files = [
        ("r0.json", revision(json!({"BOTH": {"code": "0x101"}, "MOVED": {"code": "0x102"}}))),
        (
            "r1.json",
            revision(json!({"BOTH": {"code": "0x101"}, "LATE": {"code": "0x103"}, "MOVED": {"code": "0x104"}})),
        ),
    ];
    let (events, warnings) = read("arm-revisions", &files);
    assert_eq!(events, ["BOTH 0x101", "LATE 0x103"]);
    assert_eq!(warnings, ["r1.json: event MOVED: r0.json has the code 0x102 for the same core, so neither is used"]);
}

#[test]
fn a_file_as_people_save_it_reads_as_a_clean_one() {
    let text = "\u{feff}{\r\n\"CPUID\": \" 0X41DFE \",\r\n\"Events\": [{\"Name\": \" A \", \"CODE\": \"0x1F0\", \"colour\": 1}]}\r\n";
    assert_eq!(read("arm-saved", &[("CORE.JSON", text.to_owned())]), (vec!["A 0x1f0".to_owned()], vec![]));
}

#[test]
fn a_wrong_row_is_left_out_with_its_place_and_cause() {
    let rows = [
        (json!({"name": "A"}), "A: it has no code"),
        (json!({"name": "A", "code": 65536}), "A: code is 65536, which is not a number from 0 to 0xffff"),
        (json!({"name": "A", "code": "0011"}), "A: code is \"0011\", which is not a number from 0 to 0xffff"),
        (json!({"name": "A", "code": true}), "A: code is true, which is not a number from 0 to 0xffff"),
        (json!({"name": "A", "cdoe": 1}), "A: unknown key `cdoe`; did you mean code?"),
        (json!({"nmae": "A", "code": 1}), "unknown key `nmae`; did you mean name?"),
        (json!({"name": 7, "code": 1}), "name is 7, which is not a string"),
        (json!({"name": "A B", "code": 1}), "`A B` is not a valid name"),
        (json!({"name": "good", "code": 1}), "good: row 1 has the same name, and is kept"),
        (json!("A"), "expected an object"),
    ];
    for (row, cause) in rows {
        let (events, warnings) =
            read("arm-row", &[("a.json", data(UNKNOWN, json!([{"name": "GOOD", "code": 256}, row])))]);
        assert_eq!((events, warnings), (vec!["GOOD 0x100".to_owned()], vec![format!("a.json: row 2: {cause}")]));
    }
    let twice = telemetry(UNKNOWN, json!({"A": {"code": "0x100"}, "B": {"code": "0x101"}})).replace("\"B\":", "\"A\":");
    assert_eq!(
        read("arm-row", &[("a.json", twice)]).1,
        ["a.json: event A: another event has the same name, and is kept"]
    );
}

#[test]
fn a_wrong_file_is_left_out_with_its_cause() {
    let (list, keyed) =
        (data(UNKNOWN, json!([{"name": "A", "code": 256}])), telemetry(UNKNOWN, json!({"A": {"code": 256}})));
    let files = [
        (list[..list.len() - 9].to_owned(), "EOF while parsing"),
        (list.replace("0x41dfe", "0xdfe"), "cpuid is 0xdfe, which has no implementer"),
        (list.replace("0x41dfe", "0x410fdfe0"), "write the core's implementer and part"),
        (json!({"events": [{"name": "A", "code": 256}]}).to_string(), "it has no cpuid"),
        (list.replace("\"events\"", "\"event\""), "did you mean events?"),
        (list.replace("\"events\"", "\"rows\""), "expected the core's events"),
        (list.replace(":20", ":99"), "counters is 99"),
        (keyed.replace("part_num", "part"), "it has no part_num"),
        (keyed.replace("\"0x41\"", "\"Arm\""), "implementer is \"Arm\""),
    ];
    for (text, cause) in files {
        let (events, warnings) = read("arm-file", &[("a.json", text)]);
        let is_told = matches!(&warnings[..], [only] if only.starts_with("a.json: ") && only.contains(cause));
        assert!(events.is_empty() && is_told, "{cause}: {events:?} {warnings:?}");
    }
}
