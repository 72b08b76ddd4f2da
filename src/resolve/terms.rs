//! Applies the terms between the slashes of `device/terms/`.

use libpfm_tables::layout::{Format, Words};
use libpfm_tables::{EventFlags, Name};

use super::attributes::{Grammar, spells_exactly};
use super::candidate::NamedCandidate;
use super::literal::Draft;
use super::request::{Configuration, Encode};
use crate::attr::{LayerModifier, TYPE_SOFTWARE};
use crate::error::{Cause, Result, unless_unknown};
use crate::kernel::Device;
use crate::pmu::{Pmu, Vocabulary};
use crate::syntax::{Term, TermValue, Word, generic_event, generic_name, raw_code};
use crate::topology::{core_devices, generic_on};

struct TermReader<'r, 'a> {
    draft: &'r mut Draft<'a>,
    terms: &'r [Term<'r>],
    encoder: &'r dyn Encode<'a>,
    /// Whether the event is already named, by what stands before the slash or by an earlier term.
    has_event: bool,
    /// The bits of formats and of named events. A later `config=` does not replace them.
    added: Words,
    added_to_config4: u64,
}

/// `has_event` says whether what stands before the slash is an event, and not a device.
pub(super) fn apply<'a>(
    draft: &mut Draft<'a>,
    terms: &[Term],
    has_event: bool,
    encoder: &dyn Encode<'a>,
) -> Result<()> {
    let mut reader = TermReader { draft, terms, encoder, has_event, added: Words::default(), added_to_config4: 0 };
    for term in terms {
        reader.read_term(term).map_err(|error| error.moved_to(term.span).in_event(reader.draft.event.index()))?;
    }
    reader.draft.words.iter_mut().zip(reader.added).for_each(|(word, bits)| *word |= bits);
    reader.draft.config4 |= reader.added_to_config4;
    Ok(())
}

impl<'a> TermReader<'_, 'a> {
    fn format(&self, term: &Term) -> Result<Option<Format>> {
        self.draft.device.map_or(Ok(Format::whole_word(term.name)), |device| device.format(term.name))
    }

    fn read_term(&mut self, term: &Term) -> Result<()> {
        if let ("event", Some(name), None) = (term.name, term.text(), term.number())
            && self.read_name(name)?
        {
            return Ok(());
        }
        if let Some(format) = self.format(term)? {
            let bits = format.place_whole(term.number().ok_or(Cause::BadInteger)?).ok_or(Cause::OutOfRange)?;
            // As in perf, a whole word replaces what the event or an earlier one had, and formats add to it.
            match Format::whole_word(term.name) {
                Some(_) => self.draft.words[format.word] = bits,
                None => self.added[format.word] |= bits,
            }
            return Ok(());
        }
        if term.name == "config4" {
            self.draft.config4 = term.number().ok_or(Cause::BadInteger)?;
            return Ok(());
        }
        if let Some(format) = self.draft.device.map_or(Ok(None), |device| device.config4_format(term.name))? {
            self.added_to_config4 |=
                format.place_whole(term.number().ok_or(Cause::BadInteger)?).ok_or(Cause::OutOfRange)?;
            return Ok(());
        }
        let is_flag = term.value.is_none_or(|value| value == TermValue::Text("1"));
        let modifier = match term.name {
            // These only label perf's output.
            "name" | "metric-id" if term.text().is_some_and(|label| !label.is_empty()) => return Ok(()),
            "name" | "metric-id" => return Err(Cause::BadInteger.into()),
            "percore" => return Ok(()),
            "period" => LayerModifier::Period,
            "freq" => LayerModifier::Frequency,
            "cpu" => LayerModifier::Cpu,
            name if is_flag && self.read_name(name)? => return Ok(()),
            // With no event named yet, a lone word is more likely one than a flag.
            name if !name.is_empty() && !self.has_event && term.value.is_none() && self.terms.len() == 1 => {
                return Err(Cause::UnknownDevice.into());
            }
            _ => return Err(Cause::UnknownTerm.into()),
        };
        self.draft.settings.set(modifier, term.value.and(term.number()).ok_or(Cause::BadInteger)?, term.span)
    }

    /// Takes a term for an event of the device, a name in its PMU's tables, a raw code or a generic event.
    fn read_name(&mut self, name: &str) -> Result<bool> {
        let (Some(device), false) = (self.draft.device, self.has_event) else { return Ok(false) };
        let (owner, name) = (self.draft.event.pmu.set().owner(device)?, name.as_bytes());
        let words = if let Some(event) = device.event(name)? {
            let listed = owner.and_then(|owner| owner.event_named(Name::new(name), Vocabulary::Own));
            self.draft.event = listed.unwrap_or(self.draft.event);
            self.draft.sysfs_name = Some(event.sysfs_name());
            event.words_beside(self.terms)?
        } else if let Some(found) = owner.map_or(Ok(None), |owner| self.in_tables(owner, Word::new(name)))? {
            self.draft.event = found.event;
            found.words
        } else if let Some(code) = raw_code(name) {
            [code, 0, 0, 0]
        } else if let Some((perf_type, config)) =
            generic_event(name).filter(|(it, _)| counts_generic(device, owner, *it))
        {
            return self.read_generic(device, perf_type, config);
        } else {
            return Ok(false);
        };
        Ok(self.add_event(words))
    }

    fn add_event(&mut self, words: Words) -> bool {
        self.added.iter_mut().zip(words).for_each(|(word, bits)| *word |= bits);
        self.has_event = true;
        true
    }

    /// The configuration of a vendor's name, or else of libpfm4's.
    fn in_tables(&self, pmu: Pmu<'a>, name: Word) -> Result<Option<Configuration<'a>>> {
        for vocabulary in [Vocabulary::Vendor, Vocabulary::Own] {
            for length in [name.len(), name.split_name().0.len()] {
                let (event_name, rest) = name.bytes.split_at(length);
                let event = pmu.event_named(Name::new(event_name), vocabulary);
                let event = event.filter(|it| !it.flags().contains(EventFlags::QUALIFIED));
                let Some(event) = event.filter(|&it| vocabulary == Vocabulary::Own || spells_exactly(it, rest)) else {
                    continue;
                };
                let encoded = self.encoder.encode_candidate(&NamedCandidate::new(event, name, length, Grammar::Wide));
                if let Some(found) = unless_unknown(encoded)?.filter(|found| !found.has_settings) {
                    return Ok(Some(found));
                }
            }
        }
        Ok(None)
    }

    fn read_generic(&mut self, device: Device<'a>, perf_type: u32, config: u64) -> Result<bool> {
        // A generic event's id has no fields, so only the device's own event of that meaning can take them.
        for term in self.terms.iter().filter(|term| term.number().is_some()) {
            if self.format(term)?.is_some() {
                let name = generic_name(perf_type, config).ok_or(Cause::UnknownTerm)?;
                return self.read_name(device.event(name.as_bytes())?.ok_or(Cause::UnknownTerm)?.name());
            }
        }
        let pmus = self.draft.event.pmu.set();
        let has_kinds = device.name() != "software" && core_devices(pmus)?.len() > 1;
        let (perf_type, config) = if has_kinds {
            generic_on(pmus, device, self.draft.perf_type, perf_type, config)?
        } else {
            (perf_type, config)
        };
        self.draft.perf_type = perf_type;
        Ok(self.add_event([config, 0, 0, 0]))
    }
}

fn counts_generic(device: Device, owner: Option<Pmu>, perf_type: u32) -> bool {
    if perf_type == TYPE_SOFTWARE { device.name() == "software" } else { owner.is_some_and(Pmu::is_core) }
}
