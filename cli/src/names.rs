//! Every name that a PMU answers to, with the vendor's names beside those that encode the same.

use std::collections::{HashMap, HashSet};

use libpfm::{Attribute, AttributeKind, Event, Layer, Levels, Pfm, Pmu};

/// An event, an event with one umask, or a vendor's name that is neither.
pub struct Entry<'a> {
    /// Without the PMU.
    pub name: String,
    pub description: &'a str,
    /// Whether it is one of the PMU's listed events, with no umask.
    pub is_event: bool,
    pub aliases: Vec<String>,
}

/// The vendor's names of one PMU, by what they encode to.
pub struct VendorNames<'a> {
    pfm: &'a Pfm,
    pmu: Pmu<'a>,
    by_codes: HashMap<Vec<u64>, Vec<String>>,
}

impl<'a> VendorNames<'a> {
    pub fn of(pfm: &'a Pfm, pmu: Pmu<'a>) -> Self {
        let mut names = Self { pfm, pmu, by_codes: HashMap::new() };
        for (name, _) in pmu.vendor_names() {
            if let Some(codes) = names.codes(&name) {
                names.by_codes.entry(codes).or_default().push(name);
            }
        }
        names
    }

    fn codes(&self, name: &str) -> Option<Vec<u64>> {
        let encoding = self.pfm.encode_raw(format!("{}::{name}", self.pmu.name()), Levels::default());
        encoding.ok().map(|encoding| encoding.codes().to_vec())
    }

    /// The vendor's names that encode as `name` does, other than itself and its default umask.
    pub fn aliases(&self, name: &str) -> Vec<String> {
        let twins = (!self.by_codes.is_empty()).then(|| self.by_codes.get(&self.codes(name)?)).flatten();
        let is_own_umask = |twin: &str| twin.split_once('.').is_some_and(|(event, _)| event.eq_ignore_ascii_case(name));
        twins
            .into_iter()
            .flatten()
            .filter(|twin| folded(twin) != folded(name) && !is_own_umask(twin))
            .cloned()
            .collect()
    }
}

/// What is left of a name when case and the choice of separator do not matter.
pub fn folded(name: &str) -> String {
    name.to_lowercase().replace([':', '.', '-'], "_")
}

pub fn with_aliases(description: &str, aliases: &[String]) -> String {
    if aliases.is_empty() { description.to_owned() } else { format!("{description} (also {})", aliases.join(", ")) }
}

pub fn umasks(event: Event<'_>) -> impl Iterator<Item = Attribute<'_>> {
    event.attributes(Layer::Raw).filter(|attribute| attribute.kind() == AttributeKind::Umask)
}

pub fn entries<'a>(pfm: &'a Pfm, pmu: Pmu<'a>) -> Vec<Entry<'a>> {
    let vendors = VendorNames::of(pfm, pmu);
    let entry =
        |name: String, description, is_event| Entry { aliases: vendors.aliases(&name), name, description, is_event };
    let mut entries = Vec::new();
    for event in pmu.events() {
        entries.push(entry(event.name().to_owned(), event.description(), true));
        let with_umask =
            |umask: Attribute<'a>| entry(format!("{}:{}", event.name(), umask.name()), umask.description(), false);
        entries.extend(umasks(event).map(with_umask));
    }
    let mut seen: HashSet<_> =
        entries.iter().flat_map(|entry| entry.aliases.iter().chain([&entry.name])).map(|name| folded(name)).collect();
    let others = pmu.vendor_names().into_iter().filter(|(name, _)| seen.insert(folded(name)));
    entries.extend(others.map(|(name, description)| entry(name, description, false)));
    entries
}
