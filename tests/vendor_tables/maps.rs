//! Walks the rows of the vendors' maps, which `pfm import` keeps in `tables/vendor-maps.tsv`.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use libpfm::{ErrorKind, Pfm, Pmu};
use libpfm_import::{Architecture, Map, MapRow, read_text, table_files};
use libpfm_tables::source::VendorName;
use libpfm_tables::{Source, UnknownKeys, parse_number};
use serde_json::{Value, json};

use crate::support::answers::core;
use crate::support::hosts::detect;
use crate::support::models::{AMD, arm_core, riscv, with_cpuinfo, with_devices, x86};

/// Where the kernel's own map of Zen generations overrules perf's.
const OTHER_ZEN: [(u16, std::ops::RangeInclusive<u16>); 4] =
    [(0x17, 0x50..=0x5f), (0x19, 0x30..=0x3f), (0x1a, 0x30..=0x3f), (0x1a, 0xd0..=0xd7)];
/// Linux has no device for these.
const WITHOUT_DEVICE: [&str; 2] = ["intel/lunarlake-santa", "intel/jaketown-irp"];

fn tables() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tables"))
}

/// The rows of one architecture, each with its chip in place of a path.
fn map(architecture: Architecture) -> Map {
    let text = read_text(&tables().join("vendor-maps.tsv")).unwrap();
    let rows = text.lines().filter_map(|line| line.strip_prefix(architecture.folder())?.trim().split_once('\t'));
    let csv: String = rows.map(|(pattern, chip)| format!("{pattern},v1,{chip},core\n")).collect();
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("map-{}.csv", architecture.folder()));
    std::fs::write(&file, csv).unwrap();
    let mut problems = Vec::new();
    let map = Map::read(&file, architecture, &mut problems);
    assert!(problems.is_empty() && !map.rows.is_empty(), "{problems:?}");
    map
}

/// Processors that a row matches, each with its id in the map's terms.
fn processors(row: &MapRow) -> Vec<(String, Value)> {
    let mut all = Vec::new();
    match row.architecture {
        Architecture::X86 => {
            for model in row.x86_models() {
                let is_moved = |(family, models): &(u16, std::ops::RangeInclusive<u16>)| {
                    model.vendor == AMD && model.family == *family && models.contains(&model.model)
                };
                if !OTHER_ZEN.iter().any(is_moved) {
                    all.push((model.id(), x86(&model.vendor, model.family, model.model, model.stepping)));
                }
            }
        }
        Architecture::Arm => {
            let midr = parse_number(&row.pattern).unwrap();
            let (implementer, part) = (midr >> 24, midr >> 4 & 0xfff);
            let arch = if implementer == 0x41 && part < 0xd00 { "arm" } else { "aarch64" };
            all.push((row.pattern.clone(), with_cpuinfo(arch, arm_core(0, implementer, part))));
        }
        Architecture::Power => {
            for version in 0..=0xff {
                let cpuinfo = format!("revision\t: 2.0 (pvr {version:04x} ffff)\n");
                all.push((format!("{version:#06x}ffff"), with_cpuinfo("ppc64le", cpuinfo)));
            }
        }
        Architecture::S390 => {
            let ids = (2000..10000).flat_map(|machine| ["1.4", "3.6"].map(|versions| (machine, versions)));
            for (machine, versions) in ids {
                let id = format!("IBM,{machine},0,0,{versions},2f");
                if row.matches(&id) {
                    let levels = format!("CPU-MF: Counter facility: version={versions} authorization=002f\n");
                    let files = json!({"/proc/sysinfo": format!("Type: {machine}\n"), "/proc/service_levels": levels});
                    all.push((id, json!({"arch": "s390x", "files": files})));
                }
            }
        }
        Architecture::Riscv => {
            // The row's own text, with each hexadecimal digit in turn for its classes.
            let pattern = row.pattern.replace("[[:xdigit:]]+", "20");
            let mut ids = vec![String::new()];
            for (at, piece) in pattern.split(['[', ']']).enumerate() {
                let choices: Vec<_> = if at % 2 == 0 {
                    vec![piece.to_owned()]
                } else {
                    (0..16).map(|digit| format!("{digit:x}")).collect()
                };
                ids = ids.iter().flat_map(|id| choices.iter().map(move |choice| format!("{id}{choice}"))).collect();
            }
            all.extend(ids.into_iter().map(|id| (id.clone(), riscv(&id))));
        }
    }
    all.retain(|(id, _)| row.matches(id));
    all
}

/// The imported lists, with `like=` resolved.
fn lists() -> BTreeMap<String, Vec<VendorName>> {
    let mut source = Source::default();
    for file in table_files(tables()).unwrap().iter().filter(|file| file.parent().unwrap().ends_with("names")) {
        source.parse(&file.to_string_lossy(), &read_text(file).unwrap(), UnknownKeys::Refuse).unwrap();
    }
    fn rows(source: &Source, name: &str) -> Vec<VendorName> {
        let list = source.name_lists.iter().find(|list| list.name == name).unwrap();
        let own: HashSet<_> =
            list.rows.iter().map(|row| &row.name).chain(&list.removed).map(|name| name.to_uppercase()).collect();
        let inherited = list.like.iter().flat_map(|like| rows(source, like));
        inherited.filter(|row| !own.contains(&row.name.to_uppercase())).chain(list.rows.clone()).collect()
    }
    source.name_lists.iter().map(|list| (list.name.clone(), rows(&source, &list.name))).collect()
}

