//! Gives each event one of its counters, so that the busiest counter has as few events as can be.
//!
//! That counter needs a run for each of its events, so no plan has fewer runs.

use libpfm_tables::CounterSet;

pub(super) struct Spread {
    /// How many events the busiest counter may have.
    pub runs: usize,
    /// The counter of each event, and then the watchdog's in each run.
    pub chosen: Vec<CounterSet>,
    wanted: Vec<CounterSet>,
    /// The events on each counter.
    loads: Vec<(CounterSet, Vec<usize>)>,
}

impl Spread {
    /// `wanted` has each event's counters, and `watchdog` those of an event that is in every run.
    pub fn new(wanted: &[CounterSet], watchdog: Option<CounterSet>, least_runs: usize) -> Self {
        let all = wanted.iter().copied().chain(watchdog).fold(CounterSet::NONE, |all, counters| all | counters);
        let loads = all.iter().map(|counter| (counter, Vec::new())).collect();
        let mut spread = Self { runs: 0, chosen: Vec::new(), wanted: wanted.to_vec(), loads };
        let mut next = 0;
        while spread.runs < least_runs.max(wanted.len().div_ceil(all.len().max(1))) {
            spread.add_run(watchdog);
        }
        while next < spread.wanted.len() {
            spread.chosen.resize(spread.wanted.len(), CounterSet::NONE);
            if spread.make_room(next, &mut CounterSet::default()) {
                next += 1;
            } else {
                // Each event fits a run of its own beside the watchdog, so this ends.
                spread.add_run(watchdog);
            }
        }
        spread
    }

    fn add_run(&mut self, watchdog: Option<CounterSet>) {
        self.runs += 1;
        self.wanted.extend(watchdog);
    }

    /// Finds the event a counter, moving others on where they can go. Those in `seen` have been tried.
    fn make_room(&mut self, event: usize, seen: &mut CounterSet) -> bool {
        let own = self.wanted[event].without(*seen);
        *seen = *seen | own;
        let places: Vec<_> = (0..self.loads.len()).filter(|&at| !(self.loads[at].0 & own).is_empty()).collect();
        // Few events can use a fixed counter, so it comes first.
        let emptiest = places.iter().copied().min_by_key(|&at| (self.loads[at].1.len(), self.loads[at].0.fixed() == 0));
        if let Some(at) = emptiest.filter(|&at| self.loads[at].1.len() < self.runs) {
            self.loads[at].1.push(event);
            self.chosen[event] = self.loads[at].0;
            return true;
        }
        for at in places {
            for turn in (0..self.loads[at].1.len()).rev() {
                let holder = self.loads[at].1[turn];
                if !self.wanted[holder].without(*seen).is_empty() && self.make_room(holder, seen) {
                    self.loads[at].1[turn] = event;
                    self.chosen[event] = self.loads[at].0;
                    return true;
                }
            }
        }
        false
    }
}
