//! Reads the attributes of an event string against those that its event lists.

use arrayvec::ArrayVec;
use libpfm_tables::rows::UmaskRow;
use libpfm_tables::{Encoder, EventFlags, ModifierFlags, PmuFlags};

use super::parts::split_name;
use crate::error::{Cause, Place};
use crate::layer::LayerModifier;
use crate::perf_syntax::Run;
use crate::{Event, Layer, Result};

const MOST_ATTRIBUTES: usize = 64;
/// Deeper aliases can only be a loop in a user's table.
const DEEPEST_ALIAS: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Which {
    /// By position among the event's umasks.
    Umask(u16),
    RawUmask,
    /// By position among the event's modifiers.
    Own(u8),
    Layer(LayerModifier),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub which: Which,
    pub value: u64,
    pub place: Place,
}

/// How much of the wider grammar is allowed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grammar {
    Libpfm4,
    /// Also a vendor's dots within a umask, and runs of perf's modifiers.
    Wide,
}

/// An event and its attributes, with aliases replaced and repeats dropped.
pub(crate) struct Request<'a> {
    pub event: Event<'a>,
    pub layer: Layer,
    pub items: ArrayVec<Item, MOST_ATTRIBUTES>,
    pub run: Run,
    /// Repeats included.
    count: usize,
    contradiction: Option<Place>,
    /// Of the caller's own umasks: whether there is one, and whether it is a number.
    has_umask: bool,
    has_raw_umask: bool,
    dropped_sparc_level: bool,
}

/// Who supplied an attribute.
#[derive(Clone, Copy)]
struct Supplier {
    place: Place,
    is_event_alias: bool,
    depth: u8,
}

impl<'a> Request<'a> {
    #[inline]
    pub fn new(event: Event<'a>, layer: Layer) -> Self {
        let (items, run) = (ArrayVec::new(), Run::default());
        Self {
            event,
            layer,
            items,
            run,
            count: 0,
            contradiction: None,
            has_umask: false,
            has_raw_umask: false,
            dropped_sparc_level: false,
        }
    }

    /// Reads the attributes that an event alias brings. Errors point at `place`, the alias.
    pub fn read_alias(&mut self, attributes: &[u8], place: Place) -> Result<()> {
        if attributes.is_empty() {
            return Ok(());
        }
        self.read_supplied(attributes, Supplier { place, is_event_alias: true, depth: 1 })
    }

    #[inline(never)]
    fn read_supplied(&mut self, attributes: &[u8], supplier: Supplier) -> Result<()> {
        if supplier.depth > DEEPEST_ALIAS {
            return Err(Cause::TooManyAttributes.at(supplier.place));
        }
        let mut words = attributes.split(|&byte| byte == b':' || byte == b'.').filter(|word| !word.is_empty());
        words.try_for_each(|word| self.read_attribute(word, supplier))
    }

    /// Reads `rest`, the end of `whole`, in which each attribute follows a delimiter.
    #[inline(always)]
    pub fn read(&mut self, mut rest: &[u8], whole: &[u8], grammar: Grammar) -> Result<()> {
        while let [delimiter, after @ ..] = rest {
            let supplier = |word| Supplier { place: Place::of(word, whole), is_event_alias: false, depth: 0 };
            if grammar == Grammar::Wide
                && let Some((position, length)) = self.dotted_umask(after)
            {
                self.add_umask(position, supplier(&after[..length]))?;
                rest = &after[length..];
                continue;
            }
            let word;
            (word, rest) = split_name(after);
            // `A.E` may be another core's name, and must not be taken for this one's `A` with a modifier.
            let is_vendors_umask =
                *delimiter == b'.' && self.count == 0 && self.event.flags().contains(EventFlags::EXACT);
            if is_vendors_umask && self.event.row.named_umasks != 0 && self.event.umask_named(word).is_none() {
                return Err(Cause::UnknownAttribute.at(Place::of(word, whole)));
            }
            match self.read_attribute(word, supplier(word)) {
                Err(error)
                    if grammar == Grammar::Wide && *delimiter == b':' && error.cause == Cause::UnknownAttribute =>
                {
                    // Alone, these are libpfm4's levels and edge, which this event does not have.
                    if matches!(word, b"u" | b"k" | b"h") || (word == b"e" && !self.event.pmu.instance.is_generic()) {
                        return Err(error);
                    }
                    self.run.read(word, Place::of(word, whole)).map_err(|_| error)?;
                }
                other => other?,
            }
        }
        self.contradiction.map_or(Ok(()), |place| Err(Cause::Contradiction.at(place)))
    }

    /// The umask that the longest run of two or more dotted words at the start of `text` spells, and that run's length.
    fn dotted_umask(&self, text: &[u8]) -> Option<(usize, usize)> {
        let mut run = text.split(|&byte| byte == b':').next()?;
        let umasks = self.event.named_umask_rows();
        while let Some(last_dot) = run.iter().rposition(|&byte| byte == b'.') {
            let name_of = |umask: &UmaskRow| self.event.catalog.name_bytes(umask.name);
            let same =
                |(own, written): (&u8, &u8)| own.eq_ignore_ascii_case(written) || (*own, *written) == (b'_', b'.');
            let exact = umasks.iter().position(|umask| name_of(umask).eq_ignore_ascii_case(run));
            let spelled = || {
                umasks.iter().position(|umask| {
                    umask.dots != 0 && umask.name.len() == run.len() && name_of(umask).iter().zip(run).all(same)
                })
            };
            if let Some(position) = exact.or_else(spelled) {
                return Some((position, run.len()));
            }
            run = &run[..last_dot];
        }
        None
    }

