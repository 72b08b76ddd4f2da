use libpfm::{ErrorKind, Levels};
use serde_json::json;

use crate::support::answers::summary;
use crate::support::hosts::{changed_host, host};

#[test]
fn commas_between_slashes_belong_to_the_event() {
    assert_eq!(
        summary(&host("intel-skx"), "mem:0x10/8:w, g{cpu/event=0xc0,umask=1/,cs}, r1a8"),
        [(0, 0, "-", 5, 0), (1, 1, "cpu", 4, 0x1c0), (2, 1, "-", 1, 3), (3, 3, "-", 4, 0x1a8)]
    );
}

#[test]
fn a_group_becomes_one_for_each_kind_of_core() {
    let pfm = host("intel-adl");
    assert_eq!(
        summary(&pfm, "{cycles,INST_RETIRED.ANY_P}"),
        [
            (0, 0, "cpu_core", 0, 4 << 32),
            (0, 1, "cpu_atom", 0, 10 << 32),
            (1, 0, "cpu_core", 4, 0xc0),
            (1, 1, "cpu_atom", 10, 0xc0)
        ]
    );
    assert_eq!(summary(&pfm, "adl_grt::INST_RETIRED.ANY_P").len(), 1);
    assert_eq!(pfm.event_list("cycles", Levels::default()).unwrap()[1].cpus, Vec::from_iter(16..24));
}

#[test]
fn group_modifiers_are_perfs_and_only_the_leader_is_pinned() {
    let pfm = host("intel-skx");
    let counters = pfm.event_list("{INST_RETIRED:ANY_P,cycles}:uDI", Levels::default()).unwrap();
    let flags = counters
        .iter()
        .map(|counter| counter.encoding.attr())
        .map(|attr| (attr.config, attr.exclude_kernel, attr.exclude_idle, attr.pinned));
    assert_eq!(flags.collect::<Vec<_>>(), [(0xc0, true, true, true), (0, true, true, false)]);
}

#[test]
fn an_uncore_event_is_on_every_box_with_its_unit() {
    let pfm = changed_host("intel-skx", |snapshot| {
        for number in 0..6 {
            let device = &mut snapshot["devices"][format!("uncore_imc_{number}")];
            device["format/event"] = json!("config:0-7");
            device["format/umask"] = json!("config:8-15");
            device["events/cas_count_read"] = json!("event=0x04,umask=0x03");
            device["events/cas_count_read.scale"] = json!("6.103515625e-5");
            device["events/cas_count_read.unit"] = json!("MiB");
        }
    });
    let (lines, mebibytes) = ((None, 1.0), (Some("MiB"), 64.0 / 1048576.0));
    for (list, (unit, scale)) in [
        ("UNC_M_CAS_COUNT.RD", lines),
        ("imc_*/event=4,umask=3/", lines),
        ("uncore_imc/cas_count_read/", mebibytes),
        ("uncore_imc/event=cas_count_read/", mebibytes),
        ("cas_count_read", mebibytes),
        ("cas_count_read/name=reads/", mebibytes),
    ] {
        let counters = pfm.event_list(list, Levels::default()).unwrap();
        let devices: Vec<_> = counters.iter().map(|counter| counter.device.unwrap().to_owned()).collect();
        assert_eq!(devices, (0..6).map(|number| format!("uncore_imc_{number}")).collect::<Vec<_>>(), "{list}");
        let last = &counters[5];
        assert_eq!((last.unit.as_deref(), last.scale, last.is_system_wide), (unit, scale, true), "{list}");
    }
}

#[test]
fn a_scale_belongs_to_its_name_in_sysfs() {
    let pfm = changed_host("intel-skx", |snapshot| {
        snapshot["devices"]["meter"] = json!({
            "type": "200", "cpumask": "0", "events/ticks": "config=2",
            "events/heat": "config=2", "events/heat.scale": "0.5", "events/heat.unit": "Joules",
            "events/flow": "config=3", "events/flow.scale": "much", "events/flow.unit": "MiB",
        });
    });
    let (events, joules) = ((None, 1.0), (Some("Joules"), 0.5f64.powi(32)));
    for (list, expected) in [
        ("topdown-total-slots", (None, 2.0)),
        ("cpu/topdown-total-slots/u", (None, 2.0)),
        ("CPU_CLK_UNHALTED.THREAD_ANY", events),
        ("cpu/event=0x3c,any=1/", events),
        ("power/energy-pkg/", joules),
        ("rapl::RAPL_ENERGY_PKG", joules),
        ("RAPL_ENERGY_DRAM", joules),
        ("power/event=2/", events),
        ("meter::heat", (Some("Joules"), 0.5)),
        ("HEAT", (Some("Joules"), 0.5)),
        ("meter::ticks", events),
        ("meter/config=2/", events),
        ("meter/flow/", events),
    ] {
        let counter = &pfm.event_list(list, Levels::default()).unwrap()[0];
        assert_eq!((counter.unit.as_deref(), counter.scale), expected, "{list}");
    }
}

