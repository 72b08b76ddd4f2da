//! The look-ups by number that libpfm3 had.

use libpfm_tables::parse_number;

use crate::error::{Cause, Place};
use crate::perf_syntax::Literal;
use crate::resolve::request::{Request, Which};
use crate::resolve::{Goal, LONGEST_STRING, Parts};
use crate::{Attribute, Event, Layer, Pfm, Result};

impl Pfm {
    /// The listed events of the present PMUs whose [`Event::code`] is `code`, in search order.
    pub fn events_with_code(&self, code: u64) -> impl Iterator<Item = Event<'_>> {
        // Tracepoint subsystems have no code of their own, and listing them is slow.
        let events = self.pmus().flat_map(|pmu| {
            pmu.events().take_while(move |event| event.code() != 0 || event.position < pmu.instance.end())
        });
        events.filter(move |event| event.code() == code)
    }

    /// The event that a string names, and the positions of its umasks in [`Event::attributes`], in order.
    ///
    /// A number stands for the umask with that code, or else for those that add up to it. So `A:M1:M2`,
    /// `A:M1:0x40`, `A:0x1:0x40` and `A:0x41` give the same. Defaults are not filled in.
    pub fn find_with_umasks(&self, text: impl AsRef<[u8]>) -> Result<(Event<'_>, Vec<usize>)> {
        let text = text.as_ref();
        if text.len() > LONGEST_STRING {
            return Err(Cause::TooLong.into());
        }
        // Such a string has its own use for numbers: `4:0x1a8`, `mem:0x1000`.
        let first = self.resolve(text, Umasks);
        let parts = Parts::of(text);
        let is_number = |word: &&[u8]| parts.body.as_ptr() < word.as_ptr() && number(word).is_some();
        let words = || text.split(|&byte| byte == b':');
        let named = words().filter(|word| !is_number(word)).collect::<Vec<_>>().join(&b':');
        let Ok((event, mut umasks)) = self.resolve(&named, Umasks) else { return first };
        for word in words().filter(is_number) {
            let by_name_or_code = event.find_umask(word).map(|umask| vec![umask]);
            let sum = by_name_or_code.or_else(|| umasks_adding_up_to(event, number(word)?));
            umasks.extend(sum.ok_or_else(|| Cause::UnknownAttribute.at(Place::of(word, text)).in_event(event))?);
        }
        umasks.sort_unstable();
        umasks.dedup();
        Ok((event, umasks))
    }
}

fn number(word: &[u8]) -> Option<u64> {
    parse_number(str::from_utf8(word).ok()?)
}

impl<'a> Event<'a> {
    /// The position in [`Self::attributes`] of the umask with this name, or with exactly this number as its code.
    pub fn find_umask(self, name_or_number: impl AsRef<[u8]>) -> Option<usize> {
        let text = name_or_number.as_ref();
        let by_name = self.umasks().position(|umask| umask.name().as_bytes().eq_ignore_ascii_case(text));
        by_name.or_else(|| {
            let code = number(text)?;
            let with_code = self.umasks().enumerate().filter(|(_, umask)| umask.code() == code);
            with_code.min_by_key(|(_, umask)| umask.alias_of().is_some()).map(|(position, _)| position)
        })
    }

    pub(crate) fn umasks(self) -> impl Iterator<Item = Attribute<'a>> {
        self.attributes(Layer::Raw).take(self.named_umask_rows().len())
    }
}

/// The smallest umasks whose codes together are `mask`.
pub(crate) fn umasks_adding_up_to(event: Event, mask: u64) -> Option<Vec<usize>> {
    let fits = |(_, umask): &(usize, Attribute)| umask.code() & !mask == 0 && umask.alias_of().is_none();
    let mut candidates: Vec<_> = event.umasks().enumerate().filter(fits).collect();
    candidates.sort_by_key(|(_, umask)| umask.code().count_ones());
    let mut left = mask;
    candidates.retain(|(_, umask)| {
        let adds = left & umask.code() != 0;
        left &= !umask.code();
        adds
    });
    (left == 0 && mask != 0).then(|| candidates.into_iter().map(|(position, _)| position).collect())
}

#[derive(Clone, Copy)]
struct Umasks;

impl<'a> Goal<'a> for Umasks {
    type Output = (Event<'a>, Vec<usize>);

    fn layer(self) -> Layer {
        Layer::Raw
    }

    fn named(self, request: &Request<'a>, _: u64) -> Result<Self::Output> {
        let position = |which| if let Which::Umask(position) = which { Some(usize::from(position)) } else { None };
        Ok((request.event, request.items.iter().filter_map(|item| position(item.which)).collect()))
    }

    fn literal(self, literal: &Literal<'a>, _: &[u8]) -> Result<Self::Output> {
        Ok((literal.event, Vec::new()))
    }
}
