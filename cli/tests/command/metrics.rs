//! `pfm metrics`, `pfm papi-presets` and `pfm stat -M`.

use std::fs;

use serde_json::{Value, json};

use crate::run::{column, counting_is_refused, json_on, on, pfm, scratch, shell};

const ZEN4: &str = "amd-zen4-genoa";
const SOFTWARE: &str = "tests/metrics/files/software.json";

fn stat(words: &str) -> crate::run::Outcome {
    pfm(&[&["stat", "--metric-file", SOFTWARE], &words.split(' ').collect::<Vec<_>>()[..]].concat())
}

#[test]
fn metrics_are_found_by_group_pattern_or_word() {
    assert_eq!(column(&json_on(ZEN4, "metrics TOPDOWN"), "name").len(), 5);
    assert_eq!(column(&json_on(ZEN4, "metrics papi_tlb_?m"), "name"), ["PAPI_TLB_DM", "PAPI_TLB_IM"]);
    assert_eq!(column(&json_on(ZEN4, "metrics interrupts"), "name"), ["PAPI_HW_INT"]);
    assert_eq!(column(&json_on("intel-adl", "metrics ipc"), "pmu"), ["adl_glc", "adl_grt"]);
    assert_eq!(column(&json_on(ZEN4, "metrics ipc")[0]["events"], "config"), ["0xc0", "0x76"]);
    on(ZEN4, "metrics stereolab").fails(1, "no metric or group matches");
    on(ZEN4, "metrics --metric-file absent.json").fails(1, "absent.json");
    on(ZEN4, "metrics --constant slots").fails(2, "expected a name and a number");
}

#[test]
fn a_list_of_metrics_says_whether_each_fits() {
    let rows = json_on("intel-skx", "metrics PAPI_FP_OPS,ipc,IPC");
    assert_eq!(column(&rows, "name"), ["PAPI_FP_OPS", "ipc"]);
    assert_eq!([&rows[0]["fits"], &rows[0]["runs"], &rows[1]["fits"]], [&json!(false), &json!(2), &json!(true)]);
    let shown = on("intel-skx", "metrics PAPI_FP_OPS,stereolab,ipc").fails(1, "matches \"stereolab\"").stdout;
    assert!(shown.contains("no, it takes 2 runs: the group needs 5") && shown.contains("yes, in one run"), "{shown}");
    let listing = on("intel-skx", "metrics floating_point").succeeds().stdout;
    assert_eq!([listing.matches("  yes  ").count(), listing.matches("  no  ").count()], [2, 1], "{listing}");
}

#[test]
fn what_a_host_lacks_of_a_group_is_told_and_the_rest_is_used() {
    let lack = "this host has no dram_power, dram_energy: Linux shows no power/energy-ram/";
    let listed = on(ZEN4, "metrics power").succeeds();
    assert!(listed.stdout.contains("package_power") && listed.stderr.contains(lack), "{listed:?}");
    let notes = json_on(ZEN4, "plan -M power,roofline")["notes"].to_string();
    assert!(notes.contains(lack) && notes.contains("for operational_intensity, the cores count"), "{notes}");
    on("intel-adl-vm", "metrics memory").fails(1, "no memory controller whose events we know");
    let stat = shell("LIBPFM_HOST=compat-tests/hosts/intel-adl-vm.json pfm stat -M memory -- true");
    stat.fails(125, "no memory controller whose events we know");
}

#[test]
fn papi_presets_names_what_it_leaves_out() {
    let outcome = on("intel-skx", "papi-presets --no-merge").succeeds();
    assert!(outcome.stderr.contains("note: PAPI_FP_OPS is left out: the group needs"), "{outcome:?}");
    assert!(outcome.stdout.contains("\n# PAPI_FP_OPS is left out") && !outcome.stdout.contains(",PAPI_FP_OPS,"));
}

#[test]
fn a_broken_metric_is_listed_with_its_cause_and_fails_when_named() {
    let listing = on(ZEN4, &format!("metrics --metric-file {SOFTWARE}")).succeeds().stdout;
    assert!(
        listing.contains("linux: 5 of 6 encode here") && listing.contains("unavailable: needs the event no_such_event")
    );
    on(ZEN4, &format!("metrics broken --metric-file {SOFTWARE}")).fails(1, "broken: needs the event no_such_event");
}

#[test]
fn a_fault_of_the_file_comes_with_its_row() {
    let (file, origin) = ("tests/metrics/files/papi/events.csv", "tests/metrics/files/papi/events.csv: line 15");
    let listing = on(ZEN4, &format!("metrics --metric-file {file}")).succeeds().stdout;
    assert!(listing.contains(&format!("`+` lacks an operand ({origin})")), "{listing}");
    assert_eq!(column(&json_on(ZEN4, &format!("metrics short_* --metric-file {file}")), "origin"), [origin]);
    on(ZEN4, &format!("metrics SHORT_STACK --metric-file {file}")).fails(1, &format!("{origin}: SHORT_STACK: "));
}

