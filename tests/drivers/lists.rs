//! What holds on every PMU: lists, groups, the kernel's own events, privilege, and users' rules.

use std::fs;

use libpfm::Verdict::{self, Refused, Unknown};
use libpfm::{Levels, Options, PerfAttr};
use serde_json::json;

use crate::support::hosts::{SPR, changed_host, detect_with, host, snapshot};
use crate::verdicts::*;

#[test]
fn an_event_that_does_not_encode_is_refused_in_its_place() {
    let pfm = host("intel-adl");
    let events = pfm.check("nothing,{cycles,instructionz},page-faults,r1:x", Levels::default()).unwrap();
    let summary: Vec<_> = events.iter().map(|it| format!("{} {}", it.name, it.check.verdict)).collect();
    assert_eq!(
        summary.join(", "),
        "nothing refused, cycles ok, cycles ok, instructionz refused, page-faults ok, r1:x refused"
    );
    assert!(events[3].counter.is_none() && events[3].check.reason.contains("did you mean"));
    assert_verdict(&pfm, "{cycles", Refused, "groups");
}

#[test]
fn a_group_holds_one_pmu_and_only_its_leader_is_pinned() {
    let pfm = host("intel-adl");
    let verdicts = |events: &[&str]| {
        let group: Vec<_> = events.iter().map(|event| *pfm.encode(event).unwrap().attr()).collect();
        Vec::from_iter(pfm.check_group(&group).unwrap().iter().map(|check| check.verdict))
    };
    assert_eq!(verdicts(&["cpu_core/event=0xc0/", "cpu_atom/event=0xc0/"]), [Refused; 2]);
    assert_eq!(verdicts(&["cs", "cpu_atom/event=0xc0/", "cpu_atom/event=0xc4/D"]), [Verdict::Ok, Verdict::Ok, Refused]);
    assert_eq!(verdicts(&[]), []);
    let generic = pfm.check_group(&[PerfAttr::default()]).unwrap();
    assert!(generic[0].warnings[0].contains("only on the CPUs of cpu_core"));
}

#[test]
fn without_a_pmu_only_the_kernels_own_events_open() {
    assert_verdict(&host("intel-adl-vm"), "cycles", Refused, "no PMU");
    assert_ok(&host("intel-adl-vm"), "{task-clock,page-faults}");
    assert_verdict(&host("amd-zen4-sandbox"), "ex_ret_instr", Unknown, "no devices");
    assert_verdict(&host(SPR), "stalled-cycles-frontend", Refused, "lacks this generic event");
    assert_verdict(&host(SPR), "software/config=99/", Refused, "no such software event");
    assert_verdict(&host("sysfs-formats"), "scatter/config=1/", Unknown, "no rules");
}

#[test]
fn a_tracepoints_id_must_exist() {
    let pfm = changed_host(SPR, |it| it["files"]["/sys/kernel/tracing/events/sched/sched_switch/id"] = json!("316"));
    let mut attr = *pfm.encode("sched:sched_switch").unwrap().attr();
    assert_eq!(pfm.check_group(&[attr]).unwrap()[0].verdict, Verdict::Ok);
    attr.config += 1;
    assert_eq!(pfm.check_group(&[attr]).unwrap()[0].verdict, Unknown);
}

#[test]
fn x86_has_four_aligned_breakpoints() {
    let pfm = host(SPR);
    assert_ok(&pfm, &group_of(4, "mem:0x1008/8:w"));
    assert_verdict(&pfm, &group_of(5, "mem:0x1008/8:w"), Refused, "5 counters");
    assert_verdict(&pfm, "mem:0x1004/8:w", Refused, "multiple of the length");
    assert_verdict(&pfm, "mem:0x1000:r", Refused, "reads alone");
}

#[test]
fn the_privilege_needed_is_a_warning() {
    let at = |level| changed_host(SPR, |it| it["files"]["/proc/sys/kernel/perf_event_paranoid"] = json!(level));
    assert!(warns(&at("2"), "cycles", "at most 1, not 2") && !warns(&at("2"), "cycles:u", "CAP_PERFMON"));
    assert!(warns(&at("1"), "power/energy-pkg/", "at most 0") && !warns(&at("0"), "power/energy-pkg/", "CAP"));
    assert_ok(&at("2"), "cycles");
}

#[test]
#[cfg(feature = "vendor-files")]
fn a_users_driver_comes_before_ours() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("users-driver");
    fs::create_dir_all(&folder).unwrap();
    let load = |text: &str| {
        fs::write(folder.join("site.pfm"), text).unwrap();
        let mut options = Options::default();
        options.event_path = vec![folder.clone()];
        detect_with(&snapshot(SPR), &options)
    };
    let pfm = load("driver site device=cpu like=intel_golden_cove\n  match\n  refuses event=0xc4 \"not here\"\n");
    assert_verdict(&pfm, "branches", Refused, "not here");
    assert_eq!(counters(&pfm, "MEM_LOAD_RETIRED.L3_MISS"), "0-3");
    for (text, cause) in [
        ("driver site device=cpu like=nothing\n  match\n", "site.pfm:1: no driver is named `nothing`"),
        ("driver site device=cpu like=site\n  match\n", "site.pfm:1: `site` is like itself"),
        ("driver site device=cpu\n  match\n  refuses evnt=1 \"no\"\n", "site.pfm:3: `evnt` is no field"),
        ("driver site device=cpu\n  match ../../x=1\n", "site.pfm:2: `../../x` is no file"),
    ] {
        let pfm = load(text);
        assert!(pfm.warnings()[0].contains(cause), "{:?}", pfm.warnings());
        assert_ok(&pfm, "branches");
    }
}

#[test]
fn some_rules_hold_for_every_pmu() {
    let pfm = host(SPR);
    assert_verdict(&pfm, "cs:period=9223372036854775808", Refused, "2^63");
    assert_verdict(&pfm, "3:0x300", Refused, "an operation of 0-2");
    assert!(warns(&pfm, "cycles:freq=100001", "max_sample_rate") && !warns(&pfm, "cycles:freq=100000", "rate"));
    assert!(warns(&pfm, "cycles:u=0:k=0", "neither"));
}

#[test]
fn an_encoding_that_lost_its_level_miscounts() {
    let check = |name, event| {
        let pfm = host(name);
        pfm.check_encoding(&pfm.encode(event).unwrap()).unwrap()
    };
    let lost = check("ibm-z15", "instructions:u");
    assert!(lost.verdict == Verdict::Miscounts && lost.reason.contains("pfm_get_event_list"), "{lost:?}");
    assert_eq!([check("ibm-z15", "instructions").verdict, check(SPR, "cycles:u").verdict], [Verdict::Ok; 2]);
}

#[test]
fn a_misfit_is_that_of_the_best_substitutes() {
    let group = "{cycles,instructions,branches,branch-misses,cache-misses,cache-references}";
    assert_verdict(&host("ibm-power8"), group, Refused, "2 counters among 1 ");
}
