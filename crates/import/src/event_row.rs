//! An event's object in a vendor's JSON file, with each field read as its type.

use libpfm_tables::{CounterSet, parse_number};
use serde_json::Value;

use crate::counters;
use crate::record::{Record, refuse_slip};

/// The keys whose numbers go into a register.
const REGISTER_KEYS: [&str; 22] = [
    "EventCode",
    "ConfigCode",
    "UMask",
    "UMaskExt",
    "UMask2",
    "ExtSel",
    "EdgeDetect",
    "Invert",
    "CounterMask",
    "AnyThread",
    "Equal",
    "MSRValue",
    "FILTER_VALUE",
    "PortMask",
    "FCMask",
    "EnAllSlices",
    "EnAllCores",
    "SliceId",
    "ThreadMask",
    "RdWrMask",
    "NodeType",
    "EventidCode",
];
const OTHER_KEYS: [&str; 12] = [
    "EventName",
    "ArchStdEvent",
    "Unit",
    "Filter",
    "Counter",
    "CounterHTOff",
    "CounterType",
    "PerPkg",
    "PEBS",
    "Precise",
    "Data_LA",
    "Speculative",
];

#[derive(Default)]
pub struct EventRow {
    pub unit: Option<String>,
    pub filter: String,
    /// The register fields that it gives.
    pub fields: Vec<(&'static str, u64)>,
    pub counters: CounterSet,
    pub counters_without_smt: CounterSet,
    /// Whether it has `Counter` or `PerPkg`, as each row for a box in Linux's files does.
    pub is_complete: bool,
    /// On a core's fixed counter.
    pub is_numbered_fixed: bool,
    /// On a box's fixed counter.
    pub is_fixed: bool,
    pub is_free_running: bool,
    pub is_precise: bool,
    pub is_speculative: bool,
}

impl EventRow {
    pub fn read(record: &Record) -> Result<Self, String> {
        let mut row = Self::default();
        let mut seen = Vec::new();
        for (written, value) in record.fields() {
            let Some(key) = known_key(written.trim())? else { continue };
            if seen.contains(&key) {
                return Err(format!("{key} is there twice"));
            }
            seen.push(key);
            row.set(key, value).map_err(|expected| format!("{key} is {value}, which is not {expected}"))?;
        }
        Ok(row)
    }

    /// The error is what was expected.
    fn set(&mut self, key: &'static str, value: &Value) -> Result<(), &'static str> {
        let text = match value {
            Value::Null => return Ok(()),
            Value::String(text) => text.trim().to_owned(),
            Value::Bool(flag) if !key.ends_with("Code") => u8::from(*flag).to_string(),
            other => other.to_string(),
        };
        let is = |word: &str| text.eq_ignore_ascii_case(word);
        // A register's value that is still "tbd" is not 0.
        if is("") || is("na") || is("null") || (is("tbd") && !REGISTER_KEYS.contains(&key)) {
            return Ok(());
        }
        match key {
            "EventName" | "ArchStdEvent" | "Unit" | "Filter" | "CounterType" if !value.is_string() => {
                return Err("a string");
            }
            "EventName" | "ArchStdEvent" => {}
            "Unit" => self.unit = Some(text),
            "Filter" => self.filter = text,
            "CounterType" => {
                self.is_fixed |= is("fixed");
                self.is_free_running = is("freerun");
            }
            "Counter" => {
                self.is_fixed |= is("fixed");
                self.is_numbered_fixed = counters::is_fixed(&text);
                self.is_complete = true;
                self.counters = counters::parse(&text).ok_or("a list of counters")?;
            }
            "CounterHTOff" => self.counters_without_smt = counters::parse(&text).ok_or("a list of counters")?,
            "PEBS" | "Precise" | "Data_LA" => self.is_precise |= number(&text)? != 0,
            "PerPkg" => self.is_complete = true,
            "Speculative" => self.is_speculative = number(&text)? != 0,
            _ => self.fields.push((key, number(&text)?)),
        }
        Ok(())
    }

    pub fn field(&self, key: &str) -> Option<u64> {
        self.fields.iter().find(|(name, _)| *name == key).map(|(_, value)| *value)
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.field(key).is_some_and(|value| value != 0)
    }

    pub fn code(&self) -> Option<u64> {
        self.field("ConfigCode").or(self.field("EventCode"))
    }
}

/// Vendors add keys, so an unknown one is ignored, unless it is one slip away from a key that changes the encoding.
fn known_key(written: &str) -> Result<Option<&'static str>, String> {
    if let Some(key) = REGISTER_KEYS.iter().chain(&OTHER_KEYS).find(|key| key.eq_ignore_ascii_case(written)) {
        return Ok(Some(key));
    }
    refuse_slip(written, &REGISTER_KEYS)?;
    refuse_slip(written, &["Unit", "Filter"]).map(|()| None)
}

/// Of a list, such as the two codes of an offcore event, Linux takes the first.
fn number(text: &str) -> Result<u64, &'static str> {
    let mut numbers = text.split(',').map(|number| parse_number(number.trim()));
    // `1,024` is no list.
    let has_thousands = text.split(',').skip(1).any(|part| part.len() == 3 && part.bytes().all(|c| c.is_ascii_digit()));
    numbers.next().flatten().filter(|_| !has_thousands && numbers.all(|number| number.is_some())).ok_or("a number")
}
