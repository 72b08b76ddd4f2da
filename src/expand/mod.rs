//! Lists such as `{cycles,instructions}:u,UNC_M_CAS_COUNT.RD`, with each event on every unit that it applies to.

mod counter;
mod groups;
mod slots;
mod units;

use crate::attr::{Layer, Levels, PerfAttr};
use crate::encode::Target;
use crate::error::{Cause, Result};
use crate::pmu::PmuSet;
use crate::resolve::tracepoints_matching;
use crate::syntax::{EventSpec, Word, split_list};
use crate::{read, topology};
pub use counter::Counter;
pub(crate) use counter::scale_of;
pub(crate) use slots::lead_by_slots;
use units::Placed;

/// Patterns multiply: `*:*` alone may be thousands of counters.
const MOST_COUNTERS: usize = 1 << 17;

pub(crate) fn event_list<'a>(pmus: &'a PmuSet, list: &[u8], levels: Levels) -> Result<Vec<Counter<'a>>> {
    let start = PerfAttr::default();
    let (mut counters, mut groups, mut position) = (Vec::new(), Vec::new(), 0);
    for member in split_list(list)? {
        let target =
            Target { group: member.modifiers, is_in_list: true, ..Target::new(Layer::PerfEventExt, levels, &start) };
        let events = events_of(pmus, member.text.bytes, &target).map_err(|error| error.within(member.text.span()))?;
        for (name, on_units) in events {
            for placed in on_units {
                counters.push(Counter::new(&name, position, counters.len(), placed)?);
                groups.push(member.group);
            }
            position += 1;
        }
        if counters.len() > MOST_COUNTERS {
            return Err(Cause::TooManyCounters.into());
        }
    }
    if groups.iter().any(Option::is_some) {
        let cores = topology::core_devices(pmus)?;
        groups::choose_leaders(&mut counters, &groups, cores.first().filter(|_| cores.len() == 1).map(|it| it.name()));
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
        return Ok(vec![(name, units::on_every_unit(pmus, &spec, target)?)]);
    }
    let mut events = Vec::new();
    for tracepoint in tracepoints {
        let encoding = read::encode_candidate(&tracepoint.candidate, target).map_err(|it| it.moved_to(whole.span()))?;
        events.push((tracepoint.name, vec![Placed { encoding, device: None }]));
    }
    Ok(events)
}
