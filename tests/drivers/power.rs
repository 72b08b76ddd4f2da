//! POWER8 and later.

use libpfm::Verdict::{Miscounts, Refused, Unknown};
use serde_json::json;

use crate::support::hosts::{changed_host, host};
use crate::verdicts::*;

const P8: &str = "ibm-power8";
const P9: &str = "ibm-power9";
const P10: &str = "ibm-power10";

/// Asserts that a group of these codes is refused for a reason that holds `words`, although each opens alone.
#[track_caller]
fn assert_conflict(name: &str, codes: &str, words: &str) {
    let pfm = host(name);
    assert!(checks(&pfm, codes).iter().all(|check| !check.verdict.is_bad()), "{:?}", checks(&pfm, codes));
    assert_verdict(&pfm, &format!("{{{codes}}}"), Refused, words);
}

#[test]
fn a_code_names_its_counter() {
    let pfm = host(P10);
    assert_eq!(["r100fc", "r400f6", "r4080", "r600f4"].map(|code| counters(&pfm, code)), ["1", "4", "1-4", "1-4,6"]);
    assert_ok(&pfm, "{r100fc,r200f0,r300f0,r400f6,instructions,cycles}");
    assert_conflict(P10, "r100fc,r100f8", "among 1 ");
    assert_conflict(P10, "r4080,r4080,r4080,r4080,r4080", "5 counters among 1-4");
    assert_verdict(&pfm, "r500f4", Refused, "only 0x500fa");
    assert_verdict(&pfm, "r700f4", Refused, "six counters");
    assert_verdict(&pfm, "r1ffff", Unknown, "lists the code");
}

#[test]
fn each_generation_has_its_valid_bits() {
    assert_verdict(&host(P8), "r104fc", Refused, "bits 0-8 and 11-49");
    assert_verdict(&host(P9), "r102fc", Refused, "bits 0-8 and 10-51");
    assert_verdict(&host(P9), "r100000000100fc", Refused, "bits 0-8 and 10-51");
    assert_ok(&host(P10), "r100000000100fc");
    assert_verdict(&host("ibm-power10-compat"), "r100000000100fc", Unknown, "POWER9 mode");
    assert_verdict(&host(P10), "r40000000000100fc", Refused, "branch history");
    assert_verdict(&host(P10), "r80000000000100fc", Unknown, "event-based");
}

#[test]
fn reserved_values_are_refused() {
    for (name, code) in [(P9, "r30100fc"), (P9, "r50100fc"), (P9, "rc0100fc"), (P10, "r100100fc"), (P10, "rf000100fc")]
    {
        assert_verdict(&host(name), code, Refused, "reserved");
    }
    assert_ok(&host(P10), "rc0100fc");
    assert_ok(&host(P8), "r50100f8");
    assert_verdict(&host(P8), "r8000000100fc", Refused, "mantissa");
}

#[test]
fn the_events_of_a_group_agree_on_the_shared_fields() {
    assert_conflict(P8, "r5100fc,r6200f0", "L1 cache qualifier");
    assert_ok(&host(P8), "{r1100f8,r2200f0}");
    assert_conflict(P9, "r1100fc,r2200f0", "L1 cache qualifier");
    assert_conflict(P9, "r10101e2,r20401e0", "sampling mode");
    assert_conflict(P8, "r200100fc,r200f0", "threshold");
    assert_ok(&host(P9), "{r200100fc,r200f0}");
    assert_conflict(P9, "r200100fc,r400200f0", "threshold");
    assert_conflict(P8, "r100030056,r20004f052", "fabric match");
    assert_conflict(P10, "r102fc,r200f0", "radix scope");
    assert_conflict(P10, "r10000016080,r26080", "L2 and L3");
    assert_conflict(P10, "cpu/event=0x200100fc,thresh_cmp=1/,cpu/event=0x200200f0,thresh_cmp=2/", "threshold value");
    assert_verdict(&host(P10), "cpu/event=0x100fc,thresh_cmp=1/", Miscounts, "config1");
}

