//! LIKWID's groups and lists of events.

use serde_json::Value;

use crate::loading::{load, sample, scratch};
use crate::support::hosts::{SPR, ZEN4, changed_host, host};

#[test]
fn events_come_from_the_list_for_their_counter() {
    let pfm = host(ZEN4);
    let loaded = load(&pfm, &[sample("likwid")]);
    let ratio = "MIXED.misses_per_instruction_l1";
    assert_eq!(loaded.value(ratio, &[(0x1_0000_188e, 5.0), (0xc0, 20.0)]), Some(0.25));
    assert_eq!(loaded.events("MIXED.shared_misses"), [(11, 0x104)]);
    // A threshold of 2 and the edge from the list, and the inversion from the group.
    assert_eq!(loaded.events("MIXED.bursts"), [(4, 0x1_0284_1f8e)]);
    assert_eq!(loaded.events("MIXED.loads"), [(4, 0x129)]);
}

#[test]
fn special_registers_become_linuxs_events() {
    let pfm = host(ZEN4);
    let mut loaded = load(&pfm, &[sample("likwid/groups/zen4/MIXED.txt")]);
    loaded.metrics.set_constant("system_tsc_freq", 2e9);
    // APERF and MPERF.
    assert_eq!(loaded.value("MIXED.clock", &[(0x1, 300.0), (0x2, 200.0)]), Some(3000.0));
    assert_eq!(loaded.value("MIXED.power", &[(0x2, 90.0 * 2f64.powi(32))]), Some(45.0));
    assert_eq!(loaded.metrics.select("mixed.power")[0].unit(), "W");

    let pfm = host(SPR);
    let loaded = load(&pfm, &[sample("likwid")]);
    assert_eq!(loaded.value("SHARES.front", &[(0x400, 50.0), (0x8200, 10.0)]), Some(20.0));
    assert_eq!(loaded.events("SHARES.reads_per_instruction"), [(71, 0xc8_17fe_0000_0135), (0, 1)]);
}

#[test]
fn a_box_is_counted_in_each_package_and_an_absent_one_is_zero() {
    let pfm = host(ZEN4);
    let loaded = load(&pfm, &[sample("likwid")]);
    assert_eq!(loaded.events("MIXED.written"), [(12, 0x20a), (23, 0x20a)]);
    assert_eq!(loaded.value("MIXED.written", &[(0x20a, 1e6)]), Some(64.0));

    let two_packages = changed_host(ZEN4, |host| {
        for number in 12..24 {
            let mut device = host["devices"]["amd_umc_0"].clone();
            (device["type"], device["cpumask"]) = (Value::from((100 + number).to_string()), "96".into());
            host["devices"][format!("amd_umc_{number}")] = device;
        }
    });
    let events = load(&two_packages, &[sample("likwid")]).events("MIXED.written");
    assert_eq!(events.iter().map(|(device, _)| *device).collect::<Vec<_>>(), [12, 112, 23, 123]);
}

#[test]
fn a_group_elsewhere_finds_the_list_in_another_path() {
    let group = scratch("likwid/MINE.txt", "EVENTSET\nPMC0 DONE\nMETRICS\nDone PMC0\n");
    let pfm = host(ZEN4);
    assert_eq!(load(&pfm, &[group.clone(), sample("likwid")]).events("MINE.done"), [(4, 0xc0)]);
    assert!(load(&pfm, &[group]).error("MINE.done").ends_with("list of events for this processor was not found"));
}

#[test]
fn what_cannot_be_counted_is_named() {
    let pfm = host(ZEN4);
    let loaded = load(&pfm, &[sample("likwid")]);
    assert!(
        loaded
            .error("MIXED.unknown")
            .ends_with("NO_SUCH_THING on PMC4: LIKWID's list has no such event for that counter")
    );
    assert!(loaded.error("MIXED.heat").contains("only LIKWID's direct access"));
    assert!(loaded.error("MIXED.typo").ends_with("`PMC5` is not one of the events that it lists"));
    assert!(load(&host(SPR), &[sample("likwid")]).error("SHARES.stacked").ends_with("no device uncore_hbm"));
}
