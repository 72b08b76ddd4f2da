//! IBM Z's counters, its sampler, and its processor activity instrumentation.

use libpfm::Verdict::{Refused, Unknown};
use serde_json::json;

use crate::support::hosts::{changed_host, host};
use crate::verdicts::*;

const Z15: &str = "ibm-z15";

#[test]
fn any_group_of_counters_fits() {
    let events: Vec<_> = (64..80).map(|code| format!("r{code:x}")).collect();
    assert_ok(&host(Z15), &format!("{{cycles,instructions,{}}}", events.join(",")));
    assert_verdict(&host(Z15), "branches", Refused, "lacks this generic event");
}

#[test]
fn a_counter_belongs_to_a_set_that_the_machine_has() {
    assert_verdict(&host(Z15), "cpum_cf/event=300/", Refused, "no counter set");
    assert_verdict(&host(Z15), "cpum_cf/event=20/", Unknown, "lists the counter");
    assert_verdict(&host("ibm-z10"), "cpum_cf/event=160/", Refused, "ends at 159");
}

#[test]
fn each_set_needs_its_authorization() {
    for (digits, event, set) in [
        ("002d", "cycles", "basic"),
        ("002b", "cycles:u", "problem-state"),
        ("002b", "r20", "problem-state"),
        ("0027", "r40", "crypto"),
        ("002e", "r80", "extended"),
        ("000f", "r1c0", "MT-diagnostic"),
    ] {
        let pfm = changed_host(Z15, |it| edit_file(it, "/proc/service_levels", "002f", digits));
        assert_verdict(&pfm, event, Refused, &format!("the {set} counter set is not authorized"));
        assert!(!checks(&host(Z15), event)[0].verdict.is_bad());
    }
}

#[test]
fn the_last_set_needs_smt() {
    let with = |active| changed_host(Z15, |it| it["files"]["/sys/devices/system/cpu/smt/active"] = json!(active));
    assert_ok(&with("1"), "r1c0");
    assert_verdict(&with("0"), "r1c0", Refused, "need SMT");
    assert_verdict(&host(Z15), "r1c0", Unknown, "need SMT");
}

#[test]
fn only_cycles_and_instructions_count_user_code_alone() {
    let pfm = host(Z15);
    assert_ok(&pfm, "cycles:u,instructions:u,cpum_cf/event=1/u,cpum_cf/event=32/u");
    assert_verdict(&pfm, "cycles:k", Refused, "kernel alone");
    assert_verdict(&pfm, "cpum_cf/event=33/k", Refused, "kernel alone");
    assert_verdict(&pfm, "L1I_DIR_WRITES:u", Refused, "leave out :u");
    assert_attr(&pfm, changed_attr(&pfm, "r2", |attr| attr.exclude_hv = true), Refused, "exclude_hv");
}

#[test]
fn a_level_that_libpfm4_drops_is_a_warning() {
    let pfm = host(Z15);
    assert_ok(&pfm, "CPU_CYCLES:u");
    assert!(warns(&pfm, "CPU_CYCLES:u", "counts the kernel too"));
    assert!(!pfm.encode("CPU_CYCLES:u").unwrap().attr().exclude_kernel);
    assert!(!warns(&pfm, "CPU_CYCLES,cpum_cf/event=0/u", "counts the kernel too"));
}

#[test]
fn only_the_sampler_samples() {
    let pfm = host(Z15);
    assert_verdict(&pfm, "instructions:period=100000", Refused, "cannot sample");
    assert_ok(&pfm, "cycles:period=100000,SF_CYCLES_BASIC:period=100000");
    assert_eq!(checks(&pfm, "cycles:period=100000")[0].device.as_deref(), Some("cpum_sf"));
    assert_verdict(&pfm, "SF_CYCLES_BASIC", Unknown, "add a period");
    assert_attr(&pfm, changed_attr(&pfm, "r1", |attr| attr.type_ = 4), Refused, "name cpum_cf");
}

#[test]
fn the_activity_counters_filter_but_for_the_neural_networks() {
    let device =
        |number, all, one| json!({"type": number, "format/event": "config:0-63", "events/ALL": all, "events/ONE": one});
    let pfm = changed_host("ibm-z16", |it| {
        it["devices"]["pai_crypto"] = device("20", "event=0x1000", "event=0x1001");
        it["devices"]["pai_ext"] = device("21", "event=0x1800", "event=0x1801");
    });
    assert_ok(&pfm, "pai_crypto/ONE/k,pai_crypto/ONE/u,pai_crypto/ALL,period=1/,pai_ext/ONE/");
    assert_verdict(&pfm, "pai_crypto/ONE,period=1/", Refused, "CRYPTO_ALL");
    assert_attr(&pfm, changed_attr(&pfm, "pai_ext/ONE/", |attr| attr.exclude_user = true), Refused, "only user code");
    assert_ok(&pfm, "pai_ext/ONE/u");
    assert_verdict(&pfm, "pai_ext/ONE/k", Refused, "only user code");
}
