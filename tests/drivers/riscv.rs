//! RISC-V's two drivers, and the firmware behind the newer.

use libpfm::Verdict::{Miscounts, Refused, Unknown};
use serde_json::json;

use crate::support::hosts::{changed_host, host};
use crate::verdicts::*;

const U74: &str = "riscv-sifive-u74";
const C910: &str = "riscv-thead-c910";
const C920: &str = "riscv-thead-c920v2";
const CPUINFO: &str = "/proc/cpuinfo";

#[test]
fn the_top_two_bits_choose_the_kind_of_event() {
    let pfm = host(U74);
    assert_ok(&pfm, "r200,r600,r8000000000000004");
    assert_verdict(&pfm, "r77", Unknown, "lists the selector");
    assert_verdict(&pfm, "r4000000000000200", Refused, "top two bits");
    assert_verdict(&pfm, "r8000000000010004", Miscounts, "0x10000");
    assert_verdict(&pfm, "r8000000000000100", Unknown, "no such firmware event");
    assert_verdict(&pfm, "rc000000000000001", Unknown, "platform");
    assert_verdict(&pfm, "cpu/event=0x200,config1=1/", Unknown, "guests");
}

#[test]
fn a_selector_has_48_or_56_bits() {
    assert_verdict(&host(U74), "r1000000000200", Refused, "48 bits");
    assert_verdict(&host(C920), "r1000000000001", Unknown, "SBI 3.0");
    assert_verdict(&host(C920), "r100000000000001", Refused, "56 bits");
    let old = changed_host(U74, |it| it["files"]["/proc/sys/kernel/osrelease"] = json!("6.12.0"));
    assert_verdict(&old, "r1000000000200", Miscounts, "0x1000000000000");
    assert_verdict(&old, "r4000000000000200", Refused, "top two bits");
}

#[test]
fn the_firmware_decides_on_generic_events_but_two() {
    assert_ok(&host(U74), "cycles,instructions");
    assert_verdict(&host(U74), "branches", Unknown, "firmware decides");
    assert_verdict(&host(U74), "L1-dcache-loads", Unknown, "firmware decides");
}

#[test]
fn a_core_without_an_overflow_interrupt_neither_filters_nor_samples() {
    let pfm = host(U74);
    assert_verdict(&pfm, "INTEGER_LOAD_RETIRED:u", Miscounts, "counts the kernel too");
    assert_attr(&pfm, changed_attr(&pfm, "cycles", |attr| attr.exclude_hv = true), Refused, "exclude bits");
    assert_verdict(&pfm, "cycles:period=100000", Refused, "only counts");
    assert_ok(&pfm, "page-faults:u");
}

#[test]
fn sscofpmf_filters_the_programmable_counters_and_smcntrpmf_the_fixed() {
    let pfm = host(C920);
    assert_ok(&pfm, "L1_ICACHE_ACCESS:u:period=10000,cycles");
    assert_verdict(&pfm, "cycles:u", Unknown, "Smcntrpmf");
    assert_ok(&changed_host(C920, |it| edit_file(it, CPUINFO, "_sscofpmf", "_smcntrpmf_sscofpmf")), "cycles:u");
    assert_verdict(&pfm, "FW_SET_TIMER:u", Miscounts, "every level");
    assert_verdict(&pfm, "FW_SET_TIMER:period=10", Miscounts, "no interrupt");
    assert_ok(&host("riscv-andes-ax45"), "CYCLE_COUNT:u");
    assert!(warns(&host("riscv-andes-ax45"), "CYCLE_COUNT:u", "ANDES_CUSTOM_PMU"));
}

#[test]
fn t_head_and_the_x60_take_the_bits_and_do_not_filter() {
    assert_verdict(&host(C910), "cycles:u", Miscounts, "no filter for T-Head");
    assert_ok(&host(C910), "cycles:period=100000");
    let x60 = changed_host(C920, |it| {
        edit_file(it, CPUINFO, "0x5b7", "0x710");
        edit_file(it, CPUINFO, "0x80000000090c0d00", "0x8000000058000001");
    });
    assert_verdict(&x60, "cycles:u", Miscounts, "r22");
    assert_eq!(["cycles", "r22"].map(|event| counters(&x60, event)), ["fixed0", "3-18"]);
}

#[test]
fn the_legacy_driver_has_two_events_and_no_filter() {
    let pfm = changed_host(C920, |it| it["devices"]["cpu"] = json!({"type": "4"}));
    assert_ok(&pfm, "{cycles,instructions}");
    assert_verdict(&pfm, "r1", Refused, "legacy driver");
    assert_verdict(&pfm, "branches", Refused, "lacks this generic event");
    assert_verdict(&pfm, "cycles:u", Miscounts, "counts the kernel too");
    assert_attr(&pfm, changed_attr(&pfm, "cycles", |attr| attr.exclude_guest = true), Refused, "exclude bits");
}

#[test]
fn a_group_must_fit_the_published_counters() {
    let pfm = host(U74);
    assert_ok(&pfm, "{cycles,instructions,r200,r400,FW_SET_TIMER}");
    assert_verdict(&pfm, "{r200,r400,r800}", Refused, "3 counters among 3-4");
    assert_verdict(&pfm, "{cycles,cycles}", Refused, "among fixed0");
    assert_ok(&host(C910), &group_of(16, "r1"));
    assert_verdict(&host(C910), &group_of(17, "r1"), Refused, "17 counters");
    assert_verdict(&host(C920), &group_of(17, "r1"), Unknown, "counters enough");
    assert_verdict(&host("riscv-cva6"), "{cycles,cycles}", Refused, "among fixed0");
}

#[test]
fn the_firmware_has_16_counters_of_its_own() {
    assert_ok(&host(U74), &group_of(16, "FW_SET_TIMER"));
    assert_verdict(&host(U74), &group_of(17, "FW_SET_TIMER"), Refused, "17 firmware counters");
}

#[test]
fn cycles_may_take_a_programmable_counter_from_a_later_event() {
    let pfm = host("riscv-andes-ax45");
    assert_ok(&pfm, "{r10,r10,r10,r10,cycles,instructions}");
    assert_verdict(&pfm, "{cycles,r10,r10,r10,r10}", Unknown, "in this order");
    assert_verdict(&pfm, "{cycles,cycles}", Unknown, "2 counters for cycles");
}

#[test]
fn each_event_of_the_c906_is_tied_to_a_counter() {
    let pfm = changed_host(C910, |it| edit_file(it, CPUINFO, "thead,c910", "thead,c906"));
    assert_eq!(["r1", "r7", "rb", "rf"].map(|event| counters(&pfm, event)), ["3", "9", "13", "17"]);
    assert_verdict(&pfm, "r8", Refused, "only for the codes");
    assert_verdict(&pfm, "{r1,r1}", Refused, "among 3 ");
    assert_ok(&pfm, "{cycles,r1,r2,FW_SET_TIMER}");
}

#[test]
fn a_kernel_without_ids_has_the_counters_of_the_core_that_is_named() {
    let on_board = |compatible: &str| {
        changed_host(U74, |it| {
            it["files"][CPUINFO] = json!("processor\t: 0\nisa\t: rv64imafdc\n");
            it["files"]["/proc/device-tree/compatible"] = json!(compatible);
        })
    };
    for (board, usable) in [("starfive,jh7110", "3-4"), ("thead,light", "3-18"), ("allwinner,sun20i-d1", "4")] {
        assert_eq!(counters(&on_board(board), "r2"), usable, "{board}");
    }
    assert_verdict(&on_board("allwinner,sun20i-d1"), "INST_FP", Refused, "only for the codes");
}
