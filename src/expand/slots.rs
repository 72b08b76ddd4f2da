//! Intel's big cores read the top-down metrics from a register beside the slots counter. So Linux takes them only in
//! a group that `slots` leads.

use super::counter::Counter;
use super::units::Placed;
use crate::attr::{PerfAttr, TYPE_RAW};
use crate::error::Result;
use crate::memory::Memory;
use crate::pmu::PmuSet;
use crate::read;
use crate::syntax::EventSpec;

/// The event select and the umask.
const CODE: u64 = 0xffff;
const SLOTS: u64 = 0x400;

/// The big cores are those of type 4.
fn code(counter: &Counter) -> Option<u64> {
    let attr = counter.encoding.attr();
    (attr.type_ == TYPE_RAW).then_some(attr.config & CODE)
}

fn is_slots(counter: &Counter) -> bool {
    code(counter) == Some(SLOTS)
}

/// Event 0 with a umask from 0x80 to 0x87.
fn is_metric(counter: &Counter) -> bool {
    code(counter).is_some_and(|code| code & !0x700 == 0x8000)
}

/// Puts `slots` at the head of each group with a metric: the group's own, or else an added one.
pub(crate) fn lead_by_slots<'a>(pmus: &'a PmuSet, mut counters: Vec<Counter<'a>>) -> Result<Vec<Counter<'a>>> {
    if !counters.iter().any(is_metric) {
        return Ok(counters);
    }
    let Some(device) = pmus.kernel().device_of_type(TYPE_RAW)? else { return Ok(counters) };
    if device.event(b"slots")?.is_none() {
        return Ok(counters);
    }
    let memory = pmus.memory();
    gather_loose(&mut counters, memory)?;
    // For each group, by the place of its first member: whether it has a metric, and where its `slots` is.
    let mut groups = memory.collect(counters.iter().map(|_| (false, None)))?;
    for (place, counter) in counters.iter().enumerate() {
        let (has_metric, slots) = &mut groups[counter.leader];
        *has_metric |= is_metric(counter);
        *slots = slots.or(is_slots(counter).then_some(place));
    }
    let (mut led, mut new_leaders) = (Vec::new(), memory.collect(counters.iter().map(|_| 0))?);
    for (place, counter) in counters.iter().enumerate() {
        let (has_metric, slots) = groups[counter.leader];
        if counter.leader == place {
            new_leaders[place] = led.len();
        }
        let leader = new_leaders[counter.leader];
        if !has_metric {
            memory.push(&mut led, Counter { leader, ..counter.clone() })?;
            continue;
        }
        if counter.leader == place {
            let head = match slots {
                Some(slots) => counters[slots].clone(),
                None => {
                    let metric = counters[place..].iter().find(|it| it.leader == place && is_metric(it));
                    let metric = metric.unwrap_or(counter);
                    let slots = read::encode_plainly(pmus, &EventSpec::parse(b"slots")?)?;
                    let encoding = slots.counting_beside(&metric.encoding, TYPE_RAW, SLOTS);
                    let placed = Placed { encoding, device: Some(device).filter(|_| metric.device.is_some()) };
                    let added = Counter::new("slots", counter.position, leader, placed)?;
                    Counter { is_added: true, scale: 0.0, unit: None, ..added }
                }
            };
            let (first, own) = (counter.encoding.attr(), head.encoding.attr());
            let (pinned, exclusive) = (first.pinned | own.pinned, first.exclusive | own.exclusive);
            memory.push(&mut led, scheduled(head, leader, pinned, exclusive))?;
        }
        if slots != Some(place) {
            memory.push(&mut led, scheduled(counter.clone(), leader, false, false))?;
        }
    }
    Ok(led)
}

/// The kernel takes `pinned` and `exclusive` only from a leader.
fn scheduled(counter: Counter, leader: usize, pinned: bool, exclusive: bool) -> Counter {
    let attr = PerfAttr { pinned, exclusive, ..*counter.encoding.attr() };
    Counter { leader, encoding: counter.encoding.with_attr(attr), ..counter }
}

/// Makes one group of the metrics and `slots` that stand alone and have no modifiers. There is one slots counter, so
/// separate groups would have to take turns. A repeated event stays alone, since a group may have each only once.
fn gather_loose(counters: &mut [Counter], memory: Memory) -> Result<()> {
    let mut sizes = memory.collect(counters.iter().map(|_| 0_usize))?;
    counters.iter().for_each(|counter| sizes[counter.leader] += 1);
    let (mut first, mut codes) = (None, Vec::new());
    for (place, counter) in counters.iter_mut().enumerate() {
        let is_loose = sizes[place] == 1 && !counter.encoding.configuration().has_settings;
        if is_loose && (is_metric(counter) || is_slots(counter)) && !codes.contains(&code(counter)) {
            codes.push(code(counter));
            counter.leader = *first.get_or_insert(place);
        }
    }
    Ok(())
}
