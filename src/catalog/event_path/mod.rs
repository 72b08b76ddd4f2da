//! Tables that users supply through `LIBPFM_EVENT_PATH`.
//!
//! Each PMU that they add or change is put together as source, from the built-in rows and theirs, and all are
//! compiled into a catalogue that stands before the built-in one.

mod assemble;
mod codes;
mod folders;
mod identity;
mod kpep;
mod pmus;
mod unused;

pub(crate) use identity::{arm_core, map_id};

use std::path::PathBuf;

use libpfm_tables::driver::{Driver, check_bases};
use libpfm_tables::{Catalog, Source, compile, memory};
use rustc_hash::FxHashSet;

use crate::host::Host;
use crate::machine::Machine;
use assemble::Assembler;
use folders::{Supply, VendorEvents};

/// What a row takes at most from its first copy to the compiled catalogue, apart from its text.
const BYTES_PER_ROW: usize = 2000;
const COPIES_OF_TEXT: usize = 12;
/// For the built-in rows of a server, which are compiled again.
const BUILT_IN_BYTES: usize = 16 << 20;

/// The PMUs that the folders hold for this machine. They replace built-in PMUs of the same name.
#[inline(never)]
pub(crate) fn load(
    folders: &[PathBuf],
    host: &Host,
    machine: &Machine,
    builtin: &Catalog,
    warnings: &mut Vec<String>,
) -> Option<Catalog> {
    let mut supplies = Vec::new();
    for path in folders {
        let databases = kpep::files_in(path);
        if !databases.contains(path) {
            supplies.extend(folders::read(path, !databases.is_empty(), machine, warnings));
        }
        if let Some(events) = kpep::choose(path, &databases, host, machine, warnings) {
            // One database serves every kind of core.
            let for_kind = |processor| Supply::Vendor(VendorEvents { processor, ..events.clone() });
            supplies.extend((0..machine.processors.len()).map(for_kind));
        }
    }
    supplies.extend(kpep::installed(host, machine, warnings).map(Supply::Vendor));
    // From here on, the later overrides the earlier.
    supplies.reverse();
    let catalog = match memory::ensure(memory_for(&supplies)) {
        _ if supplies.is_empty() => None,
        Ok(()) => compile_supplies(supplies, machine, builtin, warnings),
        Err(error) => {
            drop(supplies);
            warnings.push(format!("LIBPFM_EVENT_PATH: {error}, so none of its events are used"));
            return None;
        }
    };
    // A folder may be named twice, and two kinds of core may share a file.
    let mut seen = FxHashSet::default();
    let mut is_first = warnings.iter().map(|warning| seen.insert(warning)).collect::<Vec<_>>().into_iter();
    warnings.retain(|_| is_first.next() == Some(true));
    catalog
}

/// The files are compiled together, so the reservation for each did not cover this.
fn memory_for(supplies: &[Supply]) -> usize {
    let row =
        |name: &str, text: Option<&String>| BYTES_PER_ROW + COPIES_OF_TEXT * (name.len() + text.map_or(0, String::len));
    let vendors = supplies.iter().filter_map(Supply::vendor).flat_map(|vendor| &vendor.events).map(|event| &event.row);
    let files = || supplies.iter().filter_map(Supply::tables);
    let names = vendors.chain(files().flat_map(|file| &file.name_lists).flat_map(|list| &list.rows));
    let events = || files().flat_map(|file| &file.tables).flat_map(|table| &table.events);
    let sections = files().flat_map(|file| file.descriptions.iter().chain(&file.scoped_glossaries));
    let texts = sections.flat_map(|section| &section.rows).chain(files().flat_map(|file| &file.glossary));
    let others = files().map(|file| {
        let rules: usize = file.pmus.iter().map(|pmu| 1 + pmu.rules.len()).sum();
        let habits: usize = file.habits.iter().map(|habits| habits.text.len()).sum();
        let drivers: usize = file.drivers.iter().map(|driver| driver.text.len()).sum();
        BYTES_PER_ROW * (rules + file.modifiers.len()) + 100 * (drivers + habits)
    });
    (names.map(|name| row(&name.name, name.text.as_ref())))
        .chain(events().map(|event| row(&event.name, event.text.as_ref())))
        .chain(events().flat_map(|event| &event.umasks).map(|umask| row(&umask.name, umask.text.as_ref())))
        .chain(texts.map(|(name, text)| row(name, Some(text))))
        .chain(others)
        .fold(BUILT_IN_BYTES, usize::saturating_add)
}

