//! `pfm stat` loses neither its counts nor what was written before them.

use crate::run::{Outcome, PFM, command, counting_is_refused, scratch};
use crate::support::hosts::host_file;

/// Runs a script in an empty folder. There `$stat` counts one event.
fn in_folder(name: &str, script: &str) -> Outcome {
    let mut shell = command("sh");
    Outcome::of(shell.args(["-c", script]).current_dir(scratch(name)).env("stat", "pfm stat -e task-clock:u"))
}

/// The last word of each line, but for the rows that always follow `elapsed`.
fn words(outcome: &Outcome) -> String {
    let all = Vec::from_iter(outcome.stdout.lines().filter_map(|line| line.split(' ').next_back())).join(" ");
    all.replace("elapsed user system used", "elapsed")
}

#[test]
fn a_descriptor_or_a_log_is_added_to() {
    if counting_is_refused() {
        return;
    }
    for script in [
        "$stat -o /dev/stdout echo own >>log",
        "$stat -o /dev/stderr echo own >>log 2>&1",
        "$stat -o /dev/fd/7 echo own >>log 7>>log",
        "$stat -o /proc/thread-self/fd/7 echo own >>log 7<>log",
        "exec 7>>log; ($stat -o /proc/$$/fd/7 sh -c 'echo own >>log' 7>&-)",
        "ln -s /dev/stdout link; $stat -o link echo own >>log",
        "$stat -o log echo own >>log",
        "$stat -o log sh -c 'echo own >&7' 7>>log",
        "$stat -o /dev/stdout echo own | cat >>log",
        "mkfifo fifo; cat fifo >got & $stat -o fifo echo own >>log; wait; test -p fifo && cat got >>log",
    ] {
        let outcome = in_folder("added", &format!("set -e; echo earlier >log; {script}; cat log")).succeeds();
        assert_eq!(words(&outcome), "earlier own task-clock:u elapsed", "{script}");
    }
    let shared = in_folder("added", "{ echo earlier; $stat -o /dev/stdout echo own; echo later; } >log; cat log");
    assert_eq!(words(&shared), "earlier own task-clock:u elapsed later");
}

#[test]
fn a_file_is_replaced_and_keeps_its_mode_and_its_links() {
    if counting_is_refused() {
        return;
    }
    for (setup, rest) in [
        ("seq 999 >file; chmod 604 file; ln -s file out", "604 file out"),
        ("seq 999 >file; chmod 604 file; ln file out", "604 file out"),
        ("echo >file; chmod 604 file; ln file out", "604 file out"),
        ("umask 27; ln -s file out", "640 file out"),
        ("seq 999 >file; chmod 604 file; ln -s file out; chmod a-w .", "604 file out"),
    ] {
        let script = format!("{setup}; $stat -o out true; chmod u+w .; cat file; stat -c %a file; ls -A");
        assert_eq!(words(&in_folder("replaced", &script)), format!("task-clock:u elapsed {rest}"), "{setup}");
    }
}

#[test]
fn after_a_failed_write_the_earlier_result_stays_and_the_counts_go_to_standard_error() {
    if counting_is_refused() {
        return;
    }
    // The limit is 512 or 1,024 bytes, as the shell has it, and the JSON is longer.
    let limited = "(ulimit -f 1; exec $stat --json -e task-clock:u,task-clock:u,task-clock:u,task-clock:u -o out true)";
    for (setup, after) in [
        ("echo earlier >out; cp out copy", "copy out"),
        ("echo earlier >out; cp out copy; ln out twin", "copy out twin"),
        ("seq 9999 >out; cp out copy; ln out twin", "copy out twin"),
        (":", ""),
    ] {
        let script = format!("{setup}; {limited}; status=$?; test ! -e out || cmp out copy; ls -A; exit $status");
        let outcome = in_folder("failed", &script).fails(125, "out: File too large");
        assert!(words(&outcome) == after && outcome.stderr.contains("\"seconds\""), "{setup}: {outcome:?}");
    }
    for script in [
        "$stat -o /dev/full true",
        "$stat --json true >/dev/full",
        // The command waits until the reader has gone.
        "mkfifo out gone; { : <out; : >gone; } & $stat -o out cat gone",
    ] {
        in_folder("failed", script).fails(125, "task-clock:u").fails(125, "the counts are above");
    }
    in_folder("failed", "$stat true 2>/dev/full").fails(125, "");
}

#[test]
fn a_warning_that_cannot_be_written_does_not_signal_the_command() {
    if counting_is_refused() {
        return;
    }
    let host = host_file("intel-skl");
    let mut stat = command(PFM);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    // The signal that the command waits for is passed on after any `SIGPIPE`.
    let script = "ulimit -t 20; trap 'exit 7' 50; kill -50 $PPID; while :; do :; done";
    stat.env("LIBPFM_HOST", host).args(["stat", "-e", "task-clock:u", "sh", "-c", script]).stderr(writer);
    Outcome::of(&mut stat).fails(7, "");
}

#[test]
fn the_file_is_there_after_a_command_that_removed_it() {
    if counting_is_refused() {
        return;
    }
    for script in [
        "$stat -o folder/out rm folder/out",
        "$stat -o folder/out sh -c 'rm -r folder; mkdir folder'",
        "$stat -o folder/out sh -c 'mv folder old; mkdir folder'",
        "(cd folder; $stat -o out sh -c 'cd ..; rm -r folder; mkdir folder')",
    ] {
        let outcome = in_folder("removed", &format!("mkdir folder; echo >folder/out; {script} && cat folder/out"));
        assert_eq!(words(&outcome.succeeds()), "task-clock:u elapsed", "{script}");
    }
    in_folder("removed", "mkdir folder; $stat -o folder/out rm -r folder")
        .fails(125, "folder/out: No such file")
        .fails(125, "task-clock:u");
}

#[test]
fn the_command_is_not_run_if_the_counts_have_nowhere_to_go() {
    for rest in [
        "touch mark 2>&-",
        "--json touch mark >&-",
        "-o /dev/stdout touch mark >&-",
        "-o /dev/fd/7 touch mark 7>&-",
        "-o /dev/fd/7 touch mark 7</dev/null",
        "-o . touch mark",
        "-o missing/ touch mark",
        "-o out -e nothing touch mark",
    ] {
        let outcome = in_folder("nowhere", &format!("$stat {rest}; status=$?; ls -A; exit $status"));
        assert_eq!(outcome.fails(125, "").stdout, "", "{rest}");
    }
}

#[test]
fn the_command_finds_closed_what_was_closed() {
    if counting_is_refused() {
        return;
    }
    let report = "for n in 0 1 2; do test -e /proc/$$/fd/$n && open=$open$n; done; echo open:$open >seen";
    for (closed, open) in [(">&-", "02"), ("2>&-", "01"), ("<&- >&- 2>&-", "")] {
        let outcome = in_folder("closed", &format!("$stat -o out sh -c '{report}' {closed} && cat seen out"));
        assert_eq!(words(&outcome.succeeds()), format!("open:{open} task-clock:u elapsed"));
    }
}

#[test]
fn append_keeps_what_the_file_holds() {
    if counting_is_refused() {
        return;
    }
    let script = "set -e; $stat --append -o log true; echo between >>log; $stat --append -o log true; cat log";
    assert_eq!(words(&in_folder("append", script).succeeds()), "task-clock:u elapsed between task-clock:u elapsed");
    assert_eq!(in_folder("append", "$stat --append -o no/log echo ran").fails(125, "no/log").stdout, "");
    in_folder("append", "$stat --append true").fails(125, "--output");
}
