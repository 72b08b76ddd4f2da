//! Numbers of runs that no plan can go below.

use libpfm_tables::CounterSet;

use super::problem::{Bundle, Item, Problem, by_device, sorted};
use super::spread::Spread;
use crate::driver::Demand;

/// Comparing each bundle with every other costs too much beyond this.
const MOST_COMPARED: usize = 500;

/// `bundles` are sorted with the hardest first.
pub(super) fn lower_bound(problem: &Problem, bundles: &[&Bundle]) -> usize {
    let items = sorted(bundles.iter().copied().flatten());
    let on_device = |items: &[Item]| {
        let demands = problem.demands(items);
        let watchdog = problem.watchdog_counters(items[0].device);
        let all = problem.devices[items[0].device].scheduler.counters;
        by_counters(&demands, all, watchdog).max(by_registers(&demands)).max(by_limited_kinds(problem, items))
    };
    by_device(&items).map(on_device).fold(by_conflicts(problem, bundles), usize::max)
}

fn by_counters(demands: &[&Demand], all: CounterSet, watchdog: Option<CounterSet>) -> usize {
    let mut wanted: Vec<_> = demands.iter().map(|demand| demand.counters).filter(|it| !it.is_empty()).collect();
    let pairs = demands.iter().filter(|demand| demand.is_paired() && demand.counters.fixed() == 0);
    wanted.extend(pairs.map(|demand| CounterSet::new(demand.counters.general() << 1, 0)));
    // A run with an event that halves the general counters leaves the others idle.
    let halving: Vec<_> = demands.iter().filter_map(|demand| demand.most_general()).collect();
    let mut least_runs = 1;
    if let Some(&most) = halving.iter().max().filter(|most| **most > 0) {
        let general = all & CounterSet::GENERAL;
        wanted.extend(vec![general; halving.len().div_ceil(most) * general.len().saturating_sub(most)]);
        // Halved or not, a run has no more room for the events that are bound to so few counters.
        let few =
            demands.iter().map(|demand| demand.counters).find(|it| (1..=most).contains(&it.len()) && it.fixed() == 0);
        let bound_to_few = demands.iter().filter(|it| it.most_general().is_none() && Some(it.counters) == few).count();
        least_runs = (halving.len() + bound_to_few).div_ceil(most);
    }
    Spread::new(&wanted, watchdog, least_runs).runs
}

/// Each value needs a register in at least one run.
fn by_registers(demands: &[&Demand]) -> usize {
    let mut shares: Vec<_> = demands.iter().flat_map(|demand| demand.shares()).collect();
    shares.sort_unstable_by_key(|&(name, value, _)| (name, value));
    shares.dedup_by_key(|&mut (name, value, _)| (name, value));
    let registers = |pool: &[(&str, u64, CounterSet)]| pool.iter().map(|share| share.2).collect::<Vec<_>>();
    shares.chunk_by(|a, b| a.0 == b.0).map(|pool| Spread::new(&registers(pool), None, 1).runs).max().unwrap_or(1)
}

/// A run holds fewer pairs, or members of a pool, than its counters suggest.
fn by_limited_kinds(problem: &Problem, items: &[Item]) -> usize {
    let runs_for = |is_of_kind: fn(&Demand) -> bool| {
        let first = items.iter().map(|item| problem.demand(*item)).find(|demand| is_of_kind(demand))?;
        let alike: Bundle = items.iter().copied().filter(|item| problem.demand(*item) == first).collect();
        let most = (1..=alike.len()).take_while(|count| problem.obstacle(&alike[..*count]).is_none()).last()?;
        Some(alike.len().div_ceil(most))
    };
    runs_for(|demand| demand.is_paired()).max(runs_for(|demand| demand.takes_from_pool())).unwrap_or(1)
}

/// Bundles of which no two fit together need a run each.
fn by_conflicts(problem: &Problem, bundles: &[&Bundle]) -> usize {
    let mut apart: Vec<&Bundle> = Vec::new();
    for bundle in bundles.iter().take(MOST_COMPARED) {
        if apart.iter().all(|other| !problem.has_room(other, bundle)) {
            apart.push(bundle);
        }
    }
    apart.len()
}
