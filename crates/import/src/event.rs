//! A vendor's event, whichever file it came from, and the unit that counts it.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use libpfm_tables::source::VendorName;
use rustc_hash::FxHashMap;

use crate::files::ImportError;

#[derive(Clone, Debug)]
pub struct Event {
    pub unit: Unit,
    pub row: VendorName,
    /// Whether an uncore's fixed or free-running counter counts it.
    pub has_own_counter: bool,
    /// How many general counters its unit has at least.
    pub counters: u16,
    pub code: Code,
    /// Whether it has fields from a file of standard events.
    pub inherits: bool,
    pub place: Place,
}

/// Where an event's code came from. Unless it was given, `config` has 0 in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Given,
    /// Left out in the way in which Linux's files for Intel leave out a 0.
    Zero,
    /// Left out for no reason that the row shows.
    Missing,
    /// That of an `ArchStdEvent` which no file beside the map defines.
    Standard,
}

/// A row of a JSON list or a line of a text, counted from 1. A row that stands under its name has the number 0.
#[derive(Clone, Debug)]
pub struct Place {
    pub file: Arc<Path>,
    pub kind: &'static str,
    pub number: usize,
}

impl Place {
    pub fn error(&self, cause: impl Display) -> ImportError {
        match self.number {
            0 => ImportError::new(&self.file, format_args!("{} {cause}", self.kind)),
            number => ImportError::new(&self.file, format_args!("{} {number}: {cause}", self.kind)),
        }
    }
}

/// A kind of core or a box, named after its device in sysfs: `core`, `atom`, `lowpower`, `cha`, `l3`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unit(String);

impl Unit {
    /// From any of the vendors' spellings.
    pub fn new(written: &str) -> Self {
        let lower = written.to_ascii_lowercase();
        let name = match lower.as_str() {
            "cpu" | "cpu_core" | "cpu-m-cf" => "core",
            "cpu_atom" => "atom",
            "cpu_lowpower" => "lowpower",
            "cbo" => "cbox",
            "sbo" => "sbox",
            "qpi ll" => "qpi",
            "upi ll" => "upi",
            "imc_dclk" => "imc",
            "ncu" => "clock",
            "l3pmc" => "l3",
            "dfpmc" => "df",
            "umcpmc" => "umc",
            // HiSilicon's are `hisi_sccl,l3c`.
            other => other.rsplit(',').next().unwrap_or(other),
        };
        Self(name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    /// Whether it counts the events of `other`. The first box of a kind may have further events: `cbox_0`.
    pub fn counts(&self, other: &Self) -> bool {
        self == other || self.0.strip_suffix("_0") == Some(&other.0)
    }

    pub fn is_core(&self) -> bool {
        matches!(self.name(), "core" | "atom" | "lowpower")
    }
}

impl Event {
    /// What makes two events the same one.
    pub fn key(&self) -> (Unit, String) {
        (self.unit.clone(), self.row.name.to_ascii_uppercase())
    }

    /// Why an event whose code was not given cannot be used.
    pub fn lack_of_code(&self) -> ImportError {
        let name = &self.row.name;
        self.place.error(match self.code {
            Code::Standard => format!("the architecture has no event `{name}` in a JSON file beside the map"),
            _ => format!("{name}: it has no EventCode"),
        })
    }
}

/// Intel's `A:request=B:response=C` is `A.B.C`, as in perf.
pub fn event_name(written: &str) -> Result<String, String> {
    let name = written.replace(":request=", ".").replace(":response=", ".");
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    let is_valid = (1..=255).contains(&name.len()) && name.split_terminator('.').all(is_word);
    if is_valid { Ok(name) } else { Err(format!("`{written}` is not a valid name")) }
}

/// Of events with one name, keeps the first. A later one that says something else is added to `problems`.
pub fn drop_repeats(events: &mut Vec<Event>, problems: &mut Vec<ImportError>) {
    let mut seen = FxHashMap::default();
    events.retain(|event| {
        let VendorName { name, config, config1, counters, flags, .. } = &event.row;
        let facts = (*config, *config1, *counters, *flags);
        let count = seen.len();
        let (first, Place { file, kind, number }) = seen.entry(event.key()).or_insert((facts, event.place.clone()));
        if *first != facts {
            let file = if *file == event.place.file { String::new() } else { format!(" of {}", file.display()) };
            let other = if *number == 0 { format!("another {kind}") } else { format!("{kind} {number}") };
            problems.push(event.place.error(format_args!("{name}: {other}{file} has the same name, and is kept")));
        }
        seen.len() > count
    });
}
