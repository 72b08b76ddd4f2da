//! One event as it was written: `[PMU::]NAME[:ATTRIBUTE...]`, or perf's `HEAD/TERMS/MODIFIERS`.

use std::fmt;

use super::byte_set::ByteSet;
use super::terms::TermList;
use super::word::Word;
use crate::error::{Cause, Result};

const LONGEST_STRING: usize = 4096;

static DELIMITERS: ByteSet = ByteSet::of(b":./, \t\n");

/// An event string, cut at its first `::` and at the end of its name.
///
/// Whether `A.B` is one name or a name and a umask, and what `:e` means, is for the tables to say.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EventSpec<'t> {
    text: Word<'t>,
    pub pmu: Option<Word<'t>>,
    /// All that follows the PMU.
    pub body: Word<'t>,
    name_length: usize,
    dotted_length: usize,
    /// The length of the word after the name, up to the next delimiter.
    pub first_attribute_length: usize,
    pub has_slash: bool,
    /// Whether there is a comma or white space, which in libpfm4 part events.
    pub has_separator: bool,
}

/// A string with slashes.
pub(crate) struct Slashed<'t> {
    /// What stands before the first slash: a device, or an event.
    pub head: EventSpec<'t>,
    /// An unknown head is reported first, so a mistake in the rest waits here.
    pub rest: Result<TermList<'t>>,
}

impl<'t> EventSpec<'t> {
    #[inline(always)]
    pub fn parse(text: &'t [u8]) -> Result<Self> {
        if text.len() > LONGEST_STRING { Err(Cause::TooLong.into()) } else { Ok(Self::of(Word::new(text))) }
    }

    #[inline(always)]
    fn of(text: Word<'t>) -> Self {
        let (mut has_slash, mut has_separator, mut first_attribute_length) = (false, false, 0);
        let (mut body_start, mut name_end, mut dotted_end) = (0, usize::MAX, usize::MAX);
        let mut at = DELIMITERS.find(text.bytes, 0);
        while let Some(delimiter) = text.bytes.get(at) {
            match delimiter {
                b':' if body_start == 0 && text.bytes.get(at + 1) == Some(&b':') => {
                    at += 1;
                    (body_start, name_end, dotted_end) = (at + 1, usize::MAX, usize::MAX);
                }
                b':' => (name_end, dotted_end) = (name_end.min(at), dotted_end.min(at)),
                b'.' => name_end = name_end.min(at),
                b'/' => has_slash = true,
                _ => has_separator = true,
            }
            let next = DELIMITERS.find(text.bytes, at + 1);
            if at == name_end {
                first_attribute_length = next - (at + 1);
            }
            at = next;
        }
        let [name_length, dotted_length] = [name_end, dotted_end].map(|end| end.min(text.len()) - body_start);
        let pmu = body_start.checked_sub("::".len()).map(|end| text.split_at(end).0);
        Self {
            text,
            pmu,
            body: text.split_at(body_start).1,
            name_length,
            dotted_length,
            first_attribute_length,
            has_slash,
            has_separator,
        }
    }

    /// The same event, as if `pmu::` stood before it. It must name no PMU of its own.
    pub fn on_pmu(self, pmu: &'t str) -> Self {
        Self { pmu: Some(Word::new(pmu.as_bytes())), ..self }
    }

    /// The body up to its first `:` or `.`.
    #[inline]
    pub fn name(&self) -> Word<'t> {
        self.body.split_at(self.name_length).0
    }

    /// The body up to its first colon: the name, with the words that dots join to it.
    #[inline]
    pub fn dotted_name(&self) -> Word<'t> {
        self.body.split_at(self.dotted_length).0
    }

    /// The string as it was written.
    pub fn text(&self) -> Word<'t> {
        self.text
    }

    /// The string as a device's name or pattern, for the head of a string with slashes.
    pub fn as_device(&self) -> Option<&'t str> {
        self.body.as_str().filter(|_| self.pmu.is_none())
    }

    /// The string in perf's form, if it has a slash.
    pub fn slashed(&self) -> Option<Slashed<'t>> {
        let (head, rest) = self.text.split_before(|byte| byte == b'/');
        let is_pmu_imposed = self.body.len() == self.text.len();
        let head = EventSpec::of(head);
        let head = if is_pmu_imposed { Self { pmu: self.pmu, ..head } } else { head };
        Some(Slashed { head, rest: TermList::parse(rest.after_delimiter()?) })
    }

    /// The string without a closing `:uk` or the like, and those letters.
    pub fn split_off_levels(&self) -> (Word<'t>, Word<'t>) {
        let is_levels = |last: &Word| last.bytes.iter().all(|letter| b"ukhGH".contains(letter));
        match self.text.between_colons().skip(1).last().filter(is_levels) {
            Some(levels) => (self.text.split_at(self.text.len() - levels.len() - 1).0, levels),
            None => (self.text, Word::default()),
        }
    }

    /// The two numbers of perf's `TYPE:CONFIG`, and the modifiers that follow them.
    pub fn type_and_config(&self) -> Option<(u32, u64, Word<'t>)> {
        let (perf_type, rest) = self.body.split_before_colon();
        let (config, modifiers) = rest.after_delimiter()?.split_before_colon();
        Some((perf_type.number()?.try_into().ok()?, config.number()?, modifiers))
    }
}

impl fmt::Display for EventSpec<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(pmu) = self.pmu {
            write!(f, "{}::", String::from_utf8_lossy(pmu.bytes))?;
        }
        f.write_str(&String::from_utf8_lossy(self.body.bytes))
    }
}

/// Takes the numbers out of `A:M1:0x40`, as libpfm3 wrote umasks. Returns the other words, joined again, and the numbers.
pub(crate) fn split_off_numbers<'t>(spec: &EventSpec<'t>) -> (Vec<u8>, Vec<Word<'t>>) {
    let is_number = |word: &Word| word.span().start > spec.body.span().start && word.number().is_some();
    let (numbers, others): (Vec<_>, Vec<_>) = spec.text.between_colons().partition(is_number);
    (others.iter().map(|word| word.bytes).collect::<Vec<_>>().join(&b':'), numbers)
}

#[cfg(test)]
mod tests {
    use super::EventSpec;

    #[test]
    fn the_pmu_ends_at_the_first_double_colon() {
        let spec = EventSpec::parse(b"a.b:c::d.e:f::g").unwrap();
        let words = [spec.pmu.unwrap(), spec.name(), spec.dotted_name()];
        assert_eq!(words.map(|word| word.as_str().unwrap()), ["a.b:c", "d", "d.e"]);
        assert_eq!(words.map(|word| word.span().start), [0, 7, 7]);
    }

    #[test]
    fn a_pmu_that_is_put_before_it_reaches_the_head() {
        let spec = EventSpec::parse(b"A.B/cmask=1/u").unwrap().on_pmu("small");
        assert_eq!(spec.to_string(), "small::A.B/cmask=1/u");
        assert_eq!(spec.slashed().unwrap().head.to_string(), "small::A.B");
    }

    #[test]
    fn a_double_colon_between_slashes_names_no_pmu() {
        let slashed = EventSpec::parse(b"cpu/event=1,name='a::b'/").unwrap().slashed().unwrap();
        assert_eq!((slashed.head.to_string(), slashed.rest.unwrap().label()), ("cpu".to_owned(), Some("a::b")));
    }
}
