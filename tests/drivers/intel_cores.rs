//! Intel's cores.

use libpfm::Verdict::{Miscounts, Refused, Unknown};
use serde_json::json;

use crate::support::hosts::{SPR, changed_host, host};
use crate::verdicts::*;

#[test]
fn an_event_may_use_the_counters_of_the_drivers_table() {
    for (name, event, wanted) in [
        (SPR, "cycles", "0-7,fixed1"),
        (SPR, "INST_RETIRED.ANY_P:c=1", "0-7"),
        (SPR, "ref-cycles", "0-7,fixed2"),
        (SPR, "MEM_LOAD_RETIRED.L3_MISS", "0-3"),
        (SPR, "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4", "1-7"),
        (SPR, "TOPDOWN.BAD_SPEC_SLOTS", "0"),
        (SPR, "BR_INST_RETIRED.ALL_BRANCHES:precise=3:period=1000", "0"),
        (SPR, "slots", "fixed3"),
        (SPR, "topdown-retiring", "none"),
        (SPR, "cpu/event=0x3c,in_tx=1,in_tx_cp=1/", "2"),
        ("intel-icx", "CYCLE_ACTIVITY.STALLS_TOTAL", "0-7"),
        ("intel-icx", "CYCLE_ACTIVITY.STALLS_L1D_MISS", "0-3"),
        ("intel-skx", "ref-cycles", "fixed2"),
        ("intel-hsw", "L1D_PEND_MISS.PENDING", "2"),
        ("intel-adl", "cpu_core/event=0xc4/", "0-7"),
        ("intel-adl", "cpu_atom/event=0xc4/", "0-5"),
        ("intel-lnl", "cpu_atom/event=0x73/", "0-7,fixed4"),
    ] {
        assert_eq!(counters(&host(name), event), wanted, "{name}: {event}");
    }
}

#[test]
fn dropped_bits_and_words_miscount() {
    let pfm = host(SPR);
    assert_verdict(&pfm, "cpu/event=0xc4,pc=1/", Miscounts, "0x80000 of config");
    assert_verdict(&pfm, "cpu/event=0xc4,ldlat=3/", Miscounts, "ignores config1");
    assert_verdict(&pfm, "cpu/event=0,umask=4,cmask=1/", Refused, "counter mask");
    assert_verdict(&pfm, "cpu/event=0,umask=3,cmask=1/", Miscounts, "event 0");
    assert_verdict(&pfm, "r800", Miscounts, "event 0");
    assert_verdict(&pfm, "r4100c0", Miscounts, "add :u");
    assert_ok(&pfm, "r4100c0:u,r5300c0");
    assert_verdict(&host("intel-skx"), "r100", Miscounts, "event 0");
}

#[test]
fn a_further_register_takes_only_its_own_bits() {
    assert_ok(&host(SPR), "cpu/event=0x2a,umask=1,offcore_rsp=0x3fffffffff/");
    assert_verdict(&host(SPR), "cpu/event=0x2a,umask=1,offcore_rsp=0x4000000001/", Refused, "0x4000000000");
    assert_verdict(&host("intel-icx"), "cpu/event=0xc6,umask=1,frontend=8/", Refused, "front end");
    assert_ok(&host(SPR), "cpu/event=0xc6,umask=1,frontend=8/");
}

#[test]
fn a_rule_may_depend_on_the_kernels_release() {
    let on = |release| changed_host("intel-adl", |it| it["files"]["/proc/sys/kernel/osrelease"] = json!(release));
    assert_verdict(&on("6.12.9"), "cpu_atom/event=0,umask=1/", Miscounts, "7.2");
    assert_ok(&on("7.3.0"), "cpu_atom/event=0,umask=1/");
}

#[test]
fn precise_sampling_needs_a_period_and_a_counter_that_has_it() {
    let (spr, skx) = (host(SPR), host("intel-skx"));
    assert_verdict(&spr, "cycles:pp", Refused, "add a period");
    assert_ok(&spr, "cpu/event=0x3c,period=1000/pp");
    assert_verdict(&spr, "cpu/event=0xcd,umask=1,ldlat=3,period=1000/ppp", Refused, "1-7");
    assert_verdict(&skx, "cpu/event=0xd1,umask=1,cmask=1,period=1000/p", Refused, "PEBS");
    assert_verdict(&host("intel-snbep"), "cpu/event=0xc0,period=1000/ppp", Refused, "lower precise");
    assert_verdict(&host("intel-nhm"), "cpu/event=0x24,umask=1,period=1000/p", Refused, "PEBS lacks");
}

