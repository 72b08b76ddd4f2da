use libpfm::{ErrorKind, Layer, Levels, Options, Pfm, PmuKind};
use serde_json::json;

use crate::support::answers::{refusal, words};
use crate::support::hosts::{changed_host, host};

#[test]
fn a_device_with_events_and_no_table_is_a_pmu() {
    let pfm = host("intel-skx");
    let msr = pfm.pmus().find(|pmu| pmu.name() == "msr").unwrap();
    assert_eq!((msr.kind(), msr.is_present(), pfm.pmu(msr.id()).unwrap().name()), (PmuKind::Uncore, true, "msr"));
    assert!(msr.events().any(|event| event.name() == "aperf"));
    assert_eq!(pfm.find("APERF").unwrap().pmu().name(), "msr");
    assert_eq!(words(&pfm, "APERF").1, [1, 0, 0, 0]);
    assert_eq!(words(&pfm, "msr::aperf"), words(&pfm, "msr/aperf/"));
    assert!(pfm.pmus().all(|pmu| !["cpu", "power", "software", "uncore_imc_0"].contains(&pmu.name())));
    assert_eq!(words(&pfm, "energy-pkg"), words(&pfm, "RAPL_ENERGY_PKG"));
}

#[test]
fn a_bad_file_costs_that_one_entry() {
    let pfm = changed_host("intel-skx", |snapshot| {
        snapshot["devices"]["odd"] = json!({
            "type": "99",
            "format/event": "config:0-7", "format/far": "config3:4-7",
            "format/empty": "", "format/garbled": "config:9-", "format/long": format!("config:{}1", "1,".repeat(3000)),
            "events/good": "event=5,far=3\n", "events/empty": "", "events/garbled": "event=,=", "events/wide": "event=0x100",
            "events/uses_garbled": "garbled=1", "events/long": format!("event=1{}", " ".repeat(5000)),
        });
        snapshot["devices"]["untyped"] =
            json!({"type": "many", "format/event": "config:0-7", "events/lost": "event=1"});
    });
    let odd = pfm.pmus().find(|pmu| pmu.name() == "odd").unwrap();
    assert_eq!(odd.events().map(|event| event.name()).collect::<Vec<_>>(), ["good"]);
    assert_eq!(words(&pfm, "odd::good"), (99, [5, 0, 0, 0x30]));
    for event in ["odd/garbled/", "odd/empty/", "odd/wide/", "odd/uses_garbled/", "odd/long/", "untyped/lost/", "lost"]
    {
        assert_eq!(refusal(&pfm, event), ErrorKind::NotFound, "{event}");
    }
    assert_eq!(refusal(&pfm, "odd/event=1,long=2/"), ErrorKind::Attribute);
}

#[test]
fn no_string_leads_out_of_the_devices_folder() {
    let pfm = changed_host("intel-skx", |snapshot| {
        for folder in
            ["/sys/bus/event_source/devices/..", "/sys/bus/event_source/devices/../x", "/sys/bus/event_source"]
        {
            snapshot["files"][format!("{folder}/type")] = json!("7");
            snapshot["files"][format!("{folder}/events/y")] = json!("config=1");
        }
        snapshot["devices"]["cpu"]["secret"] = json!("event=1");
    });
    for text in ["../x/y/", "../y/", "..//", "./config=1/", "cpu/../secret/", "cpu/'../secret'/", "..:..", "/sys//"] {
        assert!(pfm.encode(text).is_err(), "{text}");
    }
}

#[test]
fn a_box_without_an_id_is_reached_by_perfs_syntax() {
    let pfm = changed_host("intel-gnr", |snapshot| {
        for number in 0..400 {
            let mut device = snapshot["devices"]["uncore_cha_0"].clone();
            device["type"] = json!((1000 + number).to_string());
            snapshot["devices"][format!("uncore_cha_{number}")] = device;
        }
    });
    assert!(pfm.pmus().all(|pmu| pmu.id() < 1024 && pmu.name() != "gnr_unc_cha399"));
    assert!(["gnr_unc_cha0", "gnr_unc_upi0", "msr"].iter().all(|name| pfm.pmus().any(|pmu| pmu.name() == *name)));
    assert_eq!(words(&pfm, "uncore_cha_399/UNC_CHA_CLOCKTICKS/"), (1399, [1, 0, 0, 0]));
    assert_eq!(pfm.event_list("UNC_CHA_CLOCKTICKS", Default::default()).unwrap().len(), 400);
}

#[test]
fn a_bad_box_does_not_hide_the_others() {
    let pfm = changed_host("intel-spr", |snapshot| snapshot["devices"]["uncore_imc_0"]["type"] = json!("junk"));
    assert_eq!(words(&pfm, "uncore_imc/config=5/"), words(&pfm, "uncore_imc_1/config=5/"));
}

#[test]
fn a_core_device_without_a_pmu_still_filters() {
    let mut options = Options::default();
    options.disabled_pmus = vec!["adl_grt".to_owned()];
    let pfm = Pfm::with(host("intel-adl").host().clone(), &options);
    assert!(pfm.pmus().all(|pmu| pmu.name() != "cpu_atom"));
    let encoding =
        pfm.encode_perf("cpu_atom/event=0xc0/", Layer::PerfEvent, Levels::USER, &Default::default()).unwrap();
    assert!(encoding.attr().exclude_kernel);
}
