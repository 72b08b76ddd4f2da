//! The counters that a vendor lists for an x86 event.

use libpfm_tables::CounterSet;
use rustc_hash::FxHashMap;

use crate::event::Event;

/// Intel numbers the fixed counters from here.
const FIRST_FIXED_COUNTER: u32 = 32;
/// A box has at least two counters, even where each of its events needs the first.
const FEWEST: u64 = 0b11;

/// Whether a field such as `Counter` says `FIXED` or `Fixed counter 1`.
pub fn is_fixed(text: &str) -> bool {
    text.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("fixed"))
}

/// The general counters in such a field: `0,1,2,3`, or `0-3`.
pub fn parse(text: &str) -> Option<CounterSet> {
    let mut general = 0;
    for item in text.split(',').map(str::trim).filter(|item| !item.is_empty() && !is_fixed(item)) {
        let (low, high) = item.split_once('-').unwrap_or((item, item));
        let (low, high) = (low.trim().parse::<u32>().ok()?, high.trim().parse::<u32>().ok()?);
        if low > high || high >= u64::BITS {
            return None;
        }
        general = (low..=high.min(FIRST_FIXED_COUNTER - 1)).fold(general, |all, number| all | 1 << number);
    }
    Some(CounterSet::new(general, 0))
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
