//! Which events and umasks encode to their codes alone, with no further register, rule or alias.

use crate::source::{Detail, Event, Umask};
use crate::vocabulary::{EventFlags, UmaskFlags};

pub fn is_simple_event(event: &Event) -> bool {
    let harmless = EventFlags::PEBS
        | EventFlags::SOME_PEBS
        | EventFlags::SPECULATIVE
        | EventFlags::EXACT
        | EventFlags::UNLISTED
        | EventFlags::SIMPLE;
    harmless.contains(event.flags)
        && adds_nothing(&event.detail)
        && event.umasks.iter().all(|umask| umask.group == 0)
        && !has_bare_edge(event.code)
}

pub fn is_simple_umask(event: &Event, umask: &Umask) -> bool {
    let harmless =
        UmaskFlags::DEFAULT | UmaskFlags::IMPLIED | UmaskFlags::ALONE | UmaskFlags::PEBS | UmaskFlags::SIMPLE;
    harmless.contains(umask.flags) && adds_nothing(&umask.detail) && !has_bare_edge(event.code | umask.code << 8)
}

fn adds_nothing(detail: &Detail) -> bool {
    let Detail { alias, extra, select, requires, needs_group, locks: _, number: _, only: _ } = detail;
    alias.is_none() && *extra == [0; 3] && select.is_none() && requires.is_empty() && needs_group.is_none()
}

/// On Intel, an edge without a counter mask, which some PMUs refuse.
pub fn has_bare_edge(config: u64) -> bool {
    config & 0xff04_0000 == 0x4_0000
}
