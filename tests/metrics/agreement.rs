//! One quantity in Linux's, Intel's and LIKWID's formats has one value, whatever scales sysfs has.

use std::path::PathBuf;

use libpfm::Pfm;
use serde_json::{Value, json};

use crate::loading::{Loaded, load, sample, scratch};
use crate::support::hosts::{SPR, changed_host, host};

const ICX: &str = "intel-icx";
/// Linux counts 2^32 for each joule.
const JOULE: f64 = 4_294_967_296.0;

/// Some snapshots describe only the first memory box in full. This gives every box its files, as Linux does.
fn with_whole_boxes(name: &str, change: impl FnOnce(&mut Value)) -> Pfm {
    changed_host(name, |host| {
        let first = host["devices"]["uncore_imc_0"].clone();
        for (name, device) in host["devices"].as_object_mut().unwrap() {
            if name.strip_prefix("uncore_imc_").is_some_and(|number| number.parse::<u8>().is_ok()) {
                let own_type = device["type"].take();
                *device = first.clone();
                device["type"] = own_type;
            }
        }
        change(host);
    })
}

fn skylake(change: impl FnOnce(&mut Value)) -> Pfm {
    with_whole_boxes("intel-skx", change)
}

/// LIKWID's group, with lists of events that differ in the code for a read from memory.
fn likwid_files(test: &str) -> [PathBuf; 2] {
    let core = "EVENT_CLOCK 0x3C PMC\nUMASK_CLOCK 0x00\nEVENT_DONE 0xC0 PMC\nUMASK_DONE 0x00\n\
        EVENT_EMPTY 0x9C PMC\nUMASK_EMPTY 0x01\n";
    let reads = [("skylakeX", 4, 0x03), ("icelakeX", 4, 0x0f), ("sapphirerapids", 5, 0xcf), ("knl", 3, 0x01)];
    let lists = reads.map(|(list, event, umask)| {
        let text = format!("{core}EVENT_COLUMN {event:#x} MBOX\nUMASK_COLUMN_READ {umask:#x}\n");
        scratch(&format!("{test}/src/includes/perfmon_{list}_events.txt"), text)
    });
    [sample("agreement/ALL.txt"), lists[0].ancestors().nth(3).unwrap().to_owned()]
}

fn sources<'a>(pfm: &'a Pfm, test: &str) -> [Loaded<'a>; 3] {
    let file = |name: &str| load(pfm, &[sample("agreement").join(name)]);
    [file("linux.json"), file("intel.json"), load(pfm, &likwid_files(test))]
}

fn values([linux, intel, likwid]: &[Loaded; 3], name: &str, counts: &[(u64, f64)]) -> [Option<f64>; 3] {
    [linux.value(name, counts), intel.value(name, counts), likwid.value(&format!("ALL.{name}"), counts)]
}

/// The device of each of a metric's events.
fn devices(pfm: &Pfm, loaded: &Loaded, name: &str) -> Vec<String> {
    let device = |name: &str| pfm.event_list(name, Default::default()).unwrap()[0].device.unwrap().to_owned();
    loaded.metrics.get(name).unwrap().events().iter().map(|event| device(event.name())).collect()
}

fn remove(host: &mut Value, device: &str) {
    host["devices"].as_object_mut().unwrap().remove(device).unwrap();
}

#[test]
fn memory_traffic_is_counted_in_lines() {
    // A million lines in each box, in two seconds.
    for (pfm, config, megabytes) in [(skylake(|_| {}), 0x304, 192.0), (host(SPR), 0xcf05, 384.0)] {
        let (all, counts) = (sources(&pfm, "traffic"), [(config, 1e6)]);
        assert_eq!(values(&all, "reads", &counts), [Some(megabytes); 3]);
        assert_eq!(all[0].value("reads_by_sysfs_name", &counts), Some(megabytes));
    }
}

#[test]
fn cycles_are_not_scaled_to_slots() {
    let counts = [(0x3c, 300.0), (0x20_003c, 500.0), (0xc0, 200.0), (0x19c, 250.0)];
    let without_smt = skylake(|host| {
        let core = &mut host["devices"]["cpu"];
        (core["events/topdown-total-slots"], core["events/topdown-total-slots.scale"]) =
            (json!("event=0x3c"), json!("4"));
    });
    for pfm in [skylake(|_| {}), without_smt] {
        let all = sources(&pfm, "cycles");
        assert_eq!(values(&all, "starved", &counts), [Some(25.0); 3]);
        assert_eq!(values(&all, "cpi", &counts), [Some(1.5); 3]);
    }
}

