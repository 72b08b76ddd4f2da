//! The counters that are open during one run of the command, read back as one count for each event.

use std::collections::btree_map::{BTreeMap, Entry};
use std::collections::{HashMap, HashSet};
use std::io;
use std::ops::Range;

use libpfm::{Check, Host, PerfAttr};

use super::layout::{Choice, Layout};
use super::opened::{Opened, Refusal, open_all};
use super::refusal::paranoia;
use super::schedule::Schedule;
use super::tally::{Count, Tally};
use super::{Descriptor, Reading, Scope, verdicts};
use crate::perf_types::TYPE_SOFTWARE;
use crate::{Failure, Result};

const CLOCKS: [u64; 2] = [0, 1];
const DUMMY: u64 = 9;

pub(super) struct Session<'a> {
    schedule: &'a Schedule<'a>,
    /// The schedule's events that it counts.
    pub events: Vec<usize>,
    layout: Layout<'a>,
    /// One for each slot.
    opened: Vec<Opened<'a>>,
    /// Of each slot, as the kernel was given it last.
    checks: Vec<Option<Check>>,
    online: Vec<u32>,
    /// For a CPU, a software event that tells how long the command ran there. The kernel's own "time enabled"
    /// includes the time on other kinds of core, and scaling by that would invent counts.
    stopwatches: BTreeMap<u32, Descriptor>,
}

impl<'a> Session<'a> {
    /// Opens these runs of the schedule at once.
    pub fn open(schedule: &'a Schedule, runs: Range<usize>, has_whole_groups: bool, all_cpus: bool) -> Result<Self> {
        let online = Host::live().online_cpus().unwrap_or_default();
        if all_cpus && online.is_empty() {
            return Err(Failure::new("cannot tell which CPUs are online: is /sys mounted?"));
        }
        let left_out = schedule.written.iter().filter(|it| it.place.is_none() && !it.counter.is_added);
        let mut choice = Choice { runs, has_whole_groups, as_written: left_out.map(|it| it.counter.leader).collect() };
        let (events, layout, stopwatches) = (schedule.events_in(&choice.runs), Layout::default(), BTreeMap::new());
        let mut session =
            Self { schedule, events, layout, opened: Vec::new(), checks: Vec::new(), online, stopwatches };
        // A user's group that the kernel does not take whole within the plan's gets another try, as it was written.
        loop {
            session.opened.clear();
            session.layout = Layout::new(schedule, &session.events, &choice);
            session.opened = open_all(&session.layout.slots, all_cpus.then_some(&session.online));
            let before = choice.as_written.len();
            choice.as_written.extend(session.broken_groups());
            if choice.as_written.len() == before {
                break;
            }
        }
        session.checks = verdicts::checks(schedule.pfm, &session.opened);
        session.add_stopwatches()?;
        Ok(session)
    }

    /// The written counters of its events.
    fn counters(&self) -> impl Iterator<Item = usize> {
        self.events.iter().flat_map(|&event| &self.schedule.events[event].counters).copied()
    }

