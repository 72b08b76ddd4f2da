//! Gathers the checkouts' events by processor, under the names that our tables give them.

use std::collections::BTreeMap;
use std::path::Path;

use crate::arm_cores::add_arm;
use crate::checkouts::Checkouts;
use crate::chip::{Chip, Chips, LINUX};
use crate::counters::drop_full_lists;
use crate::event::{Code, Event, drop_repeats};
use crate::files::ImportError;
use crate::likwid;
use crate::map::{Architecture, Map, MapRow, X86Model};
use crate::merge::merge;
use crate::reader::{Reader, read_row};

/// Events that an architecture defines for all its cores: the list's name, and the file beside the map.
const STANDARD_LISTS: [(Architecture, &str, &str); 2] = [
    (Architecture::Arm, "arm/common", "common-and-microarch.json"),
    (Architecture::Riscv, "riscv/firmware", "riscv-sbi-firmware.json"),
];

pub fn gather(folders: &[impl AsRef<Path>]) -> Result<Chips, ImportError> {
    let mut problems = Vec::new();
    let checkouts = Checkouts::open(folders, &mut problems);
    let mut chips = Chips::new();
    for (architecture, map) in &checkouts.linux {
        add_linux(&mut chips, *architecture, map, &mut problems);
    }
    if let Some(intel) = &checkouts.intel {
        let linux = checkouts.linux.iter().find(|(architecture, _)| *architecture == Architecture::X86);
        add_intel(&mut chips, intel, linux.map(|(_, map)| map), &mut problems);
    }
    add_arm(&mut chips, &checkouts.arm, &mut problems);
    if let Some(file) = &checkouts.apple_m1 {
        let source = "LIKWID: src/includes/perfmon_applem1_events.txt".to_owned();
        let mut events = likwid::read(file)?;
        // Linux's driver has no event 0xd3, and counts the instruction cache's demand misses with 0xdb.
        for event in events.iter_mut().filter(|event| event.row.name == "IC_MISS_DEM") {
            event.row.config = 0xdb;
        }
        chips.insert("arm/apple-likwid".to_owned(), Chip::new(Architecture::Arm, source, events));
    }
    // An import takes nothing from the lists that it is about to replace.
    let events = chips.values().flat_map(|chip| &chip.events);
    problems
        .extend(events.filter(|event| matches!(event.code, Code::Missing | Code::Standard)).map(Event::lack_of_code));
    problems.into_iter().next().map_or(Ok(chips), Err)
}

fn add_linux(chips: &mut Chips, architecture: Architecture, map: &Map, problems: &mut Vec<ImportError>) {
    let source = |path: &str| format!("{LINUX}/{}/{path}", architecture.folder());
    for (at, row) in map.rows.iter().enumerate() {
        let chip = chips.entry(chip_name(row)).or_insert_with(|| {
            // An earlier row may take some of the models that this one matches.
            let is_own = |model: &X86Model| map.rows_for(&model.id()).any(|first| first.path == row.path);
            let model = row.x86_models().into_iter().find(is_own);
            if architecture == Architecture::X86 && model.is_none() {
                problems.push(no_processor(row));
            }
            Chip::new(architecture, source(&row.path), read_row(row, model.as_ref(), problems))
        });
        chip.patterns.push((at, row.pattern.clone()));
    }
    for (_, name, file) in STANDARD_LISTS.iter().filter(|list| list.0 == architecture) {
        if let Some(path) = map.rows.first().map(|row| row.root.join(file)).filter(|path| path.exists()) {
            let events = Reader::new(architecture, None, "core", &map.rows[0].root).read(&[path], problems);
            chips.insert((*name).to_owned(), Chip::new(architecture, source(file), events));
        }
    }
}

fn add_intel(chips: &mut Chips, intel: &Map, linux: Option<&Map>, problems: &mut Vec<ImportError>) {
    let mut events = BTreeMap::<String, Vec<Event>>::new();
    for (at, row) in intel.rows.iter().enumerate() {
        let Some(model) = row.x86_models().into_iter().next() else {
            problems.push(no_processor(row));
            continue;
        };
        let in_linux = linux.and_then(|map| map.rows_for(&model.id()).next().map(chip_name));
        let name = in_linux.unwrap_or_else(|| intel_chip_name(intel, &model).unwrap_or_else(|| chip_name(row)));
        let chip = chips.entry(name.clone()).or_insert_with(|| Chip::empty(Architecture::X86));
        if chip.patterns.iter().all(|(_, pattern)| *pattern != row.pattern) {
            chip.patterns.push((linux.map_or(0, |map| map.rows.len()) + at, row.pattern.clone()));
        }
        if chip.sources.insert(format!("intel/perfmon: {}", row.path)) {
            let mut own = read_row(row, Some(&model), problems);
            // Merging would put such a row in the place of Linux's.
            problems.extend(own.extract_if(.., |event| event.code == Code::Missing).map(|event| event.lack_of_code()));
            events.entry(name).or_default().extend(own);
        }
    }
    for (name, chip) in chips {
        if let Some(mut events) = events.remove(name) {
            drop_repeats(&mut events, problems);
            drop_full_lists(&mut events);
            chip.events = merge(std::mem::take(&mut chip.events), events);
        }
    }
}

fn no_processor(row: &MapRow) -> ImportError {
    ImportError::new(
        &row.root.join("mapfile.csv"),
        format_args!("line {}: `{}` matches no processor", row.line, row.pattern),
    )
}

/// Without Linux's map to name it, a chip is named after its core's file, as Linux would do.
fn intel_chip_name(intel: &Map, model: &X86Model) -> Option<String> {
    let id = model.id();
    let rows: Vec<_> = intel.rows_for(&id).collect();
    let name = chip_name(rows.first()?);
    // Alder Lake-N has only the small core of Alder Lake.
    let is_small_part = rows.iter().all(|row| row.unit == "core")
        && intel.rows.iter().any(|row| row.unit == "atom" && row.path == rows[0].path);
    Some(if is_small_part { name + "n" } else { name })
}

/// What our tables call the processors of a row, such as `intel/meteorlake`.
pub fn chip_name(row: &MapRow) -> String {
    let path = row.path.to_ascii_lowercase();
    let last = path.rsplit('/').next().unwrap_or(&path);
    match row.architecture {
        Architecture::X86 if row.names_file() => format!("intel/{}", last.split(['_', '.']).next().unwrap_or(last)),
        Architecture::X86 if row.pattern.to_ascii_lowercase().starts_with("genuineintel") => format!("intel/{last}"),
        Architecture::X86 => format!("amd/{}", last.trim_start_matches("amd")),
        Architecture::Arm => format!("arm/{last}"),
        Architecture::Power => format!("power/{last}"),
        Architecture::S390 => format!("s390/{}", last.trim_start_matches("cf_")),
        Architecture::Riscv => format!("riscv/{}", path.replace('/', "-")),
    }
}
