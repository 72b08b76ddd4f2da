//! Turns a vendor's flat names into the table that extends a PMU's own.
//!
//! `A.B` becomes the umask `B` of the event `A`. Where libpfm4's table has the same encoding under another
//! name, the vendor's name is an unlisted alias of it, so that both are one event.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::layout::{Format, amd, x86};
use crate::source::*;
use crate::vocabulary::*;

/// `config` and `config1`.
type Configuration = (u64, u64);

/// What the PMU's own table already has.
struct Known {
    names: FxHashSet<String>,
    codes: FxHashSet<u64>,
    spellings: FxHashMap<Configuration, Vec<String>>,
}

pub fn extension(pmu: &Pmu, base: &Table, list: &NameList, rows: &[&VendorName]) -> Table {
    let modifiers = pmu.modifiers.clone().unwrap_or_else(|| base.modifiers.clone());
    let known = Known::new(pmu, base, &modifiers);
    let mut events = Vec::new();
    for (name, rows) in by_event(pmu.encoder, rows) {
        let mut event = event_of(pmu.encoder, name, &rows);
        let is_taken = known.names.contains(&name.to_ascii_uppercase());
        // On AMD an event is its number: a vendor's further umask does not make it a new one.
        let is_renamed = pmu.encoder == Encoder::Amd && known.codes.contains(&event.code);
        let mut has_news = false;
        for row in &rows {
            let same_name = libpfm4_spelling(&row.name);
            let twins = known.spellings.get(&(row.config, row.config1)).map_or(&[][..], Vec::as_slice);
            let twin = twins.iter().find(|twin| twin.eq_ignore_ascii_case(&same_name)).or(twins.first());
            let is_flat = row.name == name;
            match twin {
                Some(twin) if is_flat && rows.len() == 1 => event = alias(row, twin, event.code),
                Some(twin) if !is_flat && !twin.eq_ignore_ascii_case(&row.name.replace('.', ":")) => {
                    events.push(alias(row, twin, event.code));
                }
                Some(_) => {}
                // The event's listing is libpfm4's and cannot grow, so the new umask is listed by its full name.
                None if is_taken && !known.has_name(&row.name) => events.push(event_of(pmu.encoder, &row.name, &[row])),
                None => has_news = true,
            }
        }
        if is_taken || is_renamed || !has_news {
            event.flags |= EventFlags::UNLISTED;
        }
        events.push(event);
    }
    events.sort_by_key(|event| event.flags.contains(EventFlags::UNLISTED));
    events.iter_mut().for_each(|event| event.origin = list.origin.clone());
    Table { origin: list.origin.clone(), name: list.name.clone(), modifiers, events }
}

/// `A.B.C` as `A:B_C`, in upper case.
fn libpfm4_spelling(name: &str) -> String {
    name.replacen('.', ":", 1).replace('.', "_").to_ascii_uppercase()
}

pub fn has_umasks(encoder: Encoder) -> bool {
    matches!(encoder, Encoder::Intel | Encoder::IntelUncore | Encoder::Amd)
}

/// The rows of each event, in the order in which the events first appear.
fn by_event<'a>(encoder: Encoder, rows: &[&'a VendorName]) -> Vec<(&'a str, Vec<&'a VendorName>)> {
    let mut positions = FxHashMap::default();
    let mut events: Vec<(&str, Vec<_>)> = Vec::new();
    for row in rows {
        let name = row
            .name
            .split_once('.')
            .filter(|(_, umask)| has_umasks(encoder) && !umask.is_empty())
            .map_or(&*row.name, |(event, _)| event);
        let position = *positions.entry(name.to_ascii_uppercase()).or_insert(events.len());
        if position == events.len() {
            events.push((name, Vec::new()));
        }
        events[position].1.push(*row);
    }
    events
}

/// The field of an x86 register that holds the event's number.
fn number_field(encoder: Encoder) -> Format {
    if encoder == Encoder::Amd { amd::EVENT } else { x86::EVENT }
}

/// A configuration as the event's number and the rest, which is a umask's code.
fn split(encoder: Encoder, config: u64) -> (u64, u64) {
    let number = number_field(encoder);
    (number.read(config), x86::UMASK_CODE.read(config & !number.bits))
}

/// The reverse of [`split`].
pub fn join(encoder: Encoder, number: u64, umask: u64) -> u64 {
    number_field(encoder).place(number) | x86::UMASK_CODE.place(umask)
}

