//! Ties items into bundles that each fit a run: an event's boxes, a group, a metric.

use rustc_hash::FxHashMap;

use super::items::Items;
use super::problem::{Bundle, Item, Problem, sorted};
use super::sets::Sets;
use super::wanted::List;
use crate::attr::PerfAttr;
use crate::driver::Obstacle;
use crate::topology::without_digits;

#[derive(Default)]
pub(super) struct Bundles {
    pub all: Vec<Bundle>,
    /// For each list, the bundle of each event. One that is not counted has none.
    pub of_events: Vec<Vec<Option<usize>>>,
}

/// Some of a list's events, with their items.
type Part = (Vec<usize>, Bundle);

/// What keeps events in one run.
#[derive(PartialEq, Eq, Hash)]
enum Tie {
    Leader(usize),
    Braces(usize),
    /// A metric names each box. Their counts make one sum.
    Boxes(String, PerfAttr),
}

impl Bundles {
    /// Notes in the lists which groups fit no run, and which metrics are split.
    pub fn tie(items: &Items, lists: &mut [List]) -> Self {
        let mut bundles = Self::default();
        lists.iter_mut().zip(&items.of_counters).for_each(|(list, own)| bundles.add(&items.problem, list, own));
        bundles
    }

    fn add(&mut self, problem: &Problem, list: &mut List, items: &[Option<Item>]) {
        let mut parts = parts(list, items);
        if list.metric.is_some() {
            match fitting(problem, sorted(parts.iter().flat_map(|(_, items)| items))) {
                Ok(whole) => parts = vec![(parts.into_iter().flat_map(|(events, _)| events).collect(), whole)],
                Err(obstacle) => list.split = Some(obstacle.cause),
            }
        }
        let mut fitted = Vec::new();
        for (events, items) in parts {
            match fitting(problem, items) {
                Ok(items) => fitted.push((events, items)),
                Err(obstacle) => events.iter().for_each(|&at| list.events[at].problem = Some(obstacle.to_string())),
            }
        }
        if list.is_broken_metric() {
            (list.split, fitted) = (None, Vec::new());
        }
        let mut of_events = vec![None; list.events.len()];
        for (events, items) in fitted.into_iter().filter(|(_, items)| !items.is_empty()) {
            events.into_iter().for_each(|event| of_events[event] = Some(self.all.len()));
            self.all.push(items);
        }
        self.of_events.push(of_events);
    }
}

/// The sets of a list's events that cannot be parted.
fn parts(list: &List, items: &[Option<Item>]) -> Vec<Part> {
    let counted = || list.counters.iter().zip(&list.event_of).zip(items).filter(|(_, item)| item.is_some());
    let (mut sets, mut first_with) = (Sets::new(list.events.len()), FxHashMap::default());
    for ((counter, &event), _) in counted() {
        let device = counter.device.filter(|_| list.metric.is_some() && counter.is_system_wide);
        let boxes = device.map(|it| Tie::Boxes(without_digits(it), PerfAttr { type_: 0, ..*counter.encoding.attr() }));
        for tie in [Some(Tie::Leader(counter.leader)), counter.group.map(Tie::Braces), boxes].into_iter().flatten() {
            sets.join(event, *first_with.entry(tie).or_insert(event));
        }
    }
    let mut parts = vec![Part::default(); list.events.len()];
    for event in (0..list.events.len()).filter(|&event| list.events[event].problem.is_none()) {
        parts[sets.find(event)].0.push(event);
    }
    counted().for_each(|((_, &event), item)| parts[sets.find(event)].1.extend(item));
    parts.into_iter().filter(|(events, _)| !events.is_empty()).map(|(events, items)| (events, sorted(&items))).collect()
}

/// The items if they fit a run, perhaps behind another event that provides what they require.
fn fitting(problem: &Problem, items: Bundle) -> Result<Bundle, Obstacle> {
    let Some(obstacle) = problem.obstacle(&items) else { return Ok(items) };
    let providers_beside = |&Item { device, .. }: &Item| {
        let all = (0..problem.devices[device].demands.len()).map(move |place| Item { device, place });
        all.filter(|item| problem.demand(*item).provides())
    };
    let providers = items.iter().find(|item| problem.demand(**item).requires()).into_iter().flat_map(providers_beside);
    let mut longer = providers.map(|provider| sorted(items.iter().chain([&provider])));
    longer.find(|longer| problem.obstacle(longer).is_none()).ok_or(obstacle)
}
