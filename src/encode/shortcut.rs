//! A short way for the commonest request: `[pmu::]EVENT[:UMASK]` for a perf layer, where the table's compiler
//! has marked the rows as `SIMPLE`. Everything else, and every failure, goes the general way.
//! `tests/strings/shortcut.rs` holds the two ways to the same results.

use libpfm_tables::{Encoder, EventFlags, NameHash, UmaskFlags};

use super::perf_layer::Settings;
use super::{Encode, Encoding, amd, intel};
use crate::resolve::Parts;
use crate::resolve::lookup::Vocabulary;
use crate::{Event, Layer, Levels, Pfm};

impl Encode<'_> {
    #[inline(always)]
    pub fn shortcut<'a>(&self, pfm: &'a Pfm, parts: &Parts) -> Option<Encoding<'a>> {
        if self.layer == Layer::Raw {
            return None;
        }
        let event = match parts.prefix {
            None => pfm.first_named_at_once(parts.name, parts.hash),
            Some(pmu) => pfm.named(pmu)?.event_named(parts.name, parts.hash, Vocabulary::First),
        }?;
        let is_simple = |event: &Event| event.flags().contains(EventFlags::SIMPLE);
        let event = if is_simple(&event) { event } else { unaliased(event).filter(is_simple)? };
        let position = match (&parts.body[parts.name.len()..], event.default_umasks()) {
            ([], _) if event.row.umasks.is_empty() => None,
            ([], [default]) => Some(default.get()),
            ([], _) => return None,
            ([_, umask @ ..], _) => Some(event.umask_named(umask)? as u16),
        };
        let mask = position.map_or(Some(0), |position| simple_code(event, position))?;

        let (pmu, code) = (event.pmu, event.code());
        let filterable = Levels::from_bits_retain(pmu.instance.row.plm);
        let (register, config) = match pmu.encoder() {
            Encoder::Amd => (amd::selection(event, code, mask), amd::selection(event, code, mask)),
            Encoder::Intel => (code | mask << 8, intel::config(code | mask << 8, filterable)),
            Encoder::IntelUncore => (code | mask << 8, code | mask << 8),
            Encoder::Plain | Encoder::Perf | Encoder::Arm => (code | mask, code | mask),
            _ => return None,
        };
        let mut encoding = self.blank(event);
        encoding.registers.codes[0] = register;
        if let Some(position) = position {
            encoding.registers.umasks.push(position);
        }
        (encoding.attr.type_, encoding.attr.config) = (event.perf_type().ok()?, config);
        Settings::default().apply(pmu, filterable, self.levels, &mut encoding.attr).ok()?;
        Some(encoding)
    }
}

/// The event that an alias stands for. One that also brings attributes names no event, and gives none.
#[inline(always)]
fn unaliased(alias: Event) -> Option<Event> {
    let target = alias.alias_of()?.as_bytes();
    alias.pmu.event_named(target, NameHash::of(target), Vocabulary::First)
}

#[inline(always)]
fn simple_code(event: Event, position: u16) -> Option<u64> {
    let umask = &event.umask_rows()[usize::from(position)];
    umask.flags().contains(UmaskFlags::SIMPLE).then(|| umask.code.get())
}
