//! Adds the cores of Arm's own files to those of Linux's map.

use std::collections::{BTreeMap, BTreeSet};

use crate::arm_file::ArmFile;
use crate::chip::{Chip, Chips};
use crate::event::Event;
use crate::files::ImportError;
use crate::map::Architecture;

/// A core that Linux knows keeps Linux's list, and Arm's further names follow it, so that no event's index moves.
/// Cores that share a list in Linux go on sharing it as long as Arm gives them the same events.
pub fn add_arm(chips: &mut Chips, files: &[ArmFile], problems: &mut Vec<ImportError>) {
    let mut cores = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        cores.entry(file.core).or_default().push(file);
    }
    let linux = chips.iter().filter(|(_, chip)| chip.architecture == Architecture::Arm);
    let linux = Chips::from_iter(linux.map(|(name, chip)| (name.clone(), chip.clone())));
    let first_free_row = linux.values().flat_map(|chip| &chip.patterns).map(|(at, _)| at + 1).max().unwrap_or(0);
    let mut cores = Vec::from_iter((first_free_row..).zip(cores).map(|(row, (core, mut files))| {
        files.sort_by_key(|file| (source(file), &file.path));
        (format!("arm/{}", files[0].name), row, core, files)
    }));
    // The core after which Linux names a list has the first claim on it.
    cores.sort_by_key(|(name, ..)| !linux.contains_key(name));
    let mut claimed = BTreeSet::new();
    for (own_name, row, core, files) in cores {
        let events = ArmFile::events_of(&files, problems);
        if events.is_empty() {
            continue;
        }
        let midr = core.midr();
        let is_its_row = |(_, pattern): &(usize, String)| pattern.eq_ignore_ascii_case(&midr);
        let in_map = linux.iter().find(|(_, chip)| chip.patterns.iter().any(is_its_row));
        // Linux's map has the V3's list for the V3AE alone.
        let base = in_map.or_else(|| linux.get_key_value(&own_name));
        let mut chip = base.map_or_else(|| Chip::empty(Architecture::Arm), |(_, chip)| chip.clone());
        let row = chip.patterns.iter().find(|it| is_its_row(it)).cloned().unwrap_or((row, midr.clone()));
        extend(&mut chip.events, events);
        let shared =
            base.map(|(name, _)| name).filter(|name| !claimed.contains(*name) || is_same(&chips[*name], &chip));
        let name = shared.cloned().unwrap_or(own_name);
        if !claimed.insert(name.clone()) && shared.is_none() {
            problems.push(ImportError::new(&files[0].path, format_args!("another core is named `{}`", files[0].name)));
        }
        chips.values_mut().for_each(|other| other.patterns.retain(|pattern| *pattern != row));
        let own = chips.entry(name).or_insert_with(|| Chip::empty(Architecture::Arm));
        own.sources.extend(chip.sources.into_iter().chain(files.iter().map(|file| source(file))));
        own.patterns.push(row);
        own.events = chip.events;
    }
}

fn source(file: &ArmFile) -> String {
    format!("{}: {}", file.publication(), file.path.file_name().unwrap_or_default().display())
}

/// Arm's row takes the place of Linux's of the same name. The others follow, by their codes.
fn extend(events: &mut Vec<Event>, mut more: Vec<Event>) {
    more.sort_by(|a, b| (a.row.config, &a.row.name).cmp(&(b.row.config, &b.row.name)));
    for event in more {
        match events.iter_mut().find(|known| known.key() == event.key()) {
            Some(known) => *known = event,
            None => events.push(event),
        }
    }
}

fn is_same(one: &Chip, other: &Chip) -> bool {
    let facts = |event: &Event| (event.key(), event.row.config);
    one.events.iter().map(facts).eq(other.events.iter().map(facts))
}