fn event_of(encoder: Encoder, name: &str, rows: &[&VendorName]) -> Event {
    let flags = rows.iter().fold(EventFlags::EXACT, |flags, row| flags | row.flags);
    let bare = rows.iter().find(|row| row.name.len() == name.len());
    let mut event =
        Event { name: name.to_owned(), flags, text: bare.and_then(|row| row.text.clone()), ..Event::default() };
    if let ([_], Some(row)) = (rows, bare)
        && (!has_umasks(encoder) || (encoder != Encoder::Amd && row.config1 == 0))
    {
        event.code = row.config;
        event.detail.extra[0] = row.config1;
        return event;
    }
    // Fixed counters have the number 0, which says nothing about the event.
    let numbers = || rows.iter().map(|row| split(encoder, row.config).0);
    event.code = numbers().find(|&number| number != 0).unwrap_or(0);
    for row in rows {
        let (number, code) = split(encoder, row.config);
        let name = row.name.get(name.len() + 1..).unwrap_or_default().to_owned();
        // Vendors do not say which umasks are bits and which are values, so none may be combined.
        let mut flags = UmaskFlags::ALONE;
        flags.set(UmaskFlags::PEBS, row.flags.contains(EventFlags::PEBS));
        flags.set(UmaskFlags::DEFAULT, name.is_empty());
        let select = (number != event.code).then_some(number as u16);
        let detail = Detail { extra: [row.config1, 0, 0], select, ..Detail::default() };
        event.umasks.push(Umask { name, code, flags, detail, text: row.text.clone(), ..Umask::default() });
    }
    event.umasks.sort_by_key(|umask| umask.name.is_empty());
    event
}

fn alias(row: &VendorName, target: &str, code: u64) -> Event {
    let detail = Detail { alias: Some(target.to_owned()), ..Detail::default() };
    Event {
        name: row.name.clone(),
        code,
        flags: EventFlags::UNLISTED,
        detail,
        text: row.text.clone(),
        ..Event::default()
    }
}

impl Known {
    /// Whether libpfm4 has a vendor's `A.B.C`: as the umask `B_C` of `A`, or as its umasks `B` and `C`.
    fn has_name(&self, name: &str) -> bool {
        let is_known = |name: &str| self.names.contains(&libpfm4_spelling(name));
        let has_each =
            |(event, umasks): (&str, &str)| umasks.split('.').all(|umask| is_known(&format!("{event}.{umask}")));
        is_known(name) || name.split_once('.').is_some_and(has_each)
    }

    fn new(pmu: &Pmu, base: &Table, usual_modifiers: &[String]) -> Self {
        let mut known =
            Self { names: FxHashSet::default(), codes: FxHashSet::default(), spellings: FxHashMap::default() };
        // Of two events with one name, an alias means the first.
        let by_name: FxHashMap<_, _> =
            base.events.iter().rev().map(|event| (event.name.to_ascii_uppercase(), event)).collect();
        for event in base.events.iter().filter(|event| !event.flags.contains(EventFlags::HOLE)) {
            let name = event.name.to_ascii_uppercase();
            let target = event.detail.alias.as_deref().and_then(|alias| alias.split(':').next());
            let target = target.and_then(|target| by_name.get(&target.to_ascii_uppercase()).copied());
            known.names.extend(
                target
                    .unwrap_or(event)
                    .umasks
                    .iter()
                    .map(|umask| format!("{name}:{}", umask.name.to_ascii_uppercase())),
            );
            // A PMU of ours lists every vendor name, and of two events with one name only the first can be named.
            if !known.names.insert(name) || pmu.ids.is_empty() {
                continue;
            }
            known.codes.insert(event.code);
            let modifiers = event.modifiers.as_deref().unwrap_or(&base.modifiers);
            if !usual_modifiers.iter().all(|usual| modifiers.contains(usual)) {
                continue;
            }
            let bare = event.umasks.is_empty().then_some(None);
            for umask in event.umasks.iter().map(Some).chain(bare) {
                if let Some(configuration) = configuration(pmu.encoder, event, umask) {
                    let spelling =
                        umask.map_or_else(|| event.name.clone(), |umask| format!("{}:{}", event.name, umask.name));
                    known.spellings.entry(configuration).or_default().push(spelling);
                }
            }
        }
        known
    }
}

/// What an event of libpfm4 encodes to, if no default, filter or further rule has a part in it.
pub fn configuration(encoder: Encoder, event: &Event, umask: Option<&Umask>) -> Option<Configuration> {
    let harmless = EventFlags::PEBS | EventFlags::SPECULATIVE | EventFlags::OFFCORE | EventFlags::FRONTEND;
    let plain_umask = Umask::default();
    let umask = umask.unwrap_or(&plain_umask);
    let rest = Detail { select: None, locks: Vec::new(), only: Vec::new(), ..umask.detail.clone() };
    let is_simple = harmless.contains(event.flags)
        && Detail { only: Vec::new(), ..event.detail.clone() } == Detail::default()
        && rest == Detail::default()
        && !umask.flags.intersects(UmaskFlags::LATENCY | UmaskFlags::THRESHOLD | UmaskFlags::NO_MODIFIERS)
        && event.umasks.iter().all(|umask| umask.group == 0);
    if !is_simple {
        return None;
    }
    let code = umask.detail.select.map_or(event.code, |select| event.code & !x86::SELECTOR.bits | u64::from(select));
    match encoder {
        Encoder::Amd => Some((amd::EVENT.place(code) | x86::UMASK.place(umask.code), 0)),
        Encoder::Intel if event.flags.intersects(EventFlags::OFFCORE | EventFlags::FRONTEND) => {
            Some((code, umask.code))
        }
        Encoder::Intel | Encoder::IntelUncore => {
            let config = code | x86::UMASK_CODE.place(umask.code);
            (!x86::has_bare_edge(config)).then_some((config, 0))
        }
        Encoder::Plain | Encoder::Arm => Some((code | umask.code, 0)),
        _ => None,
    }
}
