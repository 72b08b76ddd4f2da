//! Cuts an event string into its PMU, its event's name and the rest. It looks at eight bytes at a time.

use libpfm_tables::NameHash;

use crate::error::Place;

/// A string cut at its first `::` and at the end of its event's name.
#[derive(Clone, Copy)]
pub(crate) struct Parts<'t> {
    pub whole: &'t [u8],
    pub prefix: Option<&'t [u8]>,
    /// All that follows the prefix.
    pub body: &'t [u8],
    pub name: &'t [u8],
    pub hash: NameHash,
}

impl<'t> Parts<'t> {
    /// Sees a `::` only where it is the first delimiter. That is so in every string that libpfm4 accepts.
    #[inline(always)]
    pub fn at_a_glance(whole: &'t [u8]) -> Self {
        let (prefix, body, name) = match split_name(whole) {
            (prefix, [b':', b':', body @ ..]) => (Some(prefix), body, split_name(body).0),
            (name, _) => (None, whole, name),
        };
        Self::new(whole, prefix, body, name)
    }

    pub fn of(whole: &'t [u8]) -> Self {
        let glanced = Self::at_a_glance(whole);
        glanced.with_late_prefix().unwrap_or(glanced)
    }

    /// The right parts, if a glance missed a `::`.
    #[inline]
    pub fn with_late_prefix(&self) -> Option<Self> {
        let unseen = if self.prefix.is_none() { &self.whole[self.name.len()..] } else { &[] };
        let (prefix, rest) = self.whole.split_at(self.name.len() + unseen.windows(2).position(|pair| pair == b"::")?);
        Some(Self::new(self.whole, Some(prefix), &rest[2..], split_name(&rest[2..]).0))
    }

    #[inline(always)]
    fn new(whole: &'t [u8], prefix: Option<&'t [u8]>, body: &'t [u8], name: &'t [u8]) -> Self {
        Self { whole, prefix, body, name, hash: NameHash::of(name) }
    }

    /// The body up to its first colon: the name, with the words that dots join to it.
    #[inline]
    pub fn head(&self) -> &'t [u8] {
        let dotted = self.body[self.name.len()..].iter().take_while(|&&byte| byte != b':').count();
        &self.body[..self.name.len() + dotted]
    }

    /// The hash of `name`, which starts the body.
    #[inline]
    pub fn hash_of(&self, name: &[u8]) -> NameHash {
        if name.len() == self.name.len() { self.hash } else { NameHash::of(name) }
    }

    #[inline]
    pub fn has_underscore(&self) -> bool {
        first_marked(self.name, |word| bytes_equal(word, b'_')) < self.name.len()
    }

    /// Whether there is a slash, a comma, white space, or anything else that sorts before the bytes of names.
    #[inline]
    pub fn has_punctuation(&self) -> bool {
        first_marked(self.whole, |word| bytes_below(word, b'-') | bytes_equal(word, b'/')) < self.whole.len()
    }

    #[inline]
    pub fn place(&self, part: &[u8]) -> Place {
        Place::of(part, self.whole)
    }
}

/// Splits before the first `:` or `.`.
#[inline(always)]
pub(crate) fn split_name(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(first_marked(text, |word| bytes_equal(word, b':') | bytes_equal(word, b'.')))
}

const EACH_BYTE: u64 = u64::MAX / 0xff;

/// Sets the top bit of the first byte that is below `limit`, and perhaps of later bytes.
#[inline]
fn bytes_below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(EACH_BYTE * u64::from(limit)) & !word & (EACH_BYTE << 7)
}

#[inline]
fn bytes_equal(word: u64, byte: u8) -> u64 {
    bytes_below(word ^ (EACH_BYTE * u64::from(byte)), 1)
}

/// The position of the first byte that `mark` marks in its word, or the length.
#[inline(always)]
fn first_marked(text: &[u8], mark: impl Fn(u64) -> u64) -> usize {
    let within = |word: &[u8; 8]| {
        Some(mark(u64::from_le_bytes(*word)))
            .filter(|marks| *marks != 0)
            .map(|marks| marks.trailing_zeros() as usize / 8)
    };
    let Some(last) = text.last_chunk() else {
        return text.iter().position(|&byte| mark(byte.into()) & 0x80 != 0).unwrap_or(text.len());
    };
    for (index, word) in text.as_chunks().0.iter().enumerate() {
        if let Some(at) = within(word) {
            return index * 8 + at;
        }
    }
    // The last word overlaps bytes that are already known to be unmarked.
    within(last).map_or(text.len(), |at| text.len() - 8 + at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_classed_rightly_at_every_position() {
        for (length, byte) in (1..20).flat_map(|length| (0..=u8::MAX).map(move |byte| (length, byte))) {
            for at in 0..length {
                let mut text = vec![b'A'; length];
                text[at] = byte;
                assert_eq!(split_name(&text).0.len(), if b":.".contains(&byte) { at } else { length });
                assert_eq!(Parts::of(&text).has_punctuation(), byte < b'-' || byte == b'/');
            }
        }
    }

    #[test]
    fn the_prefix_ends_at_the_first_double_colon() {
        let parts = Parts::of(b"a.b:c::d.e:f::g");
        assert_eq!((parts.prefix, parts.name, parts.head()), (Some(&b"a.b:c"[..]), &b"d"[..], &b"d.e"[..]));
    }
}
