//! `pfm stat` on running processes and on CPUs, in intervals and after a delay.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};

use libpfm::Host;
use serde_json::{Value, json};

use crate::run::{Outcome, PFM, column, command, counting_is_refused, pfm, scratch, shell};
use crate::support::kernel::{Reach, must_skip};

/// Some thousand page faults.
const WORK: &str = "for n in $(seq 40); do env true; done";

fn stat(words: &str, script: &str) -> Outcome {
    let script = Some(["sh", "-c", script]).filter(|_| !script.is_empty());
    Outcome::of(command(PFM).arg("stat").args(words.split(' ')).args(script.into_iter().flatten()))
}

fn faults(report: &Value) -> f64 {
    report["events"][0]["value"].as_f64().unwrap_or(0.0)
}

fn usual_faults() -> f64 {
    faults(&stat("--json -e page-faults:u", WORK).succeeds().json())
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// It counts in intervals, and has printed the first.
fn counting(words: &str) -> (Child, impl Iterator<Item = Value> + use<>) {
    let mut stat = command(PFM);
    stat.args("stat --json -I 20 -e page-faults:u".split(' ')).args(words.split(' '));
    let mut child = stat.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines =
        BufReader::new(child.stdout.take().unwrap()).lines().map(|line| json_lines(&line.unwrap()).remove(0));
    lines.next().unwrap();
    (child, lines)
}

fn waiting_shell() -> Child {
    command("sh").args(["-c", &format!("read go; {WORK}")]).stdin(Stdio::piped()).spawn().unwrap()
}

#[test]
fn a_running_process_or_thread_is_counted_until_it_ends() {
    if counting_is_refused() {
        return;
    }
    for option in ["-p", "-t"] {
        let mut shells = [waiting_shell(), waiting_shell()];
        let (mut stat, intervals) = counting(&format!("{option} {},{}", shells[0].id(), shells[1].id()));
        shells.iter_mut().for_each(|shell| shell.stdin.take().unwrap().write_all(b"\n").unwrap());
        // The shells stay zombies until `pfm` has ended.
        let sum: f64 = intervals.map(|interval| faults(&interval)).sum();
        assert!(stat.wait().unwrap().success() && (1.7..2.2).contains(&(sum / usual_faults())), "{option}: {sum}");
        shells.iter_mut().for_each(|shell| assert!(shell.wait().unwrap().success()));
    }
}

#[test]
fn beside_a_running_process_the_command_is_not_counted() {
    if counting_is_refused() {
        return;
    }
    let mut idle = waiting_shell();
    let report = stat(&format!("--json -e page-faults:u,user_time -p {}", idle.id()), &format!("{WORK}; exit 3"));
    let report = report.fails(3, "").json();
    assert!(
        faults(&report) < 500.0 && report["user_seconds"].is_null() && report["events"][1]["value"].is_null(),
        "{report:#}"
    );
    let report = stat(&format!("--json -e page-faults:u --timeout 30 -p {}", idle.id()), "").succeeds().json();
    assert!(report["runs"][0]["timed_out"] == true && report["seconds"].as_f64().unwrap() >= 0.03, "{report:#}");
    assert!(idle.try_wait().unwrap().is_none() && idle.kill().is_ok() && idle.wait().is_ok());
}

#[test]
fn without_a_command_a_signal_ends_the_counting() {
    if counting_is_refused() {
        return;
    }
    let own = format!("-t {}", std::process::id());
    let (mut stat, intervals) = counting(&own);
    shell(&format!("kill {}", stat.id())).succeeds();
    assert!(intervals.count() >= 1 && stat.wait().unwrap().signal() == Some(libc::SIGTERM));
    // A script's background job ignores the interrupt.
    let file = scratch("background").join("counts").display().to_string();
    let script = format!(
        "pfm stat -e faults:u -I 10 -o {file} {own} & until [ -s {file} ]; do sleep 0.01; done; kill -INT $!; wait $!"
    );
    shell(&script).succeeds();
    assert_eq!(
        shell(&format!("pfm stat --json -e faults:u -I 1 {own} | head -n 2")).succeeds().stdout.lines().count(),
        2
    );
}

#[test]
fn intervals_add_up_to_the_whole() {
    if counting_is_refused() {
        return;
    }
    let script = format!("{WORK}; sleep 0.25");
    let intervals = json_lines(&stat("--json -I 50 -e page-faults:u,duration_time", &script).succeeds().stdout);
    let number = |interval: &Value, key| interval[key].as_f64().unwrap();
    let sum = |of: &dyn Fn(&Value) -> f64| intervals.iter().map(of).sum::<f64>();
    assert!(intervals.len() >= 3 && (sum(&faults) / usual_faults() - 1.0).abs() < 0.1, "{intervals:#?}");
    let end = number(intervals.last().unwrap(), "time");
    assert!((sum(&|it| number(it, "seconds")) - end).abs() < 1e-6 && number(&intervals[0], "time") >= 0.05);
    assert!((sum(&|it| number(&it["events"][1], "value")) / 1e9 - end).abs() < 1e-6);

    // The first interval replaces the file, and the others add to it.
    let file = scratch("intervals").join("counts");
    fs::write(&file, "earlier\n").unwrap();
    stat(&format!("-x, -I 50 -e page-faults:u -o {}", file.display()), &script).succeeds();
    let text = fs::read_to_string(file).unwrap();
    assert!(
        text.lines().count() >= 3 && text.lines().all(|line| line.split(',').nth(3) == Some("page-faults:u")),
        "{text}"
    );
    let full = stat("-I 50 -e page-faults:u -o /dev/full", &script).fails(125, "the counts are above");
    assert!(full.stderr.matches("page-faults:u").count() >= 3, "{full:?}");
}

#[test]
fn a_delay_leaves_out_the_start() {
    if counting_is_refused() {
        return;
    }
    let never = stat("--json -D 600000 -e page-faults:u", WORK).succeeds().json();
    assert_eq!([&never["events"][0]["reason"], &never["seconds"]], [&json!("it never ran"), &json!(0.0)]);
    // The script works once before the first interval is printed, and once after.
    let file = scratch("delay").join("counts").display().to_string();
    let script = format!("{WORK}; until [ -s {file} ]; do sleep 0.5; done; {WORK}");
    stat(&format!("--json -D 1500 -I 10 -e page-faults:u -o {file}"), &script).succeeds();
    let sum: f64 = json_lines(&fs::read_to_string(file).unwrap()).iter().map(faults).sum();
    assert!((0.8..1.7).contains(&(sum / usual_faults())), "{sum}");
}

#[test]
fn cpus_cores_and_sockets_are_printed_apart() {
    if must_skip(Reach::WholeCpu) {
        stat("-a --timeout 1", "").fails(125, "not permitted");
        return;
    }
    let online = Host::live().online_cpus().unwrap();
    let events = |words: &str| stat(&format!("--json -e cpu-clock --timeout 100 {words}"), "").succeeds().json();
    for split in ["-A", "--per-core", "--per-socket"] {
        let report = events(&format!("-a {split}"));
        let (rows, nanoseconds) = (report["events"].as_array().unwrap(), report["seconds"].as_f64().unwrap() * 1e9);
        let cpus = |row: &Value| row["cpus"].as_f64().unwrap_or(1.0);
        assert_eq!(rows.iter().map(cpus).sum::<f64>(), online.len() as f64, "{report:#}");
        let is_its_own = |row: &Value| (0.5..1.1).contains(&(row["value"].as_f64().unwrap() / nanoseconds / cpus(row)));
        assert!(rows.iter().all(is_its_own), "{report:#}");
    }
    let last = online.last().unwrap();
    assert_eq!(column(&events(&format!("-C {last},{last} -A"))["events"], "place"), [format!("CPU{last}")]);
    assert_eq!(events(&format!("-C {last} --per-socket"))["events"][0]["cpus"], 1);
}

#[test]
fn a_target_that_does_not_exist_is_named() {
    for (words, message) in [
        ("-C 0,70000 true", "CPU 70000 does not exist; the online CPUs are "),
        ("-e cs:cpu=9999 true", "CPU 9999 does not exist"),
        ("-C 3-1 true", "rising ranges"),
        ("-p 2147483647", "there is no process 2147483647"),
        ("-t 0", "there is no thread 0"),
        ("-A true", "--all-cpus"),
        ("-a -p 1", "cannot be used with"),
        ("-a -A --per-core", "cannot be used with"),
        ("-a -r 2", "<COMMAND>"),
        ("-I 10 -r 2 true", "cannot be used with"),
    ] {
        pfm(&Vec::from_iter(["stat"].into_iter().chain(words.split(' ')))).fails(125, message);
    }
}

#[test]
fn the_times_are_events_too() {
    if counting_is_refused() {
        return;
    }
    let report = stat("--json -e Duration_Time,{faults,user_time}:u,system_time:u", WORK).succeeds().json();
    assert_eq!(column(&report["events"], "event"), ["duration_time", "faults", "user_time", "system_time"]);
    for (at, key) in [(0, "seconds"), (2, "user_seconds"), (3, "system_seconds")] {
        let event = &report["events"][at];
        assert!(
            event["unit"] == "ns"
                && (event["value"].as_f64().unwrap() / 1e9 - report[key].as_f64().unwrap()).abs() < 1e-6
        );
    }
}
