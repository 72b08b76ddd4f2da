//! Lists such as `{cycles,instructions}:u,UNC_M_CAS_COUNT.RD`, with each event on every unit that it applies to.

mod counter;
mod groups;
mod slots;
mod units;

use crate::attr::{Layer, Levels, PerfAttr};
use crate::encode::Target;
use crate::error::{Cause, ErrorKind, Fault, Result, unless_refused};
use crate::pmu::PmuSet;
use crate::resolve::tracepoints_matching;
use crate::syntax::{EventSpec, Word, split_list};
use crate::{read, topology};
pub use counter::Counter;
pub(crate) use counter::{JOULES, scale_of};
pub(crate) use slots::lead_by_slots;
use units::Placed;

/// Patterns multiply: `*:*` alone may be thousands of counters.
pub(crate) const MOST_COUNTERS: usize = 1 << 17;

pub(crate) fn event_list<'a>(pmus: &'a PmuSet, list: &[u8], levels: Levels) -> Result<Vec<Counter<'a>>> {
    event_list_but(pmus, list, levels, |text, _, fault| Err(fault.within(text.span())))
}

/// Leaves out each member that does not encode, unless `on_failure` fails. That gets the member's text, the position
/// that the next event will have, and the fault.
pub(crate) fn event_list_but<'a>(
    pmus: &'a PmuSet,
    list: &[u8],
    levels: Levels,
    mut on_failure: impl FnMut(Word, usize, Fault) -> Result<()>,
) -> Result<Vec<Counter<'a>>> {
    let (start, memory) = (PerfAttr::default(), pmus.memory());
    let (mut counters, mut position) = (Vec::new(), 0);
    for member in split_list(list)? {
        let target =
            Target { group: member.modifiers, is_in_list: true, ..Target::new(Layer::PerfEventExt, levels, &start) };
        let events = events_of(pmus, member.text.bytes, &target)
            .or_else(|fault| on_failure(member.text, position, fault).map(|()| Vec::new()))?;
        for (name, on_units) in events {
            for placed in on_units {
                let counter = Counter::new(&name, position, counters.len(), placed)?;
                memory.push(
                    &mut counters,
                    Counter { group: member.group, is_weak: member.modifiers.has(b'W'), ..counter },
                )?;
            }
            position += 1;
        }
        if counters.len() > MOST_COUNTERS {
            return Err(Cause::TooManyCounters.into());
        }
    }
    if counters.iter().any(|counter| counter.group.is_some()) {
        let cores = topology::core_devices(pmus)?;
        groups::choose_leaders(&mut counters, cores.first().filter(|_| cores.len() == 1).map(|it| it.name()));
    }
    Ok(counters)
}

/// The event that one member of a list names, or each tracepoint that it matches: its name, and its counters.
fn events_of<'a>(pmus: &'a PmuSet, text: &[u8], target: &Target) -> Result<Vec<(String, Vec<Placed<'a>>)>> {
    let (spec, whole) = (EventSpec::parse(text)?, Word::new(text));
    let tracepoints = tracepoints_matching(pmus, whole)?;
    if tracepoints.is_empty() {
        let label = spec.slashed().and_then(|slashed| slashed.rest.ok()?.label());
        let name = label.map_or_else(|| spec.to_string(), str::to_owned);
        return Ok(vec![(name, with_levels(pmus, &spec, target)?)]);
    }
    let (mut events, memory) = (Vec::new(), pmus.memory());
    for tracepoint in tracepoints {
        let encoding = read::encode_candidate(&tracepoint.candidate, target).map_err(|it| it.moved_to(whole.span()))?;
        memory.push(&mut events, (tracepoint.name, vec![Placed { encoding, device: None }]))?;
    }
    Ok(events)
}

/// libpfm4's generic events take no modifier for a level that it believes the core cannot filter. Where Linux can,
/// the closing letters are read as perf's.
fn with_levels<'a>(pmus: &'a PmuSet, spec: &EventSpec, target: &Target) -> Result<Vec<Placed<'a>>> {
    let (first, (event, letters)) = (units::on_every_unit(pmus, spec, target), spec.split_off_levels());
    if letters.is_empty() || !first.as_ref().is_err_and(|fault| fault.kind() == ErrorKind::Attribute) {
        return first;
    }
    let again = || {
        let mut new_letters = letters.bytes.chunks(1).filter(|letter| !target.group.has(letter[0]));
        let group = new_letters.try_fold(target.group, |group, letter| group.with(Word::new(letter)))?;
        units::on_every_unit(pmus, &EventSpec::parse(event.bytes)?, &Target { group, ..*target })
    };
    let filters = |Placed { encoding, .. }: &Placed| {
        let pmu = encoding.event().pmu();
        let levels = pmu.driver_levels(encoding.attr().type_);
        pmu.is_generic() && levels.contains(Levels::default()) && levels != pmu.filterable_levels()
    };
    unless_refused(again())?.filter(|placed| placed.iter().all(filters)).map_or(first, Ok)
}
