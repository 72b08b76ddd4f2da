//! Checks lists of events by the rules of Linux's drivers.

use crate::attr::{Levels, PerfAttr, TYPE_TRACEPOINT};
use crate::driver::{Check, Checker, Verdict, check_harts, check_levels};
use crate::encode::Encoding;
use crate::error::{Cause, Error, Fault, Result};
use crate::expand::{self, Counter};
use crate::explain::explain;
use crate::pmu::PmuSet;

/// One counter of a list with its verdict, or an event of the list that gives no counter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckedEvent<'a> {
    /// The event as it was written, or the label that its `name=` gave.
    pub name: String,
    /// None if the string does not encode. Its `leader` counts only the entries that have a counter.
    pub counter: Option<Counter<'a>>,
    /// What Linux would do with it.
    pub check: Check,
}

/// A check for each attr of a group that the caller made.
pub(crate) fn group(pmus: &PmuSet, attrs: &[PerfAttr]) -> Result<Vec<Check>> {
    let (kernel, mut checks) = (pmus.kernel(), Checker::new(pmus).check(attrs)?);
    for (attr, check) in attrs.iter().zip(&mut checks) {
        check_harts(pmus, attr, None, check);
        if attr.type_ == TYPE_TRACEPOINT && !kernel.tracefs()?.has_id(kernel.host(), attr.config)? {
            check.find(Verdict::Unknown, "tracefs shows no tracepoint with this id, or cannot be read");
        }
    }
    Ok(checks)
}

/// The check of one encoding outside any group.
pub(crate) fn encoding(pmus: &PmuSet, encoding: &Encoding) -> Result<Check> {
    let mut check = Checker::new(pmus).check(&[*encoding.attr()])?.remove(0);
    check_harts(pmus, encoding.attr(), Some(encoding), &mut check);
    check_levels(encoding, &mut check);
    Ok(check)
}

/// A check for each counter, in their order.
pub(crate) fn counters(pmus: &PmuSet, counters: &[Counter]) -> Result<Vec<Check>> {
    let (memory, mut checker, mut checks) = (pmus.memory(), Checker::new(pmus), Vec::new());
    let mut places = memory.collect(0..counters.len())?;
    places.sort_unstable_by_key(|&place| (counters[place].leader, place));
    for group in places.chunk_by(|&a, &b| counters[a].leader == counters[b].leader) {
        let attrs = memory.collect(group.iter().map(|&place| *counters[place].encoding.attr()))?;
        for (&place, mut check) in group.iter().zip(checker.check(&attrs)?) {
            let encoding = &counters[place].encoding;
            check_harts(pmus, encoding.attr(), Some(encoding), &mut check);
            check_levels(encoding, &mut check);
            memory.push(&mut checks, (place, check))?;
        }
    }
    checks.sort_unstable_by_key(|(place, _)| *place);
    memory.collect(checks.into_iter().map(|(_, check)| check))
}

/// An event of a list that gives no counter.
pub(crate) struct Failure {
    /// That of the next event that encodes.
    pub position: usize,
    pub name: String,
    pub reason: String,
    pub cause: Cause,
}

/// The counters of a list, without added leaders, and the events that give none. A list that cannot be cut up is one such.
pub(crate) fn expand_the_rest<'a>(
    pmus: &'a PmuSet,
    list: &[u8],
    levels: Levels,
) -> Result<(Vec<Counter<'a>>, Vec<Failure>)> {
    let failure = |text: &[u8], position, fault: Fault| {
        let reason = explain(pmus, text, &Error::from(fault)).to_string();
        Failure { position, name: String::from_utf8_lossy(text).into_owned(), reason, cause: fault.cause() }
    };
    let (mut failures, memory) = (Vec::new(), pmus.memory());
    let expanded = expand::event_list_but(pmus, list, levels, |text, position, fault| {
        if fault.is_transient() {
            return Err(fault);
        }
        memory.push(&mut failures, failure(text.bytes, position, fault))
    });
    match expanded {
        Err(fault) if !fault.is_transient() => Ok((Vec::new(), vec![failure(list, 0, fault)])),
        other => Ok((other?, failures)),
    }
}

pub(crate) fn list<'a>(pmus: &'a PmuSet, list: &[u8], levels: Levels) -> Result<Vec<CheckedEvent<'a>>> {
    let refused =
        |it: Failure| CheckedEvent { name: it.name, counter: None, check: Check::new(Verdict::Refused, it.reason) };
    let (memory, (expanded, failures)) = (pmus.memory(), expand_the_rest(pmus, list, levels)?);
    let expanded = expand::lead_by_slots(pmus, expanded)?;
    let (checks, mut failures, mut all) = (counters(pmus, &expanded)?, failures.into_iter().peekable(), Vec::new());
    for (counter, check) in expanded.into_iter().zip(checks) {
        while let Some(failure) = failures.next_if(|failure| failure.position <= counter.position) {
            memory.push(&mut all, refused(failure))?;
        }
        memory.push(&mut all, CheckedEvent { name: counter.name.clone(), counter: Some(counter), check })?;
    }
    failures.try_for_each(|failure| memory.push(&mut all, refused(failure)))?;
    Ok(all)
}
