//! Finds the kpep database that is for this processor.

use std::path::{Path, PathBuf};

use libpfm_import::{ImportError, Kpep, entries, has_extension, parse_plist, read_bytes};
use libpfm_tables::layout::apple;
use libpfm_tables::source::Origin;
use libpfm_tables::{Arch, Fact};
use serde_json::Value;

use super::folders::VendorEvents;
use crate::host::{Host, System};
use crate::machine::{Machine, Processor};

/// Each database's name, and the processors that it is for: macOS's families, Apple's parts, or Intel's models.
const CHIPS: &str = "\
a7 0x37a09642
a8 0x2c91a47e
a9 0x92fb37c8
a10 0x67ceee93
a11 0xe81e7ef6
a12 0x7d34b9f
a13 0x462504d2
a14 0x1b588bb3 part=0x22 part=0x23 part=0x24 part=0x25 part=0x28 part=0x29
a15 0xda33d83d part=0x32 part=0x33 part=0x34 part=0x35 part=0x38 part=0x39
a16 0x8765edea
as1 0xfa33415e
as2 0x2876f5b5
as3 0x5f4dea93 0x72015832
as4 0x6f5129ac
as4-1 0x17d5b93a
as4-2 0x204526d0 0x75d4acb9
as5 0x1d5a87e8
as5-1 0xf76c5b1a
as5-2 0x1d7a72b 0xab345f09
ivybridge model=0x3a model=0x3e
haswell model=0x3c model=0x45 model=0x46
broadwell model=0x3d model=0x47
skylake model=0x4e model=0x5e model=0x55
kabylake model=0x8e model=0x9e
icelake model=0x7d model=0x7e
cometlake model=0xa5 model=0xa6";

/// The databases that an entry of the path gives: itself, or those in it.
pub(super) fn files_in(path: &Path) -> Vec<PathBuf> {
    let mut files = if path.is_dir() { entries(path).unwrap_or_default() } else { vec![path.to_owned()] };
    files.retain(|file| has_extension(file, "plist"));
    files
}

/// The database of the host itself.
pub(super) fn installed(host: &Host, machine: &Machine, warnings: &mut Vec<String>) -> Option<VendorEvents> {
    let (place, database) = host.kpep()?;
    let read = database.and_then(|database| events_of(Path::new(&place), &database, machine, warnings));
    read.map_err(|cause| warnings.push(format!("{place}: {cause}"))).ok()
}

/// The one of `files` that is for this processor. Another chip's numbers would count other events.
pub(super) fn choose(
    path: &Path,
    files: &[PathBuf],
    host: &Host,
    machine: &Machine,
    warnings: &mut Vec<String>,
) -> Option<VendorEvents> {
    let own_name = files.first().and(host.kpep_file_name());
    let by_name = files.iter().find(|file| own_name.as_ref().is_some_and(|name| file.ends_with(name)));
    let mut others = Vec::new();
    for file in by_name.map_or(files, std::slice::from_ref) {
        let mut read = || {
            let database = parse_plist(&read_bytes(file).map_err(|error| error.cause)?)?;
            let kpep = Kpep::new(&database)?;
            if by_name.is_none() && !is_for(&kpep, machine, files.len() == 1) {
                others.push(kpep.name.to_owned());
                return Ok(None);
            }
            events_of(file, &database, machine, warnings).map(Some)
        };
        match read() {
            Ok(None) => {}
            Ok(events) => return events,
            Err(cause) => warnings.push(ImportError::new(file, cause).to_string()),
        }
    }
    others.sort();
    others.dedup();
    if !others.is_empty() {
        let others = others.join(", ");
        warnings.push(format!(
            "{}: is for {others}, and not for this processor; --host takes any database",
            path.display()
        ));
    }
    None
}

/// A name that we do not know may be a new chip's. It counts on a Mac whose user gave no other.
fn is_for(kpep: &Kpep, machine: &Machine, is_alone: bool) -> bool {
    let id = id_of(&machine.processors[0]);
    match CHIPS.lines().find(|row| row.split(' ').next().is_some_and(|name| name.eq_ignore_ascii_case(kpep.name))) {
        Some(row) => id.is_some_and(|id| row.split(' ').any(|other| other == id)),
        None => is_alone && machine.system == System::MacOs && kpep.is_arm == (machine.arch == Arch::Aarch64),
    }
}

/// As in [`CHIPS`].
fn id_of(processor: &Processor) -> Option<String> {
    let number = |fact| processor.number(fact);
    match (processor.text(Fact::Cpufamily), processor.text(Fact::Vendor)) {
        (Some(family), _) => Some(family.to_owned()),
        (_, Some("GenuineIntel")) if number(Fact::Family) == Some(6) => {
            Some(format!("model={:#x}", number(Fact::Model)?))
        }
        _ if processor.is_apples() => Some(format!("part={:#x}", number(Fact::Part)?)),
        _ => None,
    }
}

fn events_of(
    file: &Path,
    database: &Value,
    machine: &Machine,
    warnings: &mut Vec<String>,
) -> Result<VendorEvents, String> {
    let (kpep, mut problems) = (Kpep::new(database)?, Vec::new());
    if kpep.is_arm != (machine.arch == Arch::Aarch64) {
        return Err("it is for another architecture than the host's".to_owned());
    }
    let mut events = kpep.events(file, &mut problems);
    warnings.extend(problems.iter().map(ImportError::to_string));
    let is_mac = machine.system == System::MacOs;
    // Linux reaches the fixed counters by ordinary codes, which the built-in list has.
    events.retain(|event| is_mac || !kpep.is_arm || event.row.config & apple::FIXED_COUNTER.bits == 0);
    Ok(VendorEvents {
        origin: Origin { file: file.display().to_string().into(), line: 1 },
        processor: 0,
        chip: format!("{}_{}", if kpep.is_arm { "apple" } else { "intel" }, kpep.name.to_ascii_lowercase()),
        is_lossy: !kpep.is_arm,
        lacks_config1: true,
        // macOS refuses a selector that it does not list.
        is_whole: is_mac && kpep.is_arm,
        events,
    })
}
