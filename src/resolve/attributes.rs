//! Reads the attributes of an event string against those that its event lists.

use std::mem;

use libpfm_tables::rows::UmaskRow;
use libpfm_tables::{Encoder, EventFlags, ModifierFlags, PmuFlags};

use super::selection::{AttributeId, AttributeValue, MOST_ATTRIBUTES, Named};
use super::sparc::SparcLevels;
use crate::attr::LayerModifier;
use crate::error::{Cause, Fault, Result, Span};
use crate::pmu::Event;
use crate::syntax::{Word, modifier_value, unsigned};

/// Deeper aliases can only be a loop in a user's table.
const DEEPEST_ALIAS: u8 = 8;

/// How attributes may be written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grammar {
    Libpfm4,
    /// Also with a vendor's dots inside a umask's name, and with perf's one-letter modifiers.
    Wide,
}

/// Adds attributes to a selection.
pub(super) struct AttributeReader<'s, 'a> {
    selection: &'s mut Named<'a>,
    /// Repeats included.
    count: usize,
    /// libpfm4 reports it only after every attribute was found.
    contradiction: Option<Fault>,
    /// Of the umasks that the user wrote: whether there is one, and whether it is a number.
    has_umask: bool,
    has_raw_umask: bool,
    sparc_levels: SparcLevels,
}

/// Where an attribute comes from: the user's word at `span`, through `depth` aliases.
#[derive(Clone, Copy)]
struct Origin {
    span: Span,
    is_event_alias: bool,
    depth: u8,
}

impl Origin {
    #[inline]
    fn written(word: Word) -> Self {
        Self { span: word.span(), is_event_alias: false, depth: 0 }
    }
}

impl<'s, 'a> AttributeReader<'s, 'a> {
    #[inline]
    pub fn new(selection: &'s mut Named<'a>) -> Self {
        let sparc_levels = SparcLevels::default();
        Self { selection, count: 0, contradiction: None, has_umask: false, has_raw_umask: false, sparc_levels }
    }

    /// Reads the attributes that an event alias brings. Errors point at `span`, the alias.
    pub fn read_from_alias(&mut self, attributes: Word, span: Span) -> Result<()> {
        self.read_expansion(attributes, Origin { span, is_event_alias: true, depth: 1 })
    }

    fn read_expansion(&mut self, mut rest: Word, origin: Origin) -> Result<()> {
        if origin.depth > DEEPEST_ALIAS {
            return Err(Cause::TooManyAttributes.at(origin.span));
        }
        loop {
            let (word, after) = rest.split_name();
            if !word.is_empty() {
                self.read_attribute(word, origin)?;
            }
            let Some(next) = after.after_delimiter() else { return Ok(()) };
            rest = next;
        }
    }

    /// Reads the end of a string, in which each attribute follows a `:` or a `.`. The first has at least
    /// `first_attribute_length` bytes, so a umask needs no second search for its end.
    #[inline(always)]
    pub fn read(&mut self, mut rest: Word, mut first_attribute_length: usize, grammar: Grammar) -> Result<()> {
        while let (Some(delimiter), Some(after)) = (rest.first(), rest.after_delimiter()) {
            let event = &self.selection.event;
            let least_length = mem::take(&mut first_attribute_length);
            let word;
            if grammar == Grammar::Wide
                && let Some((position, length)) = dotted_umask(*event, after)
            {
                (word, rest) = after.split_at(length);
                self.add_umask(position, Origin::written(word))?;
                continue;
            }
            (word, rest) = after.split_name_from(least_length);
            // `A.E` may be another core's name, and must not be taken for this one's `A` with a modifier.
            let is_vendors_umask = delimiter == b'.' && self.count == 0 && event.flags().contains(EventFlags::EXACT);
            if is_vendors_umask && event.row.named_umasks != 0 && event.umask_named(word.bytes).is_none() {
                return Err(Cause::UnknownAttribute.at(word.span()));
            }
            match self.read_attribute(word, Origin::written(word)) {
                Err(error)
                    if grammar == Grammar::Wide && delimiter == b':' && error.cause() == Cause::UnknownAttribute =>
                {
                    self.read_perf_modifiers(word).ok_or(error)?;
                }
                result => result?,
            }
        }
        self.contradiction.map_or(Ok(()), Err)
    }

    fn read_perf_modifiers(&mut self, word: Word) -> Option<()> {
        // Alone, these are libpfm4's levels and edge, which this event does not have.
        let is_libpfm4s = match word.bytes {
            b"u" | b"k" | b"h" => true,
            b"e" => !self.selection.event.pmu.is_generic(),
            _ => false,
        };
        self.selection.perf_modifiers = self.selection.perf_modifiers.with(word).ok().filter(|_| !is_libpfm4s)?;
        Some(())
    }

