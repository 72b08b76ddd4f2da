//! Gathers a session's descriptors into groups, and notes which words add up to which event.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use libpfm::PerfAttr;

use super::session::Session;
use crate::count::{Absence, Count};
use crate::counts::{Legend, Part, Sum};
use crate::error::{Error, Result};
use crate::kernel::{Descriptor, Groups, Place, TYPE_SOFTWARE};
use crate::schedule::Spec;
use crate::target::{Scope, Task};

const DUMMY: u64 = 9;

pub(super) fn assemble(mut session: Session, warnings: Vec<String>) -> Result<(Groups, Legend)> {
    let schedule = session.schedule;
    let blanks: Vec<_> = (0..schedule.events.len()).map(|event| blank(&session, event)).collect();
    let (groups, places) = gather(&mut session);
    let mut stopwatches = Stopwatches { groups, online: &session.online, places: BTreeMap::new() };
    let mut events = Vec::new();
    for (event, blank) in schedule.events.iter().zip(blanks) {
        let mut parts = Vec::new();
        for at in event.counters.iter().filter(|_| blank.absence.is_none()) {
            let spec = &schedule.written[*at].spec;
            for &(scope, place) in &places[session.layout.slot_of[at]] {
                let stopwatches = stopwatches.for_counter(spec, scope)?;
                parts.push(Part { place, scale: spec.scale, cpu: scope.whole_cpu(), stopwatches });
            }
        }
        let is_system_wide = parts.iter().any(|part| part.cpu.is_some());
        events.push(Sum { blank: Count { is_system_wide, ..blank }, parts });
    }
    Ok((stopwatches.groups, Legend { events, listed: schedule.listed, metrics: schedule.metrics.clone(), warnings }))
}

fn blank(session: &Session, number: usize) -> Count {
    let (written, event) = (&session.schedule.written, &session.schedule.events[number]);
    if !session.has_event(number) {
        return event.blank.absent(Absence::Elsewhere, "it belongs to another run");
    }
    let refusals: Vec<_> = event.counters.iter().filter_map(|&at| Some((at, session.refusal(at)?))).collect();
    let Some(&(at, first)) = refusals.first() else {
        let is_user_only = event.counters.iter().any(|&at| session.is_user_only(session.opened_for(at)));
        return Count { is_user_only, ..event.blank.clone() };
    };
    let (reason, some, all) = (first.reason(Some(&written[at].check)), refusals.len(), event.counters.len());
    let reason = if some == all { reason } else { format!("{reason} ({some} of its {all} counters)") };
    event.blank.absent(Absence::Refused(first.errno), reason)
}

/// Takes the descriptors out of the session. Also returns where those of each slot are.
fn gather(session: &mut Session) -> (Groups, Vec<Vec<(Scope, Place)>>) {
    // The kernel gives a group's counts in the order in which its members were opened.
    let mut members = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    for (slot, opened) in session.opened.iter_mut().enumerate() {
        for (scope, descriptor) in opened.descriptors.iter_mut().flat_map(std::mem::take) {
            let (slots, descriptors) = members.entry((opened.leader, scope)).or_default();
            slots.push(slot);
            descriptors.push((*opened.attr, descriptor));
        }
    }
    let (mut groups, mut places) = (Groups::default(), vec![Vec::new(); session.opened.len()]);
    for ((_, scope), (slots, descriptors)) in members {
        groups.add(scope, descriptors).zip(slots).for_each(|(place, slot)| places[slot].push((scope, place)));
    }
    (groups, places)
}

/// Opens [`Part::stopwatches`], each once.
struct Stopwatches<'a> {
    groups: Groups,
    online: &'a [u32],
    places: BTreeMap<(Task, u32), Option<Place>>,
}

impl Stopwatches<'_> {
    fn for_counter(&mut self, Spec { cpus, .. }: &Spec, scope: Scope) -> Result<Vec<Place>> {
        // Arm's devices list their CPUs even where all are alike. Each stopwatch makes `fork` dearer.
        let is_anywhere = || !self.online.is_empty() && self.online.iter().all(|it| cpus.contains(it));
        match scope {
            Scope::Task(task, _) if !cpus.is_empty() && !is_anywhere() => {
                cpus.iter().filter_map(|&cpu| self.on(task, cpu).transpose()).collect()
            }
            _ => Ok(Vec::new()),
        }
    }

    /// None if the task has ended.
    fn on(&mut self, task: Task, cpu: u32) -> Result<Option<Place>> {
        let entry = match self.places.entry((task, cpu)) {
            Entry::Occupied(known) => return Ok(*known.get()),
            Entry::Vacant(entry) => entry,
        };
        let (mut dummy, scope) = (PerfAttr::default(), Scope::Task(task, Some(cpu)));
        (dummy.type_, dummy.config, dummy.exclude_kernel) = (TYPE_SOFTWARE, DUMMY, true);
        match Descriptor::open(&dummy, scope, None, false) {
            Ok(descriptor) => Ok(*entry.insert(self.groups.add(scope, vec![(dummy, descriptor)]).next())),
            Err(error) if error.raw_os_error() == Some(libc::ESRCH) => Ok(*entry.insert(None)),
            Err(error) => Err(Error::in_call(format_args!("time the task on CPU {cpu}"), &error)),
        }
    }
}