#[test]
fn energy_comes_out_in_watts() {
    let pfm = skylake(|_| {});
    let (all, counts) = (sources(&pfm, "energy"), [(0x2, 300.0 * JOULE), (0x3, 40.0 * JOULE)]);
    assert_eq!(values(&all, "watts", &counts), [Some(170.0); 3]);
    assert_eq!(all[0].value("watts_by_steps", &counts), Some(170.0));
    assert_eq!(all[0].value("watts_by_one_step", &counts), Some(170.0));
}

#[test]
fn energy_without_a_scale_is_an_error() {
    let pfm = skylake(|host| host["devices"]["power"]["events/energy-pkg.scale"] = json!("soon"));
    let [linux, intel, likwid] = sources(&pfm, "no_scale");
    for error in [linux.error("watts_by_steps"), intel.error("watts"), likwid.error("ALL.watts")] {
        assert!(error.ends_with("sysfs does not tell its scale in joules"), "{error}");
    }
}

#[test]
fn ice_lakes_channels_skip_every_third_box() {
    let pfm = with_whole_boxes(ICX, |_| {});
    let all = sources(&pfm, "ice_lake");
    let channels = [0, 1, 3, 4, 6, 7, 9, 10].map(|number| format!("uncore_imc_{number}"));
    assert_eq!(devices(&pfm, &all[2], "ALL.reads"), channels);
    for (loaded, name) in all.iter().zip(["reads", "reads", "ALL.reads"]) {
        let count = |device: &String| if channels.contains(device) { 1e6 } else { 0.0 };
        let counts: Vec<_> = devices(&pfm, loaded, name).iter().map(count).collect();
        assert_eq!(loaded.metrics.get(name).unwrap().value(&counts, 2.0).map(f64::round), Some(256.0));
    }
}

#[test]
fn a_box_keeps_its_number() {
    let channel = |pfm: Pfm, name| devices(&pfm, &load(&pfm, &likwid_files("numbers")), name);
    let with_gap = || skylake(|host| remove(host, "uncore_imc_2"));
    assert_eq!(channel(with_gap(), "ALL.third_channel"), [""; 0]);
    assert_eq!(channel(with_gap(), "ALL.fifth_channel"), ["uncore_imc_4"]);
    assert_eq!(channel(with_whole_boxes("intel-knl", |_| {}), "ALL.fifth_channel"), ["uncore_imc_3"]);
    let eight_boxes =
        with_whole_boxes(ICX, |host| (8..12).for_each(|number| remove(host, &format!("uncore_imc_{number}"))));
    assert_eq!(channel(eight_boxes, "ALL.third_channel"), ["uncore_imc_2"]);
}

#[test]
fn a_box_that_cannot_be_encoded_is_an_error() {
    let pfm = skylake(|host| host["devices"]["uncore_imc_2"]["type"] = json!("none"));
    let [linux, intel, likwid] = sources(&pfm, "broken");
    let sums =
        [linux.error("reads"), linux.error("reads_by_sysfs_name"), linux.error("reads_if_any"), intel.error("reads")];
    for error in sums {
        assert!(error.ends_with("uncore_imc_2 is present and cannot count it"), "{error}");
    }
    assert!(likwid.error("ALL.reads").contains("needs the event uncore_imc_2/"));
    // The other boxes still count, under their own numbers.
    assert_eq!(devices(&pfm, &likwid, "ALL.fifth_channel"), ["uncore_imc_4"]);
    assert_eq!(linux.value("reads_of_one_box", &[(0x304, 7.0)]), Some(7.0));

    let pfm = skylake(|host| host["devices"]["uncore_imc_2"]["format/umask"] = json!("garbled"));
    let [linux, _, likwid] = sources(&pfm, "broken");
    assert!(linux.error("reads_by_sysfs_name").ends_with("uncore_imc_2 is present and cannot count it"));
    assert!(likwid.error("ALL.third_channel").contains("needs the event uncore_imc_2/"));
}

#[test]
fn a_desktops_clock_is_in_its_first_box_alone() {
    let pfm = host("intel-hsw");
    assert_eq!(devices(&pfm, &load(&pfm, &[sample("agreement/linux.json")]), "ticks"), ["uncore_cbox_0"]);
}