#[test]
fn an_error_points_into_the_list() {
    let pfm = host("intel-skx");
    for (list, kind, span) in [
        ("cycles,INST_RETIRED:ANYP", ErrorKind::Attribute, 20..24),
        ("cycles,,cs", ErrorKind::Invalid, 7..8),
        ("{cycles,{cs}}", ErrorKind::Invalid, 8..9),
        ("{cycles", ErrorKind::Invalid, 7..7),
        ("{cycles}:z", ErrorKind::Attribute, 9..10),
        ("", ErrorKind::Invalid, 0..0),
    ] {
        let error = pfm.event_list(list, Levels::default()).unwrap_err();
        assert_eq!((error.kind(), error.span()), (kind, Some(span)), "{list}");
    }
}

#[test]
fn an_error_points_into_the_list_as_it_was_written() {
    let pfm = crate::tracepoints::traced();
    let blamed = |list: &'static [u8]| list.get(pfm.event_list(list, Levels::default()).unwrap_err().span()?);
    assert_eq!(blamed(b"cs,\xff\xfe"), Some(&b"\xff\xfe"[..]));
    assert_eq!(blamed(b"cs,s*:*:odd"), Some(&b"s*:*:odd"[..]));
}

#[test]
fn patterns_cannot_fill_the_memory() {
    let pfm = changed_host("intel-skl", |snapshot| {
        (0..20).for_each(|id| snapshot["files"][format!("/sys/kernel/tracing/events/s/t{id}/id")] = json!("300"));
    });
    let count = |times| pfm.event_list(vec!["*:*"; times].join(","), Levels::default()).map(|counters| counters.len());
    assert_eq!(count(3), Ok(60));
    assert_eq!(count(16_000).unwrap_err().kind(), ErrorKind::TooMany);
}

#[test]
fn boxes_may_be_numbered_by_address_or_without_an_underscore() {
    let families = [
        ("arm_dmc620", &["arm_dmc620_10008c000", "arm_dmc620_10008cc00", "arm_dmc620_10008d000"][..]),
        ("smmuv3_pmcg", &["smmuv3_pmcg_100", "smmuv3_pmcg_ff880"]),
        ("imx8_ddr", &["imx8_ddr0", "imx8_ddr1"]),
        ("hisi_sccl3_ddrc", &["hisi_sccl3_ddrc0_1", "hisi_sccl3_ddrc1_1"]),
        ("cha", &["uncore_cha_1", "uncore_cha_10"]),
        ("acme_df", &["acme_df"]),
    ];
    let pfm = changed_host("arm-neoverse-n1", |snapshot| {
        let boxes = families.iter().flat_map(|(stem, boxes)| boxes.iter().map(move |name| (stem, name)));
        for (perf_type, (stem, name)) in (20..).zip(boxes) {
            snapshot["devices"][name] = json!({"type": perf_type.to_string(), "cpumask": "0"});
            snapshot["devices"][name][format!("events/{stem}_ticks")] = json!("config=1");
        }
    });
    let devices = |list: &str| Vec::from_iter(summary(&pfm, list).into_iter().map(|counter| counter.2));
    for (stem, boxes) in families {
        assert_eq!(devices(&format!("{stem}_ticks")), boxes);
        assert_eq!(devices(&format!("{stem}/config=1/")), boxes);
    }
    assert_eq!(devices("cha_1/config=1/"), ["uncore_cha_1"]);
    assert_eq!(pfm.encode("acme/config=1/").unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn a_top_down_event_is_each_kind_of_cores_own() {
    assert_eq!(
        summary(&host("intel-mtl"), "{slots,topdown-retiring}"),
        [(0, 0, "cpu_core", 4, 0x400), (1, 0, "cpu_core", 4, 0x8000), (1, 2, "cpu_atom", 10, 0xc2)]
    );
}

#[test]
fn slots_leads_the_top_down_metrics() {
    let pfm = host("intel-gnr");
    let led = |list| Vec::from_iter(summary(&pfm, list).into_iter().map(|it| (it.0, it.1, it.4)));
    assert_eq!(led("topdown-fe-bound"), [(0, 0, 0x400), (0, 0, 0x8200)]);
    assert_eq!(led("cs,{cycles,cpu/topdown-mem-bound/}"), [(0, 0, 3), (1, 1, 0x400), (1, 1, 0), (2, 1, 0x8700)]);
    assert_eq!(led("{topdown-retiring,slots}"), [(1, 0, 0x400), (0, 0, 0x8000)]);
    assert_eq!(led("slots,cs,topdown-retiring,r8100"), [(0, 0, 0x400), (1, 1, 3), (2, 0, 0x8000), (3, 0, 0x8100)]);
    assert_eq!(led("r8000,r8000"), [(0, 0, 0x400), (0, 0, 0x8000), (1, 2, 0x400), (1, 2, 0x8000)]);
    assert_eq!(summary(&host("intel-skx"), "r8000").len(), 1);
    assert_eq!(
        summary(&host("intel-mtl"), "topdown-retiring"),
        [(0, 0, "cpu_core", 4, 0x400), (0, 0, "cpu_core", 4, 0x8000), (0, 2, "cpu_atom", 10, 0xc2)]
    );
}

#[test]
fn an_added_leader_has_its_members_levels_and_adds_nothing_to_their_count() {
    let pfm = host("intel-gnr");
    let counters = pfm.event_list("{topdown-retiring}:uD", Levels::default()).unwrap();
    let rows =
        counters.iter().map(|it| (it.is_added, it.scale, it.encoding.attr().exclude_kernel, it.encoding.attr().pinned));
    assert_eq!(Vec::from_iter(rows), [(true, 0.0, true, true), (false, 1.0, true, false)]);
}
