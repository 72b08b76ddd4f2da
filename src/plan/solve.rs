//! Gives each bundle a run: makes the problem smaller, cuts it into independent parts, and solves each.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::problem::{Bundle, Item, Problem, by_device, contains};
use super::sets::Sets;
use super::{bound, colouring, packing};
use crate::error::{Cause, Result};

/// The greedy packing tries each bundle in every run, so its cost grows with the square of their number.
const MOST_BUNDLES: usize = 10_000;

pub(super) struct Solution {
    /// Of each bundle.
    pub run_of: Vec<usize>,
    pub runs: usize,
    pub lower_bound: usize,
}

/// Each bundle fits a run of its own.
pub(super) fn solve(problem: &Problem, bundles: &[Bundle]) -> Result<Solution> {
    let reduced = reduce(problem, bundles);
    let hosts = hosts(&reduced);
    let open: Vec<_> = (0..bundles.len()).filter(|&at| hosts[at] == at && !reduced[at].is_empty()).collect();
    if open.len() > MOST_BUNDLES {
        return Err(Cause::TooManyToPlan.into());
    }
    let parts = independent_parts(problem, &reduced, &open);
    let bundles_of = |part: &[usize]| part.iter().map(|&at| &reduced[at]).collect::<Vec<_>>();
    let hardest_first = |part: &[usize]| {
        let mut weighed: Vec<_> = part.iter().map(|&at| (weight(problem, &reduced[at]), at)).collect();
        weighed.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        weighed.into_iter().map(|(_, at)| at).collect::<Vec<_>>()
    };
    let bounds = parts.iter().map(|part| bound::lower_bound(problem, &bundles_of(&hardest_first(part))));
    let bounds: Vec<_> = bounds.collect();
    let mut lower_bound = bounds.iter().copied().fold(bundles.len().min(1), usize::max);
    let mut run_of = vec![0; bundles.len()];
    for (mut part, own_bound) in parts.into_iter().zip(bounds) {
        let runs = colouring::runs_of(problem, &bundles_of(&part), own_bound).unwrap_or_else(|| {
            part = hardest_first(&part);
            let packing = packing::pack(problem, &bundles_of(&part), lower_bound);
            lower_bound = lower_bound.max(if packing.is_proven { packing.runs } else { 0 });
            packing.run_of
        });
        // The runs are numbered in the order of the request.
        let (mut placed, mut numbers) = (part.into_iter().zip(runs).collect::<Vec<_>>(), FxHashMap::default());
        placed.sort_unstable();
        for (at, run) in placed {
            let next = numbers.len();
            run_of[at] = *numbers.entry(run).or_insert(next);
        }
    }
    let run_of: Vec<_> = hosts.into_iter().map(|host| run_of[host]).collect();
    Ok(Solution { runs: run_of.iter().max().map_or(0, |last| last + 1), run_of, lower_bound })
}

/// The bundles without the items that fit anywhere, and without each device that is asked just what an earlier one is.
/// So sixty boxes of a kind cost as much as one.
fn reduce(problem: &Problem, bundles: &[Bundle]) -> Vec<Bundle> {
    let mut uses = vec![Vec::new(); problem.devices.len()];
    for (at, bundle) in bundles.iter().enumerate() {
        bundle.iter().for_each(|item| uses[item.device].push((at, item.place)));
    }
    let mut kept: Vec<usize> = Vec::new();
    for (at, device) in problem.devices.iter().enumerate() {
        let is_twin = |&earlier: &usize| {
            let other = &problem.devices[earlier];
            uses[earlier] == uses[at] && other.scheduler.works_as(&device.scheduler) && other.demands == device.demands
        };
        if !kept.iter().any(is_twin) {
            kept.push(at);
        }
    }
    let matters = |item: &Item| kept.binary_search(&item.device).is_ok() && !problem.demand(*item).is_free();
    bundles.iter().map(|bundle| bundle.iter().copied().filter(matters).collect()).collect()
}

/// For each bundle, one that holds all of it and is in no other. That may be itself.
fn hosts(bundles: &[Bundle]) -> Vec<usize> {
    let (mut hosts, mut order) = (vec![0; bundles.len()], (0..bundles.len()).collect::<Vec<_>>());
    order.sort_unstable_by_key(|&at| (usize::MAX - bundles[at].len(), at));
    let mut hosts_with = FxHashMap::<Item, Vec<usize>>::default();
    for at in order {
        let fewest = bundles[at]
            .iter()
            .map(|item| hosts_with.get(item).map_or(&[][..], Vec::as_slice))
            .min_by_key(|it| it.len());
        hosts[at] =
            fewest.into_iter().flatten().copied().find(|&host| contains(&bundles[host], &bundles[at])).unwrap_or(at);
        bundles[at].iter().filter(|_| hosts[at] == at).for_each(|item| hosts_with.entry(*item).or_default().push(at));
    }
    hosts
}

/// The `open` bundles, in sets that have no device in common. Their runs go side by side.
fn independent_parts(problem: &Problem, bundles: &[Bundle], open: &[usize]) -> Vec<Vec<usize>> {
    let mut devices = Sets::new(problem.devices.len());
    for &at in open {
        bundles[at].iter().for_each(|item| devices.join(item.device, bundles[at][0].device));
    }
    let mut parts = BTreeMap::<_, Vec<_>>::new();
    open.iter().for_each(|&at| parts.entry(devices.find(bundles[at][0].device)).or_default().push(at));
    parts.into_values().collect()
}

/// How hard a bundle is to place: the share that it takes of the counters and registers that it can use.
fn weight(problem: &Problem, bundle: &[Item]) -> f64 {
    let of_item = |item: &Item| {
        let demand = problem.demand(*item);
        let choices = demand.shares().map(|share| share.2).chain([demand.counters]).filter(|it| !it.is_empty());
        choices.map(|choice| 1.0 / choice.len() as f64).sum::<f64>()
            + f64::from(u8::from(demand.most_general().is_some()))
    };
    by_device(bundle).map(|items| items.iter().map(of_item).sum::<f64>()).sum()
}
