//! Tables that users supply through `LIBPFM_EVENT_PATH`.
//!
//! Each PMU that they add or change is put together as source, from the built-in rows and theirs, and all are
//! compiled into a catalogue that stands before the built-in one.

mod assemble;
mod folders;
mod identity;
mod pmus;

pub(crate) use identity::map_id;

use std::path::PathBuf;

use libpfm_tables::{Budget, Catalog, Source, compile};

use crate::machine::Machine;
use assemble::Assembler;
use folders::Supply;

/// The PMUs that the folders hold for this machine. They replace built-in PMUs of the same name.
pub(crate) fn load(
    folders: &[PathBuf],
    machine: &Machine,
    builtin: &Catalog,
    warnings: &mut Vec<String>,
) -> Option<Catalog> {
    let mut supplies: Vec<_> = folders.iter().flat_map(|folder| folders::read(folder, machine, warnings)).collect();
    // From here on, the later overrides the earlier.
    supplies.reverse();
    if supplies.is_empty() {
        return None;
    }
    let mut vocabulary = builtin.vocabulary_source();
    for source in supplies.iter().filter_map(Supply::tables) {
        vocabulary.modifiers.extend_from_slice(&source.modifiers);
        vocabulary.glossary.extend_from_slice(&source.glossary);
    }
    vocabulary.driver_text = sound_drivers(&supplies, builtin, warnings);
    let assembler = Assembler { builtin, supplies: &supplies, copies: Budget::default() };
    let mut parts = Vec::new();
    for (number, candidate) in pmus::candidates(&supplies, machine, builtin, warnings).into_iter().enumerate() {
        match assembler.assemble(number, candidate) {
            Ok(part) => parts.extend(part),
            Err(error) => warnings.push(error.to_string()),
        }
    }
    // Only when something is wrong is each compiled alone, to find out which.
    let catalog = compile(&joined(&vocabulary, &parts)).or_else(|_| {
        let check = |part: &Source| compile(&joined(&vocabulary, std::slice::from_ref(part)));
        parts.retain(|part| check(part).map_err(|error| warnings.push(error.to_string())).is_ok());
        compile(&joined(&vocabulary, &parts))
    });
    let catalog = catalog.map_err(|error| warnings.push(error.to_string())).ok();
    warnings.dedup();
    catalog.filter(|catalog| !catalog.pmus.is_empty() || !catalog.drivers.is_empty())
}

/// The text of the users' drivers, those that override first. If one has no base, all are left out.
fn sound_drivers(supplies: &[Supply], builtin: &Catalog, warnings: &mut Vec<String>) -> String {
    let sources = || supplies.iter().rev().filter_map(Supply::tables);
    let mut drivers: Vec<_> = sources().flat_map(|source| source.drivers.iter().cloned()).collect();
    let own = drivers.len();
    if own > 0 {
        drivers.extend(builtin.drivers());
    }
    let error = drivers[..own].iter().find_map(|driver| driver.all_rules(&drivers).err());
    warnings.extend(error.iter().map(ToString::to_string));
    sources().filter(|_| error.is_none()).map(|source| source.driver_text.as_str()).collect()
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
