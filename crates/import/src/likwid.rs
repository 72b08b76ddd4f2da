//! LIKWID's event lists: a line `EVENT_NAME CODE COUNTERS`, then a line `UMASK_NAME CODE` for each of its names.

use std::path::Path;

use libpfm_tables::parse_number;
use libpfm_tables::source::VendorName;

use crate::event::{Event, Unit};
use crate::files::{ImportError, read_text};

/// Reads the list of a core whose events have no umasks. `UNKNOWN_8D` and the like are numbers, not names.
pub fn read(file: &Path) -> Result<Vec<Event>, ImportError> {
    let mut events = Vec::new();
    let mut event_code = None;
    for (number, line) in (1..).zip(read_text(file)?.lines()) {
        let wrong = |cause: &str| ImportError::new(file, format_args!("line {number}: {cause}"));
        let mut words = line.split_ascii_whitespace();
        let Some((kind @ ("EVENT" | "UMASK"), name)) = words.next().and_then(|word| word.split_once('_')) else {
            continue;
        };
        let code = words.next().and_then(parse_number).ok_or_else(|| wrong("expected a code"))?;
        if kind == "EVENT" {
            event_code = Some(code);
        } else if code != 0 {
            return Err(wrong("this core has no umasks"));
        } else if !name.starts_with("UNKNOWN_") {
            let config = event_code.ok_or_else(|| wrong("a umask before any event"))?;
            let row = VendorName { name: name.to_owned(), config, ..VendorName::default() };
            events.push(Event { unit: Unit::new("core"), row, has_own_counter: false, counters: 0 });
        }
    }
    Ok(events)
}
