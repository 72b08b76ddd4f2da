//! Apple's cores under macOS, from the built-in lists.

use libpfm::{ExportFormat, Levels, PlanRequest, System, Verdict};
use serde_json::json;

use crate::support::answers::core;
use crate::support::hosts::detect;
use crate::{assert_refused, model, words};

fn code(pfm: &libpfm::Pfm, event: &str) -> u64 {
    pfm.encode_raw(event, Levels::default()).unwrap().codes()[0]
}

#[test]
fn each_generation_has_its_own_numbers() {
    let events = ["CORE_ACTIVE_CYCLE", "INST_ALL", "INST_BRANCH", "L1D_CACHE_MISS_LD", "L1I_CACHE_MISS_DEMAND"];
    for (name, codes) in [
        ("m1", [0x02, 0x8c, 0x8d, 0xa3, 0xdb]),
        ("m2", [0x02, 0x8c, 0x8d, 0xa3, 0xdb]),
        ("m3", [0x02, 0x8c, 0x8d, 0x5a3, 0x1db]),
        ("m4", [0x11, 0x08, 0x21, 0x5a3, 0x4006]),
        ("m5", [0x11, 0x08, 0x21, 0x5a3, 0x4006]),
    ] {
        let pfm = model(&format!("apple-{name}"));
        assert_eq!((pfm.host().system(), core(&pfm).name()), (System::MacOs, &*format!("apple_{name}")));
        assert_eq!(events.map(|event| code(&pfm, event)), codes, "{name}");
    }
}

#[test]
fn every_event_is_described_passes_the_check_and_exports() {
    for name in ["m1", "m2", "m3", "m4", "m5"] {
        let pfm = model(name);
        assert!(core(&pfm).event_count() >= 60);
        for event in core(&pfm).events() {
            assert!(!event.description().is_empty(), "{event:?}");
            assert_eq!(pfm.check(event.name(), Levels::default()).unwrap()[0].check.verdict, Verdict::Ok, "{event:?}");
            assert_eq!(words(&pfm, event.name()).len(), 8, "{event:?}");
        }
    }
}

#[test]
fn a_family_that_no_table_knows_gets_only_the_fixed_counters() {
    let files =
        json!({"/sysctl/hw.cputype": "0x100000c", "/sysctl/hw.cpusubtype": "2", "/sysctl/hw.cpufamily": "0x1234"});
    let pfm = detect(&json!({"system": "macos", "arch": "arm64", "files": files}));
    assert!(core(&pfm).is_fallback() && pfm.find("FIXED_CYCLES").is_ok() && pfm.find("INST_BRANCH").is_err());
}

#[test]
fn a_word_stands_on_a_counter_that_its_event_may_use() {
    let (m1, m4) = (model("m1"), model("m4"));
    assert_eq!(words(&m1, "INST_BRANCH:u"), [0, 0, 0, 0x2008d, 0, 0, 0, 0]);
    assert_eq!(words(&m1, "INST_BRANCH,L1D_TLB_MISS,INST_ALL,INST_BARRIER"), [0xa1, 0, 0, 0x8d, 0x9c, 0x8c, 0, 0]);
    assert_eq!(words(&m4, "INST_BRANCH:u,branch-misses"), [0x20021, 0x22, 0, 0, 0, 0, 0, 0]);
    assert_refused(&m1, ExportFormat::Kpc, "INST_ALL,INST_LDST", "`INST_LDST`: the events before it take all");
}

#[test]
fn an_earlier_word_moves_to_make_room() {
    let list = "L1D_TLB_MISS,L1D_TLB_FILL,L1I_TLB_FILL,MAP_STALL,MAP_REWIND,INST_BRANCH,INST_BARRIER,INST_ALL";
    let words = words(&model("m1"), list);
    assert!(words[5] == 0x8c && words[3..5].iter().all(|word| [0x8d, 0x9c].contains(word)), "{words:x?}");
    assert!(!words.contains(&0));
}

#[test]
fn a_fixed_counter_takes_a_word_only_to_filter() {
    let m1 = model("m1");
    let export = m1.export(ExportFormat::Kpc, "cycles,FIXED_INSTRUCTIONS").unwrap();
    let counters = Vec::from_iter(export.events.iter().map(|event| event.counter.unwrap().to_string()));
    assert_eq!((export.words, counters), (vec![0; 8], vec!["fixed0".to_owned(), "fixed1".to_owned()]));
    assert_eq!(words(&m1, "cycles:u,FIXED_INSTRUCTIONS:u"), [0x20002, 0, 0, 0, 0, 0x2008c, 0, 0]);
}

#[test]
fn the_kernel_cannot_be_counted() {
    let m1 = model("m1");
    assert_eq!(m1.check("INST_BRANCH:k", Levels::default()).unwrap()[0].check.verdict, Verdict::Miscounts);
    for list in ["INST_BRANCH:k", "INST_BRANCH:u:k"] {
        assert_refused(&m1, ExportFormat::Kpc, list, "count the kernel");
    }
}

#[test]
fn a_plan_follows_the_counters_masks() {
    let runs = |name| model(name).plan(PlanRequest::new().events("INST_ALL,INST_LDST,RETIRE_UOP")).unwrap().runs.len();
    assert_eq!((runs("m1"), runs("m4")), (3, 1));
}

#[test]
fn a_name_of_linuxs_is_explained() {
    let m1 = model("m1");
    let explanation = m1.explain("page-faults", &m1.find("page-faults").unwrap_err()).to_string();
    assert!(explanation.contains("that name is Linux's, and the host runs macOS"), "{explanation}");
}
