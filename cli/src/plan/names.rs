//! What to call a counter, and whether a string means just these counters.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use libpfm::{Counter, Levels, PerfAttr, Pfm, Plan, PlannedCounter};

use crate::boxes::kind_of;

pub struct Names<'a> {
    pfm: &'a Pfm,
    /// The names of the user's own events. All others come from metrics.
    asked: HashSet<String>,
    /// A name may stand for sixty boxes, and is tried for one of them.
    modifiers: RefCell<HashMap<(String, PerfAttr), String>>,
}

/// What a counter has in common with its twin on another box.
pub type Likeness<'a> = (&'a str, PerfAttr, Option<u32>, String);

impl<'a> Names<'a> {
    pub fn new(pfm: &'a Pfm, plan: &Plan) -> Self {
        Self { pfm, asked: plan.events.iter().map(|event| event.name.clone()).collect(), modifiers: RefCell::default() }
    }

    /// Its name, with the modifiers that it has from its `{group}`.
    pub fn own(&self, counter: &Counter) -> String {
        let key = (counter.name.clone(), without_type(*counter.encoding.attr()));
        let mut known = self.modifiers.borrow_mut();
        counter.name.clone() + known.entry(key).or_insert_with(|| self.modifiers_of(counter).unwrap_or_default())
    }

    /// The same on every box. A metric names each box, but the user's own names stay as they are.
    pub fn shared(&self, counter: &Counter) -> String {
        match counter.device.filter(|_| counter.is_system_wide && !self.asked.contains(&counter.name)) {
            Some(device) => without_pmu(&counter.name).replacen(device, kind_of(device), 1),
            None => self.own(counter),
        }
    }

    /// For a place that tells its device.
    pub fn short(&self, counter: &Counter) -> String {
        let name = self.shared(counter);
        if self.asked.contains(&counter.name) {
            return name;
        }
        let inner = name.strip_suffix('/').and_then(|open| open.split_once('/')).map(|(_, terms)| terms);
        without_pmu(inner.filter(|terms| !terms.is_empty()).unwrap_or(&name)).to_owned()
    }

    /// Whether its name is one that `name=` gave.
    pub fn is_label(&self, counter: &Counter) -> bool {
        let words = |counter: &Counter| (counter.encoding.attr().type_, counter.encoding.attr().config);
        let given = self.pfm.event_list(&counter.name, Levels::default());
        !given.is_ok_and(|given| given.iter().any(|other| words(other) == words(counter)))
    }

    pub fn likeness(&self, PlannedCounter { counter, device, .. }: &PlannedCounter<'a>) -> Likeness<'a> {
        let (attr, cpu, name) = (*counter.encoding.attr(), counter.encoding.cpu(), self.shared(counter));
        if counter.is_system_wide {
            (kind_of(device), without_type(attr), cpu, name)
        } else {
            (device, attr, cpu, name)
        }
    }

    /// The counters that `text` gives in a list, if they are just these.
    pub fn giving(&self, text: &str, wanted: &[&Counter]) -> Option<Vec<Counter<'a>>> {
        let mut given = self.pfm.event_list(text, Levels::default()).ok()?;
        given.retain(|counter| !counter.is_added);
        let identity = |counter: &Counter| (*counter.encoding.attr(), counter.encoding.cpu());
        let wanted: HashSet<_> = wanted.iter().map(|counter| identity(counter)).collect();
        (given.len() == wanted.len() && given.iter().all(|counter| wanted.contains(&identity(counter))))
            .then_some(given)
    }

    /// None for a label, and for the rarer modifiers.
    fn modifiers_of(&self, counter: &Counter) -> Option<String> {
        let (name, attr) = (&counter.name, counter.encoding.attr());
        let letters = |all: &[(&str, bool)]| all.iter().filter(|it| it.1).map(|it| it.0).collect::<String>();
        let levels = letters(&[("u", !attr.exclude_user), ("k", !attr.exclude_kernel)]);
        let others = "p".repeat(attr.precise_ip.into()) + &letters(&[("D", attr.pinned), ("I", attr.exclude_idle)]);
        let colon = if name.contains('/') { "" } else { ":" };
        let guesses = [String::new(), format!("{colon}{others}"), format!("{colon}{levels}{others}")];
        guesses.into_iter().find(|modifiers| {
            let given = self.pfm.event_list(format!("{name}{modifiers}"), Levels::default());
            given.is_ok_and(|given| given.iter().any(|other| other.encoding.attr() == attr))
        })
    }
}

fn without_type(mut attr: PerfAttr) -> PerfAttr {
    attr.type_ = 0;
    attr
}

pub fn without_pmu(name: &str) -> &str {
    name.split_once("::").map_or(name, |(_, event)| event)
}

/// The items with equal keys, in the order of their firsts.
pub fn gathered<T, K: Eq + Hash>(items: impl IntoIterator<Item = T>, key_of: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let (mut sets, mut places) = (Vec::new(), HashMap::new());
    for item in items {
        let place = *places.entry(key_of(&item)).or_insert(sets.len());
        sets.resize_with(sets.len().max(place + 1), Vec::new);
        sets[place].push(item);
    }
    sets
}
