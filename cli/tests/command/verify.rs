//! `pfm verify`.

use serde_json::{Value, json};

use crate::run::{column, counting_is_refused, pfm};

#[test]
fn every_row_has_a_result_and_none_fails() {
    let rows = pfm(&["verify", "--json"]).succeeds().json();
    for row in rows.as_array().unwrap() {
        let is_unavailable = row["result"] == "unavailable" && row["reason"].is_string() && row["counted"].is_null();
        assert!(is_unavailable || (row["result"] == "passed" && row["counted"].is_u64()), "{row:#}");
        assert!(row["name"].is_string() && row["expected"].is_u64(), "{row:#}");
    }
    let kinds = column(&rows, "kind");
    assert!(kinds.contains(&"hardware") && kinds.iter().all(|kind| ["software", "hardware"].contains(kind)));
    let named = |name| rows.as_array().unwrap().iter().find(|row| row["name"] == name).unwrap();
    assert_eq!(named("additions=PAPI_FP_OPS")["expected"], 3_000_000);
    if !counting_is_refused() {
        assert_eq!(named("page-faults=page-faults:u")["counted"], 1000);
        assert_eq!(named("verdicts=software/config=0x7fff/")["result"], "passed");
    }
}

#[test]
fn a_wrong_event_fails() {
    if counting_is_refused() {
        return;
    }
    let choices = ["page-faults=faults", "page-faults=major-faults", "Additions=page-faults"];
    let rows = pfm(&[&["verify", "--json"], &choices[..]].concat()).fails(1, "").json();
    let each = |key| Value::from_iter(rows.as_array().unwrap().iter().map(|row| row[key].clone()));
    assert_eq!([each("result"), each("counted")], [json!(["passed", "failed", "failed"]), json!([1000, 0, 0])]);
    let text = pfm(&["verify", choices[1]]).fails(1, "").stdout;
    assert!(text.contains("they must be equal") && text.ends_with("0 passed, 1 failed, 0 unavailable\n"), "{text}");
}

#[test]
fn a_mistake_is_named() {
    pfm(&["verify", "load"]).fails(2, "loads, stores");
    pfm(&["verify", "loads=page-fault"]).fails(1, "did you mean");
    pfm(&["verify", "loads=cs,faults"]).fails(1, "more than one event");
    pfm(&["verify", "--host", "genoa"]).fails(2, "takes no --host");
}
