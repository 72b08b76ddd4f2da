//! LIKWID's event lists: a line `EVENT_NAME CODE COUNTERS`, then a line `UMASK_NAME CODE` for each of its names.

use std::path::Path;

use libpfm_tables::parse_number;
use libpfm_tables::source::VendorName;

use crate::event::{Event, Unit};
use crate::files::{ImportError, read_text};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LikwidEvent {
    /// In upper case. Events of different boxes may share a name.
    pub name: String,
    pub code: u64,
    pub umask: u64,
    /// The counters that take it, such as `PMC`, `PMC2` or `MBOX`.
    pub counters: Vec<String>,
    /// Columns after the umask, whose meaning depends on the processor and the box.
    pub more: Vec<u64>,
    /// Its default options without `EVENT_OPTION_`, such as `THRESHOLD=0X1`.
    pub options: Vec<String>,
}

/// Reads a list. A line that cannot be read is added to `problems`, and the rest is returned.
pub fn read_likwid_list(file: &Path, problems: &mut Vec<ImportError>) -> Vec<LikwidEvent> {
    let text = read_text(file).map_err(|error| problems.push(error)).unwrap_or_default().to_ascii_uppercase();
    let mut events = Vec::new();
    let mut parent = None;
    let mut defaults = (String::new(), Vec::new());
    for (number, line) in (1..).zip(text.lines()) {
        let mut wrong = |cause: &str| problems.push(ImportError::new(file, format_args!("line {number}: {cause}")));
        let words: Vec<_> = line.split('#').next().unwrap_or(line).split_whitespace().collect();
        let Some((first, rest)) = words.split_first() else { continue };
        let split = |words: &[&str], separator| -> Vec<String> {
            let parts = words.iter().flat_map(|word| word.split(separator)).filter(|part| !part.is_empty());
            parts.map(|part| part.trim_start_matches("EVENT_OPTION_").to_owned()).collect()
        };
        if first.starts_with("EVENT_") {
            parent = rest.split_first().and_then(|(code, counters)| Some((parse_number(code)?, split(counters, '|'))));
            if parent.is_none() {
                wrong("expected a code");
            }
        } else if let Some(name) = first.strip_prefix("DEFAULT_OPTIONS_") {
            defaults = (name.to_owned(), split(rest, ','));
        } else if let Some(name) = first.strip_prefix("UMASK_") {
            let numbers: Option<Vec<_>> = rest.iter().map(|word| parse_number(word)).collect();
            match (&parent, numbers.as_deref()) {
                (Some((code, counters)), Some([umask, more @ ..])) => events.push(LikwidEvent {
                    name: name.to_owned(),
                    code: *code,
                    umask: *umask,
                    counters: counters.clone(),
                    more: more.to_vec(),
                    options: if defaults.0 == name { defaults.1.clone() } else { Vec::new() },
                }),
                // LIKWID's own lists have such lines, which define nothing.
                (Some(_), Some([])) => {}
                (None, _) => wrong("a umask before any event"),
                _ => wrong("expected a code"),
            }
        }
    }
    events
}

/// Reads the list of a core whose events have no umasks. `UNKNOWN_8D` and the like are numbers, not names.
pub fn read(file: &Path) -> Result<Vec<Event>, ImportError> {
    let mut problems = Vec::new();
    let list = read_likwid_list(file, &mut problems);
    let with_umask = list.iter().find(|event| event.umask != 0);
    problems.extend(
        with_umask.map(|event| ImportError::new(file, format_args!("{}: this core has no umasks", event.name))),
    );
    let named = list.into_iter().filter(|event| !event.name.starts_with("UNKNOWN_"));
    let rows = named.map(|event| VendorName { name: event.name, config: event.code, ..VendorName::default() });
    let events = rows.map(|row| Event { unit: Unit::new("core"), row, has_own_counter: false, counters: 0 });
    problems.into_iter().next().map_or_else(|| Ok(events.collect()), Err)
}
