//! Arm's and Apple's cores, SPE, and the devices beside them.

use libpfm::Pfm;
use libpfm::Verdict::{Miscounts, Ok, Refused, Unknown};
use serde_json::json;

use crate::support::hosts::{changed_host, host};
use crate::support::models::arm_core;
use crate::verdicts::*;

const N1: &str = "arm-neoverse-n1";
const N2: &str = "arm-neoverse-n2";
const PMU: &str = "armv8_pmuv3_0";

fn with_release(name: &str, release: &str) -> Pfm {
    changed_host(name, |it| it["files"]["/proc/sys/kernel/osrelease"] = json!(release))
}

fn after(first: &str, count: usize, event: &str) -> String {
    group_of(count, event).replacen('{', &format!("{{{first},"), 1)
}

#[test]
fn one_count_of_cycles_has_a_counter_of_its_own() {
    let pfm = host(N1);
    assert_eq!(["cycles", "instructions"].map(|event| counters(&pfm, event)), ["0-5,fixed0", "0-5"]);
    assert_ok(&pfm, &after("cycles", 6, "INST_RETIRED"));
    assert_verdict(&pfm, &after("cycles,cycles", 6, "INST_RETIRED"), Refused, "8 counters");
    assert_verdict(&pfm, &group_of(7, "INST_RETIRED"), Refused, "7 counters among 0-5 ");
    assert_ok(&host("arm-kunpeng920"), &group_of(12, "r8"));
    assert_verdict(&host("arm-xgene"), &group_of(5, "r8"), Refused, "among 0-3 ");
}

#[test]
fn the_cycle_counter_is_not_used_with_smt_or_on_olympus() {
    let with_smt = |release| {
        changed_host("arm-thunderx2", |it| {
            it["files"]["/sys/devices/system/cpu/smt/active"] = json!("1");
            it["files"]["/proc/sys/kernel/osrelease"] = json!(release);
        })
    };
    assert_eq!(["6.12.0", "7.3.0"].map(|release| counters(&with_smt(release), "cycles")), ["0-5,fixed0", "0-5"]);
    assert_verdict(&host("arm-olympus"), &after("cycles", 6, "r8"), Unknown, "counters enough");
}

#[test]
fn beyond_the_least_number_of_counters_the_fit_is_unknown() {
    for (name, least) in [("arm-cortex-a720", 6), ("arm-future", 2)] {
        assert_ok(&host(name), &group_of(least, "instructions"));
        assert_verdict(&host(name), &group_of(least + 1, "instructions"), Unknown, "counters enough");
        assert_eq!(counters(&host(name), "instructions"), "unknown");
    }
}

#[test]
fn long_takes_a_pair_unless_the_counters_have_64_bits() {
    let (long, cycles) = (format!("{PMU}/event=8,long/"), format!("{PMU}/event=0x11,long/"));
    assert_ok(&host(N1), &after(&cycles, 3, &long));
    assert_verdict(&host(N1), &after("r8", 3, &long), Refused, "7 counters");
    assert_ok(&host(N2), &group_of(6, &long));
    assert_verdict(&host(N1), &format!("{PMU}/event=8,long,rdpmc/"), Refused, "pair");
    assert_ok(&host(N2), &format!("{PMU}/event=8,long,rdpmc/"));
    assert!(warns(&host(N2), &format!("{PMU}/event=8,rdpmc/"), "for a task"));
}

#[test]
fn a_threshold_has_a_limit_and_needs_a_general_counter() {
    let pfm = changed_host(N2, |it| it["devices"][PMU]["caps/threshold_max"] = json!("0x000000ff"));
    let with = |terms: &str| format!("{PMU}/event=0x11,{terms}/");
    assert_ok(&pfm, &with("threshold=255"));
    assert_eq!(counters(&pfm, &with("threshold=255")), "0-5");
    assert_verdict(&pfm, &with("threshold=256"), Refused, "threshold_max");
    assert_verdict(&pfm, &with("threshold_count"), Miscounts, "config1");
    assert_verdict(&host(N2), &with("threshold=1"), Unknown, "which thresholds");
}