#[test]
fn papi_presets_has_the_same_rows_in_json() {
    let words = "papi-presets --no-merge";
    let (text, rows) = (on("intel-adl", words).succeeds().stdout, json_on("intel-adl", words));
    assert_eq!(text.matches("\nPRESET,").count(), column(&rows, "name").len());
    let flops = rows.as_array().unwrap().iter().find(|row| row["name"] == "PAPI_DP_OPS").unwrap();
    assert_eq!((&flops["pmu"], &flops["postfix"]), (&json!("adl_glc"), &json!("N0|N1|2|*|+|N2|4|*|+|")));
}

#[test]
fn papi_presets_merges_with_papis_table_or_says_what_is_lost() {
    let papi = scratch("papi");
    let row = "PRESET,PAPI_FNV_INS,NOT_DERIVED,RETIRED_INSTRUCTIONS\n";
    fs::write(papi.join("papi_events.csv"), format!("CPU,amd64_fam19h_zen4\n{row}")).unwrap();
    let run = |rest: &str| {
        let variables = format!("export PAPI_DIR='{}'; export PAPI_CSV_EVENT_FILE=$PAPI_DIR/out.csv", papi.display());
        shell(&format!("{variables}; pfm papi-presets --host compat-tests/hosts/{ZEN4}.json {rest}"))
    };
    let written = run(r#"> "$PAPI_CSV_EVENT_FILE" && cat "$PAPI_CSV_EVENT_FILE""#).succeeds();
    assert!(written.stdout.ends_with(row) && written.stderr.is_empty(), "{written:?}");
    assert_eq!(run("").succeeds().stdout, written.stdout);
    assert_eq!(run(r#"--merge "$PAPI_DIR""#).succeeds().stdout, written.stdout);
    assert_eq!(column(&run("--json").succeeds().json(), "source").last(), Some(&"papi"));

    let alone = run("--no-merge").succeeds();
    assert!(!alone.stdout.contains(row) && alone.stderr.contains("loses these presets: PAPI_FNV_INS\n"), "{alone:?}");
    run("--merge absent.csv").fails(1, "absent.csv");
    run("--merge docs").fails(1, "docs: no papi_events.csv");
    run("--merge absent.csv --no-merge").fails(2, "cannot be used with");
}

#[test]
fn stat_evaluates_metrics_over_the_counts_that_it_took() {
    if counting_is_refused() {
        return;
    }
    let wanted = "minor_share,faults,cpus_busy,pages,per_dummy,broken";
    let report = stat(&format!("--json -e page-faults -M {wanted} --constant page_size=4096 true")).succeeds().json();
    let metric = |name| report["metrics"].as_array().unwrap().iter().find(|row| row["metric"] == name).unwrap();
    let number = |value: &Value| value["value"].as_f64().unwrap();
    let is_near = |name, expected: f64| (number(metric(name)) / expected - 1.0).abs() < 1e-9;

    // The user's own counter of the same event is the witness.
    assert_eq!(column(&report["events"], "event"), ["page-faults"]);
    let faults = number(&report["events"][0]);
    assert!(faults > 0.0 && is_near("faults", faults) && is_near("pages", 4096.0 * faults), "{report}");
    assert!(is_near("minor_share", 100.0 * number(&metric("minor_share")["events"][0]) / faults), "{report}");
    let busy = number(&metric("cpus_busy")["events"][0]) / 1e9 / report["seconds"].as_f64().unwrap();
    assert!(is_near("cpus_busy", busy), "{report}");
    for (name, reason) in [("per_dummy", "a divisor is zero"), ("broken", "no_such_event")] {
        assert!(metric(name)["value"].is_null() && metric(name)["reason"].as_str().unwrap().contains(reason));
    }
}

#[test]
fn children_are_indented_below_their_parents() {
    if counting_is_refused() {
        return;
    }
    let text = stat("-M minor_share,pages,faults true").succeeds().stderr;
    let place = |name| text.lines().enumerate().find_map(|(row, line)| Some((row, line.find(name)?))).unwrap();
    let (row, column) = place(" faults");
    assert_eq!(place(" minor_share"), (row + 1, column + 2), "{text}");
    assert!(text.contains("this host does not tell #page_size"), "{text}");
}

#[test]
fn the_command_is_not_run_for_nothing() {
    let witness = scratch("metrics").join("ran");
    stat(&format!("-M broken touch {}", witness.display())).fails(125, "broken: needs the event");
    stat(&format!("-M faults,stereolab touch {}", witness.display())).fails(125, "no metric or group matches");
    assert!(!witness.exists());
}
