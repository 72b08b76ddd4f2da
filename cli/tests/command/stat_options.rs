//! The options that `pfm stat` shares with `perf stat`: repeats, the timeout and separated columns.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use serde_json::json;

use crate::run::{Outcome, PFM, command, counting_is_refused, pfm, scratch};

/// Counts page faults in a script, which finds the number of its run in `$run`. Also gives the number of runs.
fn stat(name: &str, options: &str, script: &str) -> (Outcome, usize) {
    let (folder, mut stat) = (scratch(name), command(PFM));
    stat.current_dir(&folder).args(["stat", "-e", "page-faults:u"]).args(options.split(' '));
    let outcome = Outcome::of(stat.args(["sh", "-c", &format!("echo >>runs; run=$(wc -l <runs); {script}")]));
    (outcome, fs::read_to_string(folder.join("runs")).unwrap_or_default().len())
}

/// A script that starts so many programs.
fn programs(count: &str) -> String {
    format!("for n in $(seq {count}); do env true; done")
}

#[test]
fn repeats_give_the_mean_and_its_spread() {
    if counting_is_refused() {
        return;
    }
    let faults = |count| stat("mean", "--json", &programs(count)).0.json()["events"][0]["value"].as_f64().unwrap();
    let (few, many) = (faults("10"), faults("50"));
    let (outcome, runs) = stat("mean", "--json -r 2", &programs("$((run * 40 - 30))"));
    let report = outcome.succeeds().json();
    let [mean, spread] = ["value", "spread"].map(|key| report["events"][0][key].as_f64().unwrap());
    assert_eq!((runs, &report["repeats"]), (2, &json!(2)));
    assert!((mean / ((few + many) / 2.0) - 1.0).abs() < 0.1, "{few} {many} {report:#}");
    assert!((spread - (many - few) / (many + few)).abs() < 0.1, "{few} {many} {report:#}");
    let table = stat("mean", "-r 3", ":").0.succeeds().stderr;
    assert!(table.matches("+- ").count() == 2 && table.contains("mean of 3") && !table.contains("note"), "{table}");
}

#[test]
fn repeats_go_on_after_a_failure_and_end_at_a_signal() {
    if counting_is_refused() {
        return;
    }
    let (outcome, runs) = stat("repeats-end", "--json -r 3", "[ $run != 2 ] || exit 7");
    assert_eq!((outcome.status.code(), runs, &outcome.json()["repeats"]), (Some(7), 3, &json!(3)));
    // The second script outlives the signal to pfm, and ends well.
    for ending in ["kill $$", "{ trap 'exit 0' TERM; kill $PPID; while :; do :; done; }"] {
        for (last, counted) in [(3, 2), (1, 1)] {
            let (outcome, runs) = stat("repeats-end", "--json -r 5", &format!("[ $run != {last} ] || {ending}"));
            assert_eq!((outcome.status.signal(), runs), (Some(libc::SIGTERM), last), "{outcome:?}");
            assert_eq!(outcome.json()["repeats"], counted);
            assert!(outcome.stderr.contains(&format!("the counts are of {counted}, not of 5")), "{outcome:?}");
        }
    }
}

#[test]
fn a_timeout_ends_each_run_and_is_no_failure() {
    if counting_is_refused() {
        return;
    }
    let report =
        pfm(&["stat", "--json", "-e", "page-faults:u", "-r2", "--timeout", "50", "sleep", "600"]).succeeds().json();
    let run = &report["runs"][0];
    assert_eq!([&report["repeats"], &run["timed_out"], &run["signal"]], [&json!(2), &json!(true), &json!(15)]);
    assert!(run["seconds"].as_f64().unwrap() >= 0.05, "{report:#}");
    let (outcome, _) = stat("timeout", "--timeout 600000", "kill $$");
    assert!(outcome.status.signal() == Some(libc::SIGTERM) && !outcome.stderr.contains("timed out"), "{outcome:?}");
    // The signal is ignored from the start, so the command ends in its own way.
    let script = "trap '' TERM; pfm stat -e page-faults:u --timeout 1 sh -c 'sleep 1; exit 3'";
    Outcome::of(command("sh").args(["-c", script])).fails(3, "timed out");
}

#[test]
fn the_summary_has_the_processor_time_of_one_repeat() {
    if counting_is_refused() {
        return;
    }
    let script = "n=0; while [ $n -lt 50000 ]; do n=$((n + 1)); done";
    let report = stat("times", "--json -r 4 -e task-clock:u", script).0.succeeds().json();
    let [user, system] = ["user_seconds", "system_seconds"].map(|key| report[key].as_f64().unwrap());
    // Time that a hypervisor steals is in the task's clock alone.
    let clock = report["events"][1]["value"].as_f64().unwrap() / 1e9;
    assert!(user > system && user + system < clock * 1.5, "{report:#}");
}

#[test]
fn separated_columns_are_perfs() {
    if counting_is_refused() {
        return;
    }
    let rows = |options: &str| -> Vec<Vec<String>> {
        let (outcome, _) = stat("columns", options, ":");
        outcome.succeeds().stderr.lines().map(|line| line.split('\t').map(str::to_owned).collect()).collect()
    };
    let once = rows("-x \\t -e task-clock:u,software/config=999/u");
    assert_eq!(once[0], [&once[0][0], "", "page-faults:u", &once[0][3], "100.00", "", ""]);
    assert!(once[0][0].parse::<u64>().unwrap() > 0);
    let [milliseconds, nanoseconds] = [0, 3].map(|at| once[1][at].parse::<f64>().unwrap());
    assert!(once[1][1] == "msec" && (milliseconds * 1e6 / nanoseconds - 1.0).abs() < 0.2, "{once:?}");
    assert_eq!((once[2][0].as_str(), once.len()), ("<not supported>", 3));

    let folder = scratch("columns-metric");
    fs::write(folder.join("m.json"), r#"[{"MetricName": "=sum(1,\"2\")", "MetricExpr": "0 - 1.5"}]"#).unwrap();
    let repeated = rows(&format!("-x \t -r 2 --metric-file {}/m.json -M *sum*", folder.display()));
    assert!(repeated[0].len() == 8 && repeated[0][3].ends_with('%'), "{repeated:?}");
    assert_eq!(repeated[1], ["", "", "", "", "", "", "-1.5", r#""'=sum(1,""2"")""#]);
    let text = stat("columns", "-x, -e software/config=2,period=9/u", ":").0.succeeds().stderr;
    assert!(text.contains(r#",,"software/config=2,period=9/u","#), "{text}");
}

#[test]
fn a_wrong_option_is_named_and_nothing_runs() {
    for (options, message) in [
        ("-r 0", "1..=10000"),
        ("-r 10001", "1..=10000"),
        ("--timeout 0", "--timeout"),
        ("--timeout 1s", "--timeout"),
        ("-x \"", "double quote"),
        ("-x, --json", "exclude each other"),
    ] {
        let (outcome, runs) = stat("wrong-option", options, ":");
        outcome.fails(125, message);
        assert_eq!(runs, 0);
    }
}
