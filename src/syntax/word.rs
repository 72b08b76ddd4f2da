//! A piece of an event string that remembers where it stood.

use libpfm_tables::parse_number;

use super::byte_set::ByteSet;
use crate::error::Span;

static NAME_ENDS: ByteSet = ByteSet::of(b":.");

/// Bytes of an event string. They need not be UTF-8, because C passes anything.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Word<'t> {
    pub bytes: &'t [u8],
    start: usize,
}

impl<'t> Word<'t> {
    /// A whole string, of at most 65,535 bytes.
    #[inline]
    pub fn new(bytes: &'t [u8]) -> Self {
        Self { bytes, start: 0 }
    }

    #[inline]
    pub fn span(self) -> Span {
        Span { start: self.start as u16, len: self.bytes.len() as u16 }
    }

    #[inline]
    pub fn len(self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.bytes.is_empty()
    }

    #[inline]
    pub fn first(self) -> Option<u8> {
        self.bytes.first().copied()
    }

    pub fn as_str(self) -> Option<&'t str> {
        str::from_utf8(self.bytes).ok()
    }

    /// Its value, if it is a decimal or hexadecimal number.
    pub fn number(self) -> Option<u64> {
        parse_number(self.as_str()?)
    }

    #[inline]
    pub fn split_at(self, at: usize) -> (Self, Self) {
        let (before, after) = self.bytes.split_at(at);
        (Self { bytes: before, ..self }, Self { bytes: after, start: self.start + at })
    }

    /// Splits before the first delimiter, or at the end.
    #[inline]
    pub fn split_before(self, is_delimiter: impl Fn(u8) -> bool) -> (Self, Self) {
        self.split_at(self.bytes.iter().position(|&byte| is_delimiter(byte)).unwrap_or(self.len()))
    }

    /// Splits before the first colon, or at the end.
    #[inline]
    pub fn split_before_colon(self) -> (Self, Self) {
        self.split_before(|byte| byte == b':')
    }

    /// Splits before the first `:` or `.`, which libpfm4 takes alike.
    #[inline]
    pub fn split_name(self) -> (Self, Self) {
        self.split_name_from(0)
    }

    /// As [`Self::split_name`], where the name is known to have at least `length` bytes.
    #[inline]
    pub fn split_name_from(self, length: usize) -> (Self, Self) {
        self.split_at(NAME_ENDS.find(self.bytes, length))
    }

    /// Splits before the first `wanted` that is not within single quotes.
    pub fn split_before_unquoted(self, wanted: u8) -> (Self, Self) {
        let mut is_quoted = false;
        let found = self.bytes.iter().position(|&byte| {
            is_quoted ^= byte == b'\'';
            byte == wanted && !is_quoted
        });
        self.split_at(found.unwrap_or(self.len()))
    }

    /// `name=value` as its name and its value, if it has one.
    #[inline]
    pub fn split_value(self) -> (Self, Option<Self>) {
        let (name, rest) = self.split_before(|byte| byte == b'=');
        (name, rest.after_delimiter())
    }

    /// What follows its first byte, if it has one.
    #[inline]
    pub fn after_delimiter(self) -> Option<Self> {
        (!self.is_empty()).then(|| self.split_at(1).1)
    }

    pub fn strip_prefix(self, prefix: &[u8]) -> Option<Self> {
        self.bytes.starts_with(prefix).then(|| self.split_at(prefix.len()).1)
    }

    pub fn trim(self) -> Self {
        let rest = self.split_before(|byte| !byte.is_ascii_whitespace()).1;
        rest.split_at(rest.bytes.trim_ascii_end().len()).0
    }

    /// The words between its colons. There is always a first one.
    pub fn between_colons(self) -> impl Iterator<Item = Self> {
        let mut rest = Some(self);
        std::iter::from_fn(move || {
            let (word, after) = rest?.split_before_colon();
            rest = after.after_delimiter();
            Some(word)
        })
    }
}
