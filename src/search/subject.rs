//! An event or a metric, as the words that rules and queries are held against.

use super::entries::{Entry, folded};
use super::pattern::words_of;
use crate::metrics::Definition;
use crate::pmu::{Pmu, PmuKind};

pub(super) struct Subject<'s> {
    /// Its name and its aliases, folded.
    pub names: Vec<String>,
    /// The words of each of those. A metric's groups and its unit follow.
    pub labels: Vec<Vec<String>>,
    /// The words of its PMU's name and of its device's, and its class, such as `@core`.
    pub places: Vec<Vec<String>>,
    pub description: &'s str,
    pub is_tracepoint: bool,
}

impl<'s> Subject<'s> {
    pub fn of_event(entry: &'s Entry) -> Self {
        let names = [&entry.name].into_iter().chain(&entry.aliases);
        Self::on_pmu(entry.pmu, names.map(|name| folded(name)).collect(), &entry.description, entry.is_tracepoint)
    }

    pub fn on_pmu(pmu: Pmu, names: Vec<String>, description: &'s str, is_tracepoint: bool) -> Self {
        let class = match () {
            _ if is_tracepoint => "@tracepoint",
            _ if pmu.kind() == PmuKind::Uncore => "@box",
            _ => "@core",
        };
        let own = [pmu.name()].into_iter().chain(pmu.device_name()).map(words_of);
        let places = own.chain([vec![class.to_owned()]]).collect();
        Self { labels: names.iter().map(|name| words_of(name)).collect(), names, places, description, is_tracepoint }
    }

    pub fn of_metric(definition: &'s Definition) -> Self {
        let groups = definition.groups().iter().map(String::as_str);
        Self {
            names: vec![folded(definition.name())],
            labels: [definition.name()].into_iter().chain(groups).chain([definition.unit()]).map(words_of).collect(),
            places: vec![vec!["@metric".to_owned()]],
            description: definition.description(),
            is_tracepoint: false,
        }
    }
}
