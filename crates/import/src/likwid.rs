//! LIKWID's event lists: a line `EVENT_NAME CODE COUNTERS`, then a line `UMASK_NAME CODE` for each of its names.

use std::path::Path;

use libpfm_tables::source::VendorName;
use libpfm_tables::{Budget, parse_number};

use crate::event::{Code, Event, Place, Unit, drop_repeats, event_name};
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
    read_lines(file, &mut Vec::new(), problems).into_iter().map(|(_, event)| event).collect()
}

/// The events, each with its line. `idle` gets the lines that define nothing, of which LIKWID's own lists have some.
fn read_lines(file: &Path, idle: &mut Vec<usize>, problems: &mut Vec<ImportError>) -> Vec<(usize, LikwidEvent)> {
    let copies = Budget::default();
    let text = read_text(file).map_err(|error| problems.push(error)).unwrap_or_default().to_ascii_uppercase();
    let mut events = Vec::new();
    let (mut parent, mut event_line) = (None, 0);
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
            idle.push(number);
            event_line = number;
        } else if let Some(name) = first.strip_prefix("DEFAULT_OPTIONS_") {
            defaults = (name.to_owned(), split(rest, ','));
        } else if let Some(name) = first.strip_prefix("UMASK_") {
            let numbers: Option<Vec<_>> = rest.iter().map(|word| parse_number(word)).collect();
            match (&parent, numbers.as_deref()) {
                (Some((code, counters)), Some([umask, more @ ..])) => {
                    let options = if defaults.0 == name { &defaults.1[..] } else { &[] };
                    let size = counters.iter().chain(options).map(|text| text.len() + size_of::<String>()).sum();
                    if let Err(cause) = copies.spend(size) {
                        wrong(&cause);
                        break;
                    }
                    idle.pop_if(|line| *line == event_line);
                    let (name, counters, more, options) =
                        (name.to_owned(), counters.clone(), more.to_vec(), options.to_vec());
                    events.push((number, LikwidEvent { name, code: *code, umask: *umask, counters, more, options }));
                }
                (Some(_), Some([])) => idle.push(number),
                (None, _) => wrong("a umask before any event"),
                _ => wrong("expected a code"),
            }
        } else if !first.starts_with("OPTIONS_") {
            wrong("expected EVENT_, UMASK_, OPTIONS_ or DEFAULT_OPTIONS_");
        }
    }
    events
}

/// Reads the list of a core whose events have no umasks. `UNKNOWN_8D` and the like are numbers, not names.
pub fn read(file: &Path) -> Result<Vec<Event>, ImportError> {
    let (mut idle, mut problems, mut events) = (Vec::new(), Vec::new(), Vec::new());
    let start = Place { file: file.into(), kind: "line", number: 0 };
    for (number, event) in read_lines(file, &mut idle, &mut problems) {
        let place = Place { number, ..start.clone() };
        if event.umask != 0 || event.more.iter().any(|&number| number != 0) || !event.options.is_empty() {
            problems.push(place.error(format_args!("{}: this core has no umasks or options", event.name)));
        }
        let name = event_name(&event.name).map_err(|cause| place.error(cause))?;
        if !name.starts_with("UNKNOWN_") {
            let (row, unit) = (VendorName { name, config: event.code, ..VendorName::default() }, Unit::new("core"));
            events.push(Event {
                unit,
                row,
                has_own_counter: false,
                counters: 0,
                code: Code::Given,
                inherits: false,
                place,
            });
        }
    }
    let no_umask = |number| Place { number, ..start.clone() }.error("an event needs a line `UMASK_NAME CODE`");
    problems.extend(idle.into_iter().map(no_umask));
    drop_repeats(&mut events, &mut problems);
    problems.extend(events.is_empty().then(|| ImportError::new(file, "it has no events")));
    problems.into_iter().next().map_or(Ok(events), Err)
}
