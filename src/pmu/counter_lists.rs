//! The counters that a vendor's list gives for an event.

use libpfm_tables::CounterSet;

use super::handle::Pmu;

impl Pmu<'_> {
    /// The general counters of the vendor's event with this `config`, whatever its modifiers, if its list limits them.
    pub(crate) fn vendors_counters(self, config: u64) -> Option<CounterSet> {
        let names = self.instance.segments.iter().find(|segment| segment.is_vendors)?;
        self.instance.catalog.vendors_counters(names.table, self.encoder(), config)
    }
}
