//! The terms between the slashes of `device/terms/`, and those in a device's `events/` files.

use libpfm_tables::{NameHash, parse_number};

use super::{Literal, symbols};
use crate::error::{Cause, Place};
use crate::host::Host;
use crate::layer::LayerModifier;
use crate::resolve::lookup::Vocabulary;
use crate::resolve::raw_code;
use crate::resolve::request::{Item, Which};
use crate::sysfs::{Device, DeviceEvent, Format, Words};
use crate::{Pfm, Result};

struct Term<'t> {
    whole: &'t str,
    name: &'t str,
    value: Option<&'t str>,
}

/// The position of the first `wanted` that is not within single quotes.
pub(crate) fn find_unquoted(text: &[u8], wanted: u8) -> Option<usize> {
    let mut is_quoted = false;
    text.iter().position(|&byte| {
        is_quoted ^= byte == b'\'';
        byte == wanted && !is_quoted
    })
}

fn split(text: &str) -> impl Iterator<Item = Term<'_>> {
    let mut rest = Some(text).filter(|text| !text.trim().is_empty());
    std::iter::from_fn(move || {
        let text = rest?;
        let comma = find_unquoted(text.as_bytes(), b',');
        rest = comma.map(|at| &text[at + 1..]);
        let whole = text[..comma.unwrap_or(text.len())].trim();
        Some(match whole.split_once('=') {
            Some((name, value)) => Term { whole, name: name.trim(), value: Some(value.trim()) },
            None => Term { whole, name: whole, value: None },
        })
    })
}

/// The label that `name=` gives an event.
pub(crate) fn name_term(event: &str) -> Option<&str> {
    let (_, terms) = event.split_once('/')?;
    let terms = &terms[..find_unquoted(terms.as_bytes(), b'/').unwrap_or(terms.len())];
    split(terms).find(|term| term.name == "name")?.value.map(|label| label.trim_matches('\''))
}

impl Term<'_> {
    /// 1 for a bare flag. Several values may be joined by `|`.
    fn number(&self) -> Option<u64> {
        self.value.map_or(Some(1), |values| {
            values.split('|').try_fold(0, |all, value| Some(all | parse_number(value.trim())?))
        })
    }

    fn format(&self, host: &Host, device: Option<&Device>) -> Option<Format> {
        Format::whole_word(self.name).or_else(|| device?.format(host, self.name).copied())
    }

    fn write(&self, format: Format, words: &mut Words) -> std::result::Result<(), Cause> {
        words[format.word] |= format.scatter(self.number().ok_or(Cause::BadInteger)?).ok_or(Cause::OutOfRange)?;
        Ok(())
    }
}

/// The configuration in an event's file. `is_given` says whether the user supplies a parameter that it leaves open.
fn read_event(
    host: &Host,
    device: &Device,
    event: &DeviceEvent,
    is_given: impl Fn(&str) -> bool,
) -> std::result::Result<Words, Cause> {
    let mut words = Words::default();
    for term in split(device.terms(host, event).ok_or(Cause::UnknownDevice)?) {
        match term.format(host, Some(device)) {
            _ if term.value == Some("?") && is_given(term.name) => {}
            _ if term.value == Some("?") => return Err(Cause::MissingParameter),
            Some(format) => term.write(format, &mut words).map_err(|_| Cause::UnknownDevice)?,
            // A suggested sampling period is no part of the event.
            None if term.name == "period" => {}
            None => return Err(Cause::UnknownDevice),
        }
    }
    Ok(words)
}

/// The configuration of an event that needs no parameter, unless its file is garbled.
pub(crate) fn sysfs_event_words(host: &Host, device: &Device, event: &DeviceEvent) -> Option<Words> {
    read_event(host, device, event, |_| false).ok()
}

/// Reads a user's terms, a slice of `whole`, into a literal.
pub(super) struct Terms<'a, 't> {
    pub pfm: &'a Pfm,
    pub device: Option<&'a Device>,
    pub text: &'t str,
    pub whole: &'t [u8],
    /// Whether the event is already named, by what stands before the slash or by an earlier term.
    pub has_event: bool,
    /// The bits of formats and of named events.
    pub added: Words,
}

