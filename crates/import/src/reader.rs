//! Reads the events that a row of a map leads to.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use libpfm_tables::layout::intel_uncore::FIXED_COUNTER;
use libpfm_tables::layout::x86;
use libpfm_tables::source::VendorName;
use libpfm_tables::{Budget, CounterSet, EventFlags, memory};
use rustc_hash::FxHashMap;

use crate::event::{Code, Event, Place, Unit, drop_repeats, event_name};
use crate::event_row::EventRow;
use crate::files::{ImportError, json_files};
use crate::map::{Architecture, MapRow, X86Model};
use crate::record::Record;
use crate::{counters, registers};

/// Filter registers for which Linux has no field.
const UNREACHABLE_FILTERS: [&str; 2] = ["HA_", "IRPFilter"];
/// A unit's name becomes a part of a PMU's.
const LONGEST_UNIT: usize = 40;

/// The events of a row. On x86, `model` decides the layout of some registers.
///
/// A file or an event that cannot be read is added to `problems`, and the rest is returned. That includes
/// events whose [`Code`] is for the caller to settle.
pub fn read_row(row: &MapRow, model: Option<&X86Model>, problems: &mut Vec<ImportError>) -> Vec<Event> {
    let reader = Reader::new(row.architecture, model, row.unit, &row.root);
    let path = row.root.join(&row.path);
    let files = if row.names_file() {
        vec![path]
    } else {
        let files = json_files(&path).map_err(|error| problems.push(error));
        if files.as_ref().is_ok_and(Vec::is_empty) {
            problems.push(ImportError::new(&path, "the map leads here, but there is no *.json file"));
        }
        files.unwrap_or_default()
    };
    let mut events = reader.read(&files, problems);
    // One of Intel's files may have only a part of a unit's events.
    if !row.names_file() {
        counters::drop_full_lists(&mut events);
    }
    events
}

/// The events and metrics in an architecture's folder by their upper-case names, which `ArchStdEvent` refers to.
pub fn standard_records(root: &Path, problems: &mut Vec<ImportError>) -> FxHashMap<String, Record> {
    // A metric does not hide an event of its name.
    let keys = ["EventName", "MetricName"];
    let mut standard = FxHashMap::<_, Record>::default();
    let rank = |record: &Record| keys.iter().position(|key| record.text(key).is_some());
    for file in json_files(root).map_err(|error| problems.push(error)).unwrap_or_default() {
        for record in Record::read_all(&file).map_err(|error| problems.push(error)).unwrap_or_default() {
            let Some(name) = keys.iter().find_map(|key| record.text(key)).map(str::to_ascii_uppercase) else {
                continue;
            };
            if standard.get(&name).is_none_or(|earlier| rank(&record) <= rank(earlier)) {
                standard.insert(name, record);
            }
        }
    }
    standard
}

pub struct Reader<'a> {
    architecture: Architecture,
    model: Option<&'a X86Model>,
    default_unit: &'a str,
    /// The folder of the map, whose own files are read at the first `ArchStdEvent`.
    root: &'a Path,
    standard: OnceCell<FxHashMap<String, Record>>,
    copies: Budget,
}

impl<'a> Reader<'a> {
    pub fn new(architecture: Architecture, model: Option<&'a X86Model>, default_unit: &'a str, root: &'a Path) -> Self {
        Self { architecture, model, default_unit, root, standard: OnceCell::new(), copies: Budget::default() }
    }

    pub fn read(&self, files: &[PathBuf], problems: &mut Vec<ImportError>) -> Vec<Event> {
        let mut events = Vec::new();
        for file in files {
            if let Err(error) = memory::ensure_for_next_file(problems.len()) {
                problems
                    .push(ImportError::new(file, format_args!("{error}, so it and the files beside it are left out")));
                return Vec::new();
            }
            let records = Record::read_events(file).map_err(|error| problems.push(error));
            let mut place = Place { file: file.as_path().into(), kind: "row", number: 0 };
            for record in records.into_iter().flatten() {
                place.number += 1;
                // The list grows over many files, so no one file's reservation covers it.
                if events.try_reserve(1).is_err() {
                    problems.push(place.error(memory::OutOfMemory));
                    return Vec::new();
                }
                match record.and_then(|record| self.event(record, &place, problems)) {
                    Ok(event) => events.extend(event),
                    Err(cause) => problems.push(place.error(cause)),
                }
            }
        }
        if let (Some(last), Err(error)) = (files.last(), memory::ensure(events.len().saturating_mul(600))) {
            problems.push(ImportError::new(last, error));
            return Vec::new();
        }
        drop_repeats(&mut events, problems);
        if self.architecture == Architecture::Riscv {
            events.iter_mut().for_each(|event| event.row.name.make_ascii_uppercase());
            // The highest bit marks the firmware's events, which come last.
            events.sort_by_key(|event| event.row.config >> 63);
        }
        events
    }

