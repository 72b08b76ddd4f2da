//! The counters that vendors list for their events. They lie apart from the events, since only the check reads them.

use std::collections::BTreeMap;

use crate::layout::{amd, intel, intel_uncore, x86};
use crate::rows::CounterListRow;
use crate::source::VendorName;
use crate::{Catalog, CounterSet, Encoder};

/// The bits of a config that tell which event it is, closed up. A box's extended umask is a filter.
fn selector(encoder: Encoder, config: u64) -> u64 {
    match encoder {
        Encoder::Intel => x86::EVENT.and(intel::UMASK).read(config),
        Encoder::IntelUncore => intel_uncore::EVENT.and(x86::UMASK).read(config),
        Encoder::Amd => amd::EVENT.and(x86::UMASK).read(config),
        _ => config,
    }
}

/// The rows for one table, by selector. Names that differ only in modifiers get the counters that all of them have.
pub fn compile(table: u16, encoder: Encoder, names: &[&VendorName]) -> impl Iterator<Item = CounterListRow> {
    let mut lists = BTreeMap::new();
    for name in names.iter().filter(|name| !name.counters.is_empty()) {
        *lists.entry(selector(encoder, name.config)).or_insert(u64::MAX) &= name.counters.general();
    }
    lists.into_iter().filter(|(_, general)| *general != 0).map(move |(selector, general)| CounterListRow {
        table: table.into(),
        selector: selector.into(),
        general: general.into(),
    })
}

impl Catalog {
    /// The general counters that the list behind `table` gives for the event with this config, if it limits them.
    pub fn vendors_counters(&self, table: u16, encoder: Encoder, config: u64) -> Option<CounterSet> {
        let wanted = (table, selector(encoder, config));
        let at = self.counter_lists.binary_search_by_key(&wanted, |row| (row.table.get(), row.selector.get())).ok()?;
        Some(CounterSet::new(self.counter_lists[at].general.get(), 0))
    }
}
