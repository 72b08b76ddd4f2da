//! Saves a run by moving its bundles into the others, where they may take the place of another, which moves on in turn.

use std::collections::VecDeque;

use super::problem::{Bundle, Problem, sorted};

/// So many exchanges for each bundle, with none finding room, show that there is little hope.
const PATIENCE: usize = 20;

/// The run of each bundle, with one run fewer. None if none was found by the step `limit`.
pub(super) fn without_last_run(
    problem: &Problem,
    bundles: &[&Bundle],
    run_of: &[usize],
    limit: usize,
) -> Option<Vec<usize>> {
    let mut members = vec![Vec::new(); run_of.iter().max()? + 1];
    run_of.iter().enumerate().for_each(|(at, &run)| members[run].push(at));
    let mut homeless = VecDeque::from(members.pop()?);
    let items_of = |members: &[usize]| sorted(members.iter().flat_map(|&at| bundles[at]));
    let mut runs: Vec<_> = members.iter().map(|members| items_of(members)).collect();
    let mut turn = 0;
    while let Some(moving) = homeless.pop_front() {
        turn += 1;
        if problem.steps.get() > limit || turn > PATIENCE * bundles.len() {
            return None;
        }
        let has_room = |items: &Bundle| problem.has_room(items, bundles[moving]);
        // Each turn starts at another run and another member, so that the same two do not change places for ever.
        let scattered = |count: usize| (0..count).map(move |at| (at + turn * 7919 % 10_007) % count);
        let exchange = || {
            let mut places =
                scattered(runs.len()).flat_map(|run| scattered(members[run].len()).map(move |at| (run, at)));
            places.find(|&(run, at)| has_room(&items_of(&[&members[run][..at], &members[run][at + 1..]].concat())))
        };
        let run = match runs.iter().position(has_room) {
            Some(run) => run,
            None => {
                let (run, at) = exchange()?;
                homeless.push_back(members[run].swap_remove(at));
                run
            }
        };
        members[run].push(moving);
        runs[run] = items_of(&members[run]);
    }
    let mut run_of = run_of.to_vec();
    members.iter().enumerate().for_each(|(run, members)| members.iter().for_each(|&at| run_of[at] = run));
    Some(run_of)
}