    #[inline(always)]
    fn read_attribute(&mut self, word: Word, origin: Origin) -> Result<()> {
        if let [b'0', b'x' | b'X', ..] = word.bytes {
            return self.read_raw_umask(word, origin.span);
        }
        // No umask's name ends in `=` and one character, as most modifiers do.
        let may_be_umask = !matches!(word.bytes, [.., b'=', _]);
        match may_be_umask.then(|| self.selection.event.umask_named(word.bytes)).flatten() {
            Some(position) => self.add_umask(position, origin),
            None => self.read_modifier(word, origin.span),
        }
    }

    #[inline(always)]
    fn read_modifier(&mut self, word: Word, span: Span) -> Result<()> {
        let (Named { event, layer, .. }, (Word { bytes: name, .. }, value)) = (&*self.selection, word.split_value());
        let own = event.modifier_named(name, *layer);
        let (id, is_integer) = match own {
            Some((position, row)) => {
                (AttributeId::Modifier(position as u8), row.flags().contains(ModifierFlags::INTEGER))
            }
            None => match LayerModifier::named(name, event.layer_modifiers(*layer)) {
                Some(modifier) => (AttributeId::Layer(modifier), modifier.is_integer()),
                None if event.umask_named(name).is_some() => return Err(Cause::UmaskWithValue.at(span)),
                None => return Err(Cause::UnknownAttribute.at(span)),
            },
        };
        self.add(AttributeValue { id, value: modifier_value(value, is_integer, span)?, span })
    }

    /// Adds the umask at this position, as if the user had named it at `span`.
    pub fn add_known_umask(&mut self, position: usize, span: Span) -> Result<()> {
        self.add_umask(position, Origin { span, is_event_alias: false, depth: 0 })
    }

    #[inline(always)]
    fn add_umask(&mut self, position: usize, origin: Origin) -> Result<()> {
        if !origin.is_event_alias {
            if self.has_raw_umask {
                return Err(Cause::BadRawUmask.at(origin.span));
            }
            self.has_umask = true;
        }
        let event = &self.selection.event;
        match event.alias_text(event.umask_rows()[position].detail) {
            Some(alias) => {
                self.read_expansion(Word::new(alias.as_bytes()), Origin { depth: origin.depth + 1, ..origin })
            }
            None => self.add(AttributeValue { id: AttributeId::Umask(position as u16), value: 0, span: origin.span }),
        }
    }

    fn read_raw_umask(&mut self, word: Word, span: Span) -> Result<()> {
        let (digits, surplus) = word.split_at("0x".len()).1.split_value();
        let is_allowed = self.selection.event.pmu.flags().contains(PmuFlags::RAW_UMASK) && !self.has_umask;
        let value = unsigned(digits.bytes, 16).filter(|_| is_allowed).ok_or_else(|| Cause::BadRawUmask.at(span))?;
        if surplus.is_some() {
            return Err(Cause::BadInteger.at(span));
        }
        (self.has_umask, self.has_raw_umask) = (true, true);
        self.add(AttributeValue { id: AttributeId::RawUmask, value, span })
    }

    #[inline(always)]
    fn add(&mut self, mut attribute: AttributeValue) -> Result<()> {
        self.count += 1;
        if self.count > MOST_ATTRIBUTES {
            return Err(Cause::TooManyAttributes.at(attribute.span));
        }
        let Named { event, attributes, .. } = &mut *self.selection;
        if event.pmu.encoder() == Encoder::Sparc {
            let Some(seen) = self.sparc_levels.as_seen(attribute, attributes) else { return Ok(()) };
            attribute = seen;
        }
        match attributes.iter().find(|earlier| earlier.id == attribute.id) {
            Some(earlier) if earlier.value != attribute.value => {
                self.contradiction.get_or_insert(Cause::Contradiction.at(attribute.span));
            }
            Some(_) => {}
            None => attributes.push(attribute),
        }
        Ok(())
    }
}

/// Whether the event's name followed by `rest` is one of the vendor's names.
pub(super) fn spells_exactly(event: Event, rest: &[u8]) -> bool {
    match rest {
        [] => event.stands_alone(),
        [_, written @ ..] => event.named_umask_rows().iter().any(|umask| spells_umask(event, umask, written)),
    }
}

/// Whether `written` is a umask's name as its vendor spells it, with dots where the table has underscores.
fn spells_umask(event: Event, umask: &UmaskRow, written: &[u8]) -> bool {
    let is_same = |(own, written): (&u8, &u8)| {
        own.eq_ignore_ascii_case(written) || (umask.dots != 0 && (*own, *written) == (b'_', b'.'))
    };
    umask.name.len() == written.len() && event.catalog.name_bytes(umask.name).iter().zip(written).all(is_same)
}

/// The umask that the most dotted words at the start of `text` spell, two or more, and their length.
fn dotted_umask(event: Event, text: Word) -> Option<(usize, usize)> {
    let (mut words, umasks) = (text.split_before_colon().0.bytes, event.named_umask_rows());
    while let Some(last_dot) = words.iter().rposition(|&byte| byte == b'.') {
        let spelled = || umasks.iter().position(|umask| spells_umask(event, umask, words));
        if let Some(position) = event.umask_named(words).or_else(spelled) {
            return Some((position, words.len()));
        }
        words = &words[..last_dot];
    }
    None
}
