//! `pfm export`, and the other subcommands on a Mac. `tests/other_systems` has the formats' rules.

use serde_json::json;

use crate::run::pfm;

#[test]
fn json_says_where_each_event_went() {
    let export = pfm(&["export", "KPC", "INST_BRANCH:u", "cycles", "--host", "m1", "--json"]).succeeds().json();
    assert_eq!(export["words"][3], "0x2008d");
    let events = json!([
        {"event": "INST_BRANCH:u", "spelling": "0x2008d", "counter": "5"},
        {"event": "cycles", "spelling": null, "counter": "fixed0"},
    ]);
    assert_eq!(export["events"], events);
}

#[test]
fn nothing_is_written_in_part() {
    for json in [&[][..], &["--json"]] {
        let outcome = pfm(&[&["export", "wprp", "cycles", "instructions:u", "--host", "skx"], json].concat());
        assert_eq!(outcome.fails(1, "error: `instructions:u`: Windows cannot filter by level").stdout, "");
    }
}

#[test]
fn a_mac_gets_no_advice_about_linux() {
    let plan = pfm(&["plan", "--host", "m1", "INST_ALL,INST_LDST"]).succeeds().stdout;
    assert!(plan.starts_with("2 runs") && !plan.contains("paranoid"), "{plan}");
    pfm(&["plan", "--host", "m1", "INST_ALL", "--format", "perf"]).fails(1, "need Linux");
    let report = pfm(&["doctor", "--host", "m1", "--json"]).succeeds().json();
    assert_eq!((&report["system"], &report["problems"][0]["id"]), (&json!("macos"), &json!("not_linux")));
}
