//! The built-in models of typical systems, and the names that find them.

mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use libpfm::metrics::Metrics;
use libpfm::{Host, Levels, Model, Options, Pfm, Verdict};
use libpfm_tables::{PmuFlags, PmuType, Source, compile};
use serde_json::Value;

use support::hosts::{host, root, snapshot};

fn model(name: &str) -> Pfm {
    Pfm::with(Host::named(name).unwrap(), &Options::default())
}

fn found(name: &str) -> String {
    Host::named(name).unwrap().model_name().unwrap().to_owned()
}

fn as_json(name: &str) -> Value {
    serde_json::from_str(&Host::named(name).unwrap().to_snapshot()).unwrap()
}

fn core_names(pfm: &Pfm) -> Vec<String> {
    pfm.pmus().filter(|pmu| pmu.is_core()).map(|pmu| pmu.name().to_owned()).collect()
}

#[test]
fn a_name_may_have_any_case_and_separator_and_its_maker() {
    for (expected, names) in [
        ("genoa", &["genoa", "GENOA", " AMD Genoa ", "Zen 4", "amd-zen4-genoa", "EPYC 9004", "amd64_fam19h_zen4"][..]),
        ("sapphire-rapids", &["Sapphire Rapids", "sapphirerapids", "SAPPHIRE_RAPIDS", "spr", "intel-spr"]),
        ("neoverse-v2", &["neoverse-v2", "Neoverse V2", "Arm Neoverse.V2", "arm_v2"]),
        ("grace", &["grace", "NVIDIA Grace", "GH200"]),
        ("p550", &["p550", "SiFive P550", "riscv-sifive-p550", "HiFive Premier P550"]),
        ("visionfive2", &["visionfive2", "VisionFive 2", "StarFive VisionFive-2"]),
        ("meteor-lake", &["mtl", "mtl_cmt"]),
        ("power5", &["POWER5"]),
        ("power5p", &["POWER5+", "IBM POWER5+"]),
    ] {
        names.iter().for_each(|name| assert_eq!(found(name), expected, "{name}"));
    }
}

#[test]
fn a_near_miss_is_refused_with_suggestions() {
    for (name, suggestion) in [
        ("genao", "did you mean genoa?"),
        ("saphire rapids", "did you mean sapphire-rapids?"),
        ("graviton", "did you mean graviton2, graviton3 or graviton4?"),
        ("EPYC 9654", "did you mean genoa?"),
        ("intel genoa", "did you mean genoa?"),
        ("amd-zen3-genoa", "milan or genoa"),
        ("zzzzzz", "name; `pfm hosts` lists"),
        ("", "name; `pfm hosts` lists"),
        ("é-é", "name; `pfm hosts` lists"),
        (&"a".repeat(100_000), "longer than 200 bytes"),
    ] {
        let message = Host::named(name).unwrap_err().to_string();
        assert!(message.contains(suggestion), "{message}");
    }
}

#[test]
fn no_two_models_share_a_name() {
    let mut owners = BTreeMap::new();
    for model in Model::all() {
        assert!(!model.description().is_empty(), "{}", model.name());
        for name in model.aliases().chain([model.name()]) {
            assert_eq!(owners.insert(name.replace('-', ""), model.name()), None, "{name}");
        }
    }
    assert!(owners.len() > 400);
}

#[test]
fn every_core_pmu_has_a_model_and_every_model_counts_cycles() {
    let mut source = Source::default();
    source.parse_folder(&root().join("tables")).unwrap();
    let catalog = compile(&source).unwrap();
    let cores = catalog.pmus.iter().filter(|row| row.pmu_type() == PmuType::Core);
    let cores = cores.filter(|row| !row.flags().intersects(PmuFlags::FALLBACK | PmuFlags::DEPRECATED));
    let mut missing: BTreeSet<_> = cores.map(|row| catalog.name(row.name).to_owned()).collect();
    let mut without_table = Vec::new();
    for model in Model::all() {
        let pfm = Pfm::with(model.host().unwrap(), &Options::default());
        assert_eq!(pfm.warnings(), [""; 0], "{}", model.name());
        core_names(&pfm).iter().for_each(|name| _ = missing.remove(name));
        if pfm.pmus().any(|pmu| pmu.is_fallback()) {
            without_table.push(model.name());
        }
        // Linux has no driver for it.
        for checked in pfm.check("cycles", Levels::default()).unwrap().into_iter().filter(|_| model.name() != "ultra12")
        {
            let check = checked.check;
            assert!(matches!(check.verdict, Verdict::Ok | Verdict::Unknown), "{}: {}", model.name(), check.reason);
        }
    }
    assert_eq!(missing, BTreeSet::new());
    assert_eq!(without_table, ["dhyana"]);
}

