use libpfm::{ErrorKind, Layer, Levels, PerfAttr, Pfm};
use serde_json::json;

use crate::support::answers::{refusal, words};
use crate::support::hosts::changed_host;

fn traced_at(mount: &str, events: &str) -> Pfm {
    changed_host("intel-icx", |snapshot| {
        snapshot["devices"]["uncore_imc_0"]["events/cas_count_read"] = json!("config=0x304");
        let files = &mut snapshot["files"];
        files["/proc/mounts"] = json!(format!("proc /proc proc rw 0 0\n{mount} rw 0 0\n"));
        for (path, content) in [
            ("enable", "0"),
            ("sched/enable", "0"),
            ("sched/sched_switch/id", "316\n"),
            ("sched/sched_wakeup/id", "318\n"),
            ("sched/garbled/id", "x"),
            ("raw_syscalls/sys_enter/id", "21"),
            ("msr/read_msr/id", "900"),
            ("unreadable/event/format", "name: event"),
        ] {
            files[format!("{events}/{path}")] = json!(content);
        }
    })
}

pub fn traced() -> Pfm {
    traced_at("nodev /trace tracefs", "/trace/events")
}

#[test]
fn they_are_found_in_tracefs_or_debugfs() {
    for pfm in [traced(), traced_at("none /my\\040debug debugfs", "/my debug/tracing/events")] {
        assert_eq!(words(&pfm, "sched:sched_switch"), (2, [316, 0, 0, 0]));
        assert_eq!(words(&pfm, "perf::sched.sched_wakeup:uk").1[0], 318);
        assert_eq!(words(&pfm, "msr:read_msr").1[0], 900);
        let full_name = pfm.encode("sched:sched_switch:u").unwrap().to_string();
        assert_eq!(full_name, "perf::sched:sched_switch:u=1:k=0:excl=0:mg=0:mh=1");
    }
}

#[test]
fn each_of_a_large_subsystem_is_found_by_name_and_by_id() {
    let name = |id: u64| format!("{}_{id}", ["Enter", "exit", "_", "a9"][id as usize % 4]);
    let pfm = changed_host("intel-icx", |snapshot| {
        let mut add = |path: &str, id: u64| {
            snapshot["files"][format!("/sys/kernel/tracing/events/{path}/id")] = json!(id.to_string());
        };
        (0..600).for_each(|id| add(&format!("calls/{}", name(id)), id));
        add("alarm/fired", 1000);
        add("twin/fired", 1000);
    });
    let decoded = |attr: &PerfAttr| Vec::from_iter(pfm.decode(attr).into_iter().map(|decoded| decoded.text));
    for id in 0..600 {
        let text = format!("calls:{}", name(id));
        assert_eq!(words(&pfm, &format!("{}:u", text.to_uppercase())), (2, [id, 0, 0, 0]));
        assert_eq!(decoded(pfm.encode(&text).unwrap().attr()), [format!("perf::{text}"), text]);
    }
    for unknown in ["calls:0", "calls:exit_", "calls:exit_2", "calls:zzz"] {
        assert_eq!(refusal(&pfm, unknown), ErrorKind::Attribute);
    }
    let mut attr = *pfm.encode("twin:fired").unwrap().attr();
    assert_eq!(decoded(&attr), ["perf::alarm:fired", "perf::twin:fired", "alarm:fired"]);
    attr.config = 999;
    assert!(decoded(&attr).iter().all(|text| text.contains("0x3e7")));
}

#[test]
fn mistakes_give_the_errors_of_release_4_13() {
    let pfm = traced();
    assert_eq!(refusal(&pfm, "sched"), ErrorKind::Umask);
    assert_eq!(refusal(&pfm, "sched:sched_switch:sched_wakeup"), ErrorKind::Combination);
    assert_eq!(refusal(&pfm, "sched:garbled"), ErrorKind::Attribute);
    assert_eq!(refusal(&pfm, "unreadable:event"), ErrorKind::NotFound);
    assert_eq!(refusal(&pfm, "icx::sched:sched_switch"), ErrorKind::NotFound);
}

#[test]
fn each_subsystem_is_an_event_of_perf() {
    let pfm = traced();
    let sched = pfm.find("sched").unwrap();
    let perf = sched.pmu();
    let names: Vec<_> = perf.events().map(|event| event.name()).collect();
    assert_eq!(names[names.len() - 4..], ["topdown-be-bound", "msr", "raw_syscalls", "sched"]);
    assert_eq!((perf.name(), perf.event_count(), sched.code()), ("perf", names.len(), 0));
    let umasks: Vec<_> = sched.attributes(Layer::Raw).map(|umask| (umask.name(), umask.code())).collect();
    assert_eq!(umasks, [("sched_switch", 316), ("sched_wakeup", 318)]);
}

#[test]
fn a_list_may_use_patterns_and_an_id_decodes() {
    let pfm = traced();
    let counters = pfm.event_list("sched:sched_*:k", Levels::default()).unwrap();
    let names: Vec<_> = counters.iter().map(|counter| (&*counter.name, counter.position)).collect();
    assert_eq!(names, [("sched:sched_switch:k", 0), ("sched:sched_wakeup:k", 1)]);
    let decoded: Vec<_> = pfm.decode(counters[0].encoding.attr()).into_iter().map(|decoded| decoded.text).collect();
    assert_eq!(decoded, ["perf::sched:sched_switch:k", "sched:sched_switch:k"]);
}
