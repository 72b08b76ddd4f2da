//! Metrics in the layout of intel/perfmon.

use crate::loading::{load, sample};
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
    assert_eq!(loaded.error("Odd_Suffix"), "Odd_Suffix: needs the event INST_RETIRED.ANY:Z9: unknown `:Z9`");
    assert!(loaded.error("Lock_Cycles").contains("the files give no mean"));

    let granite = host("intel-gnr");
    let metrics = libpfm::metrics::Metrics::with_files(&granite, &[sample("intel")]);
    assert!(matches!(metrics.problems(), [missing] if missing.subject().ends_with("GNR/absent.json")));
}
