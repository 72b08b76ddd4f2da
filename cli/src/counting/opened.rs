//! Opens the slots of a layout, each on all of its CPUs.

use std::collections::HashMap;
use std::io;

use libpfm::{Check, Counter};

use super::layout::{Group, Slot};
use super::refusal::{is_forbidden, reason};
use super::{Descriptor, Scope, verdicts};

pub(super) struct Opened<'a> {
    /// What the kernel was given last.
    pub counter: &'a Counter<'a>,
    /// The slot that leads it.
    pub leader: usize,
    pub descriptors: Result<Vec<(Scope, Descriptor)>, Refusal>,
    /// If it fell back to user code: why it could not be opened as it was asked for.
    pub forbidden: Option<Refusal>,
}

pub(super) enum Refusal {
    ByKernel { error: io::Error, scope: Scope, is_member: bool },
    ForItsLeader(String),
}

impl Refusal {
    pub fn reason(&self, check: Option<&Check>) -> String {
        match self {
            Self::ByKernel { error, scope, is_member } => {
                verdicts::reason(error, check).unwrap_or_else(|| reason(error, *scope, *is_member))
            }
            Self::ForItsLeader(reason) => reason.clone(),
        }
    }
}

/// `all_cpus` are the online CPUs, if the whole machine is to be counted.
pub(super) fn open_all<'a>(slots: &[Slot<'a>], all_cpus: Option<&[u32]>) -> Vec<Opened<'a>> {
    // The first member of a planned group that opens leads it.
    let (mut opened, mut leaders) = (Vec::new(), HashMap::new());
    for (at, slot) in slots.iter().enumerate() {
        let scopes = scopes(slot.counter, all_cpus);
        let open = |leader| Opened::new(slot, leader, &scopes, &opened);
        let next = match slot.group {
            Group::Written(leader) => open(leader),
            Group::Planned { .. } => {
                // A hypervisor may offer fewer counters than the plan reckons with.
                let member = leaders.get(&slot.group).map(|&leader| open(leader));
                let next = member.filter(|it| it.descriptors.is_ok()).unwrap_or_else(|| open(at));
                if next.descriptors.is_ok() {
                    leaders.entry(slot.group).or_insert(at);
                }
                next
            }
        };
        opened.push(next);
    }
    opened
}

fn scopes(counter: &Counter, all_cpus: Option<&[u32]>) -> Vec<Scope> {
    match all_cpus {
        Some(online) if counter.cpus.is_empty() => online.iter().copied().map(Scope::Cpu).collect(),
        Some(online) if !counter.is_system_wide => {
            counter.cpus.iter().copied().filter(|cpu| online.contains(cpu)).map(Scope::Cpu).collect()
        }
        None if !counter.is_system_wide => vec![Scope::Command(counter.encoding.cpu())],
        _ => counter.cpus.iter().copied().map(Scope::Cpu).collect(),
    }
}

impl<'a> Opened<'a> {
    /// It leads itself unless `leader` is one of the `earlier` ones.
    fn new(slot: &Slot<'a>, leader: usize, scopes: &[Scope], earlier: &[Self]) -> Self {
        let (mut counter, mut forbidden) = (slot.counter, None);
        let open = |&scope: &Scope| {
            let group = earlier.get(leader).map(|leader| leader.descriptor_for(scope)).transpose()?;
            let refusal = |error| Refusal::ByKernel { error, scope, is_member: group.is_some() };
            let opened = match (Descriptor::open(slot.counter.encoding.attr(), scope, group), slot.at_user_level) {
                (Err(error), Some(at_user_level)) if is_forbidden(&error) => {
                    counter = at_user_level;
                    Descriptor::open(counter.encoding.attr(), scope, group)
                        .inspect(|_| forbidden = Some(refusal(error)))
                }
                (opened, _) => opened,
            };
            opened.map(|descriptor| (scope, descriptor)).map_err(refusal)
        };
        let descriptors = scopes.iter().map(open).collect();
        Self { counter, leader, descriptors, forbidden }
    }

    pub fn descriptors(&self) -> impl Iterator<Item = &(Scope, Descriptor)> {
        self.descriptors.iter().flatten()
    }

    fn descriptor_for(&self, wanted: Scope) -> Result<&Descriptor, Refusal> {
        let found = self.descriptors().find(|(scope, _)| *scope == wanted).map(|(_, descriptor)| descriptor);
        found.ok_or_else(|| {
            let cause = if self.descriptors.is_ok() { "counts on other CPUs" } else { "could not be opened" };
            Refusal::ForItsLeader(format!("its group's leader, {}, {cause}", self.counter.name))
        })
    }
}
