//! The specifications of Arm's Telemetry Solution, and LIKWID's counters in Grace's fabric.

use std::path::PathBuf;

use libpfm::metrics::{Metrics, Source};
use libpfm::{Host, Options, Pfm};
use serde_json::{Value, json};

use crate::loading::{load, scratch};
use crate::support::hosts::{SPR, changed_host, host};

const N2: &str = "0xd49";

/// A file in Arm's layout, with names and words of our own. Its `stalled` is `factor` times the plain share.
fn specification(part: &str, minor_revision: u32, factor: u32) -> Value {
    let metric = |formula: &str| json!({"formula": formula, "description": "A share.", "units": "percent of cycles"});
    json!({
        "product_configuration":
            {"implementer": "0x41", "part_num": part, "major_revision": "0", "minor_revision": minor_revision.to_string()},
        "events": {},
        "metrics": {
            "stalled": metric(&format!("{factor} * STALL_BACKEND / CPU_CYCLES * 100")),
            "on_memory": metric("STALL_BACKEND_MEM / CPU_CYCLES * 100"),
            "refills": metric("L1D_CACHE_REFILL / CPU_CYCLES * 100"),
        },
        "groups": {"metrics": {"Top": {"metrics": ["stalled"]}, "Caches": {"metrics": ["on_memory", "refills"]}}},
        "methodologies": {"topdown_methodology": {"decision_tree": {
            "root_nodes": ["stalled"],
            "metrics": [{"name": "stalled", "next_items": ["on_memory"]}, {"name": "on_memory", "next_items": ["Caches"]}],
        }}},
    })
}

fn n2(midr: &str) -> Pfm {
    changed_host("arm-neoverse-n2", |host| {
        host["files"]["/sys/devices/system/cpu/cpu0/regs/identification/midr_el1"] = midr.into();
    })
}

fn checkout(name: &str) -> PathBuf {
    let files = [("n2-early", N2, 2, 1), ("n2-late", N2, 3, 2), ("v2", "0xd4f", 0, 3)];
    let written = files.map(|(file, part, revision, factor)| {
        scratch(&format!("{name}/pmu/cpu/neoverse/{file}.json"), specification(part, revision, factor).to_string())
    });
    written[0].ancestors().nth(4).unwrap().to_owned()
}

#[test]
fn a_checkout_gives_the_metrics_of_this_core_and_revision() {
    let checkout = [checkout("arm-revisions")];
    for (midr, share) in [("0x410fd490", 25.0), ("0x410fd492", 25.0), ("0x410fd493", 50.0), ("0x411fd490", 50.0)] {
        assert_eq!(load(&n2(midr), &checkout).value("stalled", &[(0x24, 50.0), (0x11, 200.0)]), Some(share), "{midr}");
    }
}

#[test]
fn a_file_gives_its_groups_and_its_tree() {
    let pfm = n2("0x410fd493");
    let loaded = load(&pfm, &[scratch("arm-tree.json", specification(N2, 3, 1).to_string())]);
    assert_eq!((loaded.names("top"), loaded.names("Caches")), (vec!["stalled"], vec!["on_memory", "refills"]));
    let definitions = ["stalled", "on_memory", "refills"].map(|name| loaded.metrics.definition(name).unwrap());
    assert_eq!(definitions.map(|it| it.parent()), [None, Some("stalled"), Some("on_memory")]);
    let first = definitions[0];
    assert_eq!((first.source(), first.unit(), first.description()), (Source::Arm, "percent of cycles", "A share."));
}

#[test]
fn a_fault_is_named_and_the_other_metrics_work() {
    let mut file = specification(N2, 3, 1);
    file["metrics"]["refills"] = json!({"formla": "L1D_CACHE_REFILL"});
    file["groups"]["metrics"]["Top"]["metrics"] = json!(["stalled", "stuck"]);
    let pfm = n2("0x410fd493");
    let metrics = Metrics::with_files(&pfm, &[scratch("arm-faults.json", file.to_string())]);
    let problems = Vec::from_iter(metrics.problems().iter().map(|problem| problem.cause().to_string()));
    assert_eq!(problems, ["metric refills: it has no formula", "group Top: there is no metric stuck"]);
    assert!(metrics.get("stalled").is_ok() && metrics.get("refills").is_err());
}

#[test]
fn files_for_other_processors_say_so() {
    let checkout = checkout("arm-others");
    for pfm in [host("arm-neoverse-n1"), host(SPR)] {
        for path in [checkout.clone(), checkout.join("pmu/cpu/neoverse/v2.json")] {
            let problems = Metrics::with_files(&pfm, &[path]).problems().to_vec();
            assert_eq!(
                Vec::from_iter(problems.iter().map(|it| it.cause().to_string())),
                ["it holds no metrics for this host"]
            );
        }
    }
}

#[test]
fn likwid_counts_in_the_fabric_of_grace() {
    let list = "EVENT_BEATS 0x1A5 SCF0|SCF1\nUMASK_BEATS 0x00\nEVENT_TICKS 0x100000000 SCFFIX\nUMASK_TICKS 0x00\n\
        EVENT_SENT 0x00 PCIE\nUMASK_SENT 0x00\n";
    scratch("grace/src/includes/perfmon_nvidiagrace_events.txt", list);
    let group = "EVENTSET\nSCF1 BEATS\nSCFFIX TICKS\nPCIE0 SENT\n\nMETRICS\nBytes 32*SCF1/SCFFIX\nLink PCIE0\n";
    let pfm = Pfm::with(Host::named("grace").unwrap(), &Options::default());
    let loaded = load(&pfm, &[scratch("grace/groups/nvidia_grace/OWN.txt", group)]);
    assert_eq!(loaded.attrs("OWN.bytes")[0], *pfm.encode("nvidia_scf_pmu_0/cmem_rd_data/").unwrap().attr());
    assert_eq!(loaded.value("OWN.bytes", &[(0x1a5, 10.0), (0x1_0000_0000, 80.0)]), Some(4.0));
    assert!(loaded.error("OWN.link").ends_with("needs a filter for its ports, which LIKWID's groups do not give"));
}
