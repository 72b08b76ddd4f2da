//! The counters that an event and each of its umasks may use, by the rules of Linux's driver.

use std::collections::BTreeMap;

use libpfm::{Attribute, CounterSet, Event, Levels, Pfm};

use crate::Result;
use crate::names::umasks;

pub struct Counters<'a> {
    /// Of the event alone, and of each umask, leaving out those that do not encode. None if they are not known.
    forms: BTreeMap<Option<&'a str>, Option<CounterSet>>,
}

impl<'a> Counters<'a> {
    pub fn of(pfm: &Pfm, event: Event<'a>) -> Result<Self> {
        let name = format!("{}::{}", event.pmu().name(), event.name());
        let mut forms = BTreeMap::new();
        for umask in [None].into_iter().chain(umasks(event).map(|umask| Some(umask.name()))) {
            let text = umask.map_or_else(|| name.clone(), |umask| format!("{name}:{umask}"));
            let Ok(mut counters) = pfm.event_list(text, Levels::default()) else { continue };
            counters.retain(|counter| !counter.is_added);
            // A generic event has a counter on each kind of core.
            forms.insert(umask, agreed(pfm.check_counters(&counters)?.iter().map(|check| check.counters)));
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
