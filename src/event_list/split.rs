//! Cuts an event list at its commas and braces.

use std::ops::Range;

use crate::Result;
use crate::error::{Cause, Place};
use crate::perf_syntax::{Run, find_unquoted};

/// One event of a list.
pub(super) struct Member {
    pub range: Range<usize>,
    /// Counts groups and lone events alike.
    pub group: usize,
    pub is_grouped: bool,
    pub modifiers: Run,
}

pub(super) fn split(list: &[u8]) -> Result<Vec<Member>> {
    let bad = |at: usize| Cause::BadList.at(Place::of(&list[at.min(list.len())..(at + 1).min(list.len())], list));
    let trimmed = |range: Range<usize>| {
        let start = range.end - list[range.clone()].trim_ascii_start().len();
        start..start + list[range].trim_ascii().len()
    };
    let mut members = Vec::new();
    let mut at = 0;
    for group in 0.. {
        let mut end = event_end(list, at);
        let first = members.len();
        let is_grouped = list.get(end) == Some(&b'{');
        if !is_grouped {
            members.push(Member { range: trimmed(at..end), group, is_grouped, modifiers: Run::default() });
        } else {
            // What stands before the brace is the group's name, which perf only prints.
            while list.get(end) == Some(if members.len() == first { &b'{' } else { &b',' }) {
                (at, end) = (end + 1, event_end(list, end + 1));
                members.push(Member { range: trimmed(at..end), group, is_grouped, modifiers: Run::default() });
            }
            if list.get(end) != Some(&b'}') {
                return Err(bad(end));
            }
            (at, end) = (end + 1, event_end(list, end + 1));
            let mut modifiers = Run::default();
            match list[at..end].trim_ascii() {
                [] => {}
                [b':', word @ ..] => modifiers.read(word, Place::of(word, list))?,
                _ => return Err(bad(at)),
            }
            members[first..].iter_mut().for_each(|member| member.modifiers = modifiers.for_member());
            members[first].modifiers = modifiers;
        }
        if let Some(empty) = members[first..].iter().find(|member| member.range.is_empty()) {
            return Err(bad(empty.range.start));
        }
        match list.get(end) {
            None => break,
            Some(b',') => at = end + 1,
            Some(_) => return Err(bad(end)),
        }
    }
    Ok(members)
}

/// Where the event that starts at `start` ends. Commas between slashes belong to it.
fn event_end(list: &[u8], start: usize) -> usize {
    let is_breakpoint = list[start..].trim_ascii_start().starts_with(b"mem:");
    let mut at = start;
    while let Some(byte) = list.get(at).filter(|byte| !b",{}".contains(byte)) {
        at += 1;
        let is_length = is_breakpoint && list.get(at).is_some_and(u8::is_ascii_digit);
        if *byte == b'/' && !is_length {
            at += find_unquoted(&list[at..], b'/').map_or(list.len() - at, |closing| closing + 1);
        }
    }
    at
}
