//! Says in a sentence why a string failed, with the nearest names. Nothing here runs unless it is asked for.

use std::fmt;

use libpfm_tables::Name;
use libpfm_tables::rows::NONE;

use crate::attr::Layer;
use crate::error::{Cause, Error};
use crate::kernel::Device;
use crate::pmu::{Event, PmuSet, Vocabulary};

const MOST_NAMES: usize = 3;
const MOST_CHOICES: usize = 8;
/// How much of the user's string a sentence repeats.
const LONGEST_QUOTE: usize = 120;

/// Why a string failed. It prints as one sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// Which part of the string is at fault, and what was expected.
    pub message: String,
    /// Names that are close to what was written.
    pub nearest: Vec<String>,
    /// PMUs that the host lacks, and that have an event of exactly this name.
    pub other_pmus: Vec<String>,
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)?;
        if !self.other_pmus.is_empty() {
            write!(f, "; it is an event of another processor ({})", some_of(&self.other_pmus))?;
        }
        if !self.nearest.is_empty() {
            write!(f, "; did you mean {}?", self.nearest.join(" or "))?;
        }
        Ok(())
    }
}

fn some_of(names: &[impl AsRef<str>]) -> String {
    let shown: Vec<_> = names.iter().take(MOST_CHOICES).map(AsRef::as_ref).collect();
    let more =
        if names.len() > MOST_CHOICES { format!(" and {} more", names.len() - MOST_CHOICES) } else { String::new() };
    shown.join(", ") + &more
}

fn quoted(bytes: &[u8]) -> String {
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_QUOTE)]);
    let escaped: String =
        shown.chars().flat_map(|c| if c.is_control() { c.escape_default().collect() } else { vec![c] }).collect();
    format!("`{escaped}{}`", if bytes.len() > LONGEST_QUOTE { "..." } else { "" })
}

pub(crate) fn explain(pmus: &PmuSet, text: &[u8], error: &Error) -> Explanation {
    let part = error.span().and_then(|span| text.get(span)).unwrap_or(text);
    let place = if part == text { quoted(text) } else { format!("{} in {}", quoted(part), quoted(text)) };
    let mut explanation =
        Explanation { message: format!("{place}: {error}"), nearest: Vec::new(), other_pmus: Vec::new() };
    let event = error.fault.event_index().and_then(|index| pmus.event(index).ok());
    let word = String::from_utf8_lossy(part.split(|&byte| byte == b'=').next().unwrap_or_default());
    let (before, from_part) = text.split_at(error.span().map_or(0, |span| span.start).min(text.len()));
    match (error.fault.cause(), event) {
        (Cause::UnknownPmu, _) if pmus.absent_id_named(part).is_some() => {
            explanation.message += "; it is that of another processor";
        }
        (Cause::UnknownPmu, _) => explanation.nearest = nearest(&word, pmus.all().map(|pmu| pmu.name().to_owned())),
        (Cause::UnknownEvent | Cause::UnknownDevice, None) => {
            // With the dotted words that follow, which may be part of a vendor's name.
            let name = from_part.split(|byte| b":/,".contains(byte)).next().unwrap_or_default();
            let similar = nearest_events(pmus, name, error.fault.cause() == Cause::UnknownDevice);
            if similar.first().is_some_and(|similar| similar.as_bytes().eq_ignore_ascii_case(name)) {
                explanation.message = format!("{place}: that PMU has no such event, though another of this host has");
            } else {
                (explanation.nearest, explanation.other_pmus) = (similar, pmus_with(pmus, part));
            }
        }
        (Cause::UnknownTerm | Cause::UnknownDevice, Some(event)) => {
            let written = || {
                let name = str::from_utf8(before).ok()?.split('/').next()?;
                pmus.kernel().devices_matching(name).ok()?.first().copied()
            };
            let in_sysfs = event.pmu.device().unwrap_or_default().or_else(written).into_iter().flat_map(terms_of);
            let in_tables = event.pmu.table_events().flat_map(|event| spellings(event, true));
            explanation.nearest = nearest(&word, in_sysfs.chain(in_tables));
        }
        (Cause::UnknownAttribute, Some(event)) => explain_attribute(event, &word, &mut explanation),
        (Cause::MissingUmask, Some(event)) => {
            let umasks: Vec<_> = event.umasks().map(|umask| umask.name()).collect();
            explanation.message += &format!(": {}", some_of(&umasks));
        }
        (Cause::OutOfRange, Some(event)) => {
            let row = event.modifier_rows().iter().find(|row| event.catalog.name(row.name).eq_ignore_ascii_case(&word));
            explanation.message.extend(row.map(|row| format!(", which is {} to {}", row.min, row.max)));
        }
        _ => {}
    }
    if pmus.machine().has_legacy_driver && word.to_ascii_uppercase().starts_with("FW_") {
        explanation.message += "; this kernel uses RISC-V's legacy driver, which has no firmware events";
        (explanation.nearest, explanation.other_pmus) = Default::default();
    }
    let is_unknown = matches!(
        error.fault.cause(),
        Cause::UnknownPmu | Cause::UnknownEvent | Cause::UnknownDevice | Cause::UnknownAttribute | Cause::UnknownTerm
    );
    if is_unknown && !pmus.options().event_path.is_empty() {
        explanation.message.extend(left_out(pmus.warnings(), text, &word).or_else(|| nothing_loaded(pmus)));
    }
    explanation
}

