//! Reads a property list, binary or XML, into JSON's values.

use std::io::Cursor;

use libpfm_tables::memory;
use plist::stream::{Event, Reader};
use serde_json::{Map, Value};

const DEEPEST: usize = 16;
/// A binary list may use one object many times, so its size does not bound what it gives.
const MOST_BYTES: usize = 64 << 20;
const BYTES_PER_VALUE: usize = 200;

struct Parser<'a> {
    reader: Reader<Cursor<&'a [u8]>>,
    /// What the values so far take, and how much of that was ensured.
    bytes: usize,
    ensured: usize,
}

/// Data and dates, which no event has, become nulls.
pub fn parse_plist(bytes: &[u8]) -> Result<Value, String> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    ensure(bytes.len().saturating_mul(8))?;
    let mut parser = Parser { reader: Reader::new(Cursor::new(bytes)), bytes: 0, ensured: 0 };
    parser.value(0)?.ok_or_else(|| "the property list is empty".to_owned())
}

fn ensure(bytes: usize) -> Result<(), String> {
    memory::ensure(bytes).map_err(|error| error.to_string())
}

impl Parser<'_> {
    /// None at the end of a collection.
    fn value(&mut self, depth: usize) -> Result<Option<Value>, String> {
        let event = self.reader.next().ok_or("the property list ends too soon")?;
        let event = event.map_err(|error| format!("not a property list: {error}"))?;
        self.spend(match &event {
            Event::String(text) => text.len(),
            Event::Data(data) => data.len(),
            _ => 0,
        })?;
        Ok(Some(match event {
            Event::EndCollection => return Ok(None),
            _ if depth > DEEPEST => return Err(format!("the property list nests more than {DEEPEST} deep")),
            Event::StartArray(_) => {
                std::iter::from_fn(|| self.value(depth + 1).transpose()).collect::<Result<_, _>>()?
            }
            Event::StartDictionary(_) => self.dictionary(depth + 1)?.into(),
            Event::Boolean(value) => value.into(),
            Event::Integer(value) => value.as_unsigned().map_or_else(|| value.as_signed().into(), Value::from),
            Event::Real(value) => value.into(),
            Event::String(text) => text.into(),
            _ => Value::Null,
        }))
    }

    fn dictionary(&mut self, depth: usize) -> Result<Map<String, Value>, String> {
        let mut members = Map::new();
        while let Some(key) = self.value(depth)? {
            let Value::String(key) = key else { return Err("a dictionary has a value without a key".to_owned()) };
            let value = self.value(depth)?.ok_or_else(|| format!("the key `{key}` has no value"))?;
            if members.insert(key.clone(), value).is_some() {
                return Err(format!("the key `{key}` stands twice in one dictionary"));
            }
        }
        Ok(members)
    }

    fn spend(&mut self, text: usize) -> Result<(), String> {
        self.bytes += BYTES_PER_VALUE + text;
        if self.bytes > MOST_BYTES {
            return Err(format!("the property list unfolds to more than {} MiB", MOST_BYTES >> 20));
        }
        if self.bytes > self.ensured {
            // As much again, and the copies that its readers make.
            self.ensured = (2 * self.bytes).max(1 << 18);
            ensure(3 * self.ensured)?;
        }
        Ok(())
    }
}
