//! `pfm stat` opens the plan's groups, and `--exact` makes its runs.
//!
//! The kernel's software events stand in for those of a core with few counters: see `stat_plan.c`.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::run::{Outcome, PFM, column, command, counting_is_refused, edited_host};

struct Machine {
    folder: PathBuf,
    host: String,
    settings: Vec<(&'static str, &'static str)>,
}

impl Machine {
    /// Its core has so many counters. None if nothing can be counted here.
    fn new(name: &str, counters: u32) -> Option<Self> {
        if counting_is_refused() {
            return None;
        }
        let host = edited_host("intel-skl", name, |_| ());
        let folder = PathBuf::from(&host).with_file_name("");
        let rules = format!(
            "driver site device=cpu\n  match\n  keeps config\n  has 0-{}\n  refuses config=9 \"no\"\n",
            counters - 1
        );
        fs::write(folder.join("site.pfm"), rules).unwrap();
        let metric = |name, formula: &str| {
            let expand = |formula: String, n: u32| formula.replace(&format!("E{n}"), &format!("cpu@event\\={n}@u"));
            json!({"MetricName": name, "MetricExpr": (1..10).fold(formula.to_owned(), expand)})
        };
        let metrics = [
            metric("share", "E5 / E2"),
            metric("rate", "(E2 + E6) / duration_time"),
            metric("wide", "(E2 + E5 + E6) / duration_time"),
            metric("lacking", "E2 / E9"),
        ];
        fs::write(folder.join("metrics.json"), json!(metrics).to_string()).unwrap();
        let flags = "-shared -fPIC -Wall -Wextra -Werror cli/tests/command/stat_plan.c -ldl -o";
        Outcome::of(command("cc").args(flags.split(' ')).arg(folder.join("kernel.so"))).succeeds();
        Some(Self { folder, host, settings: Vec::new() })
    }

    /// In `words`, `E2` is the event with that config. The script finds the number of its run in `$run`.
    fn stat(&self, words: &str, script: &str) -> Outcome {
        ["opens", "runs"].iter().for_each(|file| fs::write(self.folder.join(file), "").unwrap());
        let words =
            (1..10).fold(words.to_owned(), |words, n| words.replace(&format!("E{n}"), &format!("cpu/event={n}/u")));
        let mut stat = command(PFM);
        stat.current_dir(&self.folder).envs(self.settings.iter().copied()).env("OPENS", "opens");
        stat.env("LIBPFM_HOST", &self.host).env("LIBPFM_EVENT_PATH", &self.folder).env("LD_PRELOAD", "./kernel.so");
        stat.args(["stat", "--metric-file", "metrics.json"]).args(words.split(' '));
        Outcome::of(stat.args(["sh", "-c", &format!("echo >>runs; run=$(wc -l <runs); {script}")]))
    }

    fn runs(&self) -> usize {
        fs::read_to_string(self.folder.join("runs")).unwrap().len()
    }

    /// The groups in the order in which they were opened, such as `25 6` for the configs 2 and 5 together, and 6 alone.
    fn groups(&self) -> String {
        let mut groups: Vec<String> = Vec::new();
        for line in fs::read_to_string(self.folder.join("opens")).unwrap().lines() {
            match line.split_once(' ').unwrap() {
                (own, leader) if own == leader => groups.push(own.to_owned()),
                (own, leader) => *groups.iter_mut().rfind(|group| group.starts_with(leader)).unwrap() += own,
            }
        }
        groups.join(" ")
    }
}

fn each(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!((number(value) / expected - 1.0).abs() < 1e-9, "{value} is not {expected}");
}

#[test]
fn a_metric_is_one_group_and_what_only_fills_the_run_stays_alone() {
    let Some(machine) = Machine::new("plan-groups", 4) else { return };
    let report = machine.stat("--json -e E1,E2,E6 -M share", ":").succeeds().json();
    assert_eq!((machine.groups().as_str(), machine.runs()), ("1 25 6", 1));
    assert_eq!(report["events"][1]["raw"], report["metrics"][0]["events"][1]["raw"]);
    assert_eq!(
        (each(&report["runs"], "seconds"), &report["metrics"][0]["split"]),
        (json!([report["seconds"]]), &json!(null))
    );
    let outcome = machine.stat("--exact -e E1,E2,E6 -M share", ":").succeeds();
    assert_eq!((machine.groups().as_str(), machine.runs()), ("1265", 1));
    assert!(!outcome.stderr.contains("run"), "{outcome:?}");
}

