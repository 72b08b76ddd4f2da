//! Hands out ids to the PMUs that libpfm4 lacks.
//!
//! PAPI takes a `pmu::` prefix only for the boxes with the lowest ids. So every family's first box comes before any
//! family's second, and a small family before a large one.

use std::ops::Range;

use libpfm_tables::PmuType;

use super::instance::Instance;

/// An event's index holds its PMU's id in ten bits.
pub(super) const ID_LIMIT: u16 = 1024;
/// Leaves room for the ids that libpfm4 will assign next.
pub(super) const FIRST_OWN_ID: u16 = 768;
/// Of the ids from there on, these many are kept for the devices that have no table.
const KEPT_FOR_SYSFS: usize = 32;
/// How many boxes PAPI knows by name.
const NAMED_BY_PAPI: usize = 80;

/// Ids that libpfm4 never serves. They are low enough for clients that stop at an old `PFM_PMU_MAX`.
const CORE_IDS: [u16; 22] = [1, 2, 3, 4, 5, 19, 20, 21, 22, 23, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 45];

/// A box's claim to a low id. The least comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    is_later_box: bool,
    family_size: u16,
    /// Its place in the list of instances.
    position: u16,
    place_in_family: u16,
}

/// Drops the boxes for which no id is left, and returns the ids for the devices that have no table.
pub(super) fn assign_ids(present: &mut Vec<Instance>, devices: usize) -> Range<u16> {
    let cores = present.iter_mut().filter(|instance| instance.id == 0 && instance.row.pmu_type() == PmuType::Core);
    cores.zip(CORE_IDS).for_each(|(instance, id)| instance.id = id);

    let room = usize::from(ID_LIMIT - FIRST_OWN_ID) - KEPT_FOR_SYSFS;
    let claims = claims(present, room, |a, b| a.row.order == b.row.order && a.row.name == b.row.name);
    // The devices without a table are not read until they are needed, so their ids lie in a gap below the rest. Where
    // PAPI may run out of names, the first boxes go below that gap.
    let is_crowded = present.len().max(devices) > NAMED_BY_PAPI;
    let low = if is_crowded { claims.partition_point(|claim| !claim.is_later_box) } else { 0 };
    let gap = FIRST_OWN_ID + low as u16..ID_LIMIT - (claims.len() - low) as u16;
    for (claim, id) in claims.iter().zip((FIRST_OWN_ID..gap.start).chain(gap.end..)) {
        present[usize::from(claim.position)].id = id;
    }
    present.retain(|instance| instance.id != 0);
    gap
}

/// Gives the highest of these ids to the PMUs of devices without a table, as far as they last.
pub(super) fn assign_tableless_ids(instances: &mut Vec<Instance>, ids: Range<u16>) {
    let claims = claims(instances, ids.len(), |a, b| stem(a) == stem(b));
    for (claim, id) in claims.iter().zip(ids.end - claims.len() as u16..) {
        instances[usize::from(claim.position)].id = id;
    }
    instances.retain(|instance| instance.id != 0);
}

/// The claims of at most `room` of the instances that lack an id, in order. A family's boxes stand together.
fn claims(instances: &[Instance], room: usize, are_kin: fn(&Instance, &Instance) -> bool) -> Vec<Claim> {
    let waiting: Vec<_> = (0..=u16::MAX).zip(instances).filter(|(_, instance)| instance.id == 0).collect();
    let mut claims = Vec::with_capacity(waiting.len());
    for family in waiting.chunk_by(|(_, a), (_, b)| are_kin(a, b)) {
        for (place_in_family, &(position, instance)) in (0..=u16::MAX).zip(family) {
            // A family of libpfm4's has its first boxes under libpfm4's ids.
            let is_later_box = place_in_family > 0 || instance.is_libpfm4s();
            claims.push(Claim { is_later_box, family_size: family.len() as u16, position, place_in_family });
        }
    }
    if claims.len() > room {
        // The highest numbers go, so that every kind of box keeps its first ones.
        claims.sort_unstable_by_key(|claim| (claim.place_in_family, claim.position));
        claims.truncate(room);
    }
    claims.sort_unstable();
    claims
}

/// A device's name without the number or the address at its end.
fn stem(instance: &Instance) -> &str {
    instance.name().as_str().trim_end_matches(|character: char| character.is_ascii_hexdigit())
}
