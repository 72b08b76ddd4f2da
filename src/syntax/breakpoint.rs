//! perf's `mem:ADDRESS[/LENGTH][:rwx]`, which may go on with `/terms/` and with modifiers.

use super::terms::TermList;
use super::word::Word;
use crate::error::{Cause, Result};

pub(crate) struct Breakpoint<'t> {
    pub address: u64,
    pub length: Option<u64>,
    /// `bp_type`: 1 read, 2 write, 4 execute. 0 if the string names none.
    pub access: u32,
    pub rest: TermList<'t>,
}

impl<'t> Breakpoint<'t> {
    /// `None` unless `body` starts with `mem:`.
    pub fn parse(body: Word<'t>) -> Option<Result<Self>> {
        body.strip_prefix(b"mem:").map(Self::parse_fields)
    }

    fn parse_fields(fields: Word<'t>) -> Result<Self> {
        let malformed = || Cause::BadBreakpoint.at(fields.span());
        let next_field = |text: Word<'t>| text.split_before(|byte| byte == b'/' || byte == b':');

        let (address, mut rest) = next_field(fields);
        let address = address.number().ok_or_else(malformed)?;
        let mut length = None;
        if let [b'/', b'0'..=b'9', ..] = rest.bytes {
            let digits;
            (digits, rest) = next_field(rest.split_at(1).1);
            length = Some(digits.number().ok_or_else(malformed)?).filter(|length| *length != 0);
        }
        let mut access = 0;
        if let [b':', b'r' | b'w' | b'x', ..] = rest.bytes {
            let letters;
            (letters, rest) = next_field(rest.split_at(1).1);
            for letter in letters.bytes {
                let bit = b"rwx".iter().position(|known| known == letter).filter(|bit| access >> bit & 1 == 0);
                access |= 1 << bit.ok_or_else(malformed)?;
            }
        }
        let rest = match rest.strip_prefix(b"/") {
            Some(terms) => TermList::parse(terms)?,
            None => TermList { terms: Vec::new(), modifiers: rest },
        };
        Ok(Self { address, length, access, rest })
    }
}
