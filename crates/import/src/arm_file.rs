//! Arm's own files, which need no map because each says which core it is for.
//!
//! | Layout | The core | The events |
//! |---|---|---|
//! | ARM-software/data | `cpuid`, `cpu` and `counters` | A list of objects with `name` and `code` |
//! | Telemetry Solution | `product_configuration` | An object that has one with `code` under each name |

use std::path::{Path, PathBuf};

use libpfm_tables::source::VendorName;
use libpfm_tables::{memory, parse_number};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use crate::event::{Code, Event, Place, Unit, drop_repeats, event_name};
use crate::files::{ImportError, read_text};
use crate::record::{Record, one_line};

/// Keys that Arm's files have, and Linux's and Intel's lack.
const OWN_KEYS: [&str; 5] = ["_type", "cpuid", "pmu_architecture", "product_configuration", "part_num"];
const LAST_CODE: u64 = 0xffff;
const MOST_COUNTERS: u64 = 31;

/// A kind of core, whatever its revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArmCore {
    pub implementer: u16,
    pub part: u16,
}

impl ArmCore {
    /// As Linux's map spells it.
    pub(crate) fn midr(self) -> String {
        format!("{:#018x}", u64::from(self.implementer) << 24 | 0xf << 16 | u64::from(self.part) << 4)
    }
}

/// What one of Arm's files says about one core.
pub struct ArmFile {
    pub path: PathBuf,
    pub core: ArmCore,
    /// The core's name in lower case, with hyphens between its words: `neoverse-n2`.
    pub name: String,
    /// 0 where the file does not tell.
    counters: u16,
    /// The whole file. Those of the Telemetry Solution also have `metrics` and `groups`.
    document: Record,
}

impl ArmFile {
    /// Whether a file is one of Arm's. Judged by its keys alone, so that one that is cut short counts too.
    pub fn is_one(file: &Path) -> bool {
        read_text(file).is_ok_and(|text| Self::is_text_of_one(&text))
    }

    /// The same for a file's text.
    pub fn is_text_of_one(text: &str) -> bool {
        let has = |keys: &[&str]| text.split('"').any(|word| keys.iter().any(|key| word.eq_ignore_ascii_case(key)));
        !has(&["EventName", "ArchStdEvent", "MetricName"]) && (has(&OWN_KEYS) || (has(&["events"]) && has(&["code"])))
    }

    /// Those of these files that are for a wanted core. One that does not say for which is added to `problems`.
    pub fn read_all(
        files: &[PathBuf],
        is_wanted: impl Fn(ArmCore) -> bool,
        problems: &mut Vec<ImportError>,
    ) -> Vec<Self> {
        let mut found = Vec::new();
        for file in files {
            if let Err(error) = memory::ensure_for_next_file(problems.len()) {
                problems
                    .push(ImportError::new(file, format_args!("{error}, so it and the files beside it are left out")));
                return Vec::new();
            }
            let read = Record::read_json(file)
                .and_then(|json| Self::of(file, json).map_err(|cause| ImportError::new(file, cause)));
            match read {
                Ok(read) => found.extend(read.filter(|read| is_wanted(read.core))),
                Err(error) => problems.push(error),
            }
        }
        found
    }