#[test]
fn an_event_is_opened_once_for_each_run_that_has_it() {
    let Some(machine) = Machine::new("plan-repeated", 2) else { return };
    let report = machine.stat("--json -M share,rate", ":").succeeds().json();
    let mut groups = Vec::from_iter(machine.groups().split(' ').map(str::to_owned));
    groups.sort();
    assert_eq!((groups.join(" ").as_str(), machine.runs()), ("26 52", 1));
    assert_eq!(each(&report["metrics"], "run"), json!([0, 0]));
}

#[test]
fn each_metric_has_the_counts_and_the_time_of_its_own_run() {
    let Some(machine) = Machine::new("plan-joined", 2) else { return };
    // The second run does far more than the first.
    let script = "test $run = 1 || for i in $(seq 40); do sh -c :; done";
    let outcome = machine.stat("--exact --json -M share,rate", script).succeeds();
    assert!(outcome.stderr.contains("the command will run 2 times") && machine.runs() == 2, "{outcome:?}");
    let report = outcome.json();
    let (share, rate, runs) = (&report["metrics"][0], &report["metrics"][1], &report["runs"]);
    assert_eq!((each(&report["metrics"], "run"), each(runs, "status")), (json!([0, 1]), json!([0, 0])));
    let raw = |metric: &Value, at: usize| number(&metric["events"][at]["raw"]);
    assert!(raw(rate, 0) > 4.0 * raw(share, 1), "{report:#}");
    assert_near(&share["value"], raw(share, 0) / raw(share, 1));
    assert_near(&rate["value"], (raw(rate, 0) + raw(rate, 1)) / number(&runs[1]["seconds"]));
    assert_near(&report["seconds"], number(&runs[0]["seconds"]) + number(&runs[1]["seconds"]));
    assert_eq!(each(&rate["events"], "running"), json!([1.0, 1.0]));
    let text = machine.stat("--exact -e E5 -M share,rate", ":").succeeds().stderr;
    let note = |name| text.lines().find(|line| line.contains(name)).unwrap().rsplit("  ").next().unwrap();
    assert_eq!([note("event=5"), note("share"), note("rate")], ["run 1", "run 1", "run 2"], "{text}");
}

#[test]
fn a_split_metric_says_so_and_takes_the_mean_time() {
    let Some(machine) = Machine::new("plan-split", 2) else { return };
    let report = machine.stat("--exact --json -M wide", ":").succeeds().json();
    let wide = &report["metrics"][0];
    assert!(wide["split"].is_string() && wide["run"].is_null() && machine.runs() == 2, "{report:#}");
    let sum: f64 = each(&wide["events"], "raw").as_array().unwrap().iter().map(number).sum();
    assert_near(&wide["value"], sum / (number(&report["seconds"]) / 2.0));
    assert!(machine.stat("--exact -M wide", ":").stderr.contains("runs 1+2, split: "));
    assert!(machine.stat("-M wide", ":").stderr.contains("  split: "));
}