/// The simulated hosts come from the drivers' sources, and the recorded answers rest on them.
#[test]
fn models_have_the_devices_and_formats_of_the_simulated_hosts() {
    for (name, simulated) in [
        ("genoa", "amd-zen4-genoa"),
        ("turin", "amd-zen5-turin"),
        ("milan", "amd-zen3-milan"),
        ("emr", "intel-emr"),
        ("gnr", "intel-gnr"),
        ("mtl", "intel-mtl-uncore"),
        ("lnl", "intel-lnl-uncore"),
        ("ptl", "intel-ptl-uncore"),
        ("adl", "intel-adl-uncore"),
        ("kunpeng", "arm-kunpeng920"),
        ("rk3588", "arm-biglittle-rk3588"),
        ("power10", "ibm-power10"),
    ] {
        assert_eq!(core_names(&model(name)), core_names(&host(simulated)));
        let (ours, theirs) = (as_json(name), snapshot(simulated));
        for (device, files) in theirs["devices"].as_object().unwrap() {
            assert!(ours["devices"][device].is_object(), "{name} lacks {device}");
            for (path, content) in files.as_object().unwrap().iter().filter(|(path, _)| path.starts_with("format/")) {
                assert_eq!(ours["devices"][device][path], content.as_str().unwrap().trim(), "{name}: {device}/{path}");
            }
        }
    }
}

#[test]
fn a_model_has_boxes_and_topology() {
    let spr = model("spr");
    let channels = spr.event_list("cas_count_read", Levels::default()).unwrap();
    assert_eq!(channels.len(), 8);
    assert_eq!((&channels[0].cpus[..], channels[0].unit.as_deref()), (&[0, 120][..], Some("MiB")));
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("model-constants.json");
    for (constant, value) in
        [("num_packages", 2.0), ("num_cores", 120.0), ("num_cpus", 240.0), ("smt_on", 1.0), ("system_tsc_freq", 1.9e9)]
    {
        fs::write(&file, format!(r##"[{{"MetricName": "it", "MetricExpr": "#{constant}"}}]"##)).unwrap();
        let metrics = Metrics::with_files(&spr, std::slice::from_ref(&file));
        assert_eq!(
            metrics.resolve(metrics.definition("it").unwrap()).unwrap().value(&[], 1.0),
            Some(value),
            "{constant}"
        );
    }

    let devices = &as_json("arl-h")["devices"];
    assert_eq!(["cpu_core", "cpu_atom", "cpu_lowpower"].map(|it| &devices[it]["cpus"]), ["0-5", "6-13", "14-15"]);
    assert_eq!(as_json("genoa")["devices"]["amd_l3"]["cpumask"].as_str().unwrap().split(',').count(), 12);
    assert_eq!(model("grace").encode("nvidia_scf_pmu_0/cmem_rd_data/").unwrap().attr().config, 0x1a5);
}

#[test]
fn an_arm_device_lists_the_common_events_of_its_core() {
    let events = |name| as_json(name)["devices"]["armv8_pmuv3_0"].clone();
    assert_eq!(events("neoverse-v2")["events/stall_slot"], "event=0x003f");
    assert_eq!(events("neoverse-n1")["events/stall_slot"], Value::Null);
    assert_eq!(events("neoverse-n1")["events/inst_retired"], "event=0x0008");
}

#[test]
fn a_snapshot_of_a_model_remembers_what_it_is() {
    let copy = Host::from_snapshot(as_json("Zen 4").to_string().as_bytes()).unwrap();
    assert_eq!(copy.model_name(), Some("genoa"));
    assert_eq!(host("amd-zen4-genoa").host().model_name(), None);
}

#[test]
fn a_core_that_has_gained_a_table_still_answers_to_its_fallbacks_name() {
    for (name, event) in [
        ("k1", "riscv_generic::FW_SET_TIMER"),
        ("k3", "RISCV_GENERIC::FW_SET_TIMER"),
        ("orin", "arm_generic::INST_RETIRED"),
        ("power12", "power_generic::PM_CYC"),
    ] {
        let (pfm, bare) = (model(name), event.split_once("::").unwrap().1);
        assert_eq!(pfm.encode(event).unwrap().attr(), pfm.encode(bare).unwrap().attr());
    }
    for (name, event) in [
        ("rk3588", "arm_generic::INST_RETIRED"),
        ("n1", "arm_generic::INST_RETIRED"),
        ("orin", "riscv_generic::INST_RETIRED"),
    ] {
        assert!(model(name).encode(event).is_err(), "{name}");
    }
}
