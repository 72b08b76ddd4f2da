//! `pfm snapshot`.

use std::fs;

use libpfm::{Host, Levels, Options, Pfm};
use serde_json::json;

use crate::run::{edited_host, pfm, scratch};
use crate::support::hosts::{host_file, host_names};

const RELEASE: &str = "/proc/sys/kernel/osrelease";
const SMT: &str = "/sys/devices/system/cpu/smt/active";
const WATCHDOG: &str = "/proc/sys/kernel/nmi_watchdog";

/// The PMUs, and what the first and the last event of each family of them encode to.
fn answers(host: Host) -> Vec<String> {
    let pfm = Pfm::with(host, &Options::default());
    let mut answers = vec![format!("{:?}", pfm.detection())];
    for pmu in pfm.pmus() {
        answers.push(format!("{pmu:?} {} {:?} {} {}", pmu.id(), pmu.device_name(), pmu.counters(), pmu.event_count()));
        for event in pmu.events().take(1).chain(pmu.events().last()) {
            let counters = pfm.event_list(format!("{event:?}"), Levels::default());
            answers.extend(counters.iter().flatten().map(|counter| {
                format!(
                    "{} {:?}",
                    counter.encoding,
                    (counter.encoding.attr(), &counter.cpus, &counter.unit, counter.scale)
                )
            }));
        }
    }
    answers.push(format!("{:?}", pfm.encode("cycles:P").map(|encoding| *encoding.attr())));
    answers
}

#[test]
fn every_simulated_host_reads_back_to_the_same_answers() {
    for name in host_names() {
        let host = Host::from_snapshot_file(host_file(&name)).unwrap();
        let written = host.to_snapshot();
        let copy = Host::from_snapshot(written.as_bytes()).unwrap();
        assert_eq!(copy.to_snapshot(), written, "{name}");
        assert_eq!(answers(copy), answers(host), "{name}");
    }
}

#[test]
fn this_machine_reads_back_to_the_same_answers() {
    let snapshot = pfm(&["snapshot"]).succeeds();
    assert_eq!(snapshot.json()["version"], 1);
    let path = scratch("live").join("host.json");
    fs::write(&path, snapshot.stdout).unwrap();
    for words in
        [&["encode", "cycles:u", "page-faults", "r1c2"][..], &["decode", "--type", "1", "2"], &["list", "cycles"]]
    {
        let from_file = pfm(&[words, &["--host", path.to_str().unwrap()]].concat());
        let sorted = |text: String| text.lines().map(str::to_owned).collect::<std::collections::BTreeSet<_>>();
        assert_eq!(sorted(from_file.succeeds().stdout), sorted(pfm(words).stdout));
    }
}

#[test]
fn nothing_personal_is_copied() {
    for (host, kept) in
        [("ibm-z15", "Type: 8561"), ("arm-cortex-a72", "CPU part"), ("ibm-power7-torrent", "hfi-iohub@")]
    {
        let path = edited_host(host, "personal", |host| {
            let files = &mut host["files"];
            let cpuinfo = files["/proc/cpuinfo"].as_str().unwrap();
            files["/proc/cpuinfo"] =
                json!(format!("{cpuinfo}Serial\t: secret\nprocessor 0: identification = secret\n"));
            files["/proc/sysinfo"] = json!("Type: 8561\nSequence Code: secret\nLPAR Name: secret\n");
            files["/proc/device-tree/secret"] = json!("secret");
            files["/proc/mounts"] = json!("tracefs /home/secret tracefs rw 0 0\n");
            files["/home/secret/events/sched/sched_switch/id"] = json!("316");
            files["/home/secret/events/probe_secret/main/id"] = json!("2000");
            files["/home/secret/dynamic_events"] = json!("p:probe_secret/main /home/secret/a.out:0x1000\n");
            host["devices"]["software"]["uevent"] = json!("secret");
            host["about"] = json!("secret");
        });
        let written = pfm(&["snapshot", "--host", &path]).succeeds().stdout;
        assert!(!written.contains("secret") && written.contains(kept), "{written}");
        let copy = Pfm::with(Host::from_snapshot(written.as_bytes()).unwrap(), &Options::default());
        assert_eq!(copy.encode("sched:sched_switch").unwrap().attr().config, 316);
    }
}

#[test]
fn the_check_gives_the_same_answers_on_this_machine_and_on_its_snapshot() {
    let snapshot = pfm(&["snapshot"]).succeeds();
    let path = scratch("checked").join("host.json");
    fs::write(&path, &snapshot.stdout).unwrap();
    let full = format!("{{cycles,{}}}", ["branches"; 6].join(","));
    let words = ["check", "--json", "cycles:u,page-faults,r1c2,msr/tsc/,mem:0x1004/8:w", &full];
    let (live, from_file) = (pfm(&words), pfm(&[&words[..], &["--host", path.to_str().unwrap()]].concat()));
    assert!(live.json().as_array().unwrap().len() >= 12);
    assert_eq!((from_file.json(), from_file.status), (live.json(), live.status));

    let files = &snapshot.json()["files"];
    for path in [RELEASE, SMT, WATCHDOG] {
        let (own, copy) = (fs::read_to_string(path).ok(), files[path].as_str().map(str::trim));
        assert_eq!(own.is_some(), copy.is_some(), "{path}");
        assert!(own.zip(copy).is_none_or(|(own, copy)| !copy.is_empty() && own.starts_with(copy)), "{path}");
    }
}

#[test]
fn a_snapshot_keeps_what_the_drivers_rules_depend_on() {
    for (host, file, values, list) in [
        ("intel-adl", RELEASE, ["6.12.9-custom", "7.3.0"], "cpu_atom/event=0,umask=1/"),
        ("intel-hsw", SMT, ["1", "0"], "{MEM_LOAD_UOPS_RETIRED.L1_HIT,branches,branch-misses}"),
        ("intel-skx", WATCHDOG, ["1", "0"], "{cycles,branches,branches,branches,branches}"),
    ] {
        let [one, other] = values.map(|value| {
            let path = edited_host(host, "rules", |host| host["files"][file] = json!(value));
            let check = || pfm(&["check", "--json", list, "--host", &path]).json();
            let original = check();
            fs::write(&path, pfm(&["snapshot", "--host", &path]).succeeds().stdout).unwrap();
            assert_eq!(check(), original, "{file}");
            original
        });
        assert_ne!(one, other, "{file}");
    }
}
