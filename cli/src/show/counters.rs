//! The counters that an event and each of its umasks may use, by the rules of Linux's driver.

use std::collections::BTreeMap;

use libpfm::search::Named;
use libpfm::{Attribute, Counter, CounterSet, Levels, Pfm};

use crate::Result;
use crate::names::umasks;

pub struct Counters<'a> {
    /// Of the event alone, and of each umask, leaving out those that do not encode. None if they are not known.
    forms: BTreeMap<Option<&'a str>, Option<CounterSet>>,
}

impl<'a> Counters<'a> {
    pub fn of(pfm: &Pfm, named: &Named<'a>) -> Result<Self> {
        // A generic event has a counter on each kind of core.
        let of = |counters: &[Counter]| {
            pfm.check_counters(counters).map(|checks| agreed(checks.iter().map(|check| check.counters)))
        };
        let Some(event) = named.event else { return Ok(Self { forms: [(None, of(&named.counters)?)].into() }) };
        let name = format!("{}::{}", event.pmu().name(), event.name());
        let mut forms = BTreeMap::new();
        for umask in [None].into_iter().chain(umasks(event).map(|umask| Some(umask.name()))) {
            let text = umask.map_or_else(|| name.clone(), |umask| format!("{name}:{umask}"));
            let Ok(mut counters) = pfm.event_list(text, Levels::default()) else { continue };
            counters.retain(|counter| !counter.is_added);
            forms.insert(umask, of(&counters)?);
        }
        Ok(Self { forms })
    }

    /// None unless they are the same for every umask.
    pub fn of_event(&self) -> Option<String> {
        agreed(self.forms.values().copied()).map(|counters| counters.to_string())
    }

    pub fn of_umask(&self, umask: Attribute) -> Option<String> {
        self.forms.get(&Some(umask.name()))?.map(|counters| counters.to_string())
    }
}

fn agreed(mut sets: impl Iterator<Item = Option<CounterSet>>) -> Option<CounterSet> {
    sets.next()?.filter(|first| sets.all(|other| other == Some(*first)))
}