    fn opened_for(&self, counter: usize) -> &Opened<'a> {
        &self.opened[self.layout.slot_of[&counter]]
    }

    /// An event that names its levels does not follow another, whose counter it shares, back to user code.
    fn refusal(&self, counter: usize) -> Option<&Refusal> {
        let (opened, can_fall_back) =
            (self.opened_for(counter), self.schedule.written[counter].at_user_level.is_some());
        opened.descriptors.as_ref().err().or(opened.forbidden.as_ref().filter(|_| !can_fall_back))
    }

    /// The leaders of the written groups that are not open as a whole, within one of the kernel's.
    fn broken_groups(&self) -> HashSet<usize> {
        let (written, mut leaders, mut broken) = (&self.schedule.written, HashMap::new(), HashSet::new());
        for at in self.counters().filter(|&at| written[written[at].counter.leader].members.len() > 1) {
            let (group, leader) = (written[at].counter.leader, self.opened_for(at).leader);
            if self.refusal(at).is_some() || *leaders.entry(group).or_insert(leader) != leader {
                broken.insert(group);
            }
        }
        broken
    }

    /// Whether the kernel took events of a metric only outside the group that the plan has for them.
    fn is_parted(&self, events: Range<usize>) -> bool {
        let (Schedule { plan, written, .. }, mut leaders) = (self.schedule, HashMap::new());
        let own = events.filter(|event| self.events.binary_search(event).is_ok());
        let open =
            own.flat_map(|event| &self.schedule.events[event].counters).filter(|&&at| self.refusal(at).is_none());
        open.filter_map(|&at| Some((written[at].place?, self.opened_for(at).leader))).any(|((run, place), leader)| {
            let planned = &plan.runs[run].counters[place];
            *leaders.entry((run, planned.counter.leader, planned.tie)).or_insert(leader) != leader
        })
    }

    pub fn is_refused(&self, event: usize) -> bool {
        self.schedule.events[event].counters.iter().any(|&at| self.refusal(at).is_some())
    }

    /// Its first counter and why that was refused, if all were.
    pub fn total_refusal(&self) -> Option<String> {
        let first = self.counters().next().filter(|_| self.counters().all(|at| self.refusal(at).is_some()))?;
        Some(format!("{}: {}", self.schedule.written[first].counter.name, self.reason(first)?))
    }

    fn reason(&self, counter: usize) -> Option<String> {
        Some(self.refusal(counter)?.reason(self.checks[self.layout.slot_of[&counter]].as_ref()))
    }

    fn is_user_only(&self, opened: &Opened) -> bool {
        let attr = opened.counter.encoding.attr();
        // The clocks run on in the kernel, whatever is excluded. T-Head's cores do so for every event.
        opened.forbidden.is_some()
            && if attr.type_ == TYPE_SOFTWARE {
                !CLOCKS.contains(&attr.config)
            } else {
                self.schedule.pfm.detection().can_filter
            }
    }

    /// What may spoil its counts.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.opened.iter().any(|opened| self.is_user_only(opened)) {
            warnings.push(format!("{}, so only user code is counted; see `pfm doctor`", paranoia()));
        }
        let checked = self.layout.slots.iter().zip(&self.opened).zip(&self.checks);
        warnings.extend(verdicts::warnings(checked.flat_map(|((slot, opened), check)| {
            slot.names.iter().filter_map(|name| Some((*name, check.as_ref()?, opened.descriptors.is_ok())))
        })));
        let metrics = self.schedule.plan.metrics.iter().zip(&self.schedule.metrics);
        let parted = metrics.filter(|(_, events)| self.is_parted(Range::clone(events)));
        let names: Vec<_> = parted.map(|(metric, _)| metric.name.as_str()).collect();
        if !names.is_empty() {
            warnings.push(format!(
                "`{}`: the kernel refused the planned group, so the events may be counted at different moments",
                names.join("`, `")
            ));
        }
        warnings
    }

    /// The CPUs whose stopwatches tell for how long a counter could count. None if the kernel's own time does.
    fn timed_cpus(&self, opened: &Opened<'a>) -> Option<&'a [u32]> {
        let cpus = &opened.counter.cpus;
        let follows_command = opened.descriptors().any(|(scope, _)| matches!(scope, Scope::Command(_)));
        // Arm's devices list their CPUs even where all are alike. Each stopwatch makes `fork` dearer.
        let is_anywhere =
            cpus.is_empty() || (!self.online.is_empty() && self.online.iter().all(|it| cpus.contains(it)));
        (follows_command && !is_anywhere).then_some(cpus)
    }

    fn add_stopwatches(&mut self) -> Result<()> {
        let mut dummy = PerfAttr::default();
        (dummy.type_, dummy.config, dummy.exclude_kernel) = (TYPE_SOFTWARE, DUMMY, true);
        let timed: Vec<_> = self.opened.iter().filter_map(|opened| self.timed_cpus(opened)).collect();
        for &cpu in timed.into_iter().flatten() {
            if let Entry::Vacant(place) = self.stopwatches.entry(cpu) {
                let failed = |error| Failure::new(format_args!("cannot time the command on CPU {cpu}: {error}"));
                place.insert(Descriptor::open(&dummy, Scope::Command(Some(cpu)), None).map_err(failed)?);
            }
        }
        Ok(())
    }

    fn leaders(&self) -> impl Iterator<Item = &(Scope, Descriptor)> {
        self.opened.iter().enumerate().filter(|(at, it)| it.leader == *at).flat_map(|(_, it)| it.descriptors())
    }

    /// Starts what counts for whole CPUs. The rest starts with the command.
    pub fn start(&self) -> io::Result<()> {
        let mut on_cpus = self.leaders().filter(|(scope, _)| matches!(scope, Scope::Cpu(_)));
        on_cpus.try_for_each(|(_, descriptor)| descriptor.switch(true))
    }

    /// All stop before any is read: the machine, or something that the command left behind, is still running.
    pub fn stop(&self) -> io::Result<()> {
        let mut running = self.stopwatches.values().chain(self.leaders().map(|(_, descriptor)| descriptor));
        running.try_for_each(|descriptor| descriptor.switch(false))
    }

    pub fn count(&self, event: usize) -> io::Result<Count> {
        let (mut tally, mut is_system_wide, mut is_user_only) = (Tally::default(), false, false);
        for &at in &self.schedule.events[event].counters {
            if let Some(reason) = self.reason(at) {
                tally.add_refusal(&reason);
                continue;
            }
            let opened = self.opened_for(at);
            is_user_only |= self.is_user_only(opened);
            for (scope, descriptor) in opened.descriptors() {
                let mut reading = descriptor.read()?;
                if let Some(cpus) = self.timed_cpus(opened) {
                    reading = Reading { enabled: self.time_on(cpus)?, ..reading };
                }
                tally.add(reading, self.schedule.written[at].counter.scale);
                is_system_wide |= matches!(scope, Scope::Cpu(_));
            }
        }
        Ok(self.schedule.labelled(event, Count { is_system_wide, is_user_only, ..tally.total() }))
    }

    fn time_on(&self, cpus: &[u32]) -> io::Result<u64> {
        cpus.iter().map(|cpu| Ok(self.stopwatches[cpu].read()?.running)).sum()
    }
}
