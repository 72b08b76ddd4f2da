//! Named regions.

use std::sync::Barrier;
use std::thread;

use libpfm::{ErrorKind, Levels};
use libpfm_count::{Regions, Request};
use serde_json::json;

use crate::support::kernel::{Reach, must_skip};
use crate::work::{FAULTS, reads_in, stay, touch, warm_up, with_devices, with_metrics};

fn open() -> Option<Regions> {
    warm_up();
    (!must_skip(Reach::UserCode)).then(|| Regions::open(FAULTS).unwrap())
}

#[test]
fn regions_nest_and_add_up() {
    let Some(regions) = open() else { return };
    for pages in [10, 20] {
        regions.begin("outer").unwrap();
        touch(1000);
        regions.within("inner", || touch(pages)).unwrap();
        regions.end("outer").unwrap();
        touch(5);
    }
    regions.within("later", || ()).unwrap();
    let report = regions.report().unwrap();
    let rows = report.regions.iter().map(|it| (it.name.as_str(), it.parent.as_deref(), it.depth, it.total.calls));
    assert_eq!(Vec::from_iter(rows), [("outer", None, 0, 2), ("inner", Some("outer"), 1, 2), ("later", None, 0, 1)]);
    assert_eq!([report.value("inner", FAULTS), report.value("later", FAULTS)], [Some(30.0), Some(0.0)]);
    // The first call of an inner region allocates.
    assert!((2030.0..2040.0).contains(&report.value("outer", FAULTS).unwrap()), "{report}");
    assert!(report.regions[0].total.counts.elapsed > report.regions[1].total.counts.elapsed);
    assert_eq!(reads_in(|| regions.within("outer", || ()).unwrap()), 2);
}

#[test]
fn a_recursion_is_not_counted_twice() {
    let Some(regions) = open() else { return };
    regions.within("same", || regions.within("same", || touch(100)).unwrap()).unwrap();
    let total = regions.report().unwrap().regions.remove(0).total;
    assert!(total.calls == 2 && (100.0..110.0).contains(&total.counts.value(FAULTS).unwrap()), "{total:?}");
}

#[test]
fn an_unmatched_end_is_an_error_and_loses_nothing() {
    let Some(regions) = open() else { return };
    assert!(regions.end("a").unwrap_err().to_string().ends_with("this thread is in none"));
    regions.begin("a").and_then(|()| regions.begin("b")).unwrap();
    touch(100);
    assert!(regions.end("a").unwrap_err().to_string().ends_with("innermost one is \"b\""));
    assert_eq!(regions.begin("").unwrap_err().kind(), ErrorKind::Invalid);
    thread::scope(|scope| scope.spawn(|| regions.end("b").unwrap_err()).join().unwrap());
    touch(100);
    regions.end("b").unwrap();
    let report = regions.report().unwrap();
    assert!((200.0..250.0).contains(&report.value("b", FAULTS).unwrap()), "{report}");
    assert_eq!(
        (report.regions[0].total.calls, report.regions[0].total.unfinished, report.value("a", FAULTS)),
        (0, 1, None)
    );
    assert!(report.to_string().contains("a: a call that has not ended is not counted"), "{report}");
    regions.end("a").unwrap();
}

#[test]
fn a_region_that_is_never_ended_reaches_a_limit() {
    let Some(regions) = open() else { return };
    assert_eq!((0..2000).take_while(|_| regions.begin("leak").is_ok()).count(), 1000);
    assert_eq!(regions.begin("leak").unwrap_err().kind(), ErrorKind::TooMany);
    assert_eq!((0..2000).take_while(|_| regions.end("leak").is_ok()).count(), 1000);
}

