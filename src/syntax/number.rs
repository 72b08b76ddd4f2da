//! Numbers and booleans as libpfm4 reads them.

use super::word::Word;
use crate::error::{Cause, Result, Span};

/// The value of a modifier that is written `name=value`, or 1 for a boolean's bare name. Errors point at `span`.
#[inline(always)]
pub(crate) fn modifier_value(value: Option<Word>, is_integer: bool, span: Span) -> Result<u64> {
    let value = value.map(|value| value.bytes);
    match is_integer {
        true => value.and_then(integer).ok_or_else(|| Cause::BadInteger.at(span)),
        false => boolean(value.unwrap_or(b"1")).ok_or_else(|| Cause::BadBoolean.at(span)),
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

pub(crate) fn unsigned(digits: &[u8], radix: u32) -> Option<u64> {
    let append = |value: u64, &digit: &u8| {
        value.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    };
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())
}

#[inline]
fn boolean(text: &[u8]) -> Option<u64> {
    match text {
        [b'1' | b'y' | b'Y' | b't' | b'T'] => Some(1),
        [b'0' | b'n' | b'N' | b'f' | b'F'] => Some(0),
        _ => None,
    }
}

/// As C's `strtoull` with base 0 reads it, except that overflow is an error. It stays a call, since most
/// values are booleans.
#[inline(never)]
fn integer(text: &[u8]) -> Option<u64> {
    // `strtoull` skips white space. Blanks, tabs and newlines never get here, because they part events.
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
