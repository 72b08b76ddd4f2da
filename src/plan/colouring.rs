//! The exact answer for single events on one or two kinds of PMU.
//!
//! [`Spread`] gives each event a counter on each kind, with at most so many events to a counter. An event then joins
//! a counter of the one kind to a counter of the other, and events that meet at a counter need different runs. By
//! Kőnig's theorem on the edges of a bipartite graph, as many runs as the busiest counter has events are enough.

use libpfm_tables::CounterSet;
use rustc_hash::FxHashMap;

use super::problem::{Bundle, Problem, by_device, sorted};
use super::spread::Spread;

/// What only one event of a run can have, on the first or the second kind of PMU. None is being its watchdog.
type End = (usize, Option<CounterSet>);
/// An event's counter on each kind.
type Edge = [Option<End>; 2];

/// The run of each bundle. None if they are not such events, or if a rule beyond the counters spoils the answer.
pub(super) fn runs_of(problem: &Problem, bundles: &[&Bundle], least_runs: usize) -> Option<Vec<usize>> {
    let mut devices: Vec<_> = bundles.iter().copied().flatten().map(|item| item.device).collect();
    devices.sort_unstable();
    devices.dedup();
    if devices.len() > 2 || bundles.iter().any(|bundle| by_device(bundle).any(|items| items.len() > 1)) {
        return None;
    }
    let mut edges: Vec<Edge> = vec![[None; 2]; bundles.len()];
    for (side, &device) in devices.iter().enumerate() {
        let counters_of = |(at, bundle): (usize, &&Bundle)| {
            let item = bundle.iter().find(|item| item.device == device)?;
            Some((at, problem.demand(*item).counters)).filter(|(_, counters)| !counters.is_empty())
        };
        let (places, wanted): (Vec<_>, Vec<_>) = bundles.iter().enumerate().filter_map(counters_of).unzip();
        let spread = Spread::new(&wanted, problem.watchdog_counters(device), least_runs);
        let (of_events, of_watchdog) = spread.chosen.split_at(places.len());
        places.into_iter().zip(of_events).for_each(|(at, counter)| edges[at][side] = Some((side, Some(*counter))));
        // The watchdog's turns meet at an end of their own on the far side, so each run gets one.
        for counter in of_watchdog {
            let mut edge = [Some((1 - side, None)); 2];
            edge[side] = Some((side, Some(*counter)));
            edges.push(edge);
        }
    }
    let mut run_of = colour(&edges);
    run_of.truncate(bundles.len());
    let mut runs = vec![Bundle::new(); run_of.iter().max()? + 1];
    bundles.iter().zip(&run_of).for_each(|(bundle, &run)| runs[run].extend(*bundle));
    runs.iter().all(|run| problem.obstacle(&sorted(run)).is_none()).then_some(run_of)
}

/// A run for each edge, such that no two at one end have the same.
fn colour(edges: &[Edge]) -> Vec<usize> {
    // The edge that each end has in each run.
    let mut taken = FxHashMap::<(End, usize), usize>::default();
    let mut run_of = vec![0; edges.len()];
    for (new, ends) in edges.iter().enumerate() {
        let is_free = |end: Option<End>, run| end.is_none_or(|end| !taken.contains_key(&(end, run)));
        let [run, other_run] = ends.map(|end| (0..).find(|&run| is_free(end, run)).unwrap_or_default());
        let run = if ends[0].is_some() { run } else { other_run };
        // The edges that take these two runs by turns, from the second end on, swap them. The path misses the first end.
        let (mut path, mut end, mut wanted) = (Vec::new(), ends[1], run);
        while let Some(&edge) = end.and_then(|end| taken.get(&(end, wanted))) {
            path.push(edge);
            end = edges[edge].into_iter().find(|other| *other != end).flatten();
            wanted = run + other_run - wanted;
        }
        for &edge in &path {
            edges[edge].iter().flatten().for_each(|end| _ = taken.remove(&(*end, run_of[edge])));
            run_of[edge] = run + other_run - run_of[edge];
        }
        run_of[new] = run;
        for edge in path.into_iter().chain([new]) {
            taken.extend(edges[edge].iter().flatten().map(|end| ((*end, run_of[edge]), edge)));
        }
    }
    run_of
}
