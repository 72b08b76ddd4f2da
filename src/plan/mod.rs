//! The fewest runs in which events and metrics are counted with no multiplexing.
//!
//! It is a pure function of the host's rules: nothing is opened. A request goes through these steps:
//!
//! ```text
//! wanted -> counters -> items -> bundles -> solve -> a run for each bundle -> assemble -> Plan
//! ```

mod assemble;
mod bound;
mod bundles;
mod colouring;
mod exchange;
mod items;
mod notes;
mod packing;
mod problem;
mod request;
mod result;
mod sets;
mod solve;
mod spread;
mod wanted;

pub use request::PlanRequest;
pub use result::{Plan, PlannedCounter, PlannedEvent, PlannedMetric, Run};

use bundles::Bundles;
use items::Items;

use crate::error::Result;
use crate::memory::require_room;
use crate::pmu::PmuSet;

/// More than the steps after the expansion take for each counter. Not all of them can stop half-way.
const BYTES_FOR_A_COUNTER: usize = 4096;

pub(crate) fn plan<'a>(pmus: &'a PmuSet, request: &PlanRequest) -> Result<Plan<'a>> {
    let watchdog = request.watchdog.or_else(|| pmus.kernel().host().has_nmi_watchdog());
    let (memory, mut lists) = (pmus.memory(), wanted::expand(pmus, request)?);
    require_room(
        lists.iter().map(|list| list.counters.len() + list.events.len()).sum::<usize>() * BYTES_FOR_A_COUNTER,
    )?;
    let items = Items::find(pmus, &mut lists, watchdog == Some(true))?;
    let bundles = Bundles::tie(&items, &mut lists);
    memory.check()?;
    let solution = solve::solve(&items.problem, &bundles.all)?;
    memory.check()?;
    assemble::assemble(lists, &items, &bundles, &solution, watchdog, memory)
}
