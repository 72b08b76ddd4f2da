//! Packs bundles into runs where no exact rule holds: greedily, then by exchanges, and then by search.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::exchange::without_last_run;
use super::problem::{Bundle, Item, Problem, contains, sorted};

/// For each of the three ways: some hundredths of a second.
const MOST_STEPS: usize = 400_000;
const MOST_ROUNDS: usize = 50;
/// The search takes a frame of the stack for each bundle, and has no hope with more.
const MOST_SEARCHED: usize = 48;

pub(super) struct Packing {
    /// Of each bundle.
    pub run_of: Vec<usize>,
    pub runs: usize,
    /// Whether the search has shown that fewer runs cannot hold the bundles.
    pub is_proven: bool,
}

/// `bundles` are sorted with the hardest first. There is no need for fewer runs than `enough`.
pub(super) fn pack(problem: &Problem, bundles: &[&Bundle], enough: usize) -> Packing {
    let mut best = greedy(problem, bundles, enough);
    let limit = problem.steps.get() + MOST_STEPS;
    while best.runs > enough
        && let Some(run_of) = without_last_run(problem, bundles, &best.run_of, limit)
    {
        best = Packing { run_of, runs: best.runs - 1, is_proven: false };
    }
    let mut search =
        Search { problem, bundles, runs: Vec::new(), run_of: Vec::new(), limit: problem.steps.get() + MOST_STEPS };
    while best.runs > enough && !best.is_proven && bundles.len() <= MOST_SEARCHED {
        (search.runs, search.run_of) = (Vec::new(), Vec::new());
        match search.place_the_rest(best.runs - 1) {
            Some(true) => best = Packing { run_of: search.run_of.clone(), runs: search.runs.len(), is_proven: false },
            Some(false) => best.is_proven = true,
            None => break,
        }
    }
    best
}

/// The best of several orders.
fn greedy(problem: &Problem, bundles: &[&Bundle], enough: usize) -> Packing {
    let mut order: Vec<_> = (0..bundles.len()).collect();
    let mut best = first_fit(problem, bundles, &order);
    let (mut last, limit) = (best.run_of.clone(), problem.steps.get() + MOST_STEPS);
    for round in 1..=MOST_ROUNDS {
        if best.runs <= enough || problem.steps.get() > limit {
            break;
        }
        // Bundles that shared a run come together again, so the runs can be no more, and in a new order may be fewer.
        let turn =
            |run: usize| if round % 2 == 1 { usize::MAX - run } else { (run + 1) * (2 * round + 1).pow(3) % 1009 };
        order.sort_unstable_by_key(|&at| (turn(last[at]), last[at], at));
        let next = first_fit(problem, bundles, &order);
        last.clone_from(&next.run_of);
        if next.runs < best.runs {
            best = next;
        }
    }
    best
}

/// Puts each bundle in the run that has most of its items already, or else in the first with room.
fn first_fit(problem: &Problem, bundles: &[&Bundle], order: &[usize]) -> Packing {
    let (mut runs, mut run_of) = (Vec::<Bundle>::new(), vec![0; bundles.len()]);
    let mut runs_with = FxHashMap::<Item, Vec<usize>>::default();
    for &at in order {
        let bundle = bundles[at];
        let mut shared = vec![0; runs.len()];
        bundle.iter().filter_map(|item| runs_with.get(item)).flatten().for_each(|&run| shared[run] += 1);
        let mut candidates: Vec<_> = (0..runs.len()).collect();
        candidates.sort_unstable_by_key(|&run| (Reverse(shared[run]), run));
        let run = candidates.into_iter().find(|&run| problem.has_room(&runs[run], bundle)).unwrap_or(runs.len());
        runs.resize(runs.len().max(run + 1), Bundle::new());
        for item in bundle.iter().filter(|item| runs[run].binary_search(item).is_err()) {
            runs_with.entry(*item).or_default().push(run);
        }
        (runs[run], run_of[at]) = (sorted(runs[run].iter().chain(bundle)), run);
    }
    Packing { run_of, runs: runs.len(), is_proven: false }
}

struct Search<'s, 'a> {
    problem: &'s Problem<'a>,
    bundles: &'s [&'s Bundle],
    runs: Vec<Bundle>,
    /// Of the bundles that are placed so far.
    run_of: Vec<usize>,
    /// The step at which it gives up.
    limit: usize,
}

impl Search<'_, '_> {
    /// Whether the other bundles fit into `most` runs. None if it gave up.
    fn place_the_rest(&mut self, most: usize) -> Option<bool> {
        let Some(bundle) = self.bundles.get(self.run_of.len()) else { return Some(true) };
        if self.problem.steps.get() > self.limit {
            return None;
        }
        // No run is better than one that has it all, and one empty run is as good as another.
        let open = self.runs.len();
        let holder = self.runs.iter().position(|run| contains(run, bundle));
        for run in holder.map_or(0..most.min(open + 1), |run| run..run + 1) {
            self.runs.resize(open.max(run + 1), Bundle::new());
            if self.problem.has_room(&self.runs[run], bundle) {
                let fuller = sorted(self.runs[run].iter().chain(*bundle));
                let before = std::mem::replace(&mut self.runs[run], fuller);
                self.run_of.push(run);
                if self.place_the_rest(most)? {
                    return Some(true);
                }
                self.run_of.pop();
                self.runs[run] = before;
            }
        }
        self.runs.truncate(open);
        Some(false)
    }
}