/// A map without a row for this host gives no warning, because a mixed cluster has such maps.
fn nothing_loaded(pmus: &PmuSet) -> Option<String> {
    let mut firsts = pmus.all().filter_map(|pmu| pmu.table_events().next());
    let machine = pmus.machine();
    let id = machine.processors.last().and_then(|processor| processor.perf_id(machine.arch));
    let id = id.map(|id| format!(" ({id})")).unwrap_or_default();
    firsts
        .all(|event| std::ptr::eq(event.catalog, pmus.builtin()))
        .then(|| format!("; LIBPFM_EVENT_PATH has no events for this processor{id}"))
}

/// The warning on users' files that has the name which was asked for, or else the first: a whole file may be missing.
fn left_out(warnings: &[String], text: &[u8], word: &str) -> Option<String> {
    let text = String::from_utf8_lossy(text);
    // Without the PMU, and with dots for colons, as vendors write it.
    let name = text.rsplit("::").next().unwrap_or_default().replace(':', ".");
    let is_asked_for = |other: &str| {
        let is_start = name.get(..other.len()).is_some_and(|start| start.eq_ignore_ascii_case(other));
        !other.is_empty()
            && (other.eq_ignore_ascii_case(word)
                || (is_start && name[other.len()..].chars().next().is_none_or(|c| c == '.')))
    };
    let on_files = || warnings.iter().filter(|warning| !warning.starts_with("LIBPFM_FORCE_PMU"));
    if let Some(warning) = on_files().find(|warning| warning.split([' ', '`', ':']).any(is_asked_for)) {
        return Some(format!("; see {warning}"));
    }
    let (first, count) = (on_files().next()?, on_files().count());
    let more = if count > 1 { format!(", and {} more", count - 1) } else { String::new() };
    Some(format!("; not all of LIBPFM_EVENT_PATH could be used ({first}{more})"))
}

fn nearest_events(pmus: &PmuSet, name: &[u8], with_devices: bool) -> Vec<String> {
    let events = pmus.all().filter(|pmu| pmu.is_first_of_family()).flat_map(|pmu| pmu.table_events());
    let devices = pmus.kernel().devices().filter(|_| with_devices).map(|device| device.name().to_owned());
    let names = events.flat_map(|event| spellings(event, name.contains(&b'.'))).chain(devices);
    nearest(&String::from_utf8_lossy(name), names)
}

/// The names of a device's formats and events.
fn terms_of(device: Device<'_>) -> impl Iterator<Item = String> {
    let formats = device.formats().unwrap_or_default().into_iter().map(|(name, _)| name);
    formats.chain(device.events().into_iter().flatten().map(|event| event.name())).map(str::to_owned)
}

