//! What a reading takes a string for, before its attributes have been checked.

use arrayvec::ArrayVec;
use libpfm_tables::Name;

use super::attributes::{AttributeReader, Grammar, spells_exactly};
use super::selection::{AttributeId, AttributeValue, Literal, Named, Selection};
use crate::attr::Layer;
use crate::error::{Cause, Fault, Result};
use crate::pmu::{Event, Vocabulary};
use crate::syntax::{PerfModifiers, Word};

pub(crate) enum Candidate<'t, 'a> {
    Named(NamedCandidate<'t, 'a>),
    Literal(Box<Result<Literal<'a>>>),
}

pub(crate) type Candidates<'t, 'a> = Vec<Candidate<'t, 'a>>;

/// An event of a table that the start of a string names.
#[derive(Clone, Copy)]
pub(crate) struct NamedCandidate<'t, 'a> {
    pub event: Event<'a>,
    /// The number in a name such as `r1a8`.
    pub raw_code: u64,
    /// The position of a umask that a pattern matched.
    pub umask: Option<u16>,
    pub name: Word<'t>,
    /// The rest of the string.
    pub attributes: Word<'t>,
    /// The first of them has at least this many bytes.
    pub first_attribute_length: usize,
    pub grammar: Grammar,
}

impl<'a> Candidate<'_, 'a> {
    /// Lends what it selects to `accept`. A selection is too large to be moved for every encoding.
    pub fn select<T>(&self, layer: Layer, accept: impl FnOnce(Selection<'_, 'a>) -> Result<T>) -> Result<T> {
        match self {
            Self::Named(named) => named.select(layer, accept),
            Self::Literal(literal) => accept(Selection::Literal(literal.as_ref().as_ref().map_err(|fault| *fault)?)),
        }
    }
}

impl<'t, 'a> From<NamedCandidate<'t, 'a>> for Candidate<'t, 'a> {
    #[inline]
    fn from(named: NamedCandidate<'t, 'a>) -> Self {
        Self::Named(named)
    }
}

impl<'a> From<Result<Literal<'a>>> for Candidate<'_, 'a> {
    fn from(literal: Result<Literal<'a>>) -> Self {
        Self::Literal(Box::new(literal))
    }
}

impl<'t, 'a> NamedCandidate<'t, 'a> {
    /// Takes the first `name_length` bytes of `body` for the event's name, and the rest for its attributes.
    #[inline]
    pub(super) fn new(event: Event<'a>, body: Word<'t>, name_length: usize, grammar: Grammar) -> Self {
        let (name, attributes) = body.split_at(name_length);
        Self { event, raw_code: 0, umask: None, name, attributes, first_attribute_length: 0, grammar }
    }

    #[inline(always)]
    pub fn select<T>(&self, layer: Layer, accept: impl FnOnce(Selection<'_, 'a>) -> Result<T>) -> Result<T> {
        let (event, from_alias) = self.unaliased()?;
        let (attributes, perf_modifiers) = (ArrayVec::new(), PerfModifiers::default());
        let mut named = Named { event, layer, raw_code: self.raw_code, attributes, perf_modifiers };
        let in_event = |fault: Fault| fault.in_event(event.index());
        self.read_attributes(&mut named, from_alias).map_err(in_event)?;
        accept(Selection::Named(&named)).map_err(in_event)
    }

    /// The event that it stands for, and the attributes that an alias brings.
    #[inline(always)]
    fn unaliased(&self) -> Result<(Event<'a>, Word<'a>)> {
        let Some(alias) = self.event.alias_text(self.event.row.detail) else {
            return Ok((self.event, Word::default()));
        };
        let (name, attributes) = Word::new(alias.as_bytes()).split_name();
        let event = self.event.pmu.event_named(Name::new(name.bytes), Vocabulary::Own);
        Ok((event.ok_or_else(|| Cause::UnknownEvent.at(self.name.span()))?, attributes))
    }

    #[inline(always)]
    fn read_attributes(&self, named: &mut Named, from_alias: Word) -> Result<()> {
        let mut reader = AttributeReader::new(named);
        if !from_alias.is_empty() {
            reader.read_from_alias(from_alias, self.name.span())?;
        }
        if let Some(position) = self.umask {
            reader.add_known_umask(position.into(), self.name.span())?;
        }
        reader.read(self.attributes, self.first_attribute_length, self.grammar)?;
        let is_modifier = |attribute: &AttributeValue| !matches!(attribute.id, AttributeId::Umask(_));
        if self.attributes.first() == Some(b'.') && named.attributes.iter().any(is_modifier) {
            return self.yield_to_vendors_name(named);
        }
        Ok(())
    }

    /// Fails if the last part of a vendor's exact name, as in `UNC_CHA_LLC_LOOKUP.I`, was taken for a modifier. The
    /// reading as a vendor's name then gets its turn.
    #[inline(never)]
    fn yield_to_vendors_name(self, named: &Named) -> Result<()> {
        let dotted = self.attributes.split_before_colon().0;
        let last = dotted.split_at(dotted.bytes.iter().rposition(|&byte| byte == b'.').map_or(0, |dot| dot + 1)).1;
        // A umask's alias may bring modifiers too, which then have the umask's place in the string.
        let is_modifier = named.attributes.iter().any(|attribute| attribute.span == last.span())
            && named.event.umask_named(last.bytes).is_none();
        let vendors = || self.event.pmu.event_named(Name::new(self.name.bytes), Vocabulary::Vendor);
        if is_modifier && !self.event.is_vendors() && vendors().is_some_and(|event| spells_exactly(event, dotted.bytes))
        {
            return Err(Cause::UnknownAttribute.at(last.span()));
        }
        Ok(())
    }
}
