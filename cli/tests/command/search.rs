//! `list` and `metrics` by purpose, and `show` for what no table has.

use serde_json::json;

use crate::run::{column, json_on, on};

#[test]
fn key_events_come_first_and_the_metrics_follow_them() {
    let text = on("intel-spr", "list flops").succeeds().stdout;
    let places = ["(key events)", ":SCALAR_DOUBLE", "\nMetrics", "PAPI_DP_OPS", "FP_ARITH_DISPATCHED"];
    assert!(places.map(|piece| text.find(piece).expect(piece)).is_sorted(), "{text}");

    let rows = json_on("intel-spr", "list flops");
    assert_eq!((&rows[0]["topics"], &rows[0]["key"]), (&json!(["FLOPs"]), &json!(true)));
    assert!(column(&rows, "name").iter().all(|name| !name.starts_with("PAPI_")));
    assert!(column(&json_on("intel-spr", "metrics flop"), "name").contains(&"PAPI_DP_OPS"));
}

#[test]
fn a_host_without_the_key_events_says_so() {
    assert!(on("intel-adl-vm", "list memory bandwidth").succeeds().stdout.starts_with("No key event for memory"));
    on("riscv-sifive-u74", "list energy").fails(1, "no PMU here has such an event for power");
}

#[test]
fn no_match_suggests_something() {
    on("amd-zen4-genoa", "list bandwith").fails(1, "try \"bandwidth\"");
    on("amd-zen4-genoa", "list zzzz").fails(1, "a topic: memory bandwidth, NUMA");
    on("amd-zen4-genoa", "list longest_lat_cache").fails(1, "another processor");
    assert!(on("amd-zen4-genoa", "list PAPI_TOT_INS").succeeds().stdout.starts_with("Metrics"));
    assert_eq!(on("amd-zen4-genoa", "list --json PAPI_TOT_INS").fails(1, "pfm metrics").json(), json!([]));
}

#[test]
fn show_describes_an_event_of_sysfs() {
    let shown = json_on("intel-gnr", "show cas_count_write_sch0");
    let facts = ["name", "unit", "scale", "topics"].map(|key| shown[key].clone());
    assert_eq!(json!(facts), json!(["cas_count_write_sch0", "MiB", 6.103515625e-5, ["memory bandwidth"]]));
    assert_eq!(shown["same_as"][0], "gnr_unc_imc0::UNC_M_CAS_COUNT_SCH0:WR");
    assert_eq!((shown["devices"].as_array().unwrap().len(), &shown["code"]), (12, &shown["attr"]["config"]));
    assert!(shown["terms"].as_str().unwrap().starts_with("event="));
}

#[test]
fn show_never_falls_back_on_the_row_for_raw_codes() {
    for text in ["cas_count_write", "mem-loads", "r1a8", "rfffe", "1:99", "dummy", "mem:0x10", "uncore_imc/event=0x99/"]
    {
        for flag in ["", "--json "] {
            let printed = on("intel-spr", &format!("{flag}show {text}")).succeeds().stdout;
            assert!(!printed.contains("r0000") && !printed.contains("such as r1a8"), "{printed}");
        }
    }
}
