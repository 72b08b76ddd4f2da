//! Writes the counts in the chosen format, and loses none if their destination fails.

use super::metrics::Chosen;
use super::rows::Rows;
use super::table::Layout;
use super::{json, separated};
use crate::counting::{Interval, Job, Measurement};
use crate::output::{Destination, Page, Separator};
use crate::{Failure, Result};

pub enum Format<'a> {
    Table,
    Json,
    Separated(&'a Separator),
}

pub struct Printer<'a> {
    job: &'a Job<'a>,
    chosen: &'a [Chosen<'a>],
    format: Format<'a>,
    page: Page,
    /// The first write that failed. The command runs on all the same.
    failure: Option<Failure>,
    pub has_seen_multiplexing: bool,
}

impl<'a> Printer<'a> {
    pub fn new(job: &'a Job, chosen: &'a [Chosen], format: Format<'a>, destination: Destination) -> Self {
        Self { job, chosen, format, page: Page::new(destination), failure: None, has_seen_multiplexing: false }
    }

    pub fn interval(&mut self, Interval { end, length, figures }: &Interval) {
        let rows = Rows { time: Some(*end), ..Rows::new(self.job, self.chosen, figures, &[*length]) };
        match self.format {
            Format::Json => self.page.json_text(&format!("{}\n", json::of_interval(*length, &rows))),
            _ => self.add_text(&rows, None),
        }
        self.has_seen_multiplexing |= figures.iter().flatten().any(|figure| figure.is_multiplexed());
        let written = self.page.flush().and_then(|()| self.page.go_on());
        self.recover(written);
    }

    /// Intervals have no summary.
    pub fn finish(&mut self, measurement: &Measurement) -> Result<()> {
        if self.job.options.interval().is_none() {
            let lengths: Vec<_> = measurement.runs.iter().map(|run| run.elapsed).collect();
            let rows = Rows::new(self.job, self.chosen, &measurement.figures, &lengths);
            match self.format {
                Format::Json => self.page.json(&json::of_measurement(&self.job.options.command, measurement, &rows)),
                _ => self.add_text(&rows, Some(measurement)),
            }
            self.has_seen_multiplexing = measurement.figures.iter().flatten().any(|figure| figure.is_multiplexed());
            let written = self.page.flush();
            self.recover(written);
        }
        self.failure.take().map_or(Ok(()), Err)
    }

    fn add_text(&mut self, rows: &Rows, measurement: Option<&Measurement>) {
        let options = self.job.options;
        if let Format::Separated(separator) = self.format {
            separated::lines(rows, options.repeat > 1).iter().for_each(|line| self.page.fields(line, separator));
        } else {
            let has_several_runs = measurement.is_some_and(|it| it.planned_runs > 1);
            Layout { has_several_runs, is_exact: options.exact }.print(&mut self.page, rows, measurement);
        }
    }

    fn recover(&mut self, written: Result<()>) {
        if let Err(failure) = written {
            let is_saved = self.page.divert() && self.page.flush().is_ok();
            self.failure.get_or_insert(if is_saved { failure.with_hint("the counts are above") } else { failure });
        }
    }
}
