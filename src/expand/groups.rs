//! The one rule for groups.

use super::counter::Counter;

/// The kernel takes one hardware PMU to a group. Its own events can join that, if it counts for a task on every CPU.
///
/// `groups` has, for each counter, the number of the `{group}` that it was written in.
pub(super) fn choose_leaders(counters: &mut [Counter], groups: &[Option<usize>]) {
    let mut start = 0;
    for group in groups.chunk_by(|a, b| a.is_some() && a == b) {
        let members = &mut counters[start..start + group.len()];
        let devices: Vec<_> = members.iter().map(|member| member.device.filter(|_| !member.cpus.is_empty())).collect();
        for (member, device) in members.iter_mut().zip(&devices) {
            member.leader = start + devices.iter().position(|other| other == device).unwrap_or_default();
        }
        start += group.len();
    }
}
