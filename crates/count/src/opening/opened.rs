//! Opens the slots of a layout, each in all of its scopes.

use std::collections::BTreeMap;

use libpfm::PerfAttr;
use rustc_hash::FxHashMap;

use super::layout::{Group, Slot};
use super::refusal::Refusal;
use crate::error::{Result, require_room};
use crate::kernel::Descriptor;
use crate::schedule::Spec;
use crate::target::Scope;

pub(super) struct Opened<'a> {
    pub spec: &'a Spec,
    /// What the kernel was given last.
    pub attr: &'a PerfAttr,
    /// The slot that leads it.
    pub leader: usize,
    may_lead: bool,
    pub descriptors: std::result::Result<BTreeMap<Scope, Descriptor>, Refusal>,
    /// If it fell back to user code: why it could not be opened as it was asked for.
    pub forbidden: Option<Refusal>,
}

/// `anywhere` are the target's scopes. It fails only if descriptors or memory run out.
pub(super) fn open_all<'a>(slots: &[Slot<'a>], anywhere: &[Scope]) -> Result<Vec<Opened<'a>>> {
    require_room(slots.iter().map(|slot| scopes(slot.spec, anywhere).count()).sum())?;
    // The first member of a group that opens leads it.
    let (mut opened, mut leaders) = (Vec::<Opened>::new(), FxHashMap::default());
    let last_members: FxHashMap<_, _> = slots.iter().enumerate().map(|(at, slot)| (slot.group, at)).collect();
    for (at, slot) in slots.iter().enumerate() {
        let open = |leader| Opened::new(slot, leader, last_members[&slot.group] != at, anywhere, &opened);
        let either = |first, second| Some(open(first)).filter(Opened::is_open).unwrap_or_else(|| open(second));
        let next = match (slot.group, leaders.get(&slot.group).copied()) {
            // A user who may not count the leader still gets the rest.
            (Group::Written(first), None) if opened.get(first).is_some_and(|it| !it.is_forbidden()) => open(first),
            (_, None) => open(at),
            (Group::Written(_), Some(leader)) => open(leader),
            // Intel's top-down events open only behind their leader.
            (Group::Broken(_), Some(leader)) => either(at, leader),
            // A hypervisor may offer fewer counters than the plan reckons with.
            (Group::Planned { .. } | Group::Software, Some(leader)) => either(leader, at),
        };
        match &next.descriptors {
            Ok(_) => _ = leaders.entry(slot.group).or_insert(at),
            // The rest of the process needs descriptors too, so none is kept.
            Err(refusal) if refusal.is_shortage() => return Err(refusal.to_error(slot.spec, None)),
            Err(_) => {}
        }
        opened.push(next);
    }
    Ok(opened)
}

fn scopes(spec: &Spec, anywhere: &[Scope]) -> impl Iterator<Item = Scope> {
    let (own, anywhere) = if spec.is_system_wide { (&spec.cpus[..], &[][..]) } else { (&[][..], anywhere) };
    let narrowed = anywhere.iter().filter_map(|&scope| match scope {
        Scope::Task(task, _) => Some(Scope::Task(task, spec.cpu)),
        Scope::Cpu(cpu) => (spec.cpus.is_empty() || spec.cpus.contains(&cpu)).then_some(scope),
    });
    own.iter().copied().map(Scope::Cpu).chain(narrowed)
}

impl<'a> Opened<'a> {
    /// It leads itself unless `leader` is one of the `earlier` ones.
    fn new(slot: &Slot<'a>, leader: usize, may_lead: bool, anywhere: &[Scope], earlier: &[Self]) -> Self {
        let (spec, mut descriptors, mut ended) = (slot.spec, BTreeMap::new(), None);
        let mut opened =
            Self { spec, attr: &spec.attr, leader, may_lead, descriptors: Ok(BTreeMap::new()), forbidden: None };
        for scope in scopes(spec, anywhere) {
            match opened.open_in(scope, slot.at_user_level, earlier.get(leader)) {
                Ok(descriptor) => _ = descriptors.insert(scope, descriptor),
                // A thread may end at any moment.
                Err(refusal) if refusal.errno == libc::ESRCH => ended = Some(refusal),
                Err(refusal) => return Self { descriptors: Err(refusal), ..opened },
            }
        }
        Self { descriptors: ended.filter(|_| descriptors.is_empty()).map_or(Ok(descriptors), Err), ..opened }
    }

    fn open_in(
        &mut self,
        scope: Scope,
        at_user_level: Option<&'a PerfAttr>,
        leader: Option<&Self>,
    ) -> std::result::Result<Descriptor, Refusal> {
        let may_lead = self.may_lead;
        let group = leader.map(|leader| leader.descriptor_for(scope)).transpose()?;
        let open = |attr| {
            Descriptor::open(attr, scope, group, may_lead).map_err(|it| Refusal::new(&it, attr, scope, group.is_some()))
        };
        match (open(self.attr), at_user_level) {
            (Err(refusal), Some(at_user_level)) if refusal.is_forbidden() && self.forbidden.is_none() => {
                (self.attr, self.forbidden) = (at_user_level, Some(refusal));
                open(at_user_level)
            }
            (result, _) => result,
        }
    }

    pub fn is_open(&self) -> bool {
        self.descriptors.is_ok()
    }

    pub fn is_forbidden(&self) -> bool {
        self.descriptors.as_ref().is_err_and(Refusal::is_forbidden)
    }

    fn descriptor_for(&self, wanted: Scope) -> std::result::Result<&Descriptor, Refusal> {
        let refusal = |errno, cause| Refusal::for_its_leader(errno, &self.spec.name, cause);
        let descriptors = self.descriptors.as_ref().map_err(|own| refusal(own.errno, "could not be opened"))?;
        descriptors.get(&wanted).ok_or_else(|| match (wanted, descriptors.keys().next()) {
            (Scope::Task(_, cpu), Some(Scope::Task(_, own))) if cpu == *own => refusal(libc::ESRCH, "has ended"),
            _ => refusal(libc::EINVAL, "counts on other CPUs"),
        })
    }
}
