//! Reads what one folder holds for this machine.

use std::path::Path;

use libpfm_import::{
    Architecture, Event, ImportError, Map, chip_name, entries, has_extension, read_row, read_text, table_files,
};
use libpfm_tables::source::Origin;
use libpfm_tables::{Source, UnknownKeys};

use super::identity::{map_id, x86_model};
use crate::machine::Machine;

pub(super) enum Supply {
    /// A file in our format.
    Tables(Source),
    Vendor(VendorEvents),
}

/// What a vendor's map gives for one of the machine's processors.
pub(super) struct VendorEvents {
    pub origin: Origin,
    pub processor: usize,
    /// The vendor's name for the processor, in lower case.
    pub chip: String,
    /// From Linux's files for an Intel processor, which lose some fields.
    pub is_lossy: bool,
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

/// The folder's supplies. Of two that disagree, the earlier wins.
pub(super) fn read(folder: &Path, machine: &Machine, warnings: &mut Vec<String>) -> Vec<Supply> {
    // The top of Linux has too many folders to search.
    let is_linux = folder.join("tools/perf/pmu-events").is_dir();
    let files = match if is_linux { Ok(Vec::new()) } else { table_files(folder) } {
        Ok(files) => files,
        Err(error) => {
            warnings.push(error.to_string());
            return Vec::new();
        }
    };
    if files.is_empty() && !has_vendor_files(folder) {
        warnings.push(format!("{}: holds neither a mapfile.csv nor a *.pfm file", folder.display()));
    }
    // As in the build, a later file overrides an earlier one.
    let tables = files.iter().rev().filter_map(|file| read_tables(file).map_err(|error| warnings.push(error)).ok());
    let mut supplies: Vec<_> = tables.map(Supply::Tables).collect();
    let mut problems = Vec::new();
    supplies.extend(read_vendor(folder, machine, &mut problems).into_iter().map(Supply::Vendor));
    warnings.extend(problems.iter().map(ImportError::to_string));
    supplies
}

/// A map for any architecture, or what may be a file of metrics.
fn has_vendor_files(folder: &Path) -> bool {
    let is_data = |path: &Path| ["json", "csv", "txt"].iter().any(|extension| has_extension(path, extension));
    Architecture::ALL.iter().any(|&architecture| Map::locate(folder, architecture).is_some())
        || entries(folder).unwrap_or_default().iter().any(|path| is_data(path) || path.ends_with("groups"))
}

fn read_tables(file: &Path) -> Result<Source, String> {
    let text = read_text(file).map_err(|error| error.to_string())?;
    let mut source = Source::default();
    source.parse(&file.display().to_string(), &text, UnknownKeys::Ignore).map_err(|error| error.to_string())?;
    Ok(source)
}

fn read_vendor(folder: &Path, machine: &Machine, problems: &mut Vec<ImportError>) -> Vec<VendorEvents> {
    let mut found = Vec::new();
    let mut map = None;
    for (at, processor) in machine.processors.iter().enumerate() {
        let Some((architecture, id)) = map_id(machine.arch, processor) else { continue };
        let Some(file) = Map::locate(folder, architecture) else { continue };
        let map = map.get_or_insert_with(|| read_map(&file, architecture, problems));
        let rows: Vec<_> = map.rows_for(&id).collect();
        let Some(first) = rows.first() else { continue };
        let model = x86_model(processor);
        found.push(VendorEvents {
            origin: Origin { file: file.display().to_string().into(), line: 0 },
            processor: at,
            chip: chip_name(first).rsplit('/').next().unwrap_or_default().to_owned(),
            is_lossy: !first.names_file() && model.as_ref().is_some_and(|model| model.is_intel()),
            events: rows.iter().flat_map(|row| read_row(row, model.as_ref(), problems)).collect(),
        });
    }
    found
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