#[test]
fn a_member_that_the_kernel_refuses_leaves_the_plans_group() {
    let Some(mut machine) = Machine::new("plan-refused", 4) else { return };
    machine.settings = vec![("MOST_MEMBERS", "2")];
    let outcome = machine.stat("--json -M wide", ":").succeeds();
    assert!(outcome.stderr.contains("`wide`: the kernel refused the planned group"), "{outcome:?}");
    assert!(machine.groups() == "25 6" && outcome.json()["metrics"][0]["value"].is_number(), "{outcome:?}");
    let outcome = machine.stat("-e {E1,E2},{E5,E6}", ":").succeeds();
    assert_eq!(machine.groups(), "12 56", "{outcome:?}");
    // With --exact the plan joins the two groups, and each fits as it was written.
    let outcome = machine.stat("--exact --json -e {E1,E2},{E5,E6}", ":").succeeds();
    assert!(machine.groups().ends_with(" 12 56") && !outcome.stderr.contains("refused"), "{}", machine.groups());
    assert_eq!(column(&outcome.json()["events"], "reason"), [""; 4]);
    let report = machine.stat("--json -e {E1,E2,E5}", ":").succeeds().json();
    assert!(column(&report["events"], "reason")[2].contains("does not fit in its group"), "{report:#}");

    machine.settings = vec![("ABSENT", "1")];
    let outcome = machine.stat("--exact --json -e E1 -M share", ":").succeeds();
    assert!(machine.groups() == "52" && !outcome.stderr.contains("planned group"), "{outcome:?}");
    let report = machine.stat("--json -e {E1,E2},E2", ":").succeeds().json();
    let reasons = column(&report["events"], "reason");
    assert!(reasons[1].contains("its group's leader") && reasons[2].is_empty(), "{report:#}");
}

#[test]
fn a_weak_group_is_broken_only_if_it_does_not_open() {
    let Some(mut machine) = Machine::new("plan-weak", 2) else { return };
    machine.settings = vec![("MOST_MEMBERS", "2")];
    assert!(!machine.stat("-e {E1,E2}:W", ":").succeeds().stderr.contains(":W") && machine.groups() == "12");
    let outcome = machine.stat("--json -e {E1,E2,E5}:W,{E1,E6}", ":").succeeds();
    assert!(machine.groups().ends_with("16 1 2 5") && outcome.stderr.matches("warning: `").count() == 1, "{outcome:?}");
    assert!(outcome.stderr.contains("as :W allows") && column(&outcome.json()["events"], "reason") == [""; 5]);
    machine.settings = vec![("ABSENT", "1")];
    let report = machine.stat("--json -e {E1,E2}:W", ":").succeeds().json();
    assert!(report["events"][0]["value"].is_null() && number(&report["events"][1]["value"]) > 0.0, "{report:#}");
}

#[test]
fn a_top_down_share_has_a_bar() {
    let Some(machine) = Machine::new("plan-bars", 2) else { return };
    let metric =
        |name, group| json!({"MetricName": name, "MetricExpr": "0.25", "ScaleUnit": "100%", "MetricGroup": group});
    fs::write(
        machine.folder.join("metrics.json"),
        json!([metric("m_bound", "TopdownL1"), metric("m_ratio", "Cache")]).to_string(),
    )
    .unwrap();
    let text = machine.stat("-M m_*", ":").succeeds().stderr;
    assert!(text.ends_with("25.000  %  m_bound  #####...............\n  25.000  %  m_ratio\n"), "{text}");
}

#[test]
fn what_the_plan_leaves_out_is_tried_and_gets_a_run_only_if_it_opens() {
    let Some(mut machine) = Machine::new("plan-left-out", 2) else { return };
    let report = machine.stat("--exact --json -e {E1,E2,E5},E6", ":").succeeds().json();
    assert!(machine.groups().ends_with("6 125"), "{}", machine.groups());
    assert_eq!(each(&report["events"], "run"), json!([1, 1, 1, 0]));
    machine.settings = vec![("ABSENT", "9")];
    let report = machine.stat("--exact --json -e E9,E2 -M lacking", ":").succeeds().json();
    assert_eq!((column(&report["events"], "reason"), machine.runs()), (vec!["not supported: no", ""], 1));
    assert!(column(&report["metrics"], "reason")[0].ends_with("not supported: no"), "{report:#}");
}

