//! Cuts an event list such as `{cycles,instructions}:u,page-faults` at its commas and braces.

use super::perf_modifiers::PerfModifiers;
use super::word::Word;
use crate::error::{Cause, Fault, Result};

/// Spans in errors are 16 bits wide.
const LONGEST_LIST: usize = u16::MAX as usize;

/// One event of a list.
pub(crate) struct ListMember<'t> {
    pub text: Word<'t>,
    /// The number of its `{group}`, if it is in one.
    pub group: Option<usize>,
    /// Those that follow its group.
    pub modifiers: PerfModifiers,
}

pub(crate) fn split_list(list: &[u8]) -> Result<Vec<ListMember<'_>>> {
    if list.len() > LONGEST_LIST {
        return Err(Cause::TooLongList.into());
    }
    let (mut members, mut rest) = (Vec::new(), Word::new(list));
    for group in 0.. {
        let (text, first) = (take_event(&mut rest), members.len());
        if rest.first() == Some(b'{') {
            // What stands before the brace is the group's name, which perf only prints.
            read_group(&mut rest, group, &mut members)?;
        } else {
            members.try_reserve(1)?;
            members.push(ListMember { text: text.trim(), group: None, modifiers: PerfModifiers::default() });
        }
        if let Some(empty) = members[first..].iter().find(|member| member.text.is_empty()) {
            return Err(unexpected(Word::new(list).split_at(empty.text.span().start.into()).1));
        }
        match rest.strip_prefix(b",") {
            Some(next) => rest = next,
            None if rest.is_empty() => break,
            None => return Err(unexpected(rest)),
        }
    }
    Ok(members)
}

/// Cuts a list of any length, at commas outside groups, into lists that [`split_list`] takes. Where it finds no such
/// comma, the last has all the rest.
pub(crate) fn short_lists(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(list);
    std::iter::from_fn(move || {
        let list = rest?;
        let comma = if list.len() > LONGEST_LIST { last_outer_comma(&list[..LONGEST_LIST]) } else { None };
        rest = comma.map(|at| &list[at + 1..]);
        Some(&list[..comma.unwrap_or(list.len())])
    })
}

fn last_outer_comma(list: &[u8]) -> Option<usize> {
    let (mut rest, mut is_in_group, mut last) = (Word::new(list), false, None);
    loop {
        take_event(&mut rest);
        match rest.first() {
            None => return last,
            Some(b',') if is_in_group => (),
            Some(b',') => last = Some(list.len() - rest.len()),
            Some(brace) => is_in_group = brace == b'{',
        }
        rest = rest.split_at(1).1;
    }
}

/// Reads `{event,event}:modifiers`.
fn read_group<'t>(rest: &mut Word<'t>, group: usize, members: &mut Vec<ListMember<'t>>) -> Result<()> {
    let mut events = Vec::new();
    while let Some(next) = rest.strip_prefix(if events.is_empty() { b"{" } else { b"," }) {
        *rest = next;
        events.try_reserve(1)?;
        events.push(take_event(rest).trim());
    }
    *rest = rest.strip_prefix(b"}").ok_or_else(|| unexpected(*rest))?;
    let after_brace = *rest;
    let suffix = take_event(rest).trim();
    let modifiers = match suffix.strip_prefix(b":") {
        Some(letters) => PerfModifiers::default().with(letters)?,
        None if suffix.is_empty() => PerfModifiers::default(),
        None => return Err(unexpected(after_brace)),
    };
    members.try_reserve(events.len())?;
    members.extend(events.into_iter().enumerate().map(|(position, text)| ListMember {
        text,
        group: Some(group),
        modifiers: if position == 0 { modifiers } else { modifiers.for_member() },
    }));
    Ok(())
}

/// Takes all up to the next comma or brace. Commas between slashes belong to the event.
fn take_event<'t>(list: &mut Word<'t>) -> Word<'t> {
    let is_breakpoint = list.trim().bytes.starts_with(b"mem:");
    let mut rest = *list;
    loop {
        rest = rest.split_before(|byte| b",{}/".contains(&byte)).1;
        let Some(after_slash) = rest.strip_prefix(b"/") else { break };
        let is_length = is_breakpoint && after_slash.first().is_some_and(|byte| byte.is_ascii_digit());
        let closing = || after_slash.split_before_unquoted(b'/').1;
        rest = if is_length { after_slash } else { closing().after_delimiter().unwrap_or_else(closing) };
    }
    let event = list.split_at(list.len() - rest.len()).0;
    *list = rest;
    event
}

/// Blames the first byte of `rest`.
fn unexpected(rest: Word) -> Fault {
    Cause::BadList.at(rest.split_at(rest.len().min(1)).0.span())
}
