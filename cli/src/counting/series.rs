//! Runs the command once, or once for each run of the plan, and joins the counts.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use libpfm_count::{Absence, Count, Counts, Opening};

use super::figure::Figure;
use super::run::{Job, Notice, Run, own};
use super::surroundings::Surroundings;
use crate::{Failure, Result};

pub struct Measurement {
    /// For each place, one for each event of the lists, and then for each event of each metric.
    pub figures: Vec<Vec<Figure>>,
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

struct Series<'a> {
    job: &'a Job<'a>,
    tell: &'a mut dyn FnMut(Notice),
    /// Empty until something is known.
    figures: Vec<Vec<Figure>>,
    /// For each event, whether it has had its run, or will have none.
    is_settled: Vec<bool>,
    runs: Vec<Run>,
}

/// A notice may come several times.
pub(super) fn measure(surroundings: &mut Surroundings, job: &Job, tell: &mut dyn FnMut(Notice)) -> Result<Measurement> {
    let mut series = Series { job, tell, figures: Vec::new(), is_settled: Vec::new(), runs: Vec::new() };
    let turns = series.turns().map_err(own)?;
    if turns.len() > 1 {
        (series.tell)(Notice::Runs(turns.len() * job.options.repeat));
    }
    let mut status = series.run(surroundings, turns[0])?;
    let (mut failure, mut reason) = (None, String::new());
    for &turn in &turns[1..] {
        let last = series.runs.len();
        reason = match (status.code(), status.signal(), surroundings.interruption()) {
            (_, Some(signal), _) => format!("run {last} was killed by signal {signal}"),
            (Some(code @ 1..), ..) => format!("run {last} ended with status {code}"),
            (.., Some(signal)) => {
                status = ExitStatus::from_raw(signal);
                format!("pfm got signal {signal}")
            }
            _ => match series.run(surroundings, turn) {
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
    let Series { mut figures, is_settled, runs, .. } = series;
    for (figure, _) in figures.iter_mut().flat_map(|all| all.iter_mut().zip(&is_settled)).filter(|(_, is)| !**is) {
        *figure = Figure { count: figure.absent(Absence::NoCounter, &reason), ..Figure::default() };
    }
    Ok(Measurement { figures, runs, planned_runs: turns.len(), repeats: 1, status, failure })
}

fn events_of(counts: &Counts) -> impl Iterator<Item = &Count> {
    counts.events.iter().chain(counts.metrics.iter().flat_map(|metric| &metric.events))
}

fn is_open(count: &Count) -> bool {
    count.absence != Some(Absence::Elsewhere)
}

fn is_refused(count: &Count) -> bool {
    matches!(count.absence, Some(Absence::Refused(_)))
}

impl Series<'_> {
    /// What is open during each run of the command. Never empty.
    fn turns(&mut self) -> libpfm_count::Result<Vec<Opening>> {
        let Job { schedule, options, .. } = self.job;
        if !options.exact || schedule.runs() < 2 {
            return Ok(vec![if options.exact && schedule.runs() == 1 { Opening::Run(0) } else { Opening::Apart }]);
        }
        // Each is tried first: the user is warned before the long wait, and no run is made for nothing.
        let mut turns = Vec::new();
        for turn in (0..schedule.runs()).map(Opening::Run) {
            let mut counters = schedule.try_open(&options.target(std::process::id()), turn)?;
            counters.warnings().iter().cloned().map(Notice::Warning).for_each(&mut *self.tell);
            turns.extend(self.note_refusals(counters.read()?).then_some(turn));
        }
        Ok(if turns.is_empty() { vec![Opening::Apart] } else { turns })
    }

    /// Notes what cannot be counted, and returns whether the rest is worth a run.
    fn note_refusals(&mut self, mut counts: Counts) -> bool {
        for events in counts.metrics.iter_mut().map(|metric| &mut metric.events) {
            let Some(refused) = events.iter().find(|count| is_refused(count)).cloned() else { continue };
            let reason = format!("{}: {}", refused.name, refused.reason.unwrap_or_default());
            for count in events.iter_mut().filter(|count| is_open(count) && !is_refused(count)) {
                *count = count.absent(Absence::Refused(0), &reason);
            }
        }
        self.take(&counts, self.job.figures(&counts, None, None), is_refused);
        events_of(&counts).any(|count| is_open(count) && !is_refused(count))
    }

    fn run(&mut self, surroundings: &mut Surroundings, turn: Opening) -> Result<ExitStatus> {
        let (run, counts) = self.job.run(surroundings, turn, self.tell)?;
        self.take(&counts, self.job.figures(&counts, run.processor, Some(self.runs.len())), |it| {
            turn == Opening::Apart || is_open(it)
        });
        let status = run.status_to_pass_on();
        self.runs.push(run);
        Ok(status)
    }

    /// Settles the events whose sum over all places `is_wanted`.
    fn take(&mut self, counts: &Counts, figures: Vec<Vec<Figure>>, is_wanted: impl Fn(&Count) -> bool) {
        if self.figures.is_empty() {
            (self.is_settled, self.figures) = (vec![false; figures[0].len()], figures.clone());
        }
        for (event, _) in events_of(counts).enumerate().filter(|(_, count)| is_wanted(count)) {
            self.figures.iter_mut().zip(&figures).for_each(|(own, new)| own[event] = new[event].clone());
            self.is_settled[event] = true;
        }
    }
}
