//! `pfm plan`, for people and as JSON.

use serde_json::json;

use crate::run::{column, json_on, on, pfm};

const SPR: &str = "intel-spr";

fn raw_events(count: usize) -> String {
    (1..=count).map(|umask| format!("cpu/event=0xc4,umask={umask}/")).collect::<Vec<_>>().join(",")
}

#[test]
fn json_has_each_counter_on_each_box_in_the_order_of_opening() {
    let plan = json_on(SPR, "plan -e topdown-retiring,MEM_LOAD_RETIRED.L3_MISS,cs UNC_M_CAS_COUNT.RD");
    assert_eq!((&plan["minimal"], &plan["lower_bound"], &plan["unplanned"]), (&json!(true), &json!(1), &json!([])));
    let counters = plan["runs"][0]["counters"].as_array().unwrap();
    let facts = |at: usize| json!(["event", "device", "counter", "added", "group"].map(|key| &counters[at][key]));
    assert_eq!(facts(0), json!(["slots", "cpu", "fixed3", true, 0]));
    assert_eq!(facts(1), json!(["topdown-retiring", "cpu", null, false, 0]));
    assert_eq!(facts(2), json!(["MEM_LOAD_RETIRED.L3_MISS", "cpu", 0, false, 0]));
    assert_eq!(facts(3), json!(["cs", "software", null, false, 3]));
    assert_eq!(counters[4..].iter().filter(|counter| counter["event"] == "UNC_M_CAS_COUNT.RD").count(), 12);
}

#[test]
fn identical_boxes_share_a_grid_and_others_do_not() {
    let text = on(SPR, "plan UNC_M_CAS_COUNT.RD,uncore_imc_3/event=1/").succeeds().stdout;
    assert!(text.contains("\nuncore_imc_0..2, uncore_imc_4..11\n") && text.contains("\nuncore_imc_3\n"), "{text}");
    assert!(text.contains("perf_event_paranoid at most 0"), "{text}");
}

#[test]
fn many_runs_go_on_in_bands() {
    let text = on(SPR, &format!("plan --watchdog off {}", raw_events(80))).succeeds().stdout;
    assert!(text.starts_with("10 runs, which is the minimum\n") && text.matches("COUNTER").count() > 1, "{text}");
    assert!(text.lines().all(|line| line.len() <= 120), "{text}");
    assert!(raw_events(80).split_inclusive("/,").all(|event| text.contains(event.trim_end_matches(','))), "{text}");
}

#[test]
fn the_watchdog_takes_a_counter() {
    let runs =
        |watchdog| json_on("amd-zen4-genoa", &format!("plan r1,r2,r4,r5,r6,r7 --watchdog {watchdog}"))["runs"].clone();
    assert_eq!([runs("off"), runs("on")].map(|runs| runs.as_array().unwrap().len()), [1, 2]);
}

#[test]
fn what_cannot_be_planned_is_named_and_the_rest_is_planned() {
    let group = format!("{{{}}}", raw_events(9));
    let words = format!(
        "plan -e instrucions,cycles -e {group} -M stereolab,broken,PAPI_FP_OPS --metric-file tests/metrics/files/software.json"
    );
    let plan = on("intel-skx", &format!("--json {words}")).fails(1, "").json();
    let unplanned = column(&plan["unplanned"], "event");
    assert_eq!((unplanned.len(), unplanned[0], &unplanned[10..]), (12, "instrucions", &["stereolab", "broken"][..]));
    assert_eq!((&plan["metrics"][0]["runs"], plan["events"][1]["run"].is_number()), (&json!([0, 1]), true));

    let text = on("intel-skx", &words).fails(1, "").stdout;
    assert_eq!(text.split_once("\nNot planned\n").unwrap().1.lines().count(), 4, "{text}");
    assert!(text.contains("PAPI_FP_OPS  split over runs 1-2: the group needs"), "{text}");
}

#[test]
fn a_miscount_is_planned_and_fails() {
    let text = on(SPR, "plan cpu/event=0xc4,config1=3/").fails(1, "").stdout;
    assert!(text.starts_with("1 run\n") && text.contains("\nMiscounts\n"), "{text}");
}

#[test]
fn wrong_usage_is_refused() {
    pfm(&["plan"]).fails(2, "required");
    pfm(&["--json", "plan", "cs", "--format", "perf"]).fails(2, "exclude each other");
    pfm(&["plan", "cs", "--watchdog", "maybe"]).fails(2, "on, off");
}
