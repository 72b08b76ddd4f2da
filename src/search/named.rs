//! What an event string names, in whichever form it was written.

use super::entries::{self, Entry, describe_sysfs_name, folded, umasks};
use crate::attr::{Levels, PerfAttr, TYPE_BREAKPOINT, TYPE_CACHE, TYPE_HARDWARE, TYPE_SOFTWARE, TYPE_TRACEPOINT};
use crate::decode::{Decoded, names_of_words};
use crate::encode::Encoding;
use crate::error::Error;
use crate::expand::Counter;
use crate::kernel::DeviceEvent;
use crate::pfm::Pfm;
use crate::pmu::{Event, Pmu};
use crate::syntax::generic_name;

/// Where the meaning of a string comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    /// A table names it, though the string may have spelled it in terms or as a raw code.
    Table,
    /// A file of a device's `events` folder.
    Sysfs,
    /// One of the kernel's generic hardware, cache or software events.
    Generic,
    /// A tracepoint.
    Tracepoint,
    /// A hardware breakpoint.
    Breakpoint,
    /// A configuration that nothing names.
    Raw,
}

/// What an event string names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Named<'a> {
    /// Its name and description. The name has the string's umask, but none of its modifiers.
    pub entry: Entry<'a>,
    /// Where its meaning comes from.
    pub form: Form,
    /// The table's event that it is, or is a umask of.
    pub event: Option<Event<'a>>,
    /// What the string takes its modifiers from. Where no table has the event, this is a row without a meaning.
    pub row: Event<'a>,
    /// The tables' names for the same configuration, where the string was none of them.
    pub same_as: Vec<Decoded<'a>>,
    /// For an event of sysfs, the terms in its file.
    pub terms: Option<&'a str>,
    /// One for each box or kind of core, with its attr, scale and unit. Empty if the string does not encode as it is.
    pub counters: Vec<Counter<'a>>,
}

pub(super) fn named<'a>(pfm: &'a Pfm, text: &str) -> Result<Named<'a>, Error> {
    // Only encoding knows the perf layers' modifiers, and only finding takes an event that lacks a umask.
    let encoding = pfm.encode(text);
    let row = pfm.find(text).or_else(|error| encoding.as_ref().map(Encoding::event).map_err(|_| error))?;
    let mut counters = pfm.event_list(text, Levels::default()).unwrap_or_default();
    counters.retain(|counter| !counter.is_added);
    let (entry, form) = (Entry::new(row.pmu, row.name(), row.description().into()), Form::Table);
    let named = Named { entry, form, event: None, row, same_as: Vec::new(), terms: None, counters };

    let encoding = match encoding {
        Err(_) if !is_nameless(row) => return Ok(named.in_table(pfm, row, text)),
        other => other?,
    };
    let attr = encoding.attr();
    Ok(match (attr.type_, sysfs_event(&encoding)) {
        (TYPE_BREAKPOINT, _) => named.without_table(Form::Breakpoint, text, describe_breakpoint(attr)),
        (TYPE_TRACEPOINT, _) => named.into_tracepoint(pfm, text, attr),
        (_, Some(in_sysfs)) => named.in_sysfs(pfm, in_sysfs, attr),
        _ if encoding.is_from_table() && !is_nameless(row) => named.in_table(pfm, row, text),
        (TYPE_HARDWARE | TYPE_SOFTWARE | TYPE_CACHE, _) => named.into_generic(pfm, text, attr),
        _ => named.by_configuration(pfm, text, attr),
    })
}

impl<'a> Named<'a> {
    fn without_table(self, form: Form, name: &str, description: String) -> Self {
        Self { entry: Entry::new(self.row.pmu, name, description.into()), form, ..self }
    }

    fn in_table(self, pfm: &'a Pfm, event: Event<'a>, text: &str) -> Self {
        let pmu = event.pmu;
        let entry =
            entry_in(pfm, event, text).unwrap_or_else(|| Entry::new(pmu, event.name(), event.description().into()));
        let form = if pmu.is_generic() && event.perf_type() != Ok(TYPE_TRACEPOINT) { Form::Generic } else { self.form };
        Self { entry, form, event: Some(event), row: event, ..self }
    }

    fn in_sysfs(self, pfm: &'a Pfm, in_sysfs: DeviceEvent<'a>, attr: &PerfAttr) -> Self {
        let same_as = names_of_words(&pfm.pmus, attr);
        let meaning = same_as.first().and_then(|twin| entry_in(pfm, twin.event, &twin.text));
        let twin = same_as.first().map(|twin| twin.text.as_str());
        let description = match meaning {
            Some(meaning) => format!("{}: {}", describe_sysfs_name(self.row.pmu, twin), meaning.description),
            None if is_nameless(self.row) => describe_sysfs_name(self.row.pmu, None),
            None => self.row.description().to_owned(),
        };
        let terms = in_sysfs.terms().ok().flatten();
        Self { same_as, terms, ..self.without_table(Form::Sysfs, in_sysfs.name(), description) }
    }

    fn into_tracepoint(self, pfm: &'a Pfm, text: &str, attr: &PerfAttr) -> Self {
        // Decoding reads all of tracefs, which a string with the subsystem's name spares.
        let subsystem = if is_nameless(self.row) {
            names_of_words(&pfm.pmus, attr).first().map(|it| it.event)
        } else {
            Some(self.row)
        };
        let found = subsystem.and_then(|event| Some((event, umasks(event).find(|it| it.code() == attr.config)?)));
        let (name, description) = match found {
            Some((event, umask)) => (format!("{}:{}", event.name(), umask.name()), umask.description().to_owned()),
            None => {
                (text.to_owned(), format!("The tracepoint with the id {}, which tracefs does not show", attr.config))
            }
        };
        let mut named = self.without_table(Form::Tracepoint, &name, description);
        named.entry.is_tracepoint = true;
        named
    }