impl<'a> Terms<'a, '_> {
    pub fn read(mut self, literal: &mut Literal<'a>) -> Result<()> {
        for term in split(self.text) {
            let place = Place::of(term.whole.as_bytes(), self.whole);
            self.read_term(&term, place, literal).map_err(|error| error.moved_to(place).in_event(literal.event))?;
        }
        literal.words.iter_mut().zip(self.added).for_each(|(word, bits)| *word |= bits);
        Ok(())
    }

    fn read_term(&mut self, term: &Term, place: Place, literal: &mut Literal<'a>) -> Result<()> {
        let host = &self.pfm.host;
        if let ("event", Some(name), None) = (term.name, term.value, term.number())
            && self.read_name(name, literal)?
        {
            return Ok(());
        }
        if let Some(format) = term.format(host, self.device) {
            // As in perf, a whole word replaces what the event or an earlier one had, and formats add to it.
            let is_whole_word = Format::whole_word(term.name).is_some();
            if is_whole_word {
                literal.words[format.word] = 0;
            }
            return Ok(term.write(format, if is_whole_word { &mut literal.words } else { &mut self.added })?);
        }
        let setting = match term.name {
            // These only label perf's output.
            "name" | "metric-id" if term.value.is_some_and(|label| !label.is_empty()) => return Ok(()),
            "name" | "metric-id" => return Err(Cause::BadInteger.into()),
            "percore" => return Ok(()),
            "period" => LayerModifier::Period,
            "freq" => LayerModifier::Frequency,
            "cpu" => LayerModifier::Cpu,
            name if term.value.is_none_or(|value| value == "1") && self.read_name(name, literal)? => return Ok(()),
            // With no event named yet, a bare word is more likely one than a flag.
            name if !name.is_empty() && !self.has_event && self.text.trim() == name => {
                return Err(Cause::UnknownDevice.into());
            }
            _ => return Err(Cause::UnknownTerm.into()),
        };
        let value = term.value.and(term.number()).ok_or(Cause::BadInteger)?;
        literal.settings.set(setting, &Item { which: Which::Layer(setting), value, place })
    }

    /// Takes a term for an event of the device, a vendor's name, a raw code or a generic event.
    fn read_name(&mut self, name: &str, literal: &mut Literal<'a>) -> Result<bool> {
        let (Some(device), false) = (self.device, self.has_event) else { return Ok(false) };
        let (pfm, bytes) = (self.pfm, name.as_bytes());
        let owner = pfm.owner(device);
        let words = if let Some(event) = device.event(&pfm.host, name) {
            let listed = owner.and_then(|owner| owner.event_named(bytes, NameHash::of(bytes), Vocabulary::First));
            literal.event = listed.unwrap_or(literal.event);
            read_event(&pfm.host, device, event, |parameter| split(self.text).any(|term| term.name == parameter))?
        } else if let Some(encoding) = owner.and_then(|owner| owner.term_event(bytes)) {
            literal.event = encoding.event();
            encoding.attr().words()
        } else if let Some(code) = raw_code(bytes) {
            [code, 0, 0, 0]
        } else if let Some((perf_type, config)) =
            symbols::generic_event(bytes).filter(|(perf_type, _)| counts_generic(device, owner, *perf_type))
        {
            // A generic event's id has no fields, so only the device's own event of that meaning can take them.
            if split(self.text).any(|term| term.format(&pfm.host, Some(device)).is_some() && term.number().is_some()) {
                let own = symbols::generic_name(perf_type, config).filter(|own| device.event(&pfm.host, own).is_some());
                return self.read_name(&own.ok_or(Cause::UnknownTerm)?, literal);
            }
            // Where cores differ, the upper half of the config says which kind is meant.
            let has_kinds = device.name != "software" && pfm.core_devices().nth(1).is_some();
            let kind = if has_kinds { u64::from(literal.perf_type) << 32 } else { 0 };
            literal.perf_type = perf_type;
            [config | kind, 0, 0, 0]
        } else {
            return Ok(false);
        };
        self.added.iter_mut().zip(words).for_each(|(word, bits)| *word |= bits);
        self.has_event = true;
        Ok(true)
    }
}

fn counts_generic(device: &Device, owner: Option<crate::Pmu>, perf_type: u32) -> bool {
    if perf_type == crate::perf_attr::TYPE_SOFTWARE {
        device.name == "software"
    } else {
        owner.is_some_and(|owner| owner.is_core())
    }
}
