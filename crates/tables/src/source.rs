//! Tables as their text states them, before compilation.

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use crate::counter_set::CounterSet;
use crate::driver::Driver;
use crate::line::range;
use crate::rows::Field;
use crate::vocabulary::*;

/// Where something was written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub file: Arc<str>,
    pub line: u32,
}

impl Origin {
    pub fn error(&self, message: impl fmt::Display) -> TableError {
        TableError { origin: self.clone(), message: message.to_string() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{}: {message}", origin.file, origin.line)]
pub struct TableError {
    pub origin: Origin,
    pub message: String,
}

#[derive(Clone, Debug, Default)]
pub struct Source {
    pub modifiers: Vec<Modifier>,
    pub modifier_sets: Vec<ModifierSet>,
    pub pmus: Vec<Pmu>,
    pub tables: Vec<Table>,
    pub name_lists: Vec<NameList>,
    pub habits: Vec<Habits>,
    pub descriptions: Vec<Descriptions>,
    pub glossary: Vec<(String, String)>,
    /// Words that have a meaning only in some tables. The compiled catalogue does not keep them.
    pub scoped_glossaries: Vec<Descriptions>,
    pub drivers: Vec<Driver>,
    /// What was ignored or overridden in a file that was accepted.
    pub warnings: Vec<TableError>,
}

/// A `modifiers` section.
#[derive(Clone, Debug)]
pub struct ModifierSet {
    pub origin: Origin,
    pub name: String,
    /// Its places in [`Source::modifiers`].
    pub rows: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Modifier {
    /// `set:name`, or `set:name/variant` where a set has several of one name.
    pub key: String,
    pub code: u8,
    pub flags: ModifierFlags,
    /// The bit of the privilege mask that it stands for, or 0.
    pub level: u8,
    pub field: Field,
    /// A field that is set to 1 whenever the modifier is written.
    pub sets: Field,
    /// Where the full name reads the value back.
    pub shown: Field,
    pub min: u32,
    pub max: u32,
    pub text: String,
}

impl Modifier {
    pub fn name(&self) -> &str {
        modifier_name(&self.key)
    }
}

pub(crate) fn modifier_name(key: &str) -> &str {
    let name = key.split_once(':').map_or(key, |(_, name)| name);
    name.split_once('/').map_or(name, |(name, _)| name)
}

/// A PMU, or with `#` in its name a family of identical boxes.
#[derive(Clone, Debug)]
pub struct Pmu {
    pub origin: Origin,
    pub name: String,
    pub label: String,
    /// libpfm4's ids, one for each box. Empty for a PMU that libpfm4 lacks.
    pub ids: Vec<u16>,
    pub first_box: u16,
    pub order: Option<u16>,
    pub arches: u16,
    pub pmu_type: PmuType,
    pub encoder: Encoder,
    pub flags: PmuFlags,
    pub table: Option<String>,
    /// Selects the rows of the table that carry `only=`.
    pub variant: Option<String>,
    /// The modifiers of vendors' events, where they differ from those of the table.
    pub modifiers: Option<Vec<String>>,
    pub layer: LayerModifiers,
    /// Comma-separated names in sysfs, tried in order.
    pub devices: String,
    pub fixed_devices: String,
    pub without_device: WithoutDevice,
    pub plm: u8,
    pub counters: u16,
    pub fixed_counters: u16,
    pub max_codes: u8,
    pub offcore_bits: u8,
    pub rules: Vec<Rule>,
}

impl Pmu {
    pub fn new(name: &str, label: &str, pmu_type: PmuType, encoder: Encoder) -> Self {
        Self {
            origin: Origin::default(),
            name: name.to_owned(),
            label: label.to_owned(),
            ids: Vec::new(),
            first_box: 0,
            order: None,
            arches: u16::MAX,
            pmu_type,
            encoder,
            flags: PmuFlags::empty(),
            table: None,
            variant: None,
            modifiers: None,
            layer: LayerModifiers::SCHEDULING,
            devices: String::new(),
            fixed_devices: String::new(),
            without_device: WithoutDevice::Unsupported,
            plm: 0,
            counters: 0,
            fixed_counters: 0,
            max_codes: 1,
            offcore_bits: 8,
            rules: Vec::new(),
        }
    }
}

/// A `match` row, or a `part` row, of a PMU.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub origin: Origin,
    /// A part adds its table to the PMU, and has no say in whether the PMU is present.
    pub is_part: bool,
    /// On these processors the PMU is present only if its device is.
    pub needs_device: bool,
    /// The PMU has the flag `no_filter` on these processors.
    pub no_filter: bool,
    /// The number of counters on these processors, or 0 for the PMU's own.
    pub counters: u8,
    pub conditions: Vec<Condition>,
    pub table: Option<String>,
    /// Refines the PMU's variant on these processors.
    pub variant: Option<String>,
    pub names: Option<String>,
    pub devices: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    pub fact: Fact,
    pub ranges: Vec<RangeInclusive<u16>>,
    pub pattern: String,
}

impl Condition {
    pub(crate) fn parse(fact: Fact, value: &str) -> Result<Self, String> {
        Ok(if fact.is_text() {
            let value = cpuid_vendor(value).filter(|_| fact == Fact::Vendor).unwrap_or(value);
            Self { fact, ranges: Vec::new(), pattern: value.to_owned() }
        } else {
            Self { fact, ranges: value.split(',').map(range).collect::<Result<_, _>>()?, pattern: String::new() }
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub origin: Origin,
    pub name: String,
    /// Keys of the modifiers of events that name none of their own.
    pub modifiers: Vec<String>,
    pub events: Vec<Event>,
}

#[derive(Clone, Debug, Default)]
pub struct Event {
    pub origin: Origin,
    pub name: String,
    pub code: u64,
    pub flags: EventFlags,
    pub modifiers: Option<Vec<String>>,
    pub umasks: Vec<Umask>,
    pub detail: Detail,
    pub text: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Umask {
    pub line: u32,
    /// Empty for the umask that stands for a vendor's bare event name. May hold a vendor's dots.
    pub name: String,
    pub code: u64,
    pub flags: UmaskFlags,
    pub group: u8,
    pub detail: Detail,
    pub text: Option<String>,
}

/// What only a few events and umasks have.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Detail {
    pub alias: Option<String>,
    /// The registers beside the first: filters, or `config1` to `config3`.
    /// On a vendor's Intel event that has a `select`, the second holds the bits that a numeric umask must not have.
    pub extra: [u64; 3],
    /// On a vendor's Intel event, the selector that goes with a numeric umask.
    pub select: Option<u16>,
    pub locks: Vec<String>,
    pub requires: Vec<String>,
    pub needs_group: Option<u8>,
    /// NetBurst's `perf_code`, SPARC's `counters`, or the `type` of a generic event.
    pub number: u32,
    pub only: Vec<String>,
    /// The variants in which an alias is an event of its own.
    pub unaliased: Vec<String>,
}

/// A vendor's names for the events of one PMU, each with the configuration that Linux takes.
#[derive(Clone, Debug, Default)]
pub struct NameList {
    pub origin: Origin,
    pub name: String,
    /// An earlier list whose rows this one starts from.
    pub like: Option<String>,
    pub removed: Vec<String>,
    pub rows: Vec<VendorName>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct VendorName {
    pub name: String,
    pub config: u64,
    pub config1: u64,
    /// The general counters that it may use. Empty if the vendor does not limit them.
    pub counters: CounterSet,
    /// Only `PEBS` and `SPECULATIVE`.
    pub flags: EventFlags,
    pub text: Option<String>,
}

/// What users wrote for libpfm4's cores, and may write for later ones that have a vendor's list.
#[derive(Clone, Debug, Default)]
pub struct Habits {
    pub origin: Origin,
    pub pmus: Vec<String>,
    /// The tables of the earlier cores.
    pub tables: Vec<String>,
    /// An earlier `EVENT` or `EVENT:UMASK`, and what the vendor calls it now.
    pub renames: Vec<(String, String)>,
    /// Those that hold with their old codes, although the vendor's list lacks them.
    pub kept: Vec<String>,
    /// Those that are not to be added.
    pub omitted: Vec<String>,
    /// The lines that it came from, which is what a catalogue keeps of it.
    pub text: String,
}

impl Habits {
    pub fn applies_to(&self, pmu: &Pmu) -> bool {
        pmu.encoder == Encoder::Intel && self.pmus.iter().any(|name| name.eq_ignore_ascii_case(&pmu.name))
    }
}

/// Descriptions for every table and name list that a pattern matches.
#[derive(Clone, Debug, Default)]
pub struct Descriptions {
    pub origin: Origin,
    pub patterns: Vec<String>,
    /// `EVENT` or `EVENT:UMASK`, and its text.
    pub rows: Vec<(String, String)>,
}