    /// `None` for what Arm keeps beside its cores: schemas, the list of CPUs, the architecture's events and interconnects.
    fn of(path: &Path, json: Value) -> Result<Option<Self>, String> {
        let document = Record::of(json).ok_or("expected an object with the key `events`")?;
        document.check_keys(&["cpuid", "counters", "events", "product_configuration"])?;
        let has = |key| document.get(key).is_some();
        let is_common = document.text("cpu").is_some_and(|cpu| cpu.to_ascii_lowercase().starts_with("common"));
        let is_other = ["properties", "$defs", "cpus", "components"].into_iter().any(has);
        let (implementer, part, name) = match document.get("product_configuration").cloned().map(Record::of) {
            Some(Some(product)) if product.get("part_num").is_some() || !is_other => {
                product.check_keys(&["implementer", "part_num"])?;
                let (implementer, part) =
                    (number(&product, "implementer", 0xff)?, number(&product, "part_num", 0xfff)?);
                (implementer, part, product.text("product_name").map(str::to_owned))
            }
            Some(None) => return Err("product_configuration is not an object".to_owned()),
            _ if !has("cpuid") && (is_common || is_other) => return Ok(None),
            _ => {
                let id = number(&document, "cpuid", 0xf_ffff).and_then(|id| match id >> 12 {
                    0 => Err(format!("cpuid is {id:#x}, which has no implementer")),
                    _ => Ok(id),
                });
                let id = id.map_err(|cause| cause + "; write the core's implementer and part, as in \"0x41d0c\"")?;
                (id >> 12, id & 0xfff, document.text("cpu").map(str::to_owned))
            }
        };
        let is_counted = document.get("counters").is_some_and(|value| !value.is_null());
        let counters = if is_counted { number(&document, "counters", MOST_COUNTERS)? } else { 0 };
        let name = name.unwrap_or_default().to_ascii_lowercase();
        let words = Vec::from_iter(name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()));
        Ok(Some(Self {
            path: path.to_owned(),
            core: ArmCore { implementer: implementer as u16, part: part as u16 },
            name: if words.is_empty() { format!("part-{part:x}") } else { words.join("-") },
            counters: counters as u16,
            document,
        }))
    }

    /// The value under a key at the top of the file.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.document.get(key)
    }

    /// The major and the minor revision of the core that it describes, if it tells.
    pub fn revision(&self) -> Option<(u64, u64)> {
        let product = Record::of(self.get("product_configuration")?.clone())?;
        Some((number(&product, "major_revision", 0xf).ok()?, number(&product, "minor_revision", 0xf).ok()?))
    }

    /// Where Arm publishes files of its layout.
    pub(crate) fn publication(&self) -> &'static str {
        if self.document.get("product_configuration").is_some() {
            "Arm Telemetry Solution"
        } else {
            "ARM-software/data"
        }
    }

    /// The events of one core's files, such as those of its revisions.
    ///
    /// Cores are not told apart by revision, so a name to which the files give different codes is left out.
    pub fn events_of(files: &[&Self], problems: &mut Vec<ImportError>) -> Vec<Event> {
        let (mut events, mut positions) = (Vec::<Event>::new(), FxHashMap::default());
        let mut disputed = FxHashSet::default();
        for file in files {
            let more = file.events(problems);
            if let Err(error) = memory::ensure((events.len() + more.len()).saturating_mul(4 * size_of::<Event>())) {
                problems.push(ImportError::new(&file.path, error));
                continue;
            }
            for event in more {
                let at = *positions.entry(event.key()).or_insert(events.len());
                match events.get_mut(at) {
                    None => events.push(event),
                    Some(first) if first.row.config == event.row.config => {
                        first.counters = first.counters.max(event.counters);
                    }
                    Some(Event { row, place, .. }) => {
                        let (name, code, other) = (&row.name, row.config, place.file.display());
                        let cause =
                            format!("{name}: {other} has the code {code:#x} for the same core, so neither is used");
                        problems.push(event.place.error(cause));
                        disputed.insert(event.key());
                    }
                }
            }
        }
        events.retain(|event| !disputed.contains(&event.key()));
        events
    }

    fn events(&self, problems: &mut Vec<ImportError>) -> Vec<Event> {
        let place = |kind, number| Place { file: self.path.as_path().into(), kind, number };
        let rows: Box<dyn Iterator<Item = _>> = match self.document.get("events") {
            Some(Value::Array(rows)) => Box::new((1..).zip(rows).map(|(at, row)| (place("row", at), None, row))),
            Some(Value::Object(rows)) => Box::new(rows.iter().map(|(name, row)| (place("event", 0), Some(name), row))),
            _ => {
                problems.push(ImportError::new(&self.path, "expected the core's events under the key `events`"));
                return Vec::new();
            }
        };
        let mut events = Vec::new();
        for (place, key, row) in rows {
            // A row may be far shorter than what is kept of it.
            let size = || 4 * size_of::<Event>() + 600 + 4 * self.path.as_os_str().len();
            let kept = events.len() + problems.len();
            if kept.is_multiple_of(256) && memory::ensure((kept + 256).saturating_mul(size())).is_err() {
                problems.push(place.error(memory::OutOfMemory));
                return Vec::new();
            }
            match name_and_code(key.map(String::as_str), row) {
                Ok(row) => events.extend(row.map(|row| Event {
                    unit: Unit::new("core"),
                    row,
                    has_own_counter: false,
                    counters: self.counters,
                    code: Code::Given,
                    inherits: false,
                    place,
                })),
                Err(cause) => problems.push(place.error(cause)),
            }
        }
        drop_repeats(&mut events, problems);
        events
    }
}

/// `key` is the name under which the row stands, if it does. `None` for an event without a name, of which older cores have many.
fn name_and_code(key: Option<&str>, row: &Value) -> Result<Option<VendorName>, String> {
    let not_an_object = || key.map_or_else(String::new, |key| format!("{key}: ")) + "expected an object";
    let record = Record::of(row.clone()).ok_or_else(not_an_object)?;
    let written = match (key, record.get("name")) {
        (Some(key), _) => key,
        (None, Some(Value::String(name))) => name,
        (None, None | Some(Value::Null)) => return record.check_keys(&["name"]).map(|()| None),
        (None, Some(other)) => return Err(format!("name is {other}, which is not a string")),
    };
    let name = event_name(written.trim())?;
    let config = record.check_keys(&["name", "code"]).and_then(|()| number(&record, "code", LAST_CODE));
    let config = config.map_err(|cause| format!("{name}: {cause}"))?;
    let text = ["description", "title"].into_iter().find_map(|key| one_line(record.text(key)?));
    Ok(Some(VendorName { name, config, text, ..VendorName::default() }))
}

/// A field that must be there, as a number or as its text.
fn number(record: &Record, key: &str, most: u64) -> Result<u64, String> {
    let value = record.get(key).filter(|value| !value.is_null()).ok_or_else(|| format!("it has no {key}"))?;
    // `0011` would be read as decimal, although it is a hexadecimal number without its `0x`.
    let is_ambiguous = |text: &str| matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let written = || value.as_str().map(str::trim).filter(|text| !is_ambiguous(text)).and_then(parse_number);
    let number = value.as_u64().or_else(written).filter(|number| *number <= most);
    number.ok_or_else(|| format!("{key} is {value}, which is not a number from 0 to {most:#x}"))
}
