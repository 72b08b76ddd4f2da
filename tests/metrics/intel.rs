//! Metrics in the layout of intel/perfmon.

use serde_json::{Value, json};

use crate::loading::{Loaded, load, sample, written};
use crate::support::hosts::{SPR, host};

#[test]
fn top_down_fields_become_linuxs_events_in_a_tree() {
    let pfm = host(SPR);
    let loaded = load(&pfm, &[sample("intel")]);
    assert_eq!(loaded.events("Starved"), [(4, 0x400), (4, 0x8200)]);
    assert_eq!(loaded.value("Starved", &[(0x400, 80.0), (0x8200, 20.0)]), Some(25.0));
    assert_eq!((loaded.names("TopdownL1"), loaded.names("TopdownL2")), (vec!["Starved"], vec!["Switches"]));
    assert_eq!(loaded.metrics.select("Switches")[0].parent(), Some("Starved"));
}

#[test]
fn suffixes_and_constants_are_translated() {
    let pfm = host(SPR);
    let loaded = load(&pfm, &[sample("intel")]);
    let [switches, kernel] = loaded.attrs("Switches")[..] else { panic!() };
    assert_eq!((switches.config, kernel.config, kernel.exclude_user), (0x104_04c2, 0xc0, true));
    assert_eq!(loaded.value("Switches", &[(0x104_04c2, 3.0), (0xc0, 4.0)]), Some(30.0));
    assert_eq!(loaded.value("Switches", &[(0x104_04c2, 4.0), (0xc0, 4.0)]), None);
    let [remote] = loaded.attrs("Remote_Writes")[..] else { panic!() };
    assert_eq!((remote.config, remote.config1), (0x12a, 0x1_0000_0002));
    assert_eq!(loaded.value("Lock_Cycles", &[(0x21d0, 2.0)]), Some(41.0));
}

#[test]
fn one_box_can_stand_for_all() {
    let pfm = host(SPR);
    let loaded = load(&pfm, &[sample("intel")]);
    assert_eq!(loaded.events("Box_Clock").len(), 2);
    // 60 boxes, and 2000 milliseconds.
    assert_eq!(loaded.value("Box_Clock", &[(0x1, 100.0), (0x101, 2000.0)]), Some(4.0));
}

#[test]
fn energy_comes_out_in_watts() {
    let pfm = host(SPR);
    // Linux counts 2^32 for each joule.
    assert_eq!(load(&pfm, &[sample("intel")]).value("Watts", &[(0x2, 300.0 * 2f64.powi(32))]), Some(150.0));
}

#[test]
fn mistakes_are_named() {
    let pfm = host(SPR);
    let loaded = load(&pfm, &[sample("intel/SPR/metrics.json")]);
    assert!(loaded.error("Stray_Alias").ends_with("`cycles` is not one of the events that it lists"));
    assert_eq!(loaded.error("Odd_Suffix"), "Odd_Suffix: needs the event INST_RETIRED.ANY:z9: unknown `:Z9`");
    assert!(loaded.error("Lock_Cycles").contains("the files give no mean"));

    let granite = host("intel-gnr");
    let metrics = libpfm::metrics::Metrics::with_files(&granite, &[sample("intel")]);
    assert!(matches!(metrics.problems(), [missing] if missing.subject().ends_with("GNR/absent.json")));
}

/// A metric `m` whose formula is its event `a`.
fn with_events<'a>(pfm: &'a libpfm::Pfm, file: &str, events: Value) -> Loaded<'a> {
    written(pfm, file, &json!({"Metrics": [{"MetricName": "m", "Events": events, "Formula": "a"}]}).to_string())
}

#[test]
fn an_event_keeps_its_spelling_and_all_its_suffixes() {
    let pfm = host(SPR);
    // The config, and whether user code and the kernel are counted.
    let cases = [
        ("INST_RETIRED.ANY_P:SUP:USER", 0xc0, true, true),
        ("INST_RETIRED.ANY_P:user:c1:sup", 0x100_00c0, true, true),
        ("INST_RETIRED.ANY_P:USER", 0xc0, true, false),
        ("cpu/event=0xc0/:c2:SUP", 0x200_00c0, false, true),
        ("cpu/event=0xc0/:USER", 0xc0, true, false),
    ];
    for (name, config, user, kernel) in cases {
        let [attr] = with_events(&pfm, "suffix.json", json!([{"Name": name, "Alias": "a"}])).attrs("m")[..] else {
            panic!()
        };
        assert_eq!((attr.config, !attr.exclude_user, !attr.exclude_kernel), (config, user, kernel), "{name}");
    }
    let events = |name| with_events(&pfm, "suffix.json", json!([{"Name": name, "Alias": "a"}])).events("m");
    let tsc = *pfm.encode("msr/tsc/").unwrap().attr();
    assert_eq!([events("msr/tsc/"), events("tsc")], [[(tsc.type_, tsc.config)]; 2]);
}

#[test]
fn no_suffix_or_alias_is_dropped() {
    let one = |name: &str| json!([{"Name": name, "Alias": "a"}]);
    let cases = [
        (one("TSC:SUP"), "it takes no suffix"),
        (one("PERF_METRICS.RETIRING:USER"), "it takes no suffix"),
        (one("INST_RETIRED.ANY:perf_metrics"), "after TOPDOWN.SLOTS"),
        (one("INST_RETIRED.ANY_P:c1:c2"), "`:C2` contradicts an earlier suffix"),
        (json!([{"Name": "TSC", "Alias": "a"}, {"Name": "cs", "Alias": "a"}]), "`a` stands for both TSC and cs"),
        (json!([{"Alias": "a"}]), "item 1 of Events has no Name"),
        (json!({"Name": "cs", "Alias": "a"}), "Events is not a list"),
    ];
    let pfm = host(SPR);
    for (events, cause) in cases {
        let error = with_events(&pfm, "dropped.json", events).metrics.get("m").unwrap_err().to_string();
        assert!(error.contains("dropped.json: row 1: m: ") && error.ends_with(cause), "{error}");
    }
}

#[test]
fn numbers_need_no_quotes() {
    let metric =
        json!({"MetricName": "m", "Constants": [{"Name": 20, "Alias": "na"}], "Formula": "na", "ScaleUnit": 2});
    let pfm = host(SPR);
    assert_eq!(written(&pfm, "numbers.json", &json!({"Metrics": [metric]}).to_string()).value("m", &[]), Some(40.0));
}
