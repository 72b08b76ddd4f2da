//! The counters that a vendor lists for an x86 event.

use libpfm_tables::CounterSet;
use rustc_hash::FxHashMap;

use crate::event::Event;
use crate::record::Record;

/// Intel numbers the fixed counters from here.
const FIRST_FIXED_COUNTER: u32 = 32;
/// A box has at least two counters, even where each of its events needs the first.
const FEWEST: u64 = 0b11;

/// The general counters in a field such as `Counter`.
pub fn listed(record: &Record, key: &str) -> CounterSet {
    let numbers = record.text(key).unwrap_or("").split(',').filter_map(|number| number.trim().parse::<u32>().ok());
    CounterSet::new(numbers.filter(|number| *number < FIRST_FIXED_COUNTER).fold(0, |all, number| all | 1 << number), 0)
}

/// Those without SMT, where they differ. The check leaves out the counters that a host lacks.
pub fn widest(record: &Record) -> CounterSet {
    Some(listed(record, "CounterHTOff")).filter(|set| !set.is_empty()).unwrap_or_else(|| listed(record, "Counter"))
}

/// How many counters a unit must have for this set.
pub fn count_for(set: CounterSet) -> u32 {
    u64::BITS - set.general().leading_zeros()
}

/// Forgets each list that names every counter of its unit. `events` are all that one source has for a processor.
pub fn drop_full_lists(events: &mut [Event]) {
    let mut all = FxHashMap::default();
    for event in events.iter() {
        *all.entry(event.unit.clone()).or_insert(FEWEST) |= (1 << count_for(event.row.counters)) - 1;
    }
    for event in events.iter_mut().filter(|event| event.row.counters.general() == all[&event.unit]) {
        event.row.counters = CounterSet::NONE;
    }
}
