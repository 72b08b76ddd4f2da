//! Reads what one folder holds for this machine.

use std::path::{Path, PathBuf};

use libpfm_import::{
    Architecture, ArmFile, Event, ImportError, Map, chip_name, drop_repeats, entries, files_below, is_data_file,
    json_files, read_row, read_text, report_unmapped, report_unreached,
};
use libpfm_tables::source::Origin;
use libpfm_tables::{Source, UnknownKeys, memory};
use rustc_hash::FxHashSet;

use super::identity::{arm_core, map_id, x86_model};
use crate::machine::Machine;

const MOST_UNITS: usize = 100;

pub(super) enum Supply {
    /// A file in our format.
    Tables(Source),
    Vendor(VendorEvents),
}

/// What a vendor's files give for one of the machine's processors.
#[derive(Clone)]
pub(super) struct VendorEvents {
    pub origin: Origin,
    pub processor: usize,
    /// The vendor's name for the processor, in lower case.
    pub chip: String,
    /// From Linux's files for an Intel processor, which lose some fields.
    pub is_lossy: bool,
    /// From a kpep database, which knows no second register.
    pub lacks_config1: bool,
    /// Whether events that it lacks do not exist.
    pub is_whole: bool,
    pub events: Vec<Event>,
}

impl Supply {
    pub fn tables(&self) -> Option<&Source> {
        if let Self::Tables(source) = self { Some(source) } else { None }
    }

    pub fn vendor(&self) -> Option<&VendorEvents> {
        if let Self::Vendor(vendor) = self { Some(vendor) } else { None }
    }
}

/// The folder's supplies, apart from its kpep databases. Of two that disagree, the earlier wins.
pub(super) fn read(folder: &Path, has_databases: bool, machine: &Machine, warnings: &mut Vec<String>) -> Vec<Supply> {
    // The top of Linux has too many folders to search.
    let is_linux = folder.join("tools/perf/pmu-events").is_dir();
    if let Err(error) = entries(folder) {
        warnings.push(error.to_string());
        return Vec::new();
    }
    let mut problems = Vec::new();
    let files = if is_linux { Vec::new() } else { files_below(folder, "pfm", &mut problems) };
    let maps: Vec<_> = Architecture::ALL.iter().filter_map(|&architecture| Map::locate(folder, architecture)).collect();
    let loose = match maps.is_empty() && !is_linux {
        true => files_below(folder, "json", &mut Vec::new()),
        false => json_files(folder).unwrap_or_default(),
    };
    let (arms, others): (Vec<_>, Vec<_>) = loose.into_iter().partition(|file| ArmFile::is_one(file));
    if maps.iter().all(|map| map.parent() != Some(folder)) {
        report_unmapped(&others, &mut problems);
    }
    let has_events = has_databases || !files.is_empty() || !maps.is_empty() || !arms.is_empty();
    if !has_events && problems.is_empty() && !may_hold_metrics(folder) {
        warnings.push(format!("{}: holds neither a mapfile.csv nor a *.pfm file, nor one of Arm's", folder.display()));
    }
    // As in the build, a later file overrides an earlier one.
    let mut supplies = Vec::new();
    if supplies.try_reserve_exact(files.len() + 2 * machine.processors.len()).is_err() {
        warnings.push(ImportError::new(folder, memory::OutOfMemory).to_string());
        return supplies;
    }
    for file in files.iter().rev() {
        if let Err(error) = memory::ensure_for_next_file(warnings.len()) {
            warnings.push(format!("{}: {error}, so none of its files are used", folder.display()));
            return Vec::new();
        }
        match read_tables(file) {
            Ok(mut source) => {
                warnings.extend(std::mem::take(&mut source.warnings).into_iter().map(|warning| warning.to_string()));
                supplies.push(Supply::Tables(source));
            }
            Err(error) => warnings.push(error),
        }
    }
    supplies.extend(read_arms(&arms, machine, &mut problems).into_iter().map(Supply::Vendor));
    supplies.extend(read_vendor(folder, machine, &mut problems).into_iter().map(Supply::Vendor));
    warnings.extend(problems.into_iter().map(|problem| problem.to_string()));
    supplies
}

fn may_hold_metrics(folder: &Path) -> bool {
    entries(folder).unwrap_or_default().iter().any(|path| is_data_file(path) || path.ends_with("groups"))
}