    fn into_generic(self, pfm: &'a Pfm, text: &str, attr: &PerfAttr) -> Self {
        // The upper half may choose a kind of core.
        let config = attr.config & u64::from(u32::MAX);
        let Some(name) = generic_name(attr.type_, config) else { return self.by_configuration(pfm, text, attr) };
        match pfm.find(format!("perf::{name}")) {
            Ok(event) if !is_nameless(event) => self.in_table(pfm, event, &name),
            _ => self.without_table(Form::Generic, &name, describe_generic(&name).to_owned()),
        }
    }

    fn by_configuration(self, pfm: &'a Pfm, text: &str, attr: &PerfAttr) -> Self {
        let (same_as, row) = (names_of_words(&pfm.pmus, attr), self.row);
        // In `cpu/INST_RETIRED.ANY_P,cmask=1/` and `UOPS_ISSUED.ANY/cmask=1/`, one of the terms names the event.
        let mut bare_terms = text.split(['/', ',']).map(str::trim).filter(|term| !term.contains('='));
        let written = bare_terms.find(|term| !is_nameless(row) && entry_in(pfm, row, term).is_some());
        let named = match (written, same_as.first()) {
            (Some(term), _) => self.in_table(pfm, row, term),
            (None, Some(twin)) => self.in_table(pfm, twin.event, &twin.text),
            (None, None) => {
                if let Some(in_sysfs) = spelled_sysfs_event(row.pmu, attr) {
                    return self.in_sysfs(pfm, in_sysfs, attr);
                }
                let description = "A configuration that no table of this host names".to_owned();
                self.without_table(Form::Raw, text, description)
            }
        };
        Self { same_as, ..named }
    }
}

fn is_nameless(event: Event) -> bool {
    event.index() == event.pmu.nameless_event().index()
}

fn has_table(pmu: Pmu) -> bool {
    pmu.set().with_tables().any(|other| other.id() == pmu.id())
}

/// The file of sysfs that the string took its bits from, unless a table has that name too.
fn sysfs_event<'a>(encoding: &Encoding<'a>) -> Option<DeviceEvent<'a>> {
    let (row, pmu) = (encoding.event(), encoding.event().pmu);
    let device = pmu.set().kernel().device_of_type(encoding.attr().type_).ok()?.or(pmu.device().ok()?)?;
    match encoding.sysfs_name() {
        _ if !is_nameless(row) && has_table(pmu) => None,
        Some(name) => device.event_named(name).ok()?,
        None => device.event(row.name().as_bytes()).ok()?,
    }
}

/// The event of the PMU's device that has the configuration in `attr`.
fn spelled_sysfs_event<'a>(pmu: Pmu<'a>, attr: &PerfAttr) -> Option<DeviceEvent<'a>> {
    pmu.device().ok()??.events().ok()?.find(|event| event.words() == Ok(Some(attr.words())))
}

/// The longest name of the event's PMU that `text` starts with, under the spelling that it has there.
fn entry_in<'a>(pfm: &'a Pfm, event: Event<'a>, text: &str) -> Option<Entry<'a>> {
    let text = text.rsplit("::").next()?;
    let entries = entries::in_tables(pfm, event.pmu, event.pmu.events_but_tracepoints());
    let has_umask = |rest: &str| {
        rest.split([':', '.']).any(|word| umasks(event).any(|umask| umask.name().eq_ignore_ascii_case(word)))
    };
    let ends = text.match_indices([':', '.']).map(|(at, _)| at).chain([text.len()]).rev();
    // With several umasks, no one of them says what is counted.
    ends.filter(|&end| !has_umask(&text[end..])).find_map(|end| {
        let wanted = folded(&text[..end]);
        let by_alias = |entry: &Entry<'a>| {
            let mut entry = entry.clone();
            let alias = entry.aliases.iter_mut().find(|alias| folded(alias) == wanted)?;
            std::mem::swap(alias, &mut entry.name);
            Some(entry)
        };
        let by_name = entries.iter().find(|entry| folded(&entry.name) == wanted).cloned();
        by_name.or_else(|| entries.iter().find_map(by_alias))
    })
}

fn describe_breakpoint(attr: &PerfAttr) -> String {
    let kinds = ["reads", "writes", "executions"].into_iter().enumerate();
    let kinds: Vec<_> = kinds.filter(|(bit, _)| attr.bp_type >> bit & 1 == 1).map(|(_, kind)| kind).collect();
    format!("A hardware breakpoint: {} of the {} bytes at {:#x}", kinds.join(" and "), attr.config2, attr.config1)
}

/// For the generic events that libpfm4's table lacks.
fn describe_generic(name: &str) -> &'static str {
    match name {
        "alignment-faults" => "Misaligned accesses that the kernel had to carry out",
        "emulation-faults" => "Instructions that the kernel had to emulate",
        "dummy" => "Counts nothing; tools open it to get the kernel's records of tasks and mappings",
        "bpf-output" => "Counts nothing; BPF programs write their samples through it",
        _ => "One of Linux's generic events, which the core's driver maps to one of its own",
    }
}
