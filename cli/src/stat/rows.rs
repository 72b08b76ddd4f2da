//! What there is to print, in order: a row for each event and metric at each place.

use std::collections::BTreeSet;
use std::time::Duration;

use libpfm_count::{Absence, MetricValue};

use super::metrics::Chosen;
use crate::counting::{Figure, Job, Place};

pub struct Rows<'a> {
    /// The end of the interval that they are of, if there are intervals.
    pub time: Option<Duration>,
    pub events: Vec<(&'a Place, &'a Figure)>,
    pub metrics: Vec<(&'a Place, Outcome<'a>)>,
}

/// What came of one metric.
pub struct Outcome<'a> {
    pub chosen: &'a Chosen<'a>,
    pub metric: MetricValue,
    pub figures: &'a [Figure],
    /// The runs of the command that its counts come from, in order.
    pub runs: Vec<usize>,
}

impl<'a> Rows<'a> {
    /// `figures` are those of each place, and `lengths` those of each run.
    pub fn new(job: &Job<'a>, chosen: &'a [Chosen], figures: &'a [Vec<Figure>], lengths: &[Duration]) -> Self {
        let listed = figures[0].len() - chosen.iter().map(|it| it.events).sum::<usize>();
        let by_place = || job.places.iter().zip(figures);
        let events = (0..listed).map(|at| by_place().map(|(place, own)| (place, &own[at])).collect());
        let mut start = listed;
        let metrics = chosen.iter().enumerate().map(|(number, chosen)| {
            start += chosen.events;
            let outcome =
                |own: &'a [Figure]| Outcome::new(job, number, chosen, &own[start - chosen.events..start], lengths);
            by_place().map(|(place, own)| (place, outcome(own))).collect()
        });
        Self {
            time: None,
            events: in_order(job, events, |figure| is_elsewhere(figure)),
            metrics: in_order(job, metrics, |outcome| outcome.figures.iter().any(is_elsewhere)),
        }
    }
}

fn is_elsewhere(figure: &Figure) -> bool {
    figure.absence == Some(Absence::Elsewhere)
}

/// Each of `lines` has an item for each place. perf keeps an event's CPUs together, but a core's or a socket's events.
///
/// A box or a kind of core has no row where it has no CPU, unless that would leave it with none.
fn in_order<'a, T>(
    job: &Job,
    lines: impl Iterator<Item = Vec<(&'a Place, T)>>,
    is_elsewhere: impl Fn(&T) -> bool,
) -> Vec<(&'a Place, T)> {
    let mut rows = Vec::new();
    for line in lines {
        let is_nowhere = line.iter().all(|(_, item)| is_elsewhere(item));
        rows.extend(line.into_iter().enumerate().filter(|(_, (_, item))| is_nowhere || !is_elsewhere(item)));
    }
    if !job.options.per_cpu {
        rows.sort_by_key(|(place, _)| *place);
    }
    rows.into_iter().map(|(_, row)| row).collect()
}

impl<'a> Outcome<'a> {
    fn new(job: &Job, number: usize, chosen: &'a Chosen, figures: &'a [Figure], lengths: &[Duration]) -> Self {
        let mut runs: BTreeSet<_> = figures.iter().filter_map(|figure| figure.run).collect();
        // A metric of the time alone takes the first run's.
        runs.extend((figures.is_empty() && chosen.resolves).then_some(0));
        // Every run does the same work, so a split metric takes its counts as they are, and the mean time.
        let seconds = runs.iter().map(|&run| lengths[run].as_secs_f64()).sum::<f64>() / runs.len() as f64;
        let metric = job.schedule.evaluate(number, figures.iter().map(|it| it.count.clone()).collect(), seconds);
        Self { chosen, metric, figures, runs: runs.into_iter().collect() }
    }
}
