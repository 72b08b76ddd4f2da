//! Opens some runs of a schedule, and tries again with other groups where the kernel refuses the first ones.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::{Choice, Layout};
use super::opened::{Opened, open_all};
use super::refusal::Refusal;
use crate::error::{Error, Result};
use crate::kernel::TYPE_SOFTWARE;
use crate::schedule::Schedule;
use crate::target::{Target, online_cpu, online_cpus};

const CLOCKS: [u64; 2] = [0, 1];

/// Which events of a schedule to open, and in which groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Opening {
    /// All at once, in as few groups as there can be. That makes a read cheapest.
    Together,
    /// All at once, in groups only where a metric or a `{group}` needs one. They can then take turns one by one, if
    /// another program holds a counter.
    Apart,
    /// Those of one [run](Schedule::runs), from 0. They need no multiplexing.
    Run(usize),
    /// All at once, in the lists' own groups and without the plan. An event that is listed twice takes two counters.
    AsWritten,
}

pub(super) struct Session<'a> {
    pub schedule: &'a Schedule,
    /// The schedule's events that it counts.
    events: Vec<usize>,
    pub choice: Choice,
    pub layout: Layout<'a>,
    /// One for each slot.
    pub opened: Vec<Opened<'a>>,
    pub online: Vec<u32>,
}

impl<'a> Session<'a> {
    pub fn open(schedule: &'a Schedule, target: &Target, opening: Opening) -> Result<Self> {
        let (online, runs) = (online_cpus(), runs_of(schedule, opening)?);
        let anywhere = target.scopes(&online)?;
        schedule.written.iter().filter_map(|it| it.spec.cpu).try_for_each(|cpu| online_cpu(cpu, &online).map(drop))?;
        let unplanned = schedule
            .written
            .iter()
            .filter(|it| opening == Opening::AsWritten || (it.place.is_none() && !it.spec.is_added));
        let events = (0..schedule.events.len()).filter(|&at| runs.contains(&schedule.events[at].run)).collect();
        let choice = Choice {
            runs,
            has_whole_groups: opening != Opening::Apart,
            joins_software: opening == Opening::Together,
            as_written: unplanned.map(|it| it.spec.leader).collect(),
            broken: FxHashSet::default(),
        };
        let mut session = Self { schedule, events, choice, layout: Layout::default(), opened: Vec::new(), online };
        loop {
            session.opened.clear();
            session.layout = Layout::new(schedule, &session.events, &session.choice);
            session.opened = open_all(&session.layout.slots, &anywhere)?;
            if !session.loosen_groups() {
                return Ok(session);
            }
        }
    }

    /// A user's group that the kernel does not take whole within the plan's gets another try as it was written, and with
    /// `:W` a third in pieces. Returns whether there is one to try.
    fn loosen_groups(&mut self) -> bool {
        let (written, mut leaders, mut fallen) = (&self.schedule.written, FxHashMap::default(), FxHashSet::default());
        for at in self.counters().filter(|&at| written[written[at].spec.leader].members.len() > 1) {
            let (group, opened) = (written[at].spec.leader, self.opened_for(at));
            let is_astray =
                self.refusal(at).is_some() || *leaders.entry(group).or_insert(opened.leader) != opened.leader;
            fallen.extend((is_astray && !opened.is_forbidden()).then_some(group));
        }
        let Choice { as_written, broken, .. } = &mut self.choice;
        let is_weak = |group: usize| written[group].members.iter().any(|&at| written[at].spec.is_weak);
        fallen.retain(|&group| as_written.insert(group) || (is_weak(group) && broken.insert(group)));
        !fallen.is_empty()
    }

    pub fn has_event(&self, event: usize) -> bool {
        self.choice.runs.contains(&self.schedule.events[event].run)
    }

    /// The written counters of its events.
    pub fn counters(&self) -> impl Iterator<Item = usize> {
        self.events.iter().flat_map(|&event| &self.schedule.events[event].counters).copied()
    }

    pub fn opened_for(&self, counter: usize) -> &Opened<'a> {
        &self.opened[self.layout.slot_of[&counter]]
    }

    /// An event that names its levels does not follow another, whose counter it shares, back to user code.
    pub fn refusal(&self, counter: usize) -> Option<&Refusal> {
        let (opened, can_fall_back) =
            (self.opened_for(counter), self.schedule.written[counter].at_user_level.is_some());
        opened.descriptors.as_ref().err().or(opened.forbidden.as_ref().filter(|_| !can_fall_back))
    }

    /// Why its first counter was refused, if all were.
    pub fn total_refusal(&self) -> Option<Error> {
        let first = self.counters().next().filter(|_| self.counters().all(|at| self.refusal(at).is_some()))?;
        let written = &self.schedule.written[first];
        Some(self.refusal(first)?.to_error(&written.spec, Some(&written.check)))
    }

    pub fn is_user_only(&self, opened: &Opened) -> bool {
        // The clocks run on in the kernel, whatever is excluded. T-Head's cores do so for every event.
        let is_software = opened.attr.type_ == TYPE_SOFTWARE;
        let is_filtered = if is_software { !CLOCKS.contains(&opened.attr.config) } else { self.schedule.can_filter };
        opened.is_open() && opened.forbidden.is_some() && is_filtered
    }
}

fn runs_of(schedule: &Schedule, opening: Opening) -> Result<Range<usize>> {
    let Opening::Run(number) = opening else { return Ok(0..schedule.runs.len() + 1) };
    schedule.used_runs.get(number).map(|&run| run..run + 1).ok_or_else(|| Error::invalid("there is no such run"))
}