#[test]
fn an_l2_event_needs_the_hypervisor_on_power8_and_counter_4_on_power9() {
    assert_verdict(&host(P8), "r416080", Refused, "cache selector");
    let pfm = host(P9);
    assert_verdict(&pfm, "r16080", Refused, "counter 4");
    assert_ok(&pfm, "{r46080,r16080}");
    assert_verdict(&pfm, "{r16080,r46080}", Refused, "before it");
    assert_verdict(&pfm, "{r46080,r16082}", Refused, "L2 and L3");
}

#[test]
fn a_substitute_makes_room() {
    assert_ok(&host(P9), "{r200f2,r200f0}");
    assert_ok(&host(P8), "{r4000a,r400f6}");
    let full = "{r100fc,r200f0,r300f0,r400f6,r1e}";
    assert_ok(&host(P9), full);
    assert!(warns(&host(P9), full, "for a task") && !warns(&host(P9), "{r100fc,r1e}", "for a task"));
    assert_ok(&host(P10), full);
    assert!(!warns(&host(P10), full, "for a task"));
}

#[test]
fn power9_refuses_codes_by_its_revision() {
    let verdicts = |pvr: &str| {
        let pfm = changed_host(P9, |it| edit_file(it, "/proc/cpuinfo", "004e 1202", pvr));
        ["r2d024", "r1c058"].map(|code| checks(&pfm, code)[0].verdict == Refused)
    };
    let revisions = ["004e 1201", "004e 1202", "004e 1203", "004e 2202"].map(verdicts);
    assert_eq!(revisions, [[true, false], [false, true], [false, false], [false, false]]);
}

#[test]
fn a_kernel_that_does_not_know_the_processor_has_only_its_listed_events() {
    let pfm = changed_host(P10, |it| it["devices"]["cpu"]["caps/pmu_name"] = json!("ISAv3"));
    assert_ok(&pfm, "{cycles,instructions}");
    assert_verdict(&pfm, "r4080", Unknown, "does not know the processor");
}

#[test]
fn the_hypervisors_and_the_in_memory_counters_have_no_filter() {
    for name in ["hv_24x7", "hv_gpci", "nest_mcs01_imc", "core_imc"] {
        let device = json!({"type": "20", "cpumask": "0", "format/event": "config:0-31"});
        let pfm = changed_host(P9, |it| it["devices"][name] = device);
        let event = format!("{name}/event=8/");
        assert_verdict(&pfm, &event, Unknown, "");
        assert_attr(&pfm, changed_attr(&pfm, &event, |attr| attr.exclude_hv = true), Refused, "exclude bits");
    }
}

#[test]
fn a_level_that_libpfm4_drops_is_a_warning() {
    assert!(warns(&host("ibm-power7"), "PM_CYC:u", "pfm_get_event_list"));
    assert!(!warns(&host("ibm-power7"), "PM_CYC,cpu/event=0x1e/u", "pfm_get_event_list"));
    assert!(!warns(&host(P9), "PM_CYC:u", "pfm_get_event_list"));
}

#[test]
fn power12_has_power10s_rules_but_not_its_table() {
    let pfm = changed_host(P10, |it| {
        edit_file(it, "/proc/cpuinfo", "pvr 0080", "pvr 0083");
        edit_file(it, "/proc/cpuinfo", "POWER10", "Power12");
    });
    assert_ok(&pfm, "{power12::PM_LD_CMPL,PM_ST_CMPL,PM_ST_MISS_L1,PM_LD_MISS_L1,PM_INST_CMPL,PM_CYC}");
    assert_verdict(&pfm, "{PM_LD_CMPL,PM_FLOP_CMPL}", Refused, "among 1 ");
    assert_verdict(&pfm, "r100100fc", Refused, "sample_mode");
    assert_verdict(&pfm, "r4080", Unknown, "lists the code");
}
