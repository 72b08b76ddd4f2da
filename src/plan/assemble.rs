//! Puts names, groups and counters back on a solution.

use libpfm_tables::CounterSet;
use rustc_hash::FxHashMap;

use super::bundles::Bundles;
use super::items::{Group, Items};
use super::notes;
use super::problem::{Bundle, Item, by_device, sorted};
use super::result::{Plan, PlannedCounter, PlannedEvent, PlannedMetric, Run};
use super::sets::Sets;
use super::solve::Solution;
use super::wanted::List;
use crate::error::Result;
use crate::expand::Counter;
use crate::memory::Memory;

/// The place of each item in a run.
type Places = FxHashMap<Item, usize>;

pub(super) fn assemble<'a>(
    lists: Vec<List<'a>>,
    items: &Items<'a>,
    bundles: &Bundles,
    solution: &Solution,
    watchdog: Option<bool>,
    memory: Memory,
) -> Result<Plan<'a>> {
    let mut of_runs = vec![Vec::new(); solution.runs];
    bundles.all.iter().zip(&solution.run_of).for_each(|(bundle, &run)| of_runs[run].push(bundle));
    let contents: Vec<_> = of_runs.iter().map(|own| sorted(own.iter().copied().flatten())).collect();
    let runs = of_runs.iter().zip(&contents).map(|(own, content)| run(&lists, items, own, content, memory));
    let (runs, places): (Vec<_>, Vec<_>) = memory.try_collect(runs)?.into_iter().unzip();
    let notes = notes::notes(&lists, items, &contents, watchdog);
    let mut plan =
        Plan { runs, lower_bound: solution.lower_bound, events: Vec::new(), metrics: Vec::new(), watchdog, notes };
    for ((list, of_counters), of_events) in lists.into_iter().zip(&items.of_counters).zip(&bundles.of_events) {
        let runs: Vec<_> = of_events.iter().map(|bundle| bundle.map(|bundle| solution.run_of[bundle])).collect();
        add_list(&mut plan, list, of_counters, &runs, &places, memory)?;
    }
    Ok(plan)
}

fn run<'a>(
    lists: &[List<'a>],
    items: &Items<'a>,
    bundles: &[&Bundle],
    content: &[Item],
    memory: Memory,
) -> Result<(Run<'a>, Places)> {
    let (mut ties, number) = (Sets::new(content.len()), |item: &Item| content.partition_point(|other| other < item));
    bundles.iter().for_each(|bundle| bundle.iter().for_each(|item| ties.join(number(item), number(&bundle[0]))));
    let mut members = on_counters(items, content);
    // A group stands where the first of its members was asked for.
    let mut firsts = FxHashMap::default();
    for detail in content.iter().map(|item| items.detail(*item)).filter(|detail| detail.group != Group::Alone) {
        firsts.entry(detail.group).and_modify(|first| *first = detail.first.min(*first)).or_insert(detail.first);
    }
    let group_of = |item| firsts.get(&items.detail(item).group).copied().unwrap_or(items.detail(item).first);
    // Within it, its device's events keep the driver's order. The others follow as they were written.
    let turn_of = |turn, item: Item| match items.detail(item).group {
        Group::Device(device, _) if device == item.device => (None, turn),
        _ => (Some(items.detail(item).first), 0),
    };
    members.sort_unstable_by_key(|&(turn, item, _)| (group_of(item), turn_of(turn, item)));
    let (mut counters, mut places) = (Vec::new(), Places::default());
    for group in members.chunk_by(|a, b| group_of(a.1) == group_of(b.1)) {
        let leader = counters.len();
        for &(_, item, hardware) in group {
            let detail = items.detail(item);
            places.insert(item, counters.len());
            let planned = PlannedCounter {
                counter: Counter { leader, ..lists[detail.first.0].counters[detail.first.1].clone() },
                also: Vec::new(),
                device: items.problem.devices[item.device].scheduler.name,
                hardware,
                tie: ties.find(number(&item)),
                check: detail.check.clone(),
            };
            memory.push(&mut counters, planned)?;
        }
    }
    Ok((Run { counters }, places))
}

/// Each item with its turn on its device, and its counter if a rule tells.
fn on_counters(Items { problem, .. }: &Items, content: &[Item]) -> Vec<(usize, Item, Option<CounterSet>)> {
    let mut members = Vec::new();
    for items in by_device(content) {
        let scheduler = &problem.devices[items[0].device].scheduler;
        let (free, bound): (Bundle, Bundle) = items.iter().partition(|item| problem.demand(**item).is_free());
        let arranged = scheduler.arrange(&problem.demands(&bound), problem.has_watchdog);
        debug_assert!(arranged.is_ok(), "the solver has tried these very items");
        let arranged = arranged.unwrap_or_else(|_| (0..bound.len()).map(|at| (at, CounterSet::NONE)).collect());
        let is_known = |item, counter: &CounterSet| {
            !(*counter & scheduler.known_counters).is_empty() && !problem.demand(item).is_assumed
        };
        let placed =
            arranged.into_iter().map(|(at, counter)| (bound[at], Some(counter).filter(|it| is_known(bound[at], it))));
        let all = placed.chain(free.into_iter().map(|item| (item, None)));
        members.extend(all.enumerate().map(|(turn, (item, counter))| (turn, item, counter)));
    }
    members
}

/// `items` has one for each of the list's counters, and `runs` one for each of its events.
fn add_list<'a>(
    plan: &mut Plan<'a>,
    list: List<'a>,
    items: &[Option<Item>],
    runs: &[Option<usize>],
    places: &[Places],
    memory: Memory,
) -> Result<()> {
    let first_problem = list.events.iter().find_map(|it| Some(format!("{}: {}", it.name, it.problem.as_ref()?)));
    let events = list.events.into_iter().zip(runs).map(|(event, run)| {
        let run = run.ok_or_else(|| event.problem.or_else(|| first_problem.clone()).unwrap_or_default());
        PlannedEvent { name: event.name, counters: Vec::new(), run, places: Vec::new() }
    });
    let mut events = memory.collect(events)?;
    let counters = list.counters.into_iter().zip(list.event_of).zip(items);
    for ((counter, event), item) in counters.filter(|((counter, _), _)| !counter.is_added) {
        let event = &mut events[event];
        if let (&Ok(run), Some(item)) = (&event.run, item) {
            let place = places[run][item];
            let planned = &mut plan.runs[run].counters[place];
            if planned.counter.is_added {
                planned.counter = Counter { leader: planned.counter.leader, ..counter.clone() };
            } else if planned.counter.name != counter.name && !planned.also.contains(&counter.name) {
                planned.also.push(counter.name.clone());
            }
            event.places.push(place);
        }
        memory.push(&mut event.counters, counter)?;
    }
    match list.metric {
        Some(name) => {
            memory.push(&mut plan.metrics, PlannedMetric { name, events, split: list.split, problem: first_problem })
        }
        None => events.into_iter().try_for_each(|event| memory.push(&mut plan.events, event)),
    }
}
