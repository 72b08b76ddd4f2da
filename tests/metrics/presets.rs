//! The built-in table.

use std::collections::BTreeSet;

use libpfm::metrics::{Metrics, Source, papi_presets};
use libpfm::{Host, Options, Pfm};
use libpfm_tables::glob;

use crate::loading::{load, scratch};
use crate::support::hosts::{SPR, ZEN4, changed_host, host, host_names, root};
use crate::support::models::{arm_core, host_with_devices, riscv, with_cpuinfo};

/// The text of every file of `tables/presets`.
fn table() -> String {
    let files = std::fs::read_dir(root().join("tables/presets")).unwrap();
    files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

fn every_host() -> impl Iterator<Item = Pfm> {
    // No snapshot has Grand Ridge.
    let grand_ridge = changed_host("intel-srf", |host| host["cpuid"]["model"] = 0xb6.into());
    // Nor these: the U54, the C908, the X100, the A100, POWER12 and LoongArch.
    let ids = ["0x1cf-0x1", "0x5b7-0x8000000009140d00", "0x710-0x8000000058000002", "0x710-0x8000000041000002"];
    let others = [with_cpuinfo("ppc64le", "revision\t: 1.0 (pvr 0083 0100)\n"), with_cpuinfo("loongarch64", "")];
    let models = ids.map(|ids| riscv(&format!("{ids}-0x0"))).into_iter().chain(others);
    let models = models.map(|model| host_with_devices(model, &["cpu"]));
    // Nor the C1 cores.
    let c1 = [0xd8a, 0xd8b, 0xd8c, 0xd90].map(|part| with_cpuinfo("aarch64", arm_core(0, 0x41, part)));
    let models = models.chain(c1.map(|model| host_with_devices(model, &["armv8_pmuv3_0"])));
    let named = ["ampereonex", "grace"].map(|name| Pfm::with(Host::named(name).unwrap(), &Options::default()));
    host_names().into_iter().map(|name| host(&name)).chain([grand_ridge]).chain(models).chain(named)
}

#[test]
fn every_preset_of_every_pmu_encodes() {
    let (mut pmus, mut names) = (BTreeSet::new(), BTreeSet::new());
    for pfm in every_host() {
        let metrics = Metrics::new(&pfm);
        for definition in metrics.definitions() {
            let pmu = definition.pmu().unwrap_or("*");
            let metric = metrics.resolve(definition).unwrap_or_else(|error| panic!("{pmu}: {error}"));
            assert!(!metric.events().is_empty(), "{pmu}: {}", definition.name());
            for event in metric.events().iter().filter(|_| pmu != "*" && metric.caveat().is_none()) {
                let encoding = pfm.encode(event.name()).unwrap();
                let owner = encoding.event().pmu().name();
                assert!(owner == "perf" || (owner == pmu && encoding.attr().config != 0), "{}", event.name());
            }
            pmus.insert(pmu.to_owned());
            names.insert(definition.name().to_owned());
            names.extend(metric.uses().map(|(name, _)| name.to_owned()));
            // A remark may be on an event.
            names.extend(metric.events().iter().map(|event| event.name().replace(&format!("{pmu}::"), "")));
        }
    }
    // A misspelt PMU or quantity would otherwise just be left out.
    for line in table().lines().filter(|line| !line.is_empty() && !line.trim_start().starts_with('#')) {
        match line.split_once(' ').unwrap() {
            ("group", _) => {}
            ("below", parent) => assert!(names.contains(parent), "no host has {parent}"),
            ("on" | "where_possible" | "machine" | "remark" | "wrong_in_papi" | "unlike_papi", patterns) => {
                for pattern in patterns.split(' ') {
                    assert!(pmus.iter().any(|pmu| glob::matches(pattern, pmu)), "no host has {pattern}");
                }
            }
            ("", row) => {
                for name in row.trim_start_matches([' ', '-']).split(' ').next().unwrap().split(',') {
                    assert!(names.contains(name), "no host has {name}");
                }
            }
            _ => panic!("{line}"),
        }
    }
}

#[test]
fn every_core_of_today_has_the_basics() {
    let current =
        ["amd-zen[2-6]*", "intel-[amlp][dtnr]l*", "intel-[sge][kpnrm][xrf]", "arm-neoverse-*", "riscv-sifive-*"];
    let names = host_names();
    for pattern in current {
        let matching: Vec<_> =
            names.iter().filter(|name| glob::matches(pattern, name) && *name != "intel-adl-vm").collect();
        assert!(matching.len() >= 4, "{pattern}");
        for name in matching {
            let pfm = host(name);
            let metrics = Metrics::new(&pfm);
            assert!(papi_presets(&pfm).matches("\nPRESET,").count() >= 20, "{name}");
            assert!(metrics.get("ipc").is_ok() && metrics.get("branch_miss_ratio").is_ok(), "{name}");
        }
    }
}

#[test]
fn branches_add_up_on_zen() {
    let pfm = host(ZEN4);
    let loaded = load(&pfm, &[]);
    // 100 branches: 70 have a condition, and 55 of all are taken. 7 conditional ones and 2 others are mispredicted.
    let counts = [(0xc2, 100.0), (0xd1, 70.0), (0xc4, 55.0), (0x1_0000_00c7, 7.0), (0xc3, 9.0)];
    let names = ["PAPI_BR_UCN", "PAPI_BR_TKN", "PAPI_BR_NTK", "PAPI_BR_MSP", "PAPI_BR_PRC", "branch_miss_ratio"];
    assert_eq!(names.map(|name| loaded.value(name, &counts).unwrap()), [30.0, 25.0, 45.0, 7.0, 63.0, 9.0]);
}

#[test]
fn flops_weigh_each_width() {
    // One instruction of each kind, from scalar double (bit 0) to 512 bits of singles (bit 7), then the unions.
    let mut counts: Vec<_> = (0..8).map(|bit| (0xc7 | 0x100 << bit, 1.0)).collect();
    counts.extend([(0x03c7, 2.0), (0x18c7, 2.0), (0x60c7, 2.0)]);
    let server = [15.0, 29.0, 44.0];
    let desktop = [7.0, 13.0, 20.0];
    for (name, expected) in
        [(SPR, server), ("intel-skx", server), ("intel-nvl", server), ("intel-skl", desktop), ("intel-lnl", desktop)]
    {
        let pfm = host(name);
        let loaded = load(&pfm, &[]);
        assert_eq!(
            ["PAPI_DP_OPS", "PAPI_SP_OPS", "PAPI_FP_OPS"].map(|name| loaded.value(name, &counts).unwrap()),
            expected,
            "{name}"
        );
    }
    assert_eq!(load(&host("amd-zen5-turin"), &[]).events("PAPI_DP_OPS"), [(4, 0x8f03), (4, 0xaf03)]);
    // Zen 4 does not tell the precisions apart.
    assert!(Metrics::new(&host(ZEN4)).get("PAPI_DP_OPS").is_err());
}

#[test]
fn top_down_shares_follow_each_vendors_method() {
    let zen4 = [
        (0x76, 100.0),
        (0xc1, 240.0),
        (0x7aa, 300.0),
        (0x1_0000_01a0, 120.0),
        (0x1_0000_1ea0, 150.0),
        (0x1_0000_60a0, 30.0),
    ];
    let spr = [(0x400, 1000.0), (0x8000, 400.0), (0x8100, 90.0), (0x8200, 210.0), (0x8300, 300.0), (0x10ad, 10.0)];
    let srf = [(0x3c, 100.0), (0x72, 240.0), (0x73, 60.0), (0x71, 120.0), (0x74, 180.0)];
    // 800 slots, half of them stalled. One misprediction moves 8 slots from the front end and 24 from the back end.
    let v2 = [(0x11, 100.0), (0x3f, 400.0), (0x3a, 80.0), (0x3b, 100.0), (0x3e, 160.0), (0x3d, 240.0), (0x10, 1.0)];
    let cases: [(_, &[_], &[f64]); 4] = [
        (ZEN4, &zen4, &[40.0, 10.0, 20.0, 25.0, 5.0]),
        (SPR, &spr, &[40.0, 10.0, 20.0, 30.0]),
        ("intel-srf", &srf, &[40.0, 10.0, 20.0, 30.0]),
        ("arm-neoverse-v2", &v2, &[40.0, 14.0, 19.0, 27.0]),
    ];
    for (name, counts, expected) in cases {
        let pfm = host(name);
        let loaded = load(&pfm, &[]);
        let shares: Vec<_> = loaded.names("topdown").iter().map(|share| loaded.value(share, counts).unwrap()).collect();
        assert_eq!(shares, expected, "{name}");
    }
}

#[test]
fn each_kind_of_core_counts_on_its_own_device() {
    let pfm = host("intel-adl");
    let loaded = load(&pfm, &[]);
    assert_eq!(loaded.events("PAPI_BR_CN"), [(4, 0x11c4)]);
    assert_eq!(loaded.events("adl_grt::PAPI_BR_CN"), [(10, 0x7ec4)]);
}

#[test]
fn papis_file_gives_the_same_numbers() {
    for pfm in every_host() {
        let table = papi_presets(&pfm);
        if !table.contains("\nPRESET,") {
            continue;
        }
        let (built_in, exported) = (load(&pfm, &[]), load(&pfm, &[scratch("exported.csv", &table)]));
        let from_file: Vec<_> = exported.metrics.definitions().filter(|it| it.source() == Source::Papi).collect();
        // The rows are for the biggest core, and for PAPI's default PMU if that is another.
        assert_eq!(from_file.len(), table.matches("\nPRESET,").count() * table.matches("\nCPU,").count());
        for name in from_file.iter().map(|definition| definition.name()) {
            let counts: Vec<_> =
                built_in.events(name).iter().map(|(_, config)| (*config, (config % 977 + 3) as f64)).collect();
            assert_eq!(exported.value(name, &counts), built_in.value(name, &counts), "{name} in {table}");
            // PAPI takes no more.
            assert!(exported.events(name).len() <= 8);
        }
    }
}