/// The PMUs, of any architecture, that have an event of this name.
fn pmus_with(pmus: &PmuSet, name: &[u8]) -> Vec<String> {
    let (catalog, name) = (pmus.builtin(), Name::new(name));
    let has_it = |table: u16| table != NONE && catalog.position_in(&catalog.tables[usize::from(table)], name).is_some();
    let owners = catalog.pmus.iter().filter(|pmu| {
        catalog.rules_of(pmu).iter().any(|rule| has_it(rule.table.get()) || has_it(rule.extension.get()))
    });
    let mut owners: Vec<_> = owners.collect();
    owners.sort_by_key(|pmu| !pmu.runs_on(pmus.machine().arch));
    owners.into_iter().map(|pmu| catalog.name(pmu.name).replace('#', "N")).collect()
}

fn explain_attribute(event: Event, word: &str, explanation: &mut Explanation) {
    let names = |layer| event.attributes(layer).map(|attribute| attribute.name());
    let is_in = |layer| names(layer).any(|name| name.eq_ignore_ascii_case(word));
    match (is_in(Layer::Raw), is_in(Layer::PerfEvent), is_in(Layer::PerfEventExt)) {
        (true, false, _) => explanation.message += " in this layer; it exists only in the raw one",
        (false, true, _) => explanation.message += " in this layer; it exists only in the perf_event layers",
        (false, false, true) => {
            explanation.message += " in this layer; it exists only in the extended perf_event layer"
        }
        _ => {
            explanation.nearest = nearest(word, names(Layer::PerfEventExt).map(str::to_owned));
            // The vendor's umasks of libpfm4's event are reached by the vendor's spelling alone.
            let vendors = event.pmu.event_named(Name::new(event.name().as_bytes()), Vocabulary::Vendor);
            let dotted =
                vendors.and_then(|vendors| Some(spellings(vendors, true).swap_remove(vendors.find_umask(word)?)));
            if let Some(dotted) = dotted {
                explanation.nearest = vec![dotted];
            } else if explanation.nearest.is_empty() {
                explanation.message +=
                    &format!("; it has {}", some_of(&names(Layer::PerfEventExt).collect::<Vec<_>>()));
            }
        }
    }
}

/// An event's name, or `with_umasks` its name and each umask, joined by a dot.
fn spellings(event: Event, with_umasks: bool) -> Vec<String> {
    let umasks = event.named_umask_rows().iter().filter(|_| with_umasks);
    let dotted: Vec<_> = umasks.map(|umask| event.dotted_name(umask)).collect();
    if dotted.is_empty() { vec![event.name().to_owned()] } else { dotted }
}

/// The names that are a few slips away from `word`, or that contain it.
fn nearest(word: &str, names: impl Iterator<Item = String>) -> Vec<String> {
    let word = word.to_ascii_lowercase();
    let most_slips = (word.len() / 3).min(4);
    let distance = |name: &str| {
        let name = name.to_ascii_lowercase();
        let slips = (name.len().abs_diff(word.len()) <= most_slips).then(|| strsim::osa_distance(&word, &name));
        slips
            .filter(|slips| *slips <= most_slips)
            .or_else(|| (word.len() > 3 && name.contains(&word)).then_some(most_slips + name.len()))
    };
    let mut ranked: Vec<_> = names.filter_map(|name| Some((distance(&name)?, name))).collect();
    ranked.sort_by_cached_key(|(distance, name)| (*distance, name.to_ascii_lowercase()));
    ranked.dedup_by(|a, b| a.1.eq_ignore_ascii_case(&b.1));
    let best = ranked.first().map_or(0, |(distance, _)| *distance);
    ranked
        .into_iter()
        .take_while(|(distance, _)| *distance <= best + 1 || best > most_slips)
        .take(MOST_NAMES)
        .map(|(_, name)| name)
        .collect()
}
