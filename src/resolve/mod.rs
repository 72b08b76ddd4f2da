//! Reads an event string: first as libpfm4 does, and if that fails, in the wider ways of [`second`].

mod known_names;
pub(crate) mod lookup;
mod parts;
pub(crate) mod request;
mod second;

use std::cell::Cell;

use libpfm_tables::NameHash;

use crate::encode::{self, Encoding};
use crate::error::Cause;
use crate::perf_syntax::{Literal, Run};
use crate::{Error, Event, Layer, Levels, PerfAttr, Pfm, Pmu, Result};
pub(crate) use known_names::KnownNames;
use lookup::Vocabulary;
pub(crate) use parts::Parts;
use parts::split_name;
use request::{Grammar, Request, unsigned};

pub(crate) const LONGEST_STRING: usize = 4096;

/// What is done with a string once it is understood. A reading has failed if this fails.
pub(crate) trait Goal<'a>: Copy {
    type Output;
    fn layer(self) -> Layer;
    /// `raw_code` is the number in a name such as `r1a8`.
    fn named(self, request: &Request<'a>, raw_code: u64) -> Result<Self::Output>;
    fn literal(self, literal: &Literal<'a>, text: &[u8]) -> Result<Self::Output>;
}

#[derive(Clone, Copy)]
struct Find;

impl<'a> Goal<'a> for Find {
    type Output = Event<'a>;

    fn layer(self) -> Layer {
        Layer::Raw
    }

    fn named(self, request: &Request<'a>, _: u64) -> Result<Event<'a>> {
        Ok(request.event)
    }

    fn literal(self, literal: &Literal<'a>, _: &[u8]) -> Result<Event<'a>> {
        Ok(literal.event)
    }
}

impl Pfm {
    /// The event that a string names; for an alias, the one that it stands for. The attributes must be the
    /// event's, but need not be complete or go together.
    pub fn find(&self, text: impl AsRef<[u8]>) -> Result<Event<'_>> {
        self.resolve(text.as_ref(), Find)
    }

    /// Encodes for `perf_event_open`, counting user code and the kernel unless the string says otherwise.
    pub fn encode(&self, text: impl AsRef<[u8]>) -> Result<Encoding<'_>> {
        self.encode_perf(text, Layer::PerfEventExt, Levels::default(), &PerfAttr::default())
    }

    /// Encodes for the PMU's own registers; see [`Encoding::codes`].
    pub fn encode_raw(&self, text: impl AsRef<[u8]>, levels: Levels) -> Result<Encoding<'_>> {
        self.encode_perf(text, Layer::Raw, levels, &PerfAttr::default())
    }

    /// Encodes for a layer. Of `start`, the fields that the event does not decide are kept.
    #[inline]
    pub fn encode_perf(
        &self,
        text: impl AsRef<[u8]>,
        layer: Layer,
        levels: Levels,
        start: &PerfAttr,
    ) -> Result<Encoding<'_>> {
        if !self.supports(layer) {
            return Err(Cause::NoPerfEvents.into());
        }
        self.resolve(text.as_ref(), encode::Encode { layer, levels, start, group: Run::default() })
    }

    /// As [`Self::encode_perf`], but lends the result to `deliver`, which is quicker than moving it.
    #[doc(hidden)]
    #[inline(always)]
    pub fn encode_to<T>(
        &self,
        text: &[u8],
        layer: Layer,
        levels: Levels,
        start: &PerfAttr,
        deliver: impl Fn(&Encoding) -> T,
    ) -> Result<T> {
        let encode = encode::Encode { layer, levels, start, group: Run::default() };
        if self.supports(layer) && text.len() <= LONGEST_STRING {
            let parts = Parts::at_a_glance(text);
            if self.known_names.get().is_some_and(|known| known.rule_out(&parts)) {
                return Err(Cause::UnknownEvent.at(parts.place(text)));
            }
            if let Some(encoding) = &encode.shortcut(self, &parts) {
                return Ok(deliver(encoding));
            }
        }
        // Copies, so that the short way need not keep the originals in memory.
        let (start, delivered) = (&{ *start }, &Cell::new(None));
        let deliver = &move |encoding: &Encoding| delivered.set(Some(deliver(encoding)));
        self.encode_generally(text, encode::Deliver { encode: &encode::Encode { start, ..encode }, deliver })?;
        Ok(delivered.take().expect("a success is delivered"))
    }

    #[inline(never)]
    fn encode_generally(&self, text: &[u8], goal: encode::Deliver) -> Result<()> {
        if !self.supports(goal.layer()) {
            return Err(Cause::NoPerfEvents.into());
        }
        // A name that is nowhere has just made us read sysfs and tracefs, so the filter costs little more.
        let is_nowhere = |error: &Error| error.cause == Cause::UnknownEvent && error.span() == Some(0..text.len());
        self.resolve(text, goal).inspect_err(|error| {
            if is_nowhere(error) {
                self.known_names.get_or_init(|| Box::new(KnownNames::of(self)));
            }
        })
    }

    #[inline(always)]
    pub(crate) fn resolve<'a, G: Goal<'a>>(&'a self, text: &[u8], goal: G) -> Result<G::Output> {
        if text.len() > LONGEST_STRING {
            return Err(Cause::TooLong.into());
        }
        let parts = Parts::at_a_glance(text);
        self.first_reading(&parts, goal).or_else(|error| self.look_again(&parts, goal, error))
    }

    /// libpfm4 first looks for separators and for `::` in the whole string. Either makes a glance fail, so that can wait until here.
    #[inline(never)]
    fn look_again<'a, G: Goal<'a>>(&'a self, glanced: &Parts, goal: G, error: Error) -> Result<G::Output> {
        let late = glanced.with_late_prefix();
        let parts = late.as_ref().unwrap_or(glanced);
        let has_punctuation = parts.has_punctuation();
        let first = if has_punctuation && parts.whole.iter().any(|byte| b", \t\n".contains(byte)) {
            Cause::SeveralEvents.into()
        } else if let Some(prefix) = late.and_then(|late| late.prefix) {
            Cause::UnknownPmu.at(parts.place(prefix))
        } else {
            error
        };
        if has_punctuation {
            second::read_punctuated(self, parts, goal, first)
        } else {
            second::read(self, parts, goal, first)
        }
    }

    #[inline(always)]
    fn first_reading<'a, G: Goal<'a>>(&'a self, parts: &Parts, goal: G) -> Result<G::Output> {
        let found = self.libpfm4_event(self.prefixed(parts)?, parts);
        let (event, raw_code) = found.ok_or_else(|| Cause::UnknownEvent.at(parts.place(parts.name)))?;
        attempt_inline(event, raw_code, parts, parts.name.len(), Grammar::Libpfm4, goal)
    }

    #[inline(always)]
    fn prefixed(&self, parts: &Parts) -> Result<Option<Pmu<'_>>> {
        parts.prefix.map(|name| self.named(name).ok_or_else(|| Cause::UnknownPmu.at(parts.place(name)))).transpose()
    }

    /// The event that the first reading takes the name for, and the number in a name such as `r1a8`.
    #[inline(always)]
    fn libpfm4_event<'a>(&'a self, pmu: Option<Pmu<'a>>, parts: &Parts) -> Option<(Event<'a>, u64)> {
        let Parts { name, hash, .. } = *parts;
        let in_tables = match pmu {
            Some(pmu) if pmu.encoder() == libpfm_tables::Encoder::PerfRaw => {
                return Some((pmu.event_at(0)?, raw_code(name)?));
            }
            Some(pmu) => pmu.event_named(name, hash, Vocabulary::First),
            None => self.first_named(name, hash),
        };
        if let Some(event) = in_tables {
            return Some((event, 0));
        }
        let top_down = self.perf().filter(|perf| pmu.is_none_or(|pmu| pmu.id() == perf.id())).and_then(|perf| {
            perf.event_at(perf.instance.end() + self.kernel_events.top_down_position(self, name, hash)?)
        });
        let raw =
            || raw_code(name).filter(|_| pmu.is_none()).and_then(|code| Some((self.perf_raw()?.event_at(0)?, code)));
        top_down.map(|event| (event, 0)).or_else(raw)
    }
}

