//! `pfm check`.

use serde_json::json;

use crate::run::{column, edited_host, json_on, on, pfm};
use crate::support::hosts::host_file;

#[test]
fn each_counter_and_each_mistake_is_an_object() {
    let outcome =
        on("intel-adl", "check --json nonsense,branches cpu_core/event=0xc4,pc=1/ {cs page-faults").fails(1, "");
    let checks = outcome.json();
    assert_eq!(
        column(&checks, "event"),
        ["nonsense", "branches", "branches", "cpu_core/event=0xc4,pc=1/", "{cs", "page-faults"]
    );
    assert_eq!(column(&checks, "verdict"), ["refused", "ok", "ok", "miscounts", "refused", "ok"]);
    assert_eq!(column(&checks, "device"), ["", "cpu_core", "cpu_atom", "cpu_core", "", "software"]);
    assert_eq!(column(&checks, "counters"), ["", "0-7", "0-5", "0-7", "", "none"]);
    assert!(column(&checks, "reason")[3].contains("0x80000") && !column(&checks, "reason").contains(&""));
    assert_eq!((&checks[0]["warnings"], outcome.stderr.as_str()), (&json!([]), ""));
}

#[test]
fn only_a_refusal_or_a_miscount_fails() {
    assert_eq!(column(&json_on("intel-future", "check cycles r1d1"), "verdict"), ["ok", "unknown"]);
    for (bad, verdict) in [("cpu/event=0xc4,pc=1/", "miscounts"), ("stalled-cycles-frontend", "refused")] {
        let text = on("intel-spr", &format!("check {bad} cycles")).fails(1, "").stdout;
        let rows: Vec<_> = text.lines().map(|line| line.split_whitespace().take(3).collect::<Vec<_>>()).collect();
        assert_eq!(rows[1..], [[bad, "cpu", verdict], ["cycles", "cpu", "ok"]]);
    }
    pfm(&["check"]).fails(2, "Usage");
    pfm(&["check", "cycles", "--host", "missing.json"]).fails(1, "missing.json: ");
}

#[test]
fn a_leader_that_was_added_says_so() {
    let checks = json_on("intel-spr", "check topdown-retiring");
    assert_eq!(column(&checks, "event"), ["slots", "topdown-retiring"]);
    assert!(checks[0]["added"] == true && checks[1]["added"] == false);
    assert!(on("intel-spr", "check topdown-retiring").stdout.contains("\nslots (added) "));
}

#[test]
fn boxes_share_a_row_for_people_only() {
    let words = "check UNC_CHA_CLOCKTICKS,UNC_CHA_CLOCKTICKS";
    assert_eq!(json_on("intel-spr", words).as_array().unwrap().len(), 120);
    let text = on("intel-spr", words).succeeds().stdout;
    let devices = text.lines().filter_map(|line| line.strip_prefix("UNC_CHA_CLOCKTICKS")?.split_whitespace().next());
    assert_eq!(devices.collect::<Vec<_>>(), ["uncore_cha_0..59"; 2]);
    assert_eq!(on("intel-adl", "check branches").succeeds().stdout.lines().count(), 3);
}

#[test]
fn a_warning_is_written_once_and_is_no_failure() {
    let host = edited_host("intel-spr", "paranoid", |host| {
        host["files"]["/proc/sys/kernel/perf_event_paranoid"] = json!("2");
    });
    let arguments = ["check", "cycles,branches,instructions:u", "--host", &host];
    let text = pfm(&arguments).succeeds().stdout;
    assert_eq!((text.matches("ok [1]").count(), text.matches("[1] warning: counting the kernel").count()), (2, 1));
    let checks = pfm(&[&arguments[..], &["--json"]].concat()).succeeds().json();
    assert!(checks[1]["warnings"][0].as_str().unwrap().contains("CAP_PERFMON") && checks[2]["warnings"] == json!([]));
}

#[test]
fn any_text_is_refused_as_text() {
    let host = host_file("intel-skl");
    for text in ["a\"b\\c\n\u{1b}[31m\u{9b}$(x)é", "", "{", "::", &"é".repeat(3000)] {
        let run =
            |more: &[&str]| pfm(&[&["check", text, "--host", host.to_str().unwrap()], more].concat()).fails(1, "");
        let (for_people, for_programs) = (run(&[]), run(&["--json"]));
        assert_eq!(column(&for_programs.json(), "event"), [text]);
        assert!(for_people.stdout.lines().count() == 2 && for_people.stdout.contains("refused"), "{for_people:?}");
        assert!(!(for_people.stdout + &for_programs.stdout).contains(|c: char| c.is_control() && c != '\n'));
    }
}

#[test]
fn an_event_that_needs_a_pinned_task_is_named_by_check_encode_and_doctor() {
    let host = edited_host("riscv-qemu-virt", "k3", |host| {
        let hart = |cpu, core| format!("processor: {cpu}\nisa: rv64gc_sscofpmf\nmvendorid: 0x710\nmarchid: {core}\n\n");
        host["files"]["/proc/cpuinfo"] = json!(hart(0, "0x8000000058000002") + &hart(1, "0x8000000041000002"));
    });
    assert!(pfm(&["check", "stall_backend", "--host", &host]).fails(1, "").stdout.contains("`taskset -c 0`"));
    assert!(pfm(&["encode", "load_inst", "--host", &host]).succeeds().stderr.contains("`taskset -c 1`"));
    assert_eq!(pfm(&["encode", "br_inst", "--host", &host]).succeeds().stderr, "");
    let report = pfm(&["doctor", "--json", "--host", &host]).succeeds().json();
    assert_eq!(column(&report["problems"], "id"), ["differing_harts"]);
}
