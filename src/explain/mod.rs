//! Says in a sentence why a string failed, with the nearest names. Nothing here runs unless it is asked for.

mod absent;
mod event_path;
mod foreign;
mod nearest;
mod wording;

use std::fmt;

use libpfm_tables::Name;

use crate::attr::Layer;
use crate::error::{Cause, Error};
use crate::host::System;
use crate::pmu::{Event, Pmu, PmuSet, Vocabulary};
use crate::syntax::split_list;
use event_path::{left_out, nothing_loaded};
pub(crate) use nearest::nearest;
use nearest::{is_known, nearest_events, spellings, terms_of, with_dot};
use wording::{quoted, some_of};

/// Why a string failed. It prints as one sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// Which part of the string is at fault, and what was expected.
    pub message: String,
    /// Names that are close to what was written.
    pub nearest: Vec<String>,
    /// PMUs of other processors that have an event of exactly this name.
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

pub(crate) fn explain(pmus: &PmuSet, text: &[u8], error: &Error) -> Explanation {
    let part = error.span().and_then(|span| text.get(span)).unwrap_or(text);
    let place = if part == text { quoted(text) } else { format!("{} in {}", quoted(part), quoted(text)) };
    let mut explanation =
        Explanation { message: format!("{place}: {error}"), nearest: Vec::new(), other_pmus: Vec::new() };
    let member = String::from_utf8_lossy(member_at(text, error));
    if let Some(reason) = foreign::reason(pmus, &member, &String::from_utf8_lossy(part), error.fault) {
        return Explanation { message: format!("{}: {reason}", quoted(member.as_bytes())), ..explanation };
    }
    let event = error.fault.event_index().and_then(|index| pmus.event(index).ok());
    let word = String::from_utf8_lossy(part.split(|&byte| byte == b'=').next().unwrap_or_default());
    let (before, from_part) = text.split_at(error.span().map_or(0, |span| span.start).min(text.len()));
    let pmu_of_sysfs = (error.fault.cause() == Cause::UnknownPmu)
        .then(|| pmus.all().find(|pmu| pmu.name().eq_ignore_ascii_case(&word)))
        .flatten();
    match (error.fault.cause(), event) {
        // A PMU without a table is looked for only beside one of its events.
        (Cause::UnknownPmu, _) if pmu_of_sysfs.is_some() => {
            explanation.message = format!("{}: that PMU has no such event", quoted(member.as_bytes()));
            let names = pmu_of_sysfs.into_iter().flat_map(Pmu::table_events).map(|event| event.name().to_owned());
            explanation.nearest = nearest(member.split(':').nth(2).unwrap_or_default(), names);
        }
        (Cause::UnknownPmu, _) => match absent::pmu(pmus, &word, &member) {
            Some(reason) => explanation.message += &format!("; {reason}"),
            None => explanation.nearest = nearest(&word, pmus.all().map(|pmu| pmu.name().to_owned())),
        },
        (Cause::UnknownEvent | Cause::UnknownDevice, None) => {
            // With the dotted words that follow, which may be part of a vendor's name.
            let name = from_part.split(|byte| b":/,".contains(byte)).next().unwrap_or_default();
            let is_head = error.fault.cause() == Cause::UnknownDevice;
            let similar = nearest_events(pmus, name, is_head);
            if similar.first().is_some_and(|similar| similar.as_bytes().eq_ignore_ascii_case(name)) {
                explanation.message = format!("{place}: that PMU has no such event, though another of this host has");
            } else if let Some(reason) = is_head.then(|| absent::device(pmus, &word, &member)).flatten() {
                explanation.message = format!("{place}: this host has no such device; {reason}");
            } else {
                explanation.nearest = with_dot(pmus, &word).map_or(similar, |dotted| vec![dotted]);
                explain_absent_event(pmus, part, &member, &mut explanation);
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
            if error.fault.cause() == Cause::UnknownDevice {
                let elsewhere = if is_known(pmus, &word) { ", though another of this host has" } else { "" };
                explanation.message = format!("{place}: that device has no such event{elsewhere}");
            }
        }
        (Cause::UnknownAttribute, Some(_)) if word.contains(['*', '?']) => {
            explanation.message += "; a pattern is for tracepoints in a list, or for `pfm list`";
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
    let system = pmus.machine().system;
    if system != System::Linux && explanation.other_pmus.iter().any(|pmu| pmu == "perf") {
        explanation.message += &format!("; that name is Linux's, and the host runs {system}");
        explanation.other_pmus.clear();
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

/// The event of a list in which the error lies. Any other text is one event.
fn member_at<'t>(text: &'t [u8], error: &Error) -> &'t [u8] {
    let member = || {
        let (at, members) = (error.fault.span()?.start, split_list(text).ok()?);
        let member = members.into_iter().map(|member| member.text).take_while(|it| it.span().start <= at).last()?;
        Some(member.bytes)
    };
    member().unwrap_or(text)
}

/// Says where an event of this name is to be had.
fn explain_absent_event(pmus: &PmuSet, name: &[u8], member: &str, explanation: &mut Explanation) {
    let owners = absent::pmus_with(pmus, name);
    if let Some(reason) = owners.without_device.first().map(|pmu| absent::lacks_device(pmu)) {
        explanation.message += &format!("; {reason}");
    } else if let Some(subsystems) = absent::tracepoint(pmus, member).filter(|_| owners.others.is_empty()) {
        match subsystems[..] {
            [] => explanation.message += "; if it is a tracepoint, tracefs is not mounted or cannot be read",
            _ => explanation.nearest.extend(nearest(&String::from_utf8_lossy(name), subsystems.into_iter())),
        }
    } else {
        explanation.other_pmus = owners.others;
    }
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
