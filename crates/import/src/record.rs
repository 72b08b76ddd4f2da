//! One object of a vendor's JSON file.

use std::path::Path;

use serde_json::{Map, Value};

use crate::files::{ImportError, read_text};
use crate::json;

#[derive(Clone, Default)]
pub struct Record(Map<String, Value>);

impl Record {
    pub(crate) fn of(value: Value) -> Option<Self> {
        if let Value::Object(fields) = value { Some(Self(fields)) } else { None }
    }

    /// The objects of a list, which Intel wraps in `Events`. Other objects, such as groups of metrics, have none.
    pub fn read_all(file: &Path) -> Result<Vec<Self>, ImportError> {
        Self::read_list(file, "Events")
    }

    /// The objects of a list that may be wrapped in an object, under `key`.
    pub fn read_list(file: &Path, key: &str) -> Result<Vec<Self>, ImportError> {
        let list = match Self::read_json(file)? {
            Value::Object(wrapper) => {
                let wrapped = wrapper.into_iter().find(|(name, _)| is_key(name, key));
                wrapped.map_or(Value::Array(Vec::new()), |(_, list)| list)
            }
            other => other,
        };
        let not_a_list = || ImportError::new(file, format_args!("expected a list of {}", key.to_ascii_lowercase()));
        let Value::Array(items) = list else { return Err(not_a_list()) };
        items.into_iter().map(|item| Self::of(item).ok_or_else(not_a_list)).collect()
    }

    /// The rows of a file of events, so that one that is no object can be reported alone. Files of metrics have none.
    pub(crate) fn read_events(file: &Path) -> Result<impl Iterator<Item = Result<Self, String>>, ImportError> {
        let list = match Self::read_json(file)? {
            Value::Object(wrapper) => {
                let has = |key| wrapper.keys().any(|name| is_key(name, key));
                // Linux's `metricgroups.json` maps names to descriptions.
                let is_groups = wrapper.values().all(Value::is_string) && !has("EventName") && !has("ArchStdEvent");
                let otherwise = if is_groups || has("Metrics") { Value::Array(Vec::new()) } else { Value::Null };
                wrapper.into_iter().find(|(name, _)| is_key(name, "Events")).map_or(otherwise, |(_, list)| list)
            }
            other => other,
        };
        let Value::Array(items) = list else {
            return Err(ImportError::new(file, "expected a list of events, alone or under the key `Events`"));
        };
        // A list of other things is one mistake, so only the first is reported.
        let mut is_reported = false;
        Ok(items.into_iter().map(move |item| match item {
            Value::Object(fields) => Ok(Self(fields)),
            _ if std::mem::replace(&mut is_reported, true) => Ok(Self::default()),
            _ => Err("expected an object".to_owned()),
        }))
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.0.iter()
    }

    pub fn read_json(file: &Path) -> Result<Value, ImportError> {
        json::parse(&read_text(file)?).map_err(|error| ImportError::new(file, error))
    }

    /// A field, whatever the letter case of its key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key).or_else(|| self.0.iter().find(|(name, _)| is_key(name, key)).map(|(_, value)| value))
    }

    /// Fails if one of these keys is there twice, or misspelt. Vendors add keys, so any other is let through.
    pub fn check_keys(&self, keys: &[&str]) -> Result<(), String> {
        let times = |key: &str| self.0.keys().filter(|written| is_key(written, key)).count();
        if let Some(key) = keys.iter().find(|key| times(key) > 1) {
            return Err(format!("{key} is there twice"));
        }
        self.0.keys().try_for_each(|written| refuse_slip(written.trim(), keys))
    }

    /// A field's text, unless it is one of the vendors' ways to say "nothing".
    pub fn text(&self, key: &str) -> Option<&str> {
        let is_nothing = |text: &str| ["", "na", "null", "tbd"].iter().any(|word| text.eq_ignore_ascii_case(word));
        self.get(key)?.as_str().map(str::trim).filter(|text| !is_nothing(text))
    }

    /// Fills the fields that it lacks from the architecture's event of that name.
    pub fn inherit(&mut self, standard: &Self) {
        let is_described = self.description().is_some();
        for (key, value) in standard.0.iter().filter(|(key, _)| !(is_described && key.ends_with("Description"))) {
            if self.get(key).is_none() {
                self.0.insert(key.clone(), value.clone());
            }
        }
    }

    /// The fuller of its two descriptions, on one line.
    pub fn description(&self) -> Option<String> {
        let texts = ["BriefDescription", "PublicDescription"].into_iter().filter_map(|key| self.text(key));
        one_line(texts.max_by_key(|text| text.len())?)
    }
}

/// A text's words on one line, if it has any.
pub fn one_line(text: &str) -> Option<String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let mut line = String::new();
    words.filter(|word| !word.is_empty()).for_each(|word| line.extend([word, " "]));
    line.pop().map(|_| line)
}

fn is_key(written: &str, key: &str) -> bool {
    written.trim().eq_ignore_ascii_case(key)
}

/// Fails if a key is one slip away from one of these.
pub(crate) fn refuse_slip(written: &str, keys: &[&str]) -> Result<(), String> {
    let first = |text: &str| text.bytes().next().map(|letter| letter.to_ascii_lowercase());
    let is_close = |key: &&&str| {
        key.len().abs_diff(written.len()) <= 1
            && first(key) == first(written)
            && strsim::osa_distance(&key.to_ascii_lowercase(), &written.to_ascii_lowercase()) == 1
    };
    keys.iter().find(is_close).map_or(Ok(()), |key| Err(format!("unknown key `{written}`; did you mean {key}?")))
}