fn read_tables(file: &Path) -> Result<Source, String> {
    let text = read_text(file).map_err(|error| error.to_string())?;
    let mut source = Source::default();
    source.parse(&file.display().to_string(), &text, UnknownKeys::Ignore).map_err(|error| error.to_string())?;
    Ok(source)
}

/// Arm's own files have no map, so on Arm each is read to learn which core it is for.
fn read_arms(files: &[PathBuf], machine: &Machine, problems: &mut Vec<ImportError>) -> Vec<VendorEvents> {
    let cores = Vec::from_iter(machine.processors.iter().map(arm_core));
    if cores.iter().all(Option::is_none) {
        return Vec::new();
    }
    let files = ArmFile::read_all(files, |core| cores.contains(&Some(core)), problems);
    let events_of = |(processor, core)| {
        let own = Vec::from_iter(files.iter().filter(|file| Some(file.core) == core));
        let first = own.first()?;
        Some(VendorEvents {
            origin: Origin { file: first.path.display().to_string().into(), line: 1 },
            processor,
            // Arm's presets hold for the PMUs whose names start so.
            chip: format!("arm_{}", first.name),
            is_lossy: false,
            lacks_config1: false,
            is_whole: false,
            events: ArmFile::events_of(&own, problems),
        })
    };
    cores.into_iter().enumerate().filter_map(events_of).collect()
}

fn read_vendor(folder: &Path, machine: &Machine, problems: &mut Vec<ImportError>) -> Vec<VendorEvents> {
    let mut found = Vec::new();
    let mut map = None;
    for (at, processor) in machine.processors.iter().enumerate() {
        let Some((architecture, id)) = map_id(machine.arch, processor) else { continue };
        let Some(file) = Map::locate(folder, architecture) else { continue };
        let (_, _, map) =
            map.get_or_insert_with(|| (file.clone(), architecture, read_map(&file, architecture, problems)));
        let mut seen = FxHashSet::default();
        let rows: Vec<_> = map.rows_for(&id).filter(|row| seen.insert((&row.path, row.unit))).collect();
        let Some(first) = rows.first() else { continue };
        let model = x86_model(processor);
        let mut events = Vec::new();
        for row in &rows {
            let more = read_row(row, model.as_ref(), problems);
            match memory::ensure((events.len() + more.len()).saturating_mul(4 * size_of::<Event>())) {
                Ok(()) => events.extend(more),
                Err(error) => problems.push(ImportError::new(&row.root.join(&row.path), error)),
            }
        }
        if rows.len() > 1 {
            drop_repeats(&mut events, problems);
        }
        drop_surplus_units(&mut events, problems);
        found.push(VendorEvents {
            origin: Origin { file: file.display().to_string().into(), line: first.line },
            processor: at,
            chip: chip_name(first).rsplit('/').next().unwrap_or_default().to_owned(),
            is_lossy: !first.names_file() && model.as_ref().is_some_and(|model| model.is_intel()),
            lacks_config1: false,
            is_whole: false,
            events,
        });
    }
    if let Some((file, architecture, map)) = map.filter(|(_, _, map)| !map.rows.is_empty()) {
        // Linux has standard files for these two. Elsewhere, only this machine's events can show that a file is one.
        let has_standard_files = matches!(architecture, Architecture::Arm | Architecture::Riscv)
            || found.is_empty()
            || found.iter().flat_map(|vendor| &vendor.events).any(|event| event.inherits);
        report_unreached(&file, &map, has_standard_files, problems);
    }
    found
}

/// Each unit becomes a PMU, which looks through all the events.
fn drop_surplus_units(events: &mut Vec<Event>, problems: &mut Vec<ImportError>) {
    let mut units = FxHashSet::default();
    events.retain(|event| {
        let is_kept = units.contains(&event.unit) || (units.len() < MOST_UNITS && units.insert(event.unit.clone()));
        if !is_kept {
            problems.push(
                event.place.error(format_args!("{}: a processor has at most {MOST_UNITS} units", event.row.name)),
            );
        }
        is_kept
    });
}

/// A map without a row for this host is usual on a mixed cluster, but one without any row is a mistake.
fn read_map(file: &Path, architecture: Architecture, problems: &mut Vec<ImportError>) -> Map {
    let before = problems.len();
    let map = Map::read(file, architecture, problems);
    if map.rows.is_empty()
        && problems.len() == before
        && Map::read_kinds(file, architecture, &["metrics"], problems).rows.is_empty()
    {
        problems.push(ImportError::new(file, "no row has the form PROCESSOR,VERSION,PATH,core"));
    }
    map
}
