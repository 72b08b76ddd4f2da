//! Gathers the identical boxes of an uncore, of which a server has hundreds.

use crate::pmu::{Event, Pmu};

/// Groups the PMUs whose names differ only in a closing number and whose events are the same. No group is empty.
pub fn families<'a>(pmus: impl Iterator<Item = Pmu<'a>>) -> Vec<Vec<Pmu<'a>>> {
    let mut families: Vec<Vec<Pmu>> = Vec::new();
    for pmu in pmus {
        match families.iter_mut().find(|family| are_alike(family[0], pmu)) {
            Some(family) => family.push(pmu),
            None => families.push(vec![pmu]),
        }
    }
    families
}

/// Whether `word` is the PMU's name, or the device's name of a box, with or without the number.
pub(super) fn answers_to(pmu: Pmu, word: &str) -> bool {
    // A core's device is named `cpu`, which people rather search for.
    let names = [pmu.name()].into_iter().chain(pmu.device_name().filter(|_| !pmu.is_core()));
    let mut spellings = names.flat_map(|name| [name, stem(name).trim_end_matches('_')]);
    spellings.any(|name| name.eq_ignore_ascii_case(word))
}

fn stem(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}

fn are_alike(one: Pmu, other: Pmu) -> bool {
    !one.is_core()
        && stem(one.name()) == stem(other.name())
        && one.device_name().is_some() == other.device_name().is_some()
        && one.events().map(Event::name).eq(other.events().map(Event::name))
}