#[test]
fn a_failure_or_a_signal_ends_the_series_and_loses_nothing() {
    let Some(machine) = Machine::new("plan-stopped", 1) else { return };
    for (action, code, signal, reason) in [
        ("exit 7", Some(7), None, "run 2 ended with status 7"),
        ("kill -TERM $$", None, Some(libc::SIGTERM), "run 2 was killed by signal 15"),
        // The command outlives the signal that `pfm` passes on, and succeeds.
        (
            "ulimit -t 20; trap 'exit 0' TERM; kill $PPID; while :; do :; done",
            None,
            Some(libc::SIGTERM),
            "pfm got signal 15",
        ),
    ] {
        let outcome = machine.stat("--exact --json -e E1,E2,E5", &format!("test $run = 1 && exit; {action}"));
        assert_eq!((outcome.status.code(), outcome.status.signal(), machine.runs()), (code, signal, 2), "{outcome:?}");
        let events = &outcome.json()["events"];
        assert_eq!((column(events, "reason"), each(events, "run")), (vec!["", "", reason], json!([0, 1, null])));
        assert!(number(&events[0]["value"]) > 0.0 && number(&events[1]["value"]) > 0.0);
    }
}

#[test]
fn a_multiplexed_count_never_passes_for_an_exact_one() {
    let Some(mut machine) = Machine::new("plan-multiplexed", 2) else { return };
    assert!(!machine.stat("-e E2,E5", ":").succeeds().stderr.contains("multiplexed"));
    machine.settings = vec![("HALF_TIME", "1")];
    assert_eq!(machine.stat("-e E2,E5", ":").succeeds().stderr.matches("--exact").count(), 1);
    let text = machine.stat("--exact -e E2 -M share", ":").succeeds().stderr;
    assert!(
        text.matches("not exact: scaled from 50.0%").count() == 2 && text.contains("multiplexed after all"),
        "{text}"
    );
    assert_eq!(machine.stat("--exact --json -e E2", ":").json()["events"][0]["multiplexed"], true);
}

#[test]
fn top_down_events_are_led_by_one_slots_counter() {
    let Some(mut machine) = Machine::new("plan-top-down", 2) else { return };
    machine.host = edited_host("intel-spr", "plan-top-down-host", |_| ());
    fs::remove_file(machine.folder.join("site.pfm")).unwrap();
    for words in ["-e topdown-retiring,topdown-be-bound", "-e topdown-retiring -e topdown-be-bound --exact"] {
        machine.stat(words, ":").succeeds();
        assert_eq!(machine.groups(), [0x400, 0x8000, 0x8300].map(|config| config.to_string()).concat());
    }
}

/// x86 has four registers for them, and the kernel refuses a fifth.
#[cfg(target_arch = "x86_64")]
#[test]
fn more_breakpoints_than_registers_take_two_runs() {
    if counting_is_refused() {
        return;
    }
    use crate::run::{pfm, scratch, shell};

    let list = Vec::from_iter((1..=6).map(|page| format!("mem:0x{page}000/8:w:u"))).join(",");
    let plain = pfm(&["stat", "--json", "-e", &list, "true"]).succeeds().json();
    assert_eq!(column(&plain["events"], "reason").iter().filter(|it| it.contains("no counter is free")).count(), 2);
    let exact = pfm(&["stat", "--exact", "--json", "-e", &list, "true"]).succeeds().json();
    assert_eq!((each(&exact["events"], "value"), each(&exact["runs"], "status")), (json!(vec![0; 6]), json!([0, 0])));

    // A signal that `pfm` was told to ignore does not end the series.
    let script = format!("trap '' HUP; exec pfm stat --exact -e {list} sh -c 'kill -HUP $PPID; echo ran'");
    assert_eq!(shell(&script).succeeds().stdout, "ran\nran\n");
    let once = scratch("plan-once").join("once");
    let script =
        format!("printf '#!/bin/sh\\nrm $0' >{0}; chmod +x {0}; pfm stat --exact -e {list} {0}", once.display());
    let text = shell(&script).fails(127, "cannot run").stderr;
    assert!(text.contains("elapsed") && text.contains("run 2 could not be made"), "{text}");
}

#[test]
fn a_request_past_the_planners_limit_is_refused() {
    let list = ["cs"; 20_000].join(",");
    Outcome::of(command(PFM).arg("stat").args([["-e", &list]; 7].concat()).arg("true")).fails(125, "131072");
}
