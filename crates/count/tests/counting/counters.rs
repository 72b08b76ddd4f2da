//! Opening, starting, stopping and reading.

use std::io::Write;
use std::process::{Command, Stdio};
use std::thread;

use libpfm::{ErrorKind, Host, Levels};
use libpfm_count::{Absence, Counters, Opening, Request, Schedule, Target};
use serde_json::json;

use crate::support::kernel::{Reach, must_skip};
use crate::work::{FAULTS, reads_in, stay, touch, warm_up, with_devices, with_metrics};

/// An event that encodes everywhere and that no kernel has.
const UNSUPPORTED: &str = "software/config=999/u";

fn faults(counters: &mut Counters) -> Option<f64> {
    counters.read().unwrap().value(FAULTS)
}

#[test]
fn only_what_lies_between_start_and_stop_is_counted() {
    if must_skip(Reach::UserCode) {
        return;
    }
    warm_up();
    let mut counters = Counters::open("page-faults:u,task-clock:u").unwrap();
    touch(7);
    let before = counters.read().unwrap();
    assert_eq!((before.events[0].value, before.events[0].absence), (None, Some(Absence::NoTime)));
    for pages in [100, 20] {
        counters.start().unwrap();
        touch(pages);
        counters.stop().unwrap();
        touch(7);
    }
    let counts = counters.read().unwrap();
    let (count, clock) = (counts.event(FAULTS).unwrap(), counts.event("task-clock:u").unwrap());
    assert_eq!((count.value, count.whole(), count.share()), (Some(120.0), Some(120), 1.0));
    assert!(count.time_enabled > 0 && u128::from(count.time_enabled) < counts.elapsed.as_nanos() * 2);
    assert!(clock.unit.as_deref() == Some("ns") && (clock.raw as f64 / clock.time_running as f64 - 1.0).abs() < 0.2);

    counters.reset().unwrap();
    assert_eq!((faults(&mut counters), counters.read().unwrap().elapsed.as_nanos()), (None, 0));
    counters.start().unwrap();
    touch(5);
    assert_eq!(counters.read_and_reset().unwrap().value(FAULTS), Some(5.0));
    counters.reset().unwrap();
    assert_eq!(faults(&mut counters), Some(0.0));
}

#[test]
fn a_read_is_one_system_call_for_each_group() {
    if must_skip(Reach::UserCode) {
        return;
    }
    let pfm = with_metrics();
    let schedule =
        Schedule::new(&pfm, Request::new().events("{faults,minor-faults}:u,task-clock:u,major-faults:u")).unwrap();
    for (opening, groups) in [(Opening::Together, 2), (Opening::Apart, 3)] {
        let mut counters = schedule.try_open(&Target::Thread, opening).unwrap();
        assert_eq!(reads_in(|| drop(counters.read())), groups, "{opening:?}");
    }
}

#[test]
fn equal_events_share_a_counter_unless_they_are_opened_as_written() {
    if must_skip(Reach::UserCode) {
        return;
    }
    let schedule = Schedule::new(&with_metrics(), Request::new().events("faults:u,faults:u,faults:u")).unwrap();
    for (opening, groups) in [(Opening::Apart, 1), (Opening::AsWritten, 3)] {
        let mut counters = schedule.try_open(&Target::Thread, opening).unwrap();
        assert_eq!(reads_in(|| drop(counters.read())), groups, "{opening:?}");
    }
}

#[test]
fn a_metric_is_worked_out_from_its_counts_and_the_time() {
    if must_skip(Reach::UserCode) {
        return;
    }
    warm_up();
    let mut request = Request::new();
    request.metrics("touched, Fault_Rate,lacking,touched").levels(Levels::USER);
    let mut counters = request.open_with(&with_metrics(), &Target::Thread).unwrap();
    counters.start().unwrap();
    touch(50);
    let counts = counters.read().unwrap();
    assert_eq!(Vec::from_iter(counts.metrics.iter().map(|it| it.name.as_str())), ["touched", "fault_rate", "lacking"]);
    assert_eq!((counts.value("touched"), counts.metrics[0].unit.as_str()), (Some(200.0), "kB"));
    assert_eq!(counts.value("FAULT_RATE"), Some(50.0 / counts.elapsed.as_secs_f64()));
    assert!(counts.value("lacking").is_none() && counts.metrics[2].reason.as_ref().unwrap().contains("no_such_event"));
}

#[test]
fn a_failure_says_why() {
    let error = Counters::open("cs,page-fault").unwrap_err();
    assert!(error.kind() == ErrorKind::NotFound && error.to_string().contains("did you mean"), "{error}");
    assert_eq!(error.mistake(), Some(("cs,page-fault", 3..13)));
    let open = |request: &Request, target| request.open_with(&with_metrics(), &target).unwrap_err().to_string();
    assert_eq!(open(&Request::new(), Target::Thread), "no event or metric is named");
    assert!(open(Request::new().metrics("ipd"), Target::Thread).starts_with("no metric or group matches \"ipd\""));
    assert!(open(Request::new().metrics("lacking"), Target::Thread).starts_with("lacking: "));
    for (target, message) in [
        (Target::Cpus(vec![70_000]), "CPU 70000 does not exist; the online CPUs are "),
        (Target::Processes(vec![i32::MAX as u32]), "there is no process 2147483647"),
        (Target::Threads(vec![0]), "there is no thread 0"),
        (Target::Exec(u32::MAX), "there is no process 4294967295"),
        (Target::Threads(Vec::new()), "the list of processes, threads or CPUs is empty"),
    ] {
        assert!(open(Request::new().events(FAULTS), target).starts_with(message), "{message}");
    }
    if must_skip(Reach::UserCode) {
        assert!(Counters::open(FAULTS).unwrap_err().to_string().contains("not "));
        return;
    }
    let error = Counters::open(UNSUPPORTED).unwrap_err();
    assert!(error.os_error() == Some(libc::ENOENT) && error.to_string().contains("no such software event"), "{error}");
}