#[test]
fn a_code_must_be_one_that_the_core_has() {
    let pfm = host(N1);
    assert_verdict(&pfm, "r1e", Refused, "CHAIN");
    assert_verdict(&pfm, "r3f", Miscounts, "counts nothing");
    assert_verdict(&pfm, "r7777", Unknown, "lists the code");
    assert_verdict(&pfm, "r10008", Miscounts, "0x10000");
    assert_ok(&pfm, "r40");
    assert_verdict(&host("arm-future"), "r40", Unknown, "lists the code");
    let without = changed_host(N1, |it| drop(it["devices"][PMU].as_object_mut().unwrap().remove("events/l1d_cache")));
    assert_verdict(&without, "L1D_CACHE", Unknown, "may count nothing");
    assert_verdict(&without, "cache-references", Refused, "lacks this generic event");
}

#[test]
fn a_core_neither_leaves_out_the_idle_task_nor_samples_precisely() {
    assert_verdict(&host(N1), "cycles:I", Refused, "idle task");
    assert_verdict(&host(N1), &format!("{PMU}/event=8,period=10000/p"), Miscounts, "ignores precise");
}

#[test]
fn generic_events_follow_the_events_folder() {
    assert_ok(&host(N1), "branches,L1-dcache-load-misses,dTLB-loads,stalled-cycles-backend");
    assert_verdict(&host(N1), "ref-cycles", Refused, "lacks this generic event");
    assert_verdict(&host(N1), "L1-dcache-stores", Refused, "lacks this generic event");
    assert_verdict(&host("arm-cortex-a72"), "L1-dcache-stores", Unknown, "generic event");
}

#[test]
fn a_generic_event_names_its_device_only_from_linux_6_6() {
    let (old, new) = (with_release("arm-biglittle-rk3588", "6.5.0"), with_release("arm-biglittle-rk3588", "6.6.0"));
    let extended = changed_attr(&new, "cycles", |_| {});
    assert_attr(&new, extended, Ok, "");
    assert_attr(&old, extended, Refused, "device's own event");
    assert_ok(&old, "cycles");
}

#[test]
fn a_core_without_a_filter_refuses_the_bits_and_so_miscounts_a_level() {
    let pfm = host("arm-cortex-a9");
    assert_ok(&pfm, "cycles,instructions");
    assert_verdict(&pfm, "armv7_cortex_a9/event=3/u", Miscounts, "counts the kernel too");
    assert_verdict(&pfm, "arm_ac9::CPU_CYCLES:k", Miscounts, "counts user code too");
    assert_ok(&pfm, "page-faults:u");
    assert_attr(&pfm, changed_attr(&pfm, "cycles", |attr| attr.exclude_guest = true), Refused, "exclude bits");
    assert_ok(&host("arm-cortex-a15"), "cycles:u");
}

#[test]
fn armv7_counts_cycles_only_once() {
    let pfm = host("arm-cortex-a7");
    assert_ok(&pfm, &after("cycles", 4, "r11"));
    assert_verdict(&pfm, "{cycles,cycles}", Refused, "among fixed0");
}

#[test]
fn a_device_for_two_kinds_of_core_is_right_for_the_events_that_both_have() {
    let shared = |little: (u64, u64), big: (u64, u64)| {
        changed_host(N1, |it| {
            it["files"]["/proc/cpuinfo"] = json!(arm_core(0, little.0, little.1) + &arm_core(1, big.0, big.1));
            it["devices"][PMU]["cpus"] = json!("0-1");
        })
    };
    let (a53_a73, kryo_a77) = (shared((0x41, 0xd03), (0x41, 0xd09)), shared((0x51, 0x805), (0x41, 0xd0d)));
    assert_ok(&a53_a73, "cycles,L2D_CACHE,BRANCH_MISPRED");
    assert_verdict(&a53_a73, "arm_ac73::LD_SPEC", Miscounts, "LD_SPEC on arm_ac73 (CPUs 1) but is missing on arm_ac53");
    assert_verdict(
        &a53_a73,
        "arm_ac53::EXT_MEM_REQ",
        Miscounts,
        "EXT_MEM_REQ on arm_ac53 (CPUs 0) but is LF_STALL on arm_ac73",
    );
    assert_ok(&kryo_a77, "cycles,L2D_CACHE");
    assert_verdict(&kryo_a77, "LD_SPEC", Unknown, "may be missing on qcom_kryo4xx_silver");
}

