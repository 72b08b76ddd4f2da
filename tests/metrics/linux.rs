//! Metrics in the layout of Linux's `pmu-events`.

use libpfm::metrics::Metrics;
use libpfm::{Levels, Options};
use serde_json::json;

use crate::loading::{load, sample, scratch, written};
use crate::support::hosts::{ZEN4, changed_host, detect_with, host, snapshot};

#[test]
fn references_are_unscaled_and_may_cross_files() {
    let pfm = host(ZEN4);
    let loaded = load(&pfm, &[sample("linux")]);
    let counts = [(0x76, 1000.0), (0xc1, 1500.0), (0x1_0000_00c2, 300.0), (0x10a, 60_000.0)];
    assert_eq!(loaded.value("slots_seen", &counts), Some(6.0));
    assert_eq!(loaded.value("useful", &counts), Some(25.0));
    assert_eq!(loaded.value("useful_microcode", &counts), Some(5.0));
    assert_eq!(loaded.value("reads_per_slot", &counts), Some(10.0));
    assert_eq!(loaded.names("level?"), ["useful", "useful_microcode"]);
    let child = loaded.metrics.select("useful_microcode")[0];
    assert_eq!((child.parent(), child.unit()), (Some("useful"), "%"));
}

#[test]
fn terms_and_modifiers_reach_the_encoding() {
    let pfm = host(ZEN4);
    let [attr] = load(&pfm, &[sample("linux")]).attrs("starved")[..] else { panic!() };
    assert_eq!((attr.config, attr.exclude_kernel, attr.exclude_user), (0x1_0600_01a0, true, false));
}

#[test]
fn an_uncore_event_is_the_sum_of_its_boxes() {
    let pfm = host(ZEN4);
    let loaded = load(&pfm, &[sample("linux")]);
    assert_eq!(loaded.events("read_rate"), (12..24).map(|device| (device, 0x10a)).collect::<Vec<_>>());
    assert_eq!(loaded.value("read_rate", &[(0x10a, 1e6)]), Some(384.0));
    assert_eq!(loaded.value("reads_per_channel", &[(0x10a, 7.0)]), Some(7.0));
}

#[test]
fn each_kind_of_core_has_its_own_metrics() {
    let pfm = host("intel-adl");
    let loaded = load(&pfm, &[sample("linux")]);
    assert_eq!(loaded.events("cpu_atom::busy"), [(10, 0xc2), (0, 10 << 32)]);
    assert_eq!(loaded.value("adl_grt::busy", &[(0xc2, 30.0), (10 << 32, 10.0)]), Some(0.6));
    assert_eq!(loaded.events("busy"), [(4, 0x400), (4, 0x8000)]);
    let busy = loaded.metrics.get("busy").unwrap();
    assert_eq!(busy.events().iter().map(|event| event.leader()).collect::<Vec<_>>(), [None, Some(0)]);
    assert_eq!(loaded.events("all_branches"), [(4, 0xc4), (10, 0xc4)]);
    for definition in loaded.metrics.definitions() {
        for event in loaded.metrics.resolve(definition).iter().flat_map(|metric| metric.events()) {
            let counters = pfm.event_list(event.name(), Levels::default()).unwrap();
            assert_eq!(counters.iter().filter(|counter| !counter.is_added).count(), 1, "{}", event.name());
        }
    }
}

#[test]
fn a_term_replaces_the_events_own_field() {
    let pfm = host("intel-adl");
    assert_eq!(load(&pfm, &[sample("linux")]).events("no_port"), [(4, 0x80a6)]);
}

#[test]
fn a_retirement_latency_is_the_files_mean() {
    let pfm = host("intel-adl");
    let loaded = load(&pfm, &[sample("linux")]);
    assert_eq!(loaded.value("split_cost", &[(0x41d0, 4.0)]), Some(10.0));
    assert!(loaded.error("lock_cost").contains("retirement latency"));
}

#[test]
fn arm_metrics_inherit_from_the_architecture_and_know_the_revision() {
    let pfm =
        changed_host("arm-neoverse-v2", |host| host["devices"]["armv8_pmuv3_0"]["caps/slots"] = "0x00000008".into());
    let loaded = load(&pfm, &[sample("linux")]);
    assert_eq!(loaded.value("idle_slots", &[(0x3f, 200.0), (0x11, 100.0)]), Some(25.0));
    assert_eq!(loaded.names("Standard"), ["stalls"]);
    assert_eq!((loaded.value("stalls", &[(0x3c, 3.0)]), loaded.value("is_later", &[])), (Some(3.0), Some(0.0)));
    let other = host("arm-neoverse-n2");
    assert_eq!(load(&other, &[sample("linux")]).value("stalls", &[(0x3c, 3.0)]), Some(6.0));
}