/// The number in `r1a8` or `r0x1a8`.
#[inline]
pub(crate) fn raw_code(name: &[u8]) -> Option<u64> {
    match name {
        [b'r', b'0', b'x' | b'X', digits @ ..] | [b'r', digits @ ..] => unsigned(digits, 16),
        _ => None,
    }
}

/// Takes the first `name_length` bytes of the body for `event`, and the rest for its attributes.
#[inline(never)]
fn attempt<'a, G: Goal<'a>>(
    event: Event<'a>,
    raw_code: u64,
    parts: &Parts,
    name_length: usize,
    grammar: Grammar,
    goal: G,
) -> Result<G::Output> {
    attempt_inline(event, raw_code, parts, name_length, grammar, goal)
}

/// The first reading has a copy of its own, from which the wider grammar drops out.
#[inline(always)]
fn attempt_inline<'a, G: Goal<'a>>(
    event: Event<'a>,
    raw_code: u64,
    parts: &Parts,
    name_length: usize,
    grammar: Grammar,
    goal: G,
) -> Result<G::Output> {
    let (name, attributes) = parts.body.split_at(name_length);
    let mut request = Request::new(event, goal.layer());
    if let Some(alias) = event.alias_of() {
        let (target, supplied) = split_name(alias.as_bytes());
        let target = event.pmu.event_named(target, NameHash::of(target), Vocabulary::First);
        request.event = target.ok_or_else(|| Cause::UnknownEvent.at(parts.place(name)))?;
        request.read_alias(supplied, parts.place(name)).map_err(|error| error.in_event(request.event))?;
    }
    let result = request.read(attributes, parts.whole, grammar).and_then(|()| goal.named(&request, raw_code));
    result.map_err(|error| error.in_event(request.event))
}