#[test]
fn apple_gives_each_event_the_lowest_counter_that_suits_it() {
    let pfm = host("arm-apple-m1");
    let list = |codes: &[u32]| {
        let events: Vec<_> = codes.iter().map(|code| format!("apple_firestorm_pmu/event={code}/")).collect();
        format!("{{{}}}", events.join(","))
    };
    let sets = [0x1, 0x2, 0x8c, 0x8d, 0xf5, 0xf8, 0xdb].map(|code| counters(&pfm, &list(&[code])));
    assert_eq!(sets, ["7", "0,2-9", "1,7", "5-7", "2,4,6", "2-7", "2-9"]);
    assert_ok(&pfm, &list(&[0x8d, 0x8e, 0x8f, 0x4, 0x5, 0x7, 0x8]));
    assert_verdict(&pfm, &list(&[0x4, 0x5, 0x7, 0x8, 0x8d, 0x8e, 0x8f]), Refused, "fewest counters first");
    assert_verdict(&pfm, &list(&[0x1, 0x96]), Refused, "among 7 ");
    assert_verdict(&pfm, &list(&[0xd3]), Unknown, "names this code");
}

#[test]
fn apple_demands_exclude_guest() {
    let (old, new) = (with_release("arm-apple-m1", "6.1.0"), host("arm-apple-m1"));
    let with_guests = changed_attr(&old, "apple_firestorm_pmu/event=2/", |attr| attr.exclude_guest = false);
    assert_attr(&old, with_guests, Refused, "exclude_guest");
    assert_attr(&new, with_guests, Unknown, "EL2");
}

#[test]
fn spe_takes_neither_a_frequency_nor_exclude_idle() {
    let spe =
        json!({"type": "20", "cpumask": "0-3", "format/ts_enable": "config:0", "format/min_latency": "config2:0-11"});
    let pfm = changed_host(N1, |it| it["devices"]["arm_spe_0"] = spe);
    assert_ok(&pfm, "arm_spe/ts_enable=1,period=4096/u");
    assert!(!warns(&pfm, "arm_spe/ts_enable=1/", "whole machine"));
    assert_verdict(&pfm, "arm_spe/ts_enable=1,freq=100/", Refused, "period alone");
    assert_verdict(&pfm, "arm_spe/ts_enable=1/I", Refused, "idle task");
    assert_verdict(&pfm, "arm_spe/min_latency=50/", Unknown, "latency");
}

#[test]
fn a_box_neither_filters_nor_samples() {
    let cmn = json!({"type": "20", "cpumask": "0", "format/eventid": "config:16-26"});
    let mesh = changed_host(N1, |it| it["devices"]["arm_cmn_0"] = cmn);
    for (pfm, event, verdict) in [
        (mesh, "arm_cmn_0/eventid=1/", Unknown),
        (host("arm-thunderx2"), "uncore_dmc_0/event=1/", Ok),
        (host("arm-kunpeng920"), "hisi_sccl1_ddrc0/event=1/", Ok),
    ] {
        assert_verdict(&pfm, event, verdict, "");
        assert_attr(&pfm, changed_attr(&pfm, event, |attr| attr.exclude_guest = true), Refused, "exclude bits");
        assert_attr(&pfm, changed_attr(&pfm, event, |attr| attr.sample_period = 1000), Refused, "only counts");
    }
}