/// The device that Linux has for a unit of a chip.
fn device(architecture: Architecture, chip: &str, unit: &str) -> String {
    match (architecture, unit) {
        (Architecture::S390, "core") => "cpum_cf".to_owned(),
        (Architecture::S390, _) => unit.to_owned(),
        (Architecture::Arm, "core") => "armv8_pmuv3_0".to_owned(),
        (Architecture::Arm, _) => format!("hisi_sccl3_{unit}0"),
        (_, "core") => "cpu".to_owned(),
        (_, "atom" | "lowpower") => format!("cpu_{unit}"),
        (_, "l3" | "df" | "umc") => format!("amd_{unit}"),
        (_, "cbox") => "uncore_cbox_1".to_owned(),
        (_, "hac_cbo") => "uncore_hac_cbox_0".to_owned(),
        (_, "irp") if chip.contains("skylake") || chip.contains("cascade") => "uncore_irp_0".to_owned(),
        _ => format!("uncore_{unit}"),
    }
}

/// Whether the row has bits that Linux drops on its box.
fn is_miscounted(list: &str, row: &VendorName) -> bool {
    match list.rsplit('/').next() {
        Some("skylakex-upi" | "cascadelakex-upi" | "snowridgex-m2m") => row.config >> 32 != 0,
        Some("jaketown-pcu" | "ivytown-pcu") => row.config & 1 << 21 != 0,
        _ => false,
    }
}

/// Where libpfm4 has the same name its encoding stands, but between slashes a name is always the vendor's.
fn assert_has_list(pfm: &Pfm, pmu: Pmu, device: &str, list: &str, rows: &[VendorName]) {
    for row in rows {
        let found = pfm.find(format!("{}::{}", pmu.name(), row.name));
        assert_eq!(found.map(|event| event.pmu().id()).ok(), Some(pmu.id()), "{list}: {}", row.name);
        let encoding = pfm.encode(format!("{device}/{}/", row.name));
        if is_miscounted(list, row) {
            assert_eq!(encoding.unwrap_err().kind(), ErrorKind::NotSupported, "{list}: {}", row.name);
            continue;
        }
        let attr = *encoding.unwrap_or_else(|error| panic!("{list}: {}: {error}", row.name)).attr();
        assert_eq!((attr.config, attr.config1), (row.config, row.config1), "{list}: {}", row.name);
    }
}

fn walk(architecture: Architecture) {
    let (map, lists) = (map(architecture), lists());
    let mut checked = HashSet::new();
    for row in &map.rows {
        let chip = &row.path;
        let is_chip = |list: &str| map.rows.iter().any(|row| row.path == list);
        let units = lists.iter().filter_map(|(list, rows)| match list.strip_prefix(chip.as_str())? {
            "" => Some(("core", list, rows)),
            rest => Some((rest.strip_prefix('-').filter(|unit| !unit.contains('-') && !is_chip(list))?, list, rows)),
        });
        let units: Vec<_> = units.filter(|(_, list, _)| !WITHOUT_DEVICE.contains(&list.as_str())).collect();
        assert!(units.iter().any(|(unit, ..)| *unit == "core"), "{chip} has no list for its core");
        let is_hybrid = units.iter().any(|(unit, ..)| *unit == "atom");
        let device_of =
            |unit| if unit == "core" && is_hybrid { "cpu_core".to_owned() } else { device(architecture, chip, unit) };
        let mut devices: Vec<_> = units.iter().map(|(unit, ..)| device_of(unit)).collect();
        // These have the fixed counter for the clock that another box lists.
        devices.extend(match chip.as_str() {
            "intel/sandybridge" | "intel/ivybridge" => Some("uncore_cbox_0".to_owned()),
            "intel/pantherlake" => Some("uncore_cncu_0".to_owned()),
            _ => None,
        });

        let mut processors = processors(row);
        processors.retain(|(id, _)| map.rows_for(id).next().is_some_and(|first| first.path == *chip));
        assert!(!processors.is_empty(), "no processor matches {}", row.pattern);
        for (id, snapshot) in processors {
            let pfm = detect(&with_devices(snapshot, &devices));
            let main = core(&pfm).name();
            for ((unit, list, rows), device) in units.iter().zip(&devices) {
                let is_it =
                    |pmu: &Pmu| if *unit == "core" { pmu.name() == main } else { pmu.device_name() == Some(device) };
                let pmu = pfm.pmus().find(is_it).unwrap_or_else(|| panic!("{id}: no PMU for {list}"));
                // The same PMU with as many events was checked in full on another model; a sample will do.
                let is_new = checked.insert((list.as_str(), pmu.name().to_owned(), pmu.event_count()));
                let sample: Vec<_> = rows.iter().step_by(if is_new { 1 } else { 23 }).cloned().collect();
                assert_has_list(&pfm, pmu, device, &format!("{id}: {list}"), &sample);
            }
        }
    }
}

#[test]
fn every_x86_processor_has_its_own_lists() {
    walk(Architecture::X86);
}

#[test]
fn every_arm_processor_has_its_own_lists() {
    walk(Architecture::Arm);
}

#[test]
fn every_power_processor_has_its_own_list() {
    walk(Architecture::Power);
}

#[test]
fn every_ibm_z_processor_has_its_own_lists() {
    walk(Architecture::S390);
}

#[test]
fn every_riscv_processor_has_its_own_list() {
    walk(Architecture::Riscv);
}