    /// `None` for what is no event, such as a metric, and for an event that Linux cannot be asked for.
    fn event(
        &self,
        mut record: Record,
        place: &Place,
        problems: &mut Vec<ImportError>,
    ) -> Result<Option<Event>, String> {
        let refers_to = record.text("ArchStdEvent").map(str::to_owned);
        let standard = refers_to.as_ref().and_then(|name| {
            self.standard.get_or_init(|| standard_records(self.root, problems)).get(&name.to_ascii_uppercase())
        });
        if let Some(standard) = standard {
            self.copies
                .spend(standard.fields().map(|(key, value)| key.len() + value.as_str().map_or(0, str::len)).sum())?;
            record.inherit(standard);
        }
        let has = |key| record.get(key).is_some();
        let is_other = has("MetricName") || has("MetricExpr") || has("CountersNumGeneric") || has("CountersNumFixed");
        let Some(written) = record.text("EventName").or(refers_to.as_deref().filter(|_| !is_other)) else {
            let is_blank = record.fields().all(|(_, value)| value.is_null() || value == "");
            return if is_other || is_blank { Ok(None) } else { Err("it has no EventName".to_owned()) };
        };
        let name = event_name(written)?;
        let named = |cause| format!("{name}: {cause}");
        let row = EventRow::read(&record).map_err(named)?;
        // Intel's files do not say what selects a free-running counter.
        if row.is_free_running || UNREACHABLE_FILTERS.iter().any(|register| row.filter.starts_with(register)) {
            return Ok(None);
        }
        let unit = Unit::new(row.unit.as_deref().unwrap_or(self.default_unit));
        if unit.name().starts_with("cpu_") || unit.name().len() > LONGEST_UNIT {
            return Err(named(format!("unknown Unit `{}`", row.unit.unwrap_or_default())));
        }
        let (config, config1) = match self.model {
            Some(model) => registers::x86(&row, &name, &unit, model),
            None => registers::plain(&row),
        }
        .map_err(named)?;
        let code = match (self.code(&row, &name, &unit), &refers_to) {
            (Code::Missing, Some(other)) if standard.is_none() && other.eq_ignore_ascii_case(&name) => Code::Standard,
            (Code::Missing, Some(other)) if standard.is_none() => {
                return Err(named(format!("the architecture has no event `{other}` in a JSON file beside the map")));
            }
            (code, _) => code,
        };
        let mut flags = EventFlags::empty();
        flags.set(EventFlags::PEBS, row.is_precise);
        flags.set(EventFlags::SPECULATIVE, row.is_speculative);
        // The `Counter` of a free-running event is its place among those, and no general counter.
        let has_list = self.model.is_some() && (unit.is_core() || x86::EVENT.read(config) != FIXED_COUNTER);
        // The check leaves out the counters that a host with SMT lacks.
        let widest = if row.counters_without_smt.is_empty() { row.counters } else { row.counters_without_smt };
        let counters = if has_list { widest } else { CounterSet::NONE };
        Ok(Some(Event {
            has_own_counter: !unit.is_core() && row.is_fixed,
            counters: counters::count_for(row.counters) as u16,
            row: VendorName { name, config, config1, counters, flags, text: record.description() },
            unit,
            code,
            inherits: standard.is_some(),
            place: place.clone(),
        }))
    }

    /// Linux reads a missing code as 0. Its files rely on that only for Intel's fixed counters and boxes.
    fn code(&self, row: &EventRow, name: &str, unit: &Unit) -> Code {
        match self.model {
            _ if row.code().is_some() => Code::Given,
            Some(model) if registers::fixed_counter(row, name, unit, model).is_some() => Code::Given,
            Some(model) if model.is_intel() && unit.is_core() && row.is_numbered_fixed && row.is_set("UMask") => {
                Code::Zero
            }
            Some(model) if model.is_intel() && !unit.is_core() && row.is_complete => Code::Zero,
            _ => Code::Missing,
        }
    }
}