#[test]
fn each_thread_has_its_own_totals_which_outlive_it() {
    const THREADS: usize = 70;
    let Some(regions) = open() else { return };
    let all_began = Barrier::new(THREADS);
    let work = |pages| {
        warm_up();
        regions.within("wait", || all_began.wait()).unwrap();
        regions.within("touch", || touch(pages)).unwrap();
    };
    for _ in 0..2 {
        thread::scope(|scope| (1..=THREADS).for_each(|pages| _ = scope.spawn(move || work(pages))));
    }
    let report = regions.report().unwrap();
    let touch = report.region("touch").unwrap();
    let mut each: Vec<_> = touch.threads.iter().map(|(_, totals)| totals.counts.events[0].raw as usize).collect();
    each.sort_unstable();
    assert_eq!(each, Vec::from_iter((1..=THREADS).flat_map(|pages| [pages; 2])));
    assert_eq!((touch.total.calls, touch.total.counts.value(FAULTS)), (140, Some(70.0 * 71.0)));
    let longest = touch.threads.iter().map(|(_, totals)| totals.counts.elapsed).max();
    assert_eq!(Some(touch.total.counts.elapsed), longest);
}

#[test]
fn a_box_is_not_multiplied_by_the_threads() {
    if must_skip(Reach::WholeCpu) {
        return;
    }
    let pfm = with_devices(&[("meter", json!({"cpumask": stay().to_string()}))]);
    let (regions, step) = (Regions::new(&pfm, Request::new().events("heat")).unwrap(), Barrier::new(3));
    let work = || regions.within("all", || (step.wait(), touch(1000), step.wait())).unwrap();
    thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(work)));
    let region = regions.report().unwrap().regions.remove(0);
    let each = Vec::from_iter(region.threads.iter().map(|(_, totals)| totals.counts.events[0].raw));
    assert!(each.iter().all(|raw| *raw >= 3000) && each.contains(&region.total.counts.events[0].raw), "{each:?}");
}

#[test]
fn a_report_keeps_names_as_text_and_says_what_is_missing() {
    if must_skip(Reach::UserCode) {
        return;
    }
    warm_up();
    let mut request = Request::new();
    request.events("page-faults,software/config=999/").metrics("touched").levels(Levels::USER);
    let (regions, name) = (Regions::new(&with_metrics(), &request).unwrap(), "a\"b\n\u{1b}");
    regions.within(name, || touch(3)).unwrap();
    let report = regions.report().unwrap();
    let (json, table) = (report.to_json(), report.to_string());
    let region = &json["regions"][0];
    assert_eq!(
        [&region["name"], &region["calls"], &region["events"][0]["value"]],
        [&json!(name), &json!(1), &json!(3)]
    );
    assert_eq!(
        [&region["events"][1]["value"], &region["threads"][0]["metrics"][0]["value"]],
        [&json!(null), &json!(12.0)]
    );
    let lines = Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split_whitespace())));
    assert_eq!(lines[0][4..], ["page-faults", "software/config=999/", "touched", "(kB)"]);
    assert_eq!((lines[1][0], &lines[1][4..], lines.len()), ("a\"b\\n\\u{1b}", &["3", "-", "12.000"][..], 3));
    assert!(table.contains("- software/config=999/: not supported"), "{table}");
}

#[test]
fn the_environment_may_choose_the_events() {
    if must_skip(Reach::UserCode) {
        return;
    }
    let names = |variables: &[(&str, &str)]| {
        let variable = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.into());
        let regions = Regions::from_variables(&with_metrics(), variable).unwrap();
        regions.within("any", || ()).unwrap();
        let counts = regions.report().unwrap().regions.remove(0).total.counts;
        Vec::from_iter(counts.events.into_iter().map(|it| it.name).chain(counts.metrics.into_iter().map(|it| it.name)))
    };
    assert_eq!(
        names(&[("LIBPFM_REGION_EVENTS", "faults:u"), ("LIBPFM_REGION_METRICS", "touched")]),
        ["faults:u", "touched"]
    );
    assert_eq!(names(&[("LIBPFM_REGION_EVENTS", " ")])[..2], ["task-clock", "context-switches"]);
}