fn compile_supplies(
    mut supplies: Vec<Supply>,
    machine: &Machine,
    builtin: &Catalog,
    warnings: &mut Vec<String>,
) -> Option<Catalog> {
    let own = pmus::built_in(machine, builtin);
    for supply in &mut supplies {
        if let Supply::Vendor(vendor) = supply {
            codes::settle(vendor, &own, machine.arch, builtin, warnings);
        }
    }
    let files: Vec<_> = supplies.iter().filter_map(Supply::tables).collect();
    if !files.is_empty() {
        unused::report(&files, builtin, warnings);
    }
    let mut vocabulary = builtin.vocabulary_source();
    for source in supplies.iter().filter_map(Supply::tables) {
        vocabulary.modifiers.extend_from_slice(&source.modifiers);
        vocabulary.glossary.extend_from_slice(&source.glossary);
    }
    vocabulary.drivers = sound_drivers(&supplies, builtin, warnings);
    let assembler = Assembler::new(builtin, &supplies);
    let mut parts = Vec::new();
    for (number, candidate) in pmus::candidates(own, &supplies, machine, builtin, warnings).into_iter().enumerate() {
        match assembler.assemble(number, candidate, warnings) {
            Ok(part) => parts.extend(part),
            Err(error) => warnings.push(error.to_string()),
        }
    }
    builtin.lend_habits(&Vec::from_iter(parts.iter().flat_map(|part| &part.pmus)), &files, &mut vocabulary);
    unused::report_descriptions(&files, &parts, warnings);
    // Only when something is wrong is each compiled alone, to find out which.
    let catalog = compile(&joined(&vocabulary, &parts)).or_else(|_| {
        let check = |part: &Source| compile(&joined(&vocabulary, std::slice::from_ref(part)));
        parts.retain(|part| check(part).map_err(|error| warnings.push(error.to_string())).is_ok());
        compile(&joined(&vocabulary, &parts))
    });
    let catalog = catalog.map_err(|error| warnings.push(error.to_string())).ok();
    catalog.filter(|catalog| !catalog.pmus.is_empty() || !catalog.drivers.is_empty())
}

/// The users' drivers, those that override first. If one has no base, all are left out.
fn sound_drivers(supplies: &[Supply], builtin: &Catalog, warnings: &mut Vec<String>) -> Vec<Driver> {
    let sources = supplies.iter().rev().filter_map(Supply::tables);
    let mut drivers: Vec<_> = sources.flat_map(|source| source.drivers.iter().cloned()).collect();
    let own = drivers.len();
    if own > 0 {
        drivers.extend(builtin.drivers.iter().map(|row| builtin.driver(row)));
    }
    let checked = check_bases(&drivers, own).map_err(|error| warnings.push(error.to_string()));
    drivers.truncate(if checked.is_ok() { own } else { 0 });
    drivers
}

fn joined(vocabulary: &Source, parts: &[Source]) -> Source {
    let mut all = vocabulary.clone();
    for part in parts {
        all.pmus.extend_from_slice(&part.pmus);
        all.tables.extend_from_slice(&part.tables);
        all.name_lists.extend_from_slice(&part.name_lists);
        all.descriptions.extend_from_slice(&part.descriptions);
        all.scoped_glossaries.extend_from_slice(&part.scoped_glossaries);
    }
    all
}
