//! Which `exclude_` bits Linux takes for an event. libpfm4's idea of that is in the tables' `plm`, and may differ.

use super::handle::Pmu;
use crate::attr::{Levels, TYPE_BREAKPOINT, TYPE_SOFTWARE, TYPE_TRACEPOINT};

impl Pmu<'_> {
    /// Whether even libpfm4's form of string gets [`Self::driver_levels`].
    #[inline]
    pub(crate) fn follows_driver(self) -> bool {
        self.instance.follows_driver
    }

    /// The levels that Linux can leave out of a count of its events of this type.
    pub(crate) fn driver_levels(self, perf_type: u32) -> Levels {
        match perf_type {
            // No PMU's driver has a say in these.
            TYPE_SOFTWARE | TYPE_TRACEPOINT | TYPE_BREAKPOINT => {
                self.filterable_levels() | Levels::USER | Levels::KERNEL
            }
            _ => self.instance.driver_levels,
        }
    }
}
