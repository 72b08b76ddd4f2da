//! A processor's events, and the name lists that they make.

use std::collections::{BTreeMap, BTreeSet};

use libpfm_tables::source::VendorName;

use crate::event::{Event, Unit};
use crate::map::Architecture;

/// Starts the sources that are folders of Linux.
pub const LINUX: &str = "Linux: tools/perf/pmu-events/arch";

/// The processors that share their events.
#[derive(Clone)]
pub struct Chip {
    pub architecture: Architecture,
    /// The files and folders that it was read from.
    pub sources: BTreeSet<String>,
    /// The patterns of the maps' rows that lead to it, each with the row's place in its map.
    pub patterns: Vec<(usize, String)>,
    pub events: Vec<Event>,
}

/// Chips by name, such as `intel/meteorlake`.
pub type Chips = BTreeMap<String, Chip>;

impl Chip {
    pub fn empty(architecture: Architecture) -> Self {
        Self { architecture, sources: BTreeSet::new(), patterns: Vec::new(), events: Vec::new() }
    }

    pub fn new(architecture: Architecture, source: String, mut events: Vec<Event>) -> Self {
        if matches!(architecture, Architecture::Arm | Architecture::S390) {
            events.sort_by_key(|event| event.row.config);
        }
        Self { sources: BTreeSet::from([source]), events, ..Self::empty(architecture) }
    }

    pub fn is_from_linux(&self) -> bool {
        self.sources.iter().any(|source| source.starts_with(LINUX))
    }

    /// Its name lists, one for each unit.
    pub fn lists(&self, name: &str) -> BTreeMap<String, Vec<&VendorName>> {
        let units: BTreeSet<_> = self.events.iter().map(|event| &event.unit).collect();
        let rows_of =
            |unit: &Unit| self.events.iter().filter(|event| unit.counts(&event.unit)).map(|event| &event.row).collect();
        let mut lists: BTreeMap<_, Vec<_>> =
            units.into_iter().map(|unit| (self.list_name(name, unit), rows_of(unit))).collect();
        if matches!(self.architecture, Architecture::X86 | Architecture::Power) {
            lists.values_mut().for_each(|rows| rows.sort_by_key(|row| &row.name));
        }
        lists
    }

    fn list_name(&self, name: &str, unit: &Unit) -> String {
        let is_plain = self.architecture != Architecture::X86 && unit.is_core();
        if is_plain { name.to_owned() } else { format!("{name}-{}", unit.name()) }
    }
}