#[test]
fn a_refused_event_is_missing_and_the_rest_is_counted() {
    if must_skip(Reach::UserCode) {
        return;
    }
    warm_up();
    let mut counters = Counters::open(&format!("{UNSUPPORTED},{FAULTS}")).unwrap();
    counters.start().unwrap();
    touch(3);
    let events = counters.read().unwrap().events;
    assert_eq!(
        (events[0].value, events[0].absence, events[1].value),
        (None, Some(Absence::Refused(libc::ENOENT)), Some(3.0))
    );
}

#[test]
fn a_thread_is_counted_alone_and_a_process_with_its_threads() {
    if must_skip(Reach::UserCode) {
        return;
    }
    let (go, wait) = std::sync::mpsc::channel();
    let earlier = thread::spawn(move || wait.recv().map(|()| touch(1000)));
    let [mut own, mut all] =
        [Target::Thread, Target::process()].map(|it| Request::new().events(FAULTS).open(&it).unwrap());
    own.start().and_then(|()| all.start()).unwrap();
    go.send(()).unwrap();
    earlier.join().unwrap().unwrap();
    thread::spawn(|| touch(2000)).join().unwrap();
    // Another thread may read them.
    let (own, all) = thread::spawn(move || (faults(&mut own).unwrap(), faults(&mut all).unwrap())).join().unwrap();
    assert!(own < 100.0 && all >= 3000.0, "{own} {all}");
}

#[test]
fn a_running_process_is_counted_with_its_later_children() {
    if must_skip(Reach::UserCode) {
        return;
    }
    let count = |children: usize| {
        let script = format!("read go; for n in $(seq {children}); do env true; done");
        let mut child = Command::new("sh").args(["-c", &script]).stdin(Stdio::piped()).spawn().unwrap();
        let target = Target::Processes(vec![child.id(), child.id()]);
        let mut counters = Request::new().events("{page-faults,minor-faults}:u").open(&target).unwrap();
        counters.start().unwrap();
        child.stdin.take().unwrap().write_all(b"\n").unwrap();
        // A group of a child that is starting or ending cannot be read for a moment.
        while child.try_wait().unwrap().is_none() {
            counters.read().unwrap();
        }
        counters.read().unwrap().events[0].value.unwrap()
    };
    let (few, many) = (count(20), count(200));
    assert!((7.0..11.0).contains(&(many / few)), "{few} {many}");
}

#[test]
fn a_box_counts_in_its_unit_and_cpus_can_be_told_apart() {
    if must_skip(Reach::WholeCpu) {
        return;
    }
    let (cpu, online) = (stay(), Host::live().online_cpus().unwrap());
    let pfm = with_devices(&[("meter", json!({"cpumask": cpu.to_string()}))]);
    let mut counters = Request::new().events("page-faults:u,heat").open_with(&pfm, &Target::AllCpus).unwrap();
    counters.start().unwrap();
    touch(4000);
    counters.stop().unwrap();
    let counts = counters.read().unwrap();
    let heat = &counts.events[1];
    assert!(heat.raw >= 4000 && heat.value == Some(heat.raw as f64 / 2.0) && heat.is_system_wide, "{heat:?}");
    assert_eq!(heat.unit.as_deref(), Some("Joules"));
    let each = Vec::from_iter(online.iter().map(|cpu| counts.on_cpus(&[*cpu]).events));
    assert_eq!(each.iter().map(|events| events[0].raw).sum::<u64>(), counts.events[0].raw);
    let elsewhere = online.iter().zip(&each).filter(|(_, events)| events[1].absence == Some(Absence::Elsewhere));
    assert!(elsewhere.map(|(other, _)| other).eq(online.iter().filter(|other| **other != cpu)), "{each:?}");
}

#[test]
fn a_thread_that_stays_on_its_kind_of_core_is_not_scaled() {
    if must_skip(Reach::UserCode) {
        return;
    }
    let cpu = stay();
    warm_up();
    let pfm = with_devices(&[("meter", json!({"cpus": cpu.to_string()}))]);
    let mut counters = Request::new().events("heat:u").open_with(&pfm, &Target::Thread).unwrap();
    counters.start().and_then(|()| counters.reset()).unwrap();
    touch(9);
    let count = counters.read().unwrap().events.remove(0);
    assert_eq!((count.value, count.is_multiplexed(), count.devices), (Some(4.5), false, vec!["meter".to_owned()]));
}
