//! What a reading takes a string for, before its attributes have been checked.

use arrayvec::ArrayVec;
use libpfm_tables::Name;

use super::attributes::{AttributeReader, Grammar};
use super::selection::{Literal, Named, Selection};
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
    /// So many bytes at their end hold no delimiter.
    pub last_word_length: usize,
    pub grammar: Grammar,
}

impl<'a> Candidate<'_, 'a> {
    /// Lends what it selects to `accept`. A selection is too large to be moved for every encoding.
    #[inline(never)]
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
        Self { event, raw_code: 0, umask: None, name, attributes, last_word_length: 0, grammar }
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
        reader.read(self.attributes, self.last_word_length, self.grammar)
    }
}
