//! What a plan takes for granted, where the rules or the host do not tell.

use std::collections::BTreeMap;

use libpfm_tables::CounterSet;

use super::items::Items;
use super::problem::{Bundle, Item, Problem, by_device, sorted};
use super::wanted::List;
use crate::topology::without_digits;

pub(super) fn notes(lists: &[List], items: &Items, runs: &[Bundle], watchdog: Option<bool>) -> Vec<String> {
    let (problem, used) = (&items.problem, sorted(runs.iter().flatten()));
    // Boxes of a kind share a note.
    let mut of_devices = BTreeMap::new();
    for note in by_device(&used).filter_map(|own| assumed_counters(problem, own, runs.len())) {
        of_devices.entry(without_digits(&note)).or_insert(note);
    }
    let mut notes: Vec<_> = of_devices.into_values().collect();
    let is_guessed =
        |item: &&Item| problem.demand(**item).is_assumed && problem.devices[item.device].scheduler.has_rules;
    let firsts = used.iter().filter(is_guessed).map(|item| items.detail(*item).first);
    let mut guessed: Vec<_> = firsts.map(|(list, at)| lists[list].counters[at].name.as_str()).collect();
    guessed.sort_unstable();
    guessed.dedup();
    if !guessed.is_empty() {
        notes.push(format!(
            "we do not know what the driver makes of {}; the plan assumes any general counter, so name the core's own \
             event to be sure",
            guessed.join(", ")
        ));
    }
    for (number, run) in (1..).zip(runs) {
        let caveat =
            |own: &[Item]| problem.devices[own[0].device].scheduler.caveat(&problem.demands(own), problem.has_watchdog);
        notes.extend(by_device(run).find_map(caveat).map(|caveat| format!("in run {number}, {caveat}")));
    }
    if watchdog.is_none() && runs.iter().any(|run| by_device(run).any(|own| leaves_watchdog_out(problem, own))) {
        notes.push(
            "the plan leaves no counter to the NMI watchdog, and a full group never runs if that is on; plan with the \
             watchdog on, or set kernel.nmi_watchdog to 0"
                .to_owned(),
        );
    }
    notes
}

/// For the items of one device.
fn assumed_counters(problem: &Problem, items: &[Item], runs: usize) -> Option<String> {
    let scheduler = &problem.devices[items[0].device].scheduler;
    let doubt = if !scheduler.has_rules {
        "we have no rules for"
    } else if items.iter().any(|item| problem.demand(*item).is_uncounted) {
        "we do not know the counters of"
    } else if scheduler.may_have_more_counters && (runs > 1 || scheduler.counters != scheduler.known_counters) {
        "we know only some counters of"
    } else {
        return None;
    };
    let assumed = match (scheduler.counters & CounterSet::GENERAL).len() {
        0 => "that all its events fit".to_owned(),
        1 => "one general counter".to_owned(),
        more => format!("{more} general counters"),
    };
    Some(format!("{doubt} {}; the plan assumes {assumed}", scheduler.name))
}

fn leaves_watchdog_out(problem: &Problem, items: &[Item]) -> bool {
    let scheduler = &problem.devices[items[0].device].scheduler;
    scheduler.watchdog_counters().is_some() && scheduler.arrange(&problem.demands(items), true).is_err()
}
