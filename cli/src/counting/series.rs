//! Runs the command once, or once for each run of the plan, and joins the counts.

use std::collections::HashSet;
use std::ops::Range;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::child::{End, processor_times};
use super::session::Session;
use super::{Count, OWN_FAILURE, Schedule, Surroundings, Target};
use crate::{Failure, Result};

pub struct Measurement {
    /// One for each event of the lists, in order.
    pub counts: Vec<Count>,
    /// For each metric, one for each of its events.
    pub metrics: Vec<Vec<Count>>,
    /// Those that took place. There is at least one.
    pub runs: Vec<Run>,
    /// How many were to take place.
    pub planned_runs: usize,
    /// Of how many whole series the counts and times are the means.
    pub repeats: usize,
    /// The last run's, or that of a signal which ended the series. Hand it to [`pass_on`](super::pass_on) last.
    pub status: ExitStatus,
    /// Why a run after the first could not be made.
    pub failure: Option<Failure>,
}

/// One run of the command.
pub struct Run {
    pub elapsed: Duration,
    /// That of the elapsed time, as [`Count::spread`].
    pub spread: Option<f64>,
    pub user: Duration,
    pub system: Duration,
    pub end: End,
}

/// What is known before the command runs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Notice {
    Warning(String),
    /// The command will run so many times, and more than once.
    Runs(usize),
    /// The repeat with this number, from 1, begins.
    Repeat(usize),
}

struct Series<'a, F> {
    schedule: &'a Schedule<'a>,
    target: &'a Target,
    tell: F,
    /// For each event of the schedule.
    counts: Vec<Option<Count>>,
    runs: Vec<Run>,
}

/// The command is not run unless at least one event can be opened. A notice may come several times.
pub(super) fn measure(
    surroundings: &mut Surroundings,
    schedule: &Schedule,
    target: &Target,
    tell: impl FnMut(Notice),
) -> Result<Measurement> {
    let counts = vec![None; schedule.events.len()];
    let mut series = Series { schedule, target, tell, counts, runs: Vec::new() };
    let turns = series.turns().map_err(own)?;
    let mut status = series.run(surroundings, &turns[0], turns.len())?;
    let (mut failure, mut reason) = (None, String::new());
    for turn in &turns[1..] {
        let last = series.runs.len();
        reason = match (status.code(), status.signal(), surroundings.interruption()) {
            (_, Some(signal), _) => format!("run {last} was killed by signal {signal}"),
            (Some(code @ 1..), ..) => format!("run {last} ended with status {code}"),
            (.., Some(signal)) => {
                status = ExitStatus::from_raw(signal);
                format!("pfm got signal {signal}")
            }
            _ => match series.run(surroundings, turn, turns.len()) {
                Ok(next) => {
                    status = next;
                    continue;
                }
                Err(cause) => {
                    failure = Some(cause);
                    format!("run {} could not be made", last + 1)
                }
            },
        };
        break;
    }
    let missing = |event| schedule.labelled(event, Count { reason: Some(reason.clone()), ..Count::default() });
    let counts = series.counts.into_iter().enumerate().map(|(event, count)| count.unwrap_or_else(|| missing(event)));
    let mut counts: Vec<_> = counts.collect();
    let mut metrics: Vec<_> = schedule.metrics.iter().rev().map(|events| counts.split_off(events.start)).collect();
    metrics.reverse();
    Ok(Measurement { counts, metrics, runs: series.runs, planned_runs: turns.len(), repeats: 1, status, failure })
}

fn own(failure: impl Into<Failure>) -> Failure {
    failure.into().with_status(OWN_FAILURE)
}

impl<'a, F: FnMut(Notice)> Series<'a, F> {
    /// For each run of the command, the runs of the schedule that are open during it. Never empty.
    fn turns(&mut self) -> Result<Vec<Range<usize>>> {
        let all = 0..self.schedule.plan.runs.len() + 1;
        let used: HashSet<_> = self.schedule.events.iter().map(|event| event.run).collect();
        if !self.target.exact || used.len() < 2 {
            return Ok(vec![all]);
        }
        // Each is tried first: the user is warned before the long wait, and no run is made for nothing.
        let mut turns = Vec::new();
        for turn in all.clone().filter(|run| used.contains(run)).map(|run| run..run + 1) {
            let session = self.open(&turn)?;
            self.warn(&session);
            if self.note_refusals(&session)? {
                turns.push(turn);
            }
        }
        Ok(if turns.is_empty() { vec![all] } else { turns })
    }

    /// Notes what cannot be counted, and returns whether the rest is worth a run.
    fn note_refusals(&mut self, session: &Session) -> Result<bool> {
        for &event in session.events.iter().filter(|&&event| session.is_refused(event)) {
            self.counts[event] = Some(Count { had_no_time: false, is_multiplexed: false, ..session.count(event)? });
        }
        for events in &self.schedule.metrics {
            let own = || events.clone().filter(|event| session.events.binary_search(event).is_ok());
            let Some(refused) = own().find_map(|event| self.counts[event].as_ref()) else { continue };
            let reason = Some(format!("{}: {}", refused.name, refused.reason.as_deref().unwrap_or_default()));
            for event in own() {
                let useless = || self.schedule.labelled(event, Count { reason: reason.clone(), ..Count::default() });
                self.counts[event].get_or_insert_with(useless);
            }
        }
        Ok(session.events.iter().any(|&event| self.counts[event].is_none()))
    }

    fn open(&self, turn: &Range<usize>) -> Result<Session<'a>> {
        Session::open(self.schedule, turn.clone(), self.target.exact, self.target.all_cpus)
    }

    fn warn(&mut self, session: &Session) {
        session.warnings().into_iter().map(Notice::Warning).for_each(&mut self.tell);
    }

    fn run(&mut self, surroundings: &mut Surroundings, turn: &Range<usize>, turns: usize) -> Result<ExitStatus> {
        let session = self.open(turn).map_err(own)?;
        if let Some(refusal) = session.total_refusal() {
            let hint = "nothing can be counted, so the command was not run. `pfm doctor` may say why";
            return Err(own(Failure::new(refusal).with_hint(hint)));
        }
        self.warn(&session);
        if self.runs.is_empty() && turns > 1 {
            (self.tell)(Notice::Runs(turns * self.target.repeat));
        }
        let ([user_before, system_before], start) = (processor_times(), Instant::now());
        session.start().map_err(own)?;
        let timeout = self.target.timeout.map(|milliseconds| Duration::from_millis(milliseconds.into()));
        let end = surroundings.run(&self.target.command, timeout)?;
        let (elapsed, [user, system], run) = (start.elapsed(), processor_times(), Some(self.runs.len()));
        self.runs.push(Run { elapsed, spread: None, user: user - user_before, system: system - system_before, end });
        session.stop().map_err(own)?;
        for &event in &session.events {
            self.counts[event] = Some(Count { run, ..session.count(event).map_err(own)? });
        }
        Ok(end.status_to_pass_on())
    }
}
