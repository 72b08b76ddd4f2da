//! The one rule for groups.

use super::counter::Counter;

/// The kernel takes one hardware PMU to a group. Its own events can join that, if it counts for a task on every CPU.
///
/// `only_core` is the cores' device, if all have the same. Generic events are its events too.
pub(super) fn choose_leaders(counters: &mut [Counter], only_core: Option<&str>) {
    let counts_anywhere = |it: &Counter| it.cpus.is_empty() || (it.device == only_core && it.encoding.cpu().is_none());
    let mut start = 0;
    for members in counters.chunk_by_mut(|a, b| a.group.is_some() && a.group == b.group) {
        // The first member on each device. A host has few devices, however long the group is.
        let mut leaders = Vec::new();
        for (place, member) in (start..).zip(&mut *members) {
            let device = member.device.filter(|_| !counts_anywhere(member));
            member.leader = leaders.iter().find(|(other, _)| *other == device).map_or(place, |(_, leader)| *leader);
            leaders.extend((member.leader == place).then_some((device, place)));
        }
        start += members.len();
    }
}
