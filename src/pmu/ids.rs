//! Hands out ids to the PMUs that libpfm4 lacks.

use libpfm_tables::PmuType;

use super::instance::Instance;

/// An event's index holds its PMU's id in ten bits.
pub(super) const ID_LIMIT: u16 = 1024;
/// Leaves room for the ids that libpfm4 will assign next.
pub(super) const FIRST_OWN_ID: u16 = 768;
/// Of the ids from there on, these many are kept for the devices that have no table.
const KEPT_FOR_SYSFS: usize = 32;

/// Ids that libpfm4 never serves. They are low enough for clients that stop at an old `PFM_PMU_MAX`.
const CORE_IDS: [u16; 22] = [1, 2, 3, 4, 5, 19, 20, 21, 22, 23, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 45];

/// Drops the boxes for which no id is left, and returns the lowest id of the block that ends at 1023.
pub(super) fn assign_ids(present: &mut Vec<Instance>) -> u16 {
    let cores = present.iter_mut().filter(|instance| instance.id == 0 && instance.row.pmu_type() == PmuType::Core);
    cores.zip(CORE_IDS).for_each(|(instance, id)| instance.id = id);

    let room = usize::from(ID_LIMIT - FIRST_OWN_ID) - KEPT_FOR_SYSFS;
    let mut waiting: Vec<_> = present.iter_mut().filter(|instance| instance.id == 0).enumerate().collect();
    if waiting.len() > room {
        // The highest numbers go, so that every kind of box keeps its first ones.
        waiting.sort_by_key(|(_, instance)| instance.box_number);
        waiting.truncate(room);
        waiting.sort_by_key(|(rank, _)| *rank);
    }
    let lowest = ID_LIMIT - waiting.len() as u16;
    waiting.into_iter().zip(lowest..).for_each(|((_, instance), id)| instance.id = id);
    present.retain(|instance| instance.id != 0);
    lowest
}
