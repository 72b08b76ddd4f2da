//! `pfm stat`, on software events.

use std::fs;
use std::os::unix::process::CommandExt;

use serde_json::{Value, json};

use crate::run::{Outcome, PFM, command, counting_is_refused, edited_host, pfm, scratch, shell};
use crate::support::hosts::host_file;
use crate::support::kernel::{Reach, must_skip, skip_counting};

/// An event that encodes everywhere and that no kernel has.
const UNSUPPORTED: &str = "1:0x7fff";

fn events(list: &str, script: &str) -> Value {
    pfm(&["stat", "--json", "-e", list, "--", "sh", "-c", script]).succeeds().json()["events"].take()
}

#[test]
fn the_command_and_its_descendants_are_counted() {
    if counting_is_refused() {
        return;
    }
    let faults = |script| events("{task-clock,page-faults}:u", script)[1]["value"].as_u64().unwrap();
    let (alone, with_ten) = (faults(":"), faults("for i in 0 1 2 3 4 5 6 7 8 9; do sh -c :; done"));
    assert!(alone > 0 && with_ten > 5 * alone, "{alone} {with_ten}");
}

#[test]
fn the_commands_streams_and_status_are_its_own() {
    if counting_is_refused() {
        return;
    }
    let outcome = shell("echo in | pfm stat sh -c 'cat; echo \"$1\"; exit 7' sh --json").fails(7, "task-clock");
    assert_eq!(outcome.stdout, "in\n--json\n");
    let hostile = "a\"b\\c\n\u{1b}";
    let report = pfm(&["stat", "--json", "--", "sh", "-c", "exit 3", hostile]).fails(3, "").json();
    assert_eq!((&report["status"], &report["command"][3]), (&json!(3), &json!(hostile)));
    pfm(&["stat", "no-such-program"]).fails(127, "cannot run no-such-program");
    let refused = pfm(&["stat", "./Cargo.toml"]).fails(126, "cannot run ./Cargo.toml");
    assert!(!refused.stderr.contains("task-clock"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    Outcome::of(command(PFM).args(["stat", "sh", "-c", "exit 7"]).stderr(writer)).fails(7, "");
}

#[test]
fn the_command_inherits_nothing_from_pfm() {
    if counting_is_refused() {
        return;
    }
    for program in
        ["grep -e ^SigBlk -e ^SigIgn -e 'open files' /proc/self/status /proc/self/limits", "ls /proc/self/fd"]
    {
        for setup in ["trap '' HUP", "trap '' PIPE XFSZ; exec <&-"] {
            let run = |wrapper| shell(&format!("ulimit -Sn 64; {setup}; exec {wrapper} {program}")).succeeds().stdout;
            assert_eq!(run("pfm stat --"), run(""));
        }
    }
    let run = |words: &[&str]| {
        let mut command = command(words[0]);
        // SAFETY: zeros are an empty set, and the calls may be made between `fork` and `exec`.
        unsafe {
            command.args(&words[1..]).args(["grep", "^Sig[BI]", "/proc/self/status", "missing"]).pre_exec(|| {
                let mut blocked = std::mem::zeroed();
                libc::sigaddset(&raw mut blocked, libc::SIGALRM);
                libc::sigaddset(&raw mut blocked, libc::SIGRTMAX());
                libc::sigprocmask(libc::SIG_BLOCK, &blocked, std::ptr::null_mut());
                Ok(_ = libc::signal(libc::SIGCHLD, libc::SIG_IGN))
            })
        };
        Outcome::of(&mut command)
    };
    assert_eq!(run(&[PFM, "stat"]).fails(2, "task-clock").stdout, run(&["env"]).stdout);
}

#[test]
fn more_counters_than_the_soft_limit_of_files_can_be_opened() {
    if counting_is_refused() {
        return;
    }
    // Outside groups, equal events would share a counter.
    let list = ["{page-faults,task-clock}:u"; 20].join(",");
    let outcome = shell(&format!("ulimit -Sn 16; pfm stat -e '{list}' true")).succeeds();
    assert!(!outcome.stderr.contains("not counted"), "{outcome:?}");
}

#[test]
fn its_own_failures_have_their_own_status() {
    for words in ["stat --bogus true", "--json stat -e", "--bogus stat true", "stat", "stat -e nothing true"] {
        pfm(&Vec::from_iter(words.split(' '))).fails(125, "error: ");
    }
    pfm(&["list", "--bogus", "stat"]).fails(2, "error: ");
    assert!(pfm(&["stat", "--help"]).succeeds().stdout.contains("Usage: pfm stat"));
    if counting_is_refused() {
        return;
    }
    // Each limit runs out at a later step. The loader needs one descriptor beyond the standard three.
    let status = |limit| {
        let script = format!("exec 3>&- 4>&-; ulimit -n {limit}; exec pfm stat -e page-faults:u,task-clock:u true");
        let outcome = shell(&script);
        assert_eq!(outcome.status.success(), outcome.stderr.contains("elapsed"), "{outcome:?}");
        outcome.status.code().unwrap()
    };
    let mut statuses = Vec::from_iter((4..32).map(status));
    statuses.dedup();
    assert_eq!(statuses, [125, 0]);
}

#[test]
fn a_mistake_stops_the_run_and_loses_no_earlier_result() {
    let folder = scratch("output");
    let [result, mark] = ["result", "mark"].map(|name| folder.join(name).display().to_string());
    let earlier = "earlier ".repeat(1000);
    fs::write(&result, &earlier).unwrap();
    pfm(&["stat", "-o", &result, "-e", "page-fault", "touch", &mark]).fails(125, "did you mean");
    pfm(&["stat", "-o", &result, "-e", UNSUPPORTED, "touch", &mark]).fails(125, "the command was not run");
    pfm(&["stat", "-o", "missing/result", "touch", &mark]).fails(125, "missing/result");
    assert!(!folder.join("mark").exists() && fs::read_to_string(&result).unwrap() == earlier);
    if !counting_is_refused() {
        assert_eq!(pfm(&["stat", "--json", "-o", &result, "echo", "own"]).succeeds().stdout, "own\n");
        assert_eq!(serde_json::from_slice::<Value>(&fs::read(result).unwrap()).unwrap()["events"][0]["unit"], "ns");
    }
}

#[test]
fn what_was_not_counted_has_a_reason_and_no_number() {
    if counting_is_refused() {
        return;
    }
    let list = format!("{{{UNSUPPORTED},page-faults}}:u,page-faults:u");
    let counts = events(&list, ":");
    assert!(counts[0]["value"].is_null() && counts[0]["reason"].as_str().unwrap().starts_with("not supported"));
    assert!(counts[1]["value"].is_null() && counts[1]["reason"].as_str().unwrap().contains("leader"));
    assert!(counts[2]["value"].as_u64().unwrap() > 0);
    assert!(pfm(&["stat", "-e", &list, "true"]).stderr.trim_start().starts_with("not counted"));
}

#[test]
fn time_on_other_cpus_is_not_taken_for_multiplexing() {
    let online = libpfm::Host::live().online_cpus().unwrap();
    if counting_is_refused() {
        return;
    }
    // SAFETY: the call takes no argument.
    let own = unsafe { libc::sched_getcpu() } as u32;
    let other = online.into_iter().find(|cpu| *cpu != own);
    let list: Vec<_> = [own].into_iter().chain(other).map(|cpu| format!("page-faults:u:cpu={cpu}")).collect();
    let mut stat = command(PFM);
    // SAFETY: zeros are an empty set of CPUs, and the call may be made between `fork` and `exec`.
    unsafe {
        stat.pre_exec(move || {
            let mut cpus = std::mem::zeroed();
            libc::CPU_SET(own as usize, &mut cpus);
            Ok(_ = libc::sched_setaffinity(0, size_of_val(&cpus), &cpus))
        })
    };
    let counts =
        Outcome::of(stat.args(["stat", "--json", "-e", &list.join(","), "true"])).succeeds().json()["events"].take();
    assert!(counts[0]["value"].as_u64().unwrap() > 0 && counts[0]["running"] == 1.0, "{counts:#}");
    match other {
        Some(_) => assert!(counts[1]["value"].is_null() && counts[1]["reason"] == "it never ran", "{counts:#}"),
        None => skip_counting(Reach::UserCode, "there is no second CPU"),
    }
}

#[test]
fn only_the_name_in_sysfs_is_scaled() {
    if counting_is_refused() {
        return;
    }
    let cpus = fs::read_to_string("/sys/devices/system/cpu/online").unwrap();
    let host = edited_host("intel-skl", "scaled", |host| {
        // Page faults stand in for cycles, of which `topdown-total-slots` is a multiple.
        let core = json!({"type": "1", "cpus": cpus, "events/slots": "config=2", "events/slots.scale": "2", "events/ticks": "config=2"});
        host["devices"]["meter"] = core;
    });
    let arguments = ["stat", "--json", "-e", "meter::slots,meter::ticks", "true"];
    let counts = Outcome::of(command(PFM).env("LIBPFM_HOST", host).args(arguments)).succeeds().json()["events"].take();
    let factor = |count: &Value| count["value"].as_f64().unwrap() / count["raw"].as_f64().unwrap();
    assert_eq!([factor(&counts[0]), factor(&counts[1])], [2.0, 1.0]);
}

#[test]
fn a_box_is_counted_on_its_cpus_in_its_unit() {
    let cpus = fs::read_to_string("/sys/devices/system/cpu/online").unwrap();
    let host = edited_host("intel-skl", "box", |host| {
        // The software device's page faults stand in for an uncore's event.
        host["devices"]["meter"] = json!({
            "type": "1", "cpumask": cpus, "events/heat": "config=2", "events/heat.scale": "0.5", "events/heat.unit": "Joules",
        });
    });
    let outcome = Outcome::of(command(PFM).env("LIBPFM_HOST", host).args(["stat", "--json", "-e", "heat", "true"]));
    let everywhere = pfm(&["stat", "--json", "--all-cpus", "-e", "page-faults", "true"]);
    assert!(outcome.stderr.contains("warning: LIBPFM_HOST is set"));
    if must_skip(Reach::WholeCpu) {
        outcome.fails(125, "pfm doctor");
        everywhere.fails(125, "pfm doctor");
        return;
    }
    let heat = &outcome.succeeds().json()["events"][0];
    assert_eq!((&heat["unit"], &heat["system_wide"]), (&json!("Joules"), &json!(true)));
    assert_eq!(heat["value"], heat["raw"].as_f64().unwrap() / 2.0);
    let faults = &everywhere.succeeds().json()["events"][0];
    assert!(heat["raw"] != 0 && faults["value"].as_u64().unwrap() > 0 && faults["system_wide"] == true);
}

#[test]
fn a_level_that_the_core_cannot_honour_is_warned_of() {
    let warns = |host, event| {
        let arguments = ["stat", "-e", event, "-e", "task-clock:u", "true"];
        Outcome::of(command(PFM).env("LIBPFM_HOST", host_file(host)).args(arguments)).stderr.contains("cannot filter")
    };
    assert!(warns("riscv-sifive-u74", "instructions:u"));
    assert!(!warns("riscv-sifive-u74", "instructions") && !warns("riscv-sifive-p550", "instructions:u"));
}

#[test]
fn falling_back_to_user_code_is_said_aloud() {
    const PRIVILEGES: [libc::c_ulong; 2] = [21, 38]; // CAP_SYS_ADMIN and CAP_PERFMON
    if counting_is_refused() {
        return;
    }
    let mut stat = command(PFM);
    // SAFETY: `prctl` may be called between `fork` and `exec`. For other users than root it fails, as it may.
    unsafe { stat.pre_exec(|| Ok(PRIVILEGES.into_iter().for_each(|one| _ = libc::prctl(libc::PR_CAPBSET_DROP, one)))) };
    let outcome = Outcome::of(stat.args([
        "stat",
        "--json",
        "-e",
        "page-faults,page-faults:k,context-switches,page-faults:u:k,{cs,minor-faults}",
        "true",
    ]));
    let level: i32 = fs::read_to_string("/proc/sys/kernel/perf_event_paranoid").unwrap().trim().parse().unwrap();
    if level > 2 && !outcome.status.success() {
        outcome.fails(125, "perf_event_paranoid is");
        skip_counting(Reach::UserCode, "without privileges, the kernel refuses perf_event_open");
        return;
    }
    let (is_hidden, counts) = (level >= 2, outcome.json()["events"].take());
    assert_eq!(outcome.stderr.contains("only user code is counted"), is_hidden);
    assert!(counts[0]["value"].as_u64().unwrap() > 0 && counts[0]["user_only"] == is_hidden);
    // None may turn into a count of something else, or into 0.
    assert_eq!([1, 2, 3].map(|at| counts[at]["value"].is_null()), [is_hidden; 3]);
    // A group counts what it may.
    assert_eq!(counts[4]["reason"].as_str().is_some_and(|reason| reason.starts_with("not permitted")), is_hidden);
    assert!(counts[5]["value"].as_u64().unwrap() > 0 && counts[5]["user_only"] == is_hidden, "{counts:#}");
}

/// Counts on this kernel's software device, by rules that stand in for those of a hardware PMU.
fn with_rules(name: &str, rules: &str, list: &str) -> Outcome {
    let folder = scratch(name);
    fs::write(folder.join("site.pfm"), format!("driver site device=software\n  match\n  keeps config\n{rules}"))
        .unwrap();
    Outcome::of(command(PFM).env("LIBPFM_EVENT_PATH", folder).args(["stat", "--json", "-e", list, "true"])).succeeds()
}

#[test]
fn a_miscount_is_warned_of_once_and_still_counted() {
    if counting_is_refused() {
        return;
    }
    let rules =
        "  miscounts config=2,5 \"it is off by one\"\n  unknown config=1 \"who knows\"\n  warns \"it needs luck\"\n";
    let outcome = with_rules("miscounts", rules, "page-faults:u,task-clock:u,minor-faults:u,page-faults:u");
    assert_eq!(outcome.stderr, "warning: `page-faults:u`, `minor-faults:u`: it is off by one\n");
    assert!(outcome.json()["events"][0]["value"].as_u64().unwrap() > 0);
    assert_eq!(pfm(&["stat", "--json", "-e", "{task-clock,page-faults}:u", "true"]).succeeds().stderr, "");
}

#[test]
fn a_group_that_may_never_run_is_warned_of() {
    if counting_is_refused() {
        return;
    }
    let rules = "  refuses config=2 \"it never gets a counter\"\n  warns config=1 \"not beside the NMI watchdog\"\n";
    assert_eq!(
        with_rules("never-runs", rules, "{page-faults,task-clock}:u").stderr,
        "warning: `page-faults`: it never gets a counter\nwarning: `task-clock`: not beside the NMI watchdog\n"
    );
}

#[test]
fn the_kernels_refusal_gets_the_checks_reason() {
    if counting_is_refused() {
        return;
    }
    let outcome = pfm(&["stat", "--json", "-e", &format!("{UNSUPPORTED},page-faults:u"), "true"]).succeeds();
    assert!(outcome.json()["events"][0]["reason"].as_str().unwrap().contains("no such software event"), "{outcome:?}");
    assert_eq!(outcome.stderr, "");
    pfm(&["stat", "-e", UNSUPPORTED, "true"]).fails(125, "no such software event");
}