    #[inline(always)]
    fn read_attribute(&mut self, word: &[u8], supplier: Supplier) -> Result<()> {
        if let [b'0', b'x' | b'X', ..] = word {
            return self.read_raw_umask(word, supplier);
        }
        if let Some(position) = self.event.umask_named(word) {
            return self.add_umask(position, supplier);
        }
        self.read_modifier(word, supplier.place)
    }

    fn read_modifier(&mut self, word: &[u8], place: Place) -> Result<()> {
        let name = word.split(|&byte| byte == b'=').next().unwrap_or_default();
        let event = self.event;
        let own = event
            .own_modifiers(self.layer)
            .find(|(_, row)| event.catalog.name_bytes(row.name).eq_ignore_ascii_case(name));
        let (which, is_integer) = match own {
            Some((position, row)) => (Which::Own(position as u8), row.flags().contains(ModifierFlags::INTEGER)),
            None => match LayerModifier::named(name, event.layer_modifiers(self.layer)) {
                Some(modifier) => (Which::Layer(modifier), modifier.is_integer()),
                None if self.event.umask_named(name).is_some() => return Err(Cause::UmaskWithValue.at(place)),
                None => return Err(Cause::UnknownAttribute.at(place)),
            },
        };
        self.add(Item { which, value: Self::value_of(word, is_integer, place)?, place })
    }

    /// The value in `name=value`, or 1 for a boolean's bare name.
    pub fn value_of(word: &[u8], is_integer: bool, place: Place) -> Result<u64> {
        let value = word.iter().position(|&byte| byte == b'=').map(|at| &word[at + 1..]);
        match is_integer {
            true => value.and_then(integer).ok_or_else(|| Cause::BadInteger.at(place)),
            false => value.map_or(Some(1), boolean).ok_or_else(|| Cause::BadBoolean.at(place)),
        }
    }

    #[inline(always)]
    fn add_umask(&mut self, position: usize, supplier: Supplier) -> Result<()> {
        if !supplier.is_event_alias {
            if self.has_raw_umask {
                return Err(Cause::BadRawUmask.at(supplier.place));
            }
            self.has_umask = true;
        }
        let event = self.event;
        match event.alias_text(event.umask_rows()[position].detail) {
            Some(alias) => {
                self.read_supplied(alias.as_str().as_bytes(), Supplier { depth: supplier.depth + 1, ..supplier })
            }
            None => self.add(Item { which: Which::Umask(position as u16), value: 0, place: supplier.place }),
        }
    }

    fn read_raw_umask(&mut self, word: &[u8], supplier: Supplier) -> Result<()> {
        let place = supplier.place;
        let digits = word[2..].split(|&byte| byte == b'=').next().unwrap_or_default();
        let value =
            unsigned(digits, 16).filter(|_| self.event.pmu.flags().contains(PmuFlags::RAW_UMASK) && !self.has_umask);
        let value = value.ok_or_else(|| Cause::BadRawUmask.at(place))?;
        if digits.len() + 2 < word.len() {
            return Err(Cause::BadInteger.at(place));
        }
        (self.has_umask, self.has_raw_umask) = (true, true);
        self.add(Item { which: Which::RawUmask, value, place })
    }

    #[inline(always)]
    fn add(&mut self, item: Item) -> Result<()> {
        self.count += 1;
        if self.count > MOST_ATTRIBUTES {
            return Err(Cause::TooManyAttributes.at(item.place));
        }
        let is_sparc_level = self.event.pmu.encoder() == Encoder::Sparc && matches!(item.which, Which::Own(_));
        // libpfm4 takes SPARC's three levels, which have no effect, for one attribute, and lets the one after a repeat pass.
        let item = if is_sparc_level { Item { which: Which::Own(0), ..item } } else { item };
        if std::mem::take(&mut self.dropped_sparc_level) && is_sparc_level {
            return Ok(());
        }
        match self.items.iter().find(|earlier| earlier.which == item.which) {
            Some(earlier) if earlier.value != item.value => {
                self.contradiction = self.contradiction.or(Some(item.place))
            }
            Some(_) => self.dropped_sparc_level = is_sparc_level,
            None => self.items.push(item),
        }
        Ok(())
    }
}

fn boolean(text: &[u8]) -> Option<u64> {
    match text {
        [b'1' | b'y' | b'Y' | b't' | b'T'] => Some(1),
        [b'0' | b'n' | b'N' | b'f' | b'F'] => Some(0),
        _ => None,
    }
}

pub(crate) fn unsigned(digits: &[u8], radix: u32) -> Option<u64> {
    let append = |value: u64, &digit: &u8| {
        value.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    };
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())
}

/// As C's `strtoull` with base 0 reads it, except that overflow is an error.
fn integer(text: &[u8]) -> Option<u64> {
    // The other kinds of white space part events.
    let text = &text[text.iter().take_while(|byte| b"\x0b\x0c\r".contains(byte)).count()..];
    let (is_negative, text) = match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    };
    let value = match text {
        [b'0', b'x' | b'X', digits @ ..] => unsigned(digits, 16),
        [b'0', ..] => unsigned(text, 8),
        _ => unsigned(text, 10),
    }?;
    Some(if is_negative { value.wrapping_neg() } else { value })
}
