//! libpfm4's habits on an Intel core whose list is changed through `LIBPFM_EVENT_PATH`.

use libpfm::{ErrorKind, Layer, Pfm};
use serde_json::json;

use crate::folders::{folder, linux, load, load_cleanly};
use crate::support::answers::{core, refusal, words};
use crate::support::models::{INTEL, x86};

fn listing(pfm: &Pfm) -> Vec<String> {
    let mut rows = Vec::new();
    for event in core(pfm).events() {
        let row = |it: libpfm::Attribute| format!("{event:?}:{} {:#x} {}", it.name(), it.code(), it.is_default());
        rows.extend(event.attributes(Layer::Raw).map(row));
        rows.push(format!("{event:?} {:#x} {}", event.code(), event.description()));
    }
    rows
}

#[test]
fn a_core_that_is_compiled_again_lists_the_same() {
    let unchanged = folder("habits-same", &[("a.pfm", "describe intel/*\n  INST_RETIRED:NOP \"No-ops\"\n")]);
    for model in [0xaa, 0xcc, 0xdd, 0x7a] {
        let [built_in, again] = [&[][..], &[&*unchanged]].map(|path| load(x86(INTEL, 6, model, 0), &["cpu"], path));
        assert!(listing(&built_in).iter().any(|row| row.contains("::OFFCORE_RESPONSE_1")));
        assert_eq!(listing(&built_in), listing(&again));
    }
}

#[test]
fn habits_follow_a_vendors_newer_file() {
    let events = json!([
        {"EventName": "UOPS_ISSUED.ANY", "EventCode": "0xaf", "UMask": "0x3"},
        {"EventName": "OCR.DEMAND_DATA_RD.NEW", "EventCode": "0xB7", "UMask": "0x1", "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x20001"},
    ]);
    let folder = linux("habits-newer", "x86", "GenuineIntel-6-AF", events);
    let pfm = load_cleanly(x86(INTEL, 6, 0xaf, 0), &["cpu"], &[&folder]);
    assert_eq!(words(&pfm, "OCR1:DEMAND_DATA_RD_NEW").1, [0x2b7, 0x20001, 0, 0]);
    assert_eq!(words(&pfm, "OCR.DEMAND_DATA_RD.L3_MISS").1, [0x1b7, 0x3f_bfc0_0001, 0, 0]);
    assert_eq!(words(&pfm, "MEM_UOPS_RETIRED:LOAD_LATENCY:ldlat=7").1, [0x5d0, 7, 0, 0]);
    assert_eq!(words(&pfm, "UOPS_ISSUED").1, [0x3af, 0, 0, 0]);
}

#[test]
fn a_users_core_can_have_habits() {
    let text = "pmu acme type=core encoder=intel modifiers=intel:k,u plm=user,kernel \"Acme\"\n  match family=21 names=acme\n\
                names acme\n  UOPS_ISSUED.ALL 0x2af\n  UOPS_ISSUED.SOME 0x1af\n\
                habits acme from=adl_glc\n  rename UOPS_ISSUED:ANY UOPS_ISSUED:ALL\n";
    let load_text = |name, text: &str| load(x86(INTEL, 21, 5, 0), &["cpu"], &[&folder(name, &[("a.pfm", text)])]);
    let pfm = load_text("habits-own", text);
    assert_eq!((pfm.warnings(), words(&pfm, "UOPS_ISSUED").1[0]), (&[][..], 0x2af));
    assert_eq!(refusal(&pfm, "OCR0:0x10001"), ErrorKind::NotFound);
    for (right, wrong, message) in [
        ("habits acme", "habits acne", "no PMU is named `acne`"),
        ("adl_glc", "adl", "no table is named `adl`"),
        (" from=adl_glc", "", "expected `habits PMU... from="),
        ("UOPS_ISSUED:ALL", "UOPS_ISSUED", "expected two events"),
        ("rename", "alias", "not `alias`"),
    ] {
        let warnings = load_text("habits-wrong", &text.replace(right, wrong)).warnings().join("\n");
        assert!(warnings.contains(message), "{warnings}");
    }
}
