//! Reads the events that a row of a map leads to.

use std::path::{Path, PathBuf};

use libpfm_tables::layout::intel_uncore::FIXED_COUNTER;
use libpfm_tables::layout::x86;
use libpfm_tables::source::VendorName;
use libpfm_tables::{CounterSet, EventFlags};
use rustc_hash::FxHashMap;

use crate::event::{Event, Unit, drop_repeats};
use crate::files::{ImportError, json_files};
use crate::map::{Architecture, MapRow, X86Model};
use crate::record::Record;
use crate::{counters, registers};

/// Filter registers for which Linux has no field.
const UNREACHABLE_FILTERS: [&str; 2] = ["HA_", "IRPFilter"];

/// The events of a row. On x86, `model` decides the layout of some registers.
///
/// A file or an event that cannot be read is added to `problems`, and the rest is returned.
pub fn read_row(row: &MapRow, model: Option<&X86Model>, problems: &mut Vec<ImportError>) -> Vec<Event> {
    let mut reader = Reader::new(row.architecture, model, row.unit);
    let path = row.root.join(&row.path);
    let files = if row.names_file() {
        vec![path]
    } else {
        reader.standard = standard_records(&row.root, problems);
        json_files(&path).map_err(|error| problems.push(error)).unwrap_or_default()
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
    let mut standard = FxHashMap::default();
    for file in json_files(root).map_err(|error| problems.push(error)).unwrap_or_default() {
        for record in Record::read_all(&file).map_err(|error| problems.push(error)).unwrap_or_default() {
            if let Some(name) = record.text("EventName").or(record.text("MetricName")) {
                standard.insert(name.to_ascii_uppercase(), record);
            }
        }
    }
    standard
}

pub struct Reader<'a> {
    architecture: Architecture,
    model: Option<&'a X86Model>,
    default_unit: &'a str,
    standard: FxHashMap<String, Record>,
}

impl<'a> Reader<'a> {
    pub fn new(architecture: Architecture, model: Option<&'a X86Model>, default_unit: &'a str) -> Self {
        Self { architecture, model, default_unit, standard: FxHashMap::default() }
    }

    pub fn read(&self, files: &[PathBuf], problems: &mut Vec<ImportError>) -> Vec<Event> {
        let mut events = Vec::new();
        for file in files {
            for record in Record::read_all(file).map_err(|error| problems.push(error)).unwrap_or_default() {
                match self.event(record) {
                    Ok(event) => events.extend(event),
                    Err(cause) => problems.push(ImportError::new(file, cause)),
                }
            }
        }
        drop_repeats(&mut events);
        if self.architecture == Architecture::Riscv {
            events.iter_mut().for_each(|event| event.row.name.make_ascii_uppercase());
            // The highest bit marks the firmware's events, which come last.
            events.sort_by_key(|event| event.row.config >> 63);
        }
        events
    }

    /// `None` for what is no event, such as a metric, and for an event that Linux cannot be asked for.
    fn event(&self, mut record: Record) -> Result<Option<Event>, String> {
        if let Some(name) = record.text("ArchStdEvent") {
            let standard = self.standard.get(&name.to_ascii_uppercase());
            record.inherit(standard.ok_or_else(|| format!("the architecture has no event `{name}`"))?);
        }
        let Some(written) = record.text("EventName") else { return Ok(None) };
        // Intel's files do not say what selects a free-running counter.
        let is_free_running = record.text("CounterType").is_some_and(|kind| kind.eq_ignore_ascii_case("freerun"));
        let filter = record.text("Filter").unwrap_or("");
        if is_free_running || UNREACHABLE_FILTERS.iter().any(|register| filter.starts_with(register)) {
            return Ok(None);
        }
        let name = event_name(written).ok_or_else(|| format!("`{written}` is not a valid name"))?;
        let unit = Unit::new(record.text("Unit").unwrap_or(self.default_unit));
        let configuration = match self.model {
            Some(model) => registers::x86(&record, &name, &unit, model),
            None => registers::plain(&record),
        };
        let (config, config1) = configuration.map_err(|cause| format!("{name}: {cause}"))?;
        let mut flags = EventFlags::empty();
        flags.set(EventFlags::PEBS, ["PEBS", "Precise", "Data_LA"].iter().any(|key| record.is_set(key)));
        flags.set(EventFlags::SPECULATIVE, record.is_set("Speculative"));
        // The `Counter` of a free-running event is its place among those, and no general counter.
        let has_list = self.model.is_some() && (unit.is_core() || x86::EVENT.read(config) != FIXED_COUNTER);
        let counters = if has_list { counters::widest(&record) } else { CounterSet::NONE };
        Ok(Some(Event {
            has_own_counter: !unit.is_core() && registers::is_fixed(&record),
            counters: counters::count_for(counters::listed(&record, "Counter")) as u16,
            row: VendorName { name, config, config1, counters, flags, text: record.description() },
            unit,
        }))
    }
}

/// Intel's `A:request=B:response=C` is `A.B.C`, as in perf.
fn event_name(written: &str) -> Option<String> {
    let name = written.replace(":request=", ".").replace(":response=", ".");
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    (name.len() <= 255 && name.split_terminator('.').all(is_word)).then_some(name)
}
