//! The counters that a vendor's list gives for an event.

use libpfm_tables::CounterSet;

use super::handle::Pmu;

impl Pmu<'_> {
    /// Those of the vendor's event with this `config`, if its list says.
    pub(crate) fn vendors_counters(self, _config: u64) -> Option<CounterSet> {
        None
    }
}
