//! Metrics in the layout of Linux's `pmu-events`.

use libpfm::metrics::Metrics;
use libpfm::{Levels, Options};

use crate::loading::{load, sample};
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
