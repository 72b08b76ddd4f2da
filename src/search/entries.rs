//! Every name that a PMU answers to, with the vendor's names beside those that encode the same.

use std::borrow::Cow;
use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::attr::{Layer, Levels, TYPE_TRACEPOINT};
use crate::pfm::Pfm;
use crate::pmu::{Attribute, AttributeKind, Event, Pmu};
use crate::syntax::generic_event;

/// A name that can be typed: an event, an event with one umask, a vendor's name that is neither, or a name in sysfs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// The PMU that has it.
    pub pmu: Pmu<'a>,
    /// Without the PMU.
    pub name: String,
    /// The vendor's names that encode the same.
    pub aliases: Vec<String>,
    /// What it counts.
    pub description: Cow<'a, str>,
    /// Whether it is one of the PMU's listed events, with no umask.
    pub is_event: bool,
    pub(super) is_tracepoint: bool,
}

impl<'a> Entry<'a> {
    pub(super) fn new(pmu: Pmu<'a>, name: &str, description: Cow<'a, str>) -> Self {
        Self { pmu, name: name.to_owned(), aliases: Vec::new(), description, is_event: false, is_tracepoint: false }
    }
}

/// The vendor's names of one PMU, by what they encode to.
#[derive(Debug)]
pub struct VendorNames<'a> {
    pfm: &'a Pfm,
    pmu: Pmu<'a>,
    by_codes: FxHashMap<Vec<u64>, Vec<String>>,
}

impl<'a> VendorNames<'a> {
    /// Encodes each of [`Pmu::vendor_names`].
    pub fn of(pfm: &'a Pfm, pmu: Pmu<'a>) -> Self {
        let mut names = Self { pfm, pmu, by_codes: FxHashMap::default() };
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

pub(super) fn umasks(event: Event<'_>) -> impl Iterator<Item = Attribute<'_>> {
    event.attributes(Layer::Raw).filter(|attribute| attribute.kind() == AttributeKind::Umask)
}

/// Those of these events and of their umasks, and then the vendor's other names.
pub(super) fn in_tables<'a>(pfm: &'a Pfm, pmu: Pmu<'a>, events: impl Iterator<Item = Event<'a>>) -> Vec<Entry<'a>> {
    let vendors = VendorNames::of(pfm, pmu);
    let entry = |name: &str, description: &'a str| Entry {
        aliases: vendors.aliases(name),
        ..Entry::new(pmu, name, description.into())
    };
    let mut entries = Vec::new();
    for event in events {
        let is_tracepoint = pmu.is_generic() && event.perf_type() == Ok(TYPE_TRACEPOINT);
        entries.push(Entry { is_event: true, is_tracepoint, ..entry(event.name(), event.description()) });
        entries.extend(umasks(event).map(|umask| Entry {
            is_tracepoint,
            ..entry(&format!("{}:{}", event.name(), umask.name()), umask.description())
        }));
    }
    let mut seen = folded_names(&entries);
    let others = pmu.vendor_names().into_iter().filter(|(name, _)| seen.insert(folded(name)));
    entries.extend(others.map(|(name, description)| entry(&name, description)));
    entries
}

/// The names that sysfs has beside the PMU's `entries`, such as `cas_count_read`. Generic events are the PMU `perf`'s.
pub(super) fn in_sysfs<'a>(pfm: &'a Pfm, pmu: Pmu<'a>, entries: &[Entry]) -> Vec<Entry<'a>> {
    let Some(events) = pmu.device().ok().flatten().and_then(|device| device.events().ok()) else { return Vec::new() };
    let seen = folded_names(entries);
    let is_perfs = |name: &str| generic_event(name.as_bytes()).is_some() || pfm.find(format!("perf::{name}")).is_ok();
    let is_new = |name: &&str| !(seen.contains(&folded(name)) || (pmu.is_core() && is_perfs(name)));
    let words = |name: &str| pfm.encode(format!("{}::{name}", pmu.name())).ok().map(|it| it.attr().words());
    // Decoding would try far more than the names that are listed.
    let listed = LazyCell::new(|| Vec::from_iter(entries.iter().map(|entry| words(&entry.name))));
    let entry = |name: &str| {
        let own = words(name)?;
        let twin = listed.iter().position(|other| *other == Some(own)).map(|place| entries[place].name.as_str());
        Some(Entry::new(pmu, name, describe_sysfs_name(pmu, twin).into()))
    };
    events.map(|event| event.name()).filter(is_new).filter_map(entry).collect()
}

/// `twin` is a table's name for the same configuration.
pub(super) fn describe_sysfs_name(pmu: Pmu, twin: Option<&str>) -> String {
    match twin {
        Some(twin) => format!("Linux's name for {}", twin.rsplit("::").next().unwrap_or_default()),
        None => format!("An event that Linux lists for {}", pmu.device_name().unwrap_or(pmu.name())),
    }
}

fn folded_names(entries: &[Entry]) -> FxHashSet<String> {
    entries.iter().flat_map(|entry| entry.aliases.iter().chain([&entry.name])).map(|name| folded(name)).collect()
}
