//! What each format writes, and what it refuses.

use libpfm::ExportFormat::{Kpc, Pmcstat, Wperf, Wprp};
use libpfm::{ErrorKind, ExportFormat};
use quick_xml::events::Event;

use crate::{assert_refused, model, words};

#[track_caller]
fn text(host: &str, format: ExportFormat, list: &str) -> String {
    model(host).export(format, list).unwrap().text
}

/// Each element of a well-formed document, as its name and its attributes.
fn elements(xml: &str) -> Vec<String> {
    let mut reader = quick_xml::Reader::from_str(xml);
    let events = std::iter::from_fn(|| Some(reader.read_event().unwrap()).filter(|event| *event != Event::Eof));
    let tag = |event| match event {
        Event::Start(tag) | Event::Empty(tag) => Some(tag.to_string()),
        _ => None,
    };
    events.filter_map(tag).collect()
}

#[test]
fn an_intel_word_has_the_levels_and_is_enabled() {
    let haswell = model("haswell");
    let list = "BR_MISP_RETIRED.ALL_BRANCHES:u,UOPS_ISSUED.STALL_CYCLES:k,L1D_PEND_MISS.PENDING";
    assert_eq!(words(&haswell, list), [0x5100c5, 0x1d2010e, 0x530148, 0]);
    assert_refused(&haswell, Kpc, "CPU_CLK_UNHALTED.THREAD_P_ANY", "any-thread");
    assert_refused(&haswell, Kpc, "OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE", "offcore");
    assert_refused(&haswell, Kpc, "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4", "kpc word");
    assert_refused(&model("genoa"), Kpc, "ex_ret_instr", "Apple's and Intel's cores");
}

#[test]
fn a_profile_registers_each_event_and_counts_it() {
    let elements = elements(&text("skx", Wprp, "uops_issued.stall_cycles,BR_MISP_RETIRED.ALL_BRANCHES"));
    let names = Vec::from_iter(elements.iter().map(|element| element.split(' ').next().unwrap())).join(" ");
    assert_eq!(
        names,
        "WindowsPerformanceRecorder Profiles SystemCollector SystemProvider Keywords Keyword Keyword Keyword \
         MicroArchitecturalConfig ProfileSources ProfileSource ProfileSource HardwareCounter MicroArchitecturalConfigId \
         Counters Counter Counter Events Event Profile Collectors SystemCollectorId SystemProviderId HardwareCounterId"
    );
    assert!(elements[9].starts_with(r#"ProfileSources Architecture="INTEL" Family="6" Model="85""#));
    assert_eq!(elements[10], r#"ProfileSource Name="BR_MISP_RETIRED.ALL_BRANCHES" Event="0xc5" Unit="0x00""#);
    let stalls = r#"ProfileSource Name="UOPS_ISSUED.STALL_CYCLES" Event="0x0e" Unit="0x01" ExtendedBits="01010000""#;
    assert_eq!(elements[11], stalls);
}

#[test]
fn a_period_makes_a_profile_sample() {
    let elements = elements(&text("genoa", Wprp, "ex_ret_brn/period=5000,name=taken/"));
    for wanted in [
        r#"ProfileSource Name="TAKEN" Event="0xc2" Unit="0x00""#,
        r#"SampledCounter Value="TAKEN" Interval="5000""#,
        r#"Keyword Value="PmcProfile""#,
    ] {
        assert!(elements.iter().any(|element| element == wanted), "{wanted}: {elements:#?}");
    }
}

#[test]
fn windows_refuses_what_a_source_cannot_hold() {
    for (host, list, reason) in [
        ("skx", "cycles,instructions:u", "`instructions:u`: Windows cannot filter by level"),
        ("skx", "OFFCORE_RESPONSE.DEMAND_DATA_RD.ANY_RESPONSE", "offcore"),
        ("skx", "CYCLE_ACTIVITY.STALLS_MEM_ANY", "not confirmed"),
        ("skx", "UNC_M_CAS_COUNT.RD", "only the cores' own events"),
        ("skx", "page-faults", "only the cores' own events"),
        ("skx", "cache-misses", "Linux's choice"),
        ("skx", "cycles,instructions/period=9/", "counts or samples"),
        ("spr", "TOPDOWN.SLOTS", "fixed counter"),
        ("genoa", "op_cache_hit_miss.op_cache_hit", "not confirmed"),
        ("adl", "UOPS_RETIRED.SLOTS", "every core"),
        ("grace", "INST_SPEC", "wperf"),
    ] {
        assert_refused(&model(host), Wprp, list, reason);
    }
}

#[test]
fn wperf_gets_the_common_names_and_otherwise_codes() {
    assert_eq!(
        text("grace", Wperf, "{INST_SPEC,cycles},r1b,l1d_cache/period=1000/"),
        "{inst_spec,cpu_cycles},r1b,l1d_cache:1000\n"
    );
    assert_eq!(text("a64fx", Wperf, "0INST_COMMIT"), "r190\n");
    assert_refused(&model("grace"), Wperf, "INST_SPEC:u", "no level for one event");
    assert_refused(&model("m1"), Wperf, "INST_ALL", "Arm's own PMU");
}

#[test]
fn pmcstat_gets_the_vendors_names() {
    assert_eq!(text("genoa", Pmcstat, "RETIRED_BRANCH_INSTRUCTIONS,r00c0"), "ex_ret_brn\nex_ret_instr\n");
    assert_eq!(text("spr", Pmcstat, "INST_RETIRED:ANY_P"), "INST_RETIRED.ANY_P\n");
    assert_refused(&model("spr"), Pmcstat, "INST_RETIRED.ANY_P:c=7", "no name for it");
    assert_refused(&model("spr"), Pmcstat, "INST_RETIRED.ANY_P:u", "cannot hold a filter");
    assert_refused(&model("spr"), Pmcstat, "FRONTEND_RETIRED.DSB_MISS", "second register");
}

#[test]
fn a_mistake_is_marked_in_the_list() {
    let error = model("genoa").export(Wprp, "cycles,ex_ret_instrr").unwrap_err();
    assert_eq!((error.kind(), error.span()), (ErrorKind::NotFound, Some(7..20)));
    assert!(error.to_string().contains("did you mean ex_ret_instr?"), "{error}");
}
