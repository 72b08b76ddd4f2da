//! One run: opens the counters, starts the command if there is one, and waits for the end.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use libpfm_count::{Counters, Counts, Opening, Schedule, Target};

use super::child::Child;
use super::figure::Figure;
use super::options::Options;
use super::places::Place;
use super::signals::Signal;
use super::surroundings::Surroundings;
use super::witness::Witness;
use super::{tasks, times};
use crate::{Failure, OWN_FAILURE, Result};

/// What stays the same in all runs.
pub struct Job<'a> {
    pub schedule: &'a Schedule,
    pub options: &'a Options,
    pub places: &'a [Place],
}

#[derive(Clone, Default)]
pub struct Run {
    /// The time that was counted.
    pub elapsed: Duration,
    /// That of the elapsed time, as [`Figure::spread`].
    pub spread: Option<f64>,
    /// The command's user and system time. None if there is no command, or other tasks are counted.
    pub processor: Option<[Duration; 2]>,
    /// The elapsed time with the delay.
    pub lifetime: Duration,
    /// The command's. Without one, that of the signal which ended the counting, or success.
    pub status: ExitStatus,
    /// Whether `pfm` ended it, because its time was up.
    pub is_timed_out: bool,
}

impl Run {
    /// Dying of the signal that the user asked for is no failure, as with `perf stat`.
    pub fn status_to_pass_on(&self) -> ExitStatus {
        let has_obeyed = self.is_timed_out && self.status.signal() == Some(Signal::TERMINATE.number);
        if has_obeyed { ExitStatus::default() } else { self.status }
    }

    pub fn is_success(&self) -> bool {
        self.status_to_pass_on().success()
    }
}

/// What is told before the end.
pub enum Notice {
    Warning(String),
    /// The command will run so many times, and more than once.
    Runs(usize),
    /// The repeat with this number, from 1, begins.
    Repeat(usize),
    Interval(Interval),
}

pub struct Interval {
    /// From the start of the counting.
    pub end: Duration,
    pub length: Duration,
    /// For each place.
    pub figures: Vec<Vec<Figure>>,
}

pub(super) fn own(failure: impl Into<Failure>) -> Failure {
    failure.into().with_status(OWN_FAILURE)
}

impl Job<'_> {
    /// For each place.
    pub(super) fn figures(
        &self,
        counts: &Counts,
        processor: Option<[Duration; 2]>,
        run: Option<usize>,
    ) -> Vec<Vec<Figure>> {
        let mut all: Vec<_> = self.places.iter().map(|place| Figure::all(counts, place, run)).collect();
        all.iter_mut().flatten().for_each(|figure| times::fill_in(&mut figure.count, counts.elapsed, processor));
        all
    }

    /// The command is not run unless at least one event can be opened. With intervals, the counts are the last one's.
    pub(super) fn run(
        &self,
        surroundings: &mut Surroundings,
        opening: Opening,
        tell: &mut dyn FnMut(Notice),
    ) -> Result<(Run, Counts)> {
        let words = &self.options.command;
        let child = (!words.is_empty()).then(|| Child::hold(words, surroundings)).transpose()?;
        if child.is_some() {
            surroundings.renew_witness().map_err(own)?;
        }
        let target = self.options.target(child.as_ref().map_or(0, Child::id));
        let counters = self.schedule.try_open(&target, opening).map_err(own)?;
        if let Some(refusal) = counters.refusal() {
            let outcome = if child.is_some() { ", so the command was not run" } else { "" };
            return Err(own(Failure::new(format_args!(
                "{refusal}; nothing can be counted{outcome}. `pfm doctor` may say why"
            ))));
        }
        counters.warnings().iter().cloned().map(Notice::Warning).for_each(&mut *tell);
        // Its start would count on whole CPUs.
        if matches!(target, Target::Cpus(_) | Target::AllCpus) {
            surroundings.witness.iter().for_each(Witness::wait_until_idle);
        }
        Watch { job: self, counters, child, surroundings, tell, run: Run::default() }.until_the_end()
    }
}

