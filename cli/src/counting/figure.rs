//! A count as `pfm stat` prints it.

use std::ops::Deref;

use libpfm_count::{Count, Counts};

use super::places::Place;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figure {
    pub count: Count,
    /// The run of the command that counted it, from 0. None if no run did.
    pub run: Option<usize>,
    /// Where the value is a mean of repeats: its standard error, as a share of it.
    pub spread: Option<f64>,
}

impl Figure {
    /// One for each event of the lists, and then for each event of each metric.
    pub(super) fn all(counts: &Counts, place: &Place, run: Option<usize>) -> Vec<Self> {
        let Counts { events, metrics, .. } =
            if place.label.is_some() { counts.on_cpus(&place.cpus) } else { counts.clone() };
        let counts = events.into_iter().chain(metrics.into_iter().flat_map(|metric| metric.events));
        counts.map(|count| Self { count, run, spread: None }).collect()
    }
}

impl Deref for Figure {
    type Target = Count;

    fn deref(&self) -> &Count {
        &self.count
    }
}
