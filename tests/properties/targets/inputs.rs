//! Turning an input's bytes into choices, files and event strings.

use std::fs;
use std::path::PathBuf;

use libpfm::{AttributeKind, Event, Layer, Pmu};

use super::support::hosts::root;

/// Parts an input into several files.
pub const NEXT_FILE: u8 = 0x1c;

pub fn ours(path: &str) -> Vec<u8> {
    fs::read(root().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

pub fn pick<T>(choices: &[T], number: impl Into<usize>) -> &T {
    &choices[number.into() % choices.len()]
}

/// An input: the byte that chooses a host or a layout, and then the files.
pub fn bundle(choice: usize, files: &[impl AsRef<[u8]>]) -> Vec<u8> {
    [vec![choice as u8], files.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(&NEXT_FILE)].concat()
}

/// Each of `paths` with its part of `contents`, which is empty if there are too few.
pub fn unbundle<'a>(paths: &[&'a str], contents: &'a [u8]) -> Vec<(&'a str, &'a [u8])> {
    let parts = contents.split(|byte| *byte == NEXT_FILE).chain(std::iter::repeat(&[][..]));
    paths.iter().copied().zip(parts).collect()
}

/// A folder of files that is removed when it is dropped.
pub struct Scratch(pub PathBuf);

impl Scratch {
    /// None if a map could lead out of the folder, to files that are not the test's.
    pub fn with(target: &str, files: &[(&str, &[u8])]) -> Option<Self> {
        let climbs = |content: &[u8]| content.windows(2).any(|pair| pair == b"..");
        if files.iter().any(|(path, content)| path.ends_with("mapfile.csv") && climbs(content)) {
            return None;
        }
        let folder = std::env::temp_dir().join(format!("libpfm-{target}-{}", std::process::id()));
        fs::create_dir(&folder).unwrap();
        for (path, content) in files {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        Some(Self(folder))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

pub fn nth_event(pmu: Pmu<'_>, number: [u8; 2]) -> Option<Event<'_>> {
    pmu.events().nth(usize::from(u16::from_le_bytes(number)).checked_rem(pmu.event_count())?)
}

/// Writes names in place of some bytes, so that a mutation of one byte gives another string that nearly works:
/// 1 is the PMU, 2 the event, 3 the device, and from 0x80 and 0xc0 on the event's umasks and its modifiers.
pub fn spell(event: Event, pattern: &[u8]) -> Vec<u8> {
    let (umasks, modifiers): (Vec<_>, Vec<_>) =
        event.attributes(Layer::PerfEventExt).partition(|attribute| attribute.kind() == AttributeKind::Umask);
    let name = |byte: u8| match byte {
        1 => Some(event.pmu().name()),
        2 => Some(event.name()),
        3 => event.pmu().device_name(),
        0x80..0xc0 if !umasks.is_empty() => Some(pick(&umasks, byte - 0x80).name()),
        0x80..0xe0 if !modifiers.is_empty() => Some(pick(&modifiers, byte % 0x20).name()),
        _ => None,
    };
    pattern.iter().flat_map(|byte| name(*byte).map_or(std::slice::from_ref(byte), str::as_bytes)).copied().collect()
}