#[test]
fn a_group_must_fit_the_counters() {
    let pfm = host(SPR);
    assert_ok(&pfm, &group_of(8, "branches"));
    assert_verdict(&pfm, &group_of(9, "branches"), Refused, "9 counters among 0-7");
    assert_ok(&pfm, &group_of(8, "branches").replace('{', "{cycles,instructions,ref-cycles,slots,page-faults,"));
    assert_verdict(&pfm, &group_of(5, "MEM_LOAD_RETIRED.L3_MISS"), Refused, "5 counters among 0-3");
    assert_verdict(&host("intel-skx"), &group_of(5, "branches"), Refused, "0-3");
    let without_smt = changed_host("intel-skx", |it| it["cpuid"]["leaves"]["a"][0] = json!("7300804"));
    assert_ok(&without_smt, &group_of(8, "branches"));
}

#[test]
fn a_group_shares_the_further_registers() {
    let pfm = host(SPR);
    let offcore = |values: &[u32]| {
        let events = values.iter().map(|value| format!("cpu/event=0x2a,umask=1,offcore_rsp={value}/"));
        format!("{{{}}}", Vec::from_iter(events).join(","))
    };
    assert_ok(&pfm, &offcore(&[1, 2, 1]));
    assert_verdict(&pfm, &offcore(&[1, 2, 3]), Refused, "3 different values");
    assert_verdict(&pfm, "{FRONTEND_RETIRED.L1I_MISS,FRONTEND_RETIRED.L2_MISS}", Refused, "front end");
    // Only the first of Knights' registers has bit 38.
    let outstanding = |other| format!("{{cpu/event=0xb7,umask=1,offcore_rsp=0x4000000001/,{other}}}");
    assert_ok(&host("intel-knl"), &outstanding("cpu/event=0xb7,umask=1,offcore_rsp=0x10001/"));
    assert_verdict(
        &host("intel-knl"),
        &outstanding("cpu/event=0xb7,umask=1,offcore_rsp=0x4000000002/"),
        Refused,
        "offcore",
    );
}

#[test]
fn the_smt_erratum_halves_the_counters() {
    let with_smt =
        |active| changed_host("intel-hsw", |it| it["files"]["/sys/devices/system/cpu/smt/active"] = json!(active));
    let group = "{MEM_LOAD_UOPS_RETIRED.L1_HIT,branches,branch-misses,cycles}";
    assert_verdict(&with_smt("1"), group, Refused, "only 2 general counters");
    assert_ok(&with_smt("1"), &group.replace("branches,", ""));
    assert_ok(&with_smt("0"), group);
}

#[test]
fn the_watchdog_is_a_warning() {
    let with = |state| changed_host("intel-skx", |it| it["files"]["/proc/sys/kernel/nmi_watchdog"] = json!(state));
    let full = group_of(4, "branches").replace('{', "{cycles,");
    assert_ok(&with("1"), &full);
    assert!(warns(&with("1"), &full, "while the NMI watchdog") && warns(&host("intel-skx"), &full, "if the NMI"));
    assert!(!warns(&with("0"), &full, "watchdog") && !warns(&with("1"), &group_of(4, "branches"), "watchdog"));
}

#[test]
fn a_top_down_metric_needs_slots_as_its_leader() {
    let pfm = host(SPR);
    let [slots, retiring, cycles] =
        ["slots", "topdown-retiring", "cycles"].map(|name| *pfm.encode(name).unwrap().attr());
    let last = |group: &[_]| pfm.check_group(group).unwrap().pop().unwrap();
    assert_eq!(last(&[slots, cycles, retiring]).verdict.as_str(), "ok");
    assert!(last(&[retiring]).reason.contains("slots leads") && last(&[cycles, slots, retiring]).verdict == Refused);
    assert!(last(&[slots, retiring, retiring]).reason.contains("only once"));
    assert_ok(&pfm, "topdown-retiring");
}

#[test]
fn on_an_unknown_core_only_the_architectural_events_are_ok() {
    let pfm = host("intel-future");
    assert_ok(&pfm, "cycles,LLC_MISSES");
    assert_verdict(&pfm, "r1d1", Unknown, "architectural");
}

#[test]
fn pebs_moves_cycles_to_other_counters() {
    let skx = host("intel-skx");
    assert_verdict(&skx, "cpu/event=0,umask=3,period=10000/pp", Miscounts, "general counter");
    assert_eq!(counters(&skx, "cpu/event=0x3c,period=10000/ppp"), "1");
    assert_ok(&host(SPR), "cpu/event=0,umask=3,period=10000/pp");
}

#[test]
fn a_fixed_counter_has_no_second_umask() {
    let pfm = host("intel-lnl");
    assert_verdict(&pfm, "cpu_core/event=0,umask=0x103/", Miscounts, "second umask");
    assert_eq!(counters(&pfm, "cpu_core/event=0xc0,umask=0x100/"), "0-9");
}