#[test]
fn the_event_path_supplies_metrics_for_this_processor_alone() {
    let mut options = Options::default();
    options.event_path = vec![sample("linux"), sample("likwid"), sample("papi")];
    let pfm = detect_with(&snapshot(ZEN4), &options);
    let metrics = Metrics::new(&pfm);
    assert!(["useful", "MIXED.power", "SUM"].iter().all(|name| metrics.get(name).is_ok()));
    assert!(["busy", "SHARES", "FOR_ANOTHER"].iter().all(|name| metrics.select(name).is_empty()));
}

#[test]
fn a_scale_is_applied_or_refused() {
    let pfm = host(ZEN4);
    let scaled = |scale| {
        written(&pfm, "scale.json", &json!([{"MetricName": "m", "MetricExpr": 3, "ScaleUnit": scale}]).to_string())
    };
    let read = [(json!(100), 300.0), (json!(0.5), 1.5), (json!("-2 ms"), -6.0), (json!("2/s"), 6.0), (json!(""), 3.0)];
    for (scale, value) in read {
        assert_eq!(scaled(scale).value("m", &[]), Some(value));
    }
    let texts = ["MB", "NA", "1/1024KB", "1 000ms", "10^-6MB", "1e-MB", "2x10ms"].map(|text| json!(text));
    for scale in texts.into_iter().chain([json!(true), json!([100, "%"])]) {
        let error = scaled(scale).metrics.get("m").unwrap_err().to_string();
        assert!(error.contains("scale.json: row 1: m: ") && error.contains("ScaleUnit"), "{error}");
    }
}

#[test]
fn a_box_that_is_not_there_is_no_zero() {
    let pfm = host(ZEN4);
    for (formula, value) in [("cs[1]", None), ("umc_cas_cmd.rd[12]", None), ("umc_cas_cmd.rd[11]", Some(5.0))] {
        let loaded = written(&pfm, "box.json", &json!([{"MetricName": "m", "MetricExpr": formula}]).to_string());
        match value {
            None => assert!(loaded.error("m").contains("it has no box 1"), "{formula}"),
            value => assert_eq!(loaded.value("m", &[(0x10a, 5.0)]), value),
        }
    }
}

#[test]
fn no_row_vanishes() {
    let rows = json!([
        {"MetricName": "twice", "MetricExpr": "1"},
        {"MetricName": "twice", "MetricExpr": "2"},
        {"MetricName": "twice", "MetricExpr": "2"},
        {"ArchStdEvent": "absent"},
        {"Name": "misspelt", "Formula": "1"},
        {"MetricName": "ipc", "Expression": "1"},
        {"MetricName": "tbd", "MetricExpr": "7", "MetricGroup": ["a"]},
        {"MetricName": ["list"], "MetricExpr": "1"},
        {"EventName": "an_event", "EventCode": "0x1"},
    ]);
    let pfm = host(ZEN4);
    let loaded = written(&pfm, "rows.json", &rows.to_string());
    let replaced = format!(
        "row 1: twice is replaced by its namesake in {}",
        loaded.metrics.definition("twice").unwrap().origin().unwrap()
    );
    let expected = [
        "row 4: ArchStdEvent absent is not in the files of the architecture",
        "row 5: it has neither a MetricName nor an EventName",
        "row 6: ipc has no MetricExpr",
        "row 7: MetricGroup is neither text nor a number",
        "row 8: MetricName is neither text nor a number",
        &replaced,
    ];
    assert_eq!(loaded.problems(), expected);
    assert_eq!((loaded.value("twice", &[]), loaded.value("tbd", &[])), (Some(2.0), Some(7.0)));
    assert_eq!(loaded.error("ipc"), "ipc: ipc has no MetricExpr");

    let file = scratch("wrapped/one.json", r#"{"Metrix": [{"MetricName": "m", "Formula": "1"}]}"#);
    let metrics = Metrics::with_files(&pfm, &[file.parent().unwrap().to_owned()]);
    assert!(matches!(metrics.problems(), [only] if only.to_string().contains("one.json: it holds no metrics")));
}

#[test]
fn a_repeated_or_misspelt_key_is_a_fault() {
    let rows = r#"[{"MetricName": "a", "MetricExpr": "1", "MetricExpr": "2"},
        {"MetricName": "b", "MetricExpr": "1", "ScaleUnt": "100%"},
        {"MetricName": "c", "MetricExpr": "3", "MetricExpr": "3"}]"#;
    let pfm = host(ZEN4);
    let loaded = written(&pfm, "keys.json", rows);
    assert!(loaded.error("a").contains("MetricExpr is there twice") && loaded.error("b").contains("mean ScaleUnit"));
    assert_eq!(loaded.value("c", &[]), Some(3.0));
}

#[test]
fn metrics_beside_a_map_are_not_passed_over_in_silence() {
    scratch("beside/mapfile.csv", "GenuineIntel-6-8F,v1,other,core\n");
    let file = scratch("beside/mine.json", r#"[{"MetricName": "m", "MetricExpr": "1"}]"#);
    let pfm = host(ZEN4);
    let metrics = Metrics::with_files(&pfm, &[file.parent().unwrap().to_owned()]);
    assert!(metrics.problems().iter().any(|problem| problem.to_string().contains("mine.json: its metrics are not")));
}