struct Watch<'a> {
    job: &'a Job<'a>,
    counters: Counters,
    child: Option<Child<'a>>,
    surroundings: &'a mut Surroundings,
    tell: &'a mut dyn FnMut(Notice),
    run: Run,
}

impl Watch<'_> {
    fn until_the_end(mut self) -> Result<(Run, Counts)> {
        let (options, start) = (self.job.options, Instant::now());
        if options.delay().is_zero() {
            self.counters.start().map_err(own)?;
        }
        self.child.as_mut().map(Child::release).transpose()?;
        if options.delay().is_zero() {
            self.count_from(start)?;
        } else if !self.ends_by(Some(start + options.delay()))? {
            self.counters.start().map_err(own)?;
            self.count_from(Instant::now())?;
        }
        // All stop before any is read: the machine, or something that the command left behind, is still running.
        self.counters.stop().map_err(own)?;
        self.run.lifetime = start.elapsed();
        if options.repeat == 1 && !options.exact {
            self.surroundings.witness.iter().for_each(Witness::dismiss);
        }
        let counts = self.read()?;
        Ok((self.run, counts))
    }

    fn count_from(&mut self, start: Instant) -> Result<()> {
        let interval = self.job.options.interval();
        let mut timeout = self.job.options.timeout().map(|length| start + length);
        let mut next_print = interval.map(|length| start + length);
        while !self.ends_by(timeout.into_iter().chain(next_print).min())? {
            let now = Instant::now();
            if timeout.take_if(|time| *time <= now).is_some() {
                self.run.is_timed_out = true;
                let Some(child) = &self.child else { break };
                child.send(Signal::TERMINATE);
            } else if let (Some(next), Some(length)) = (&mut next_print, interval) {
                self.read()?;
                // The beat stays, and what was missed while `pfm` was stopped is not made up for.
                *next += length * (1 + ((now - *next).as_nanos() / length.as_nanos()) as u32);
            }
        }
        Ok(())
    }

    fn read(&mut self) -> Result<Counts> {
        let counts = self.counters.read_and_reset().map_err(own)?;
        self.run.elapsed += counts.elapsed;
        if self.job.options.interval().is_some() {
            let figures = self.job.figures(&counts, None, Some(0));
            (self.tell)(Notice::Interval(Interval { end: self.run.elapsed, length: counts.elapsed, figures }));
        }
        Ok(counts)
    }

    /// Waits for the end of what is counted, and returns false if the deadline comes first.
    fn ends_by(&mut self, deadline: Option<Instant>) -> Result<bool> {
        let options = self.job.options;
        loop {
            let time_left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            if let Some(child) = &mut self.child {
                if let Some(exit) = child.exit().map_err(own)? {
                    self.run.status = exit.status;
                    self.run.processor = (!options.is_for_tasks()).then_some(exit.times);
                    return Ok(true);
                }
                if let Some(signal) = self.surroundings.next_signal(time_left) {
                    child.forward(signal, self.surroundings.witness.as_ref());
                }
            } else if self.ends_without_a_command(time_left) {
                return Ok(true);
            }
            if time_left == Some(Duration::ZERO) {
                return Ok(false);
            }
        }
    }

    fn ends_without_a_command(&mut self, time_left: Option<Duration>) -> bool {
        let pause = time_left.into_iter().chain(self.job.options.is_for_tasks().then_some(tasks::PAUSE)).min();
        let Some(signal) = self.surroundings.next_signal(pause) else { return tasks::have_ended(self.job.options) };
        let interruption = self.surroundings.interruption();
        self.run.status = interruption.map_or_else(ExitStatus::default, ExitStatus::from_raw);
        // A script's background jobs ignore `SIGINT`, and are still stopped with it. `SIGPIPE` says that the reader has gone.
        interruption.is_some() || [libc::SIGINT, libc::SIGPIPE].contains(&signal.number)
    }
}
