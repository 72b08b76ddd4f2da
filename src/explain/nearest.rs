//! The names that are close to an unknown one.

use crate::kernel::Device;
use crate::pmu::{Event, PmuSet};
use crate::read;
use crate::syntax::EventSpec;

const MOST_NAMES: usize = 3;

pub(super) fn nearest_events(pmus: &PmuSet, name: &[u8], with_devices: bool) -> Vec<String> {
    let events = pmus.all().filter(|pmu| pmu.is_first_of_family()).flat_map(|pmu| pmu.table_events());
    let devices = pmus.kernel().devices().filter(|_| with_devices).map(|device| device.name().to_owned());
    let names = events.flat_map(|event| spellings(event, name.contains(&b'.'))).chain(devices);
    nearest(&String::from_utf8_lossy(name), names)
}

/// LIKWID joins an event and its umask with an underscore. This gives the name with a dot there, if that is known.
pub(super) fn with_dot(pmus: &PmuSet, name: &str) -> Option<String> {
    /// Each try is a look-up, and no name has more words.
    const MOST_TRIES: usize = 12;
    let mut dotted =
        name.match_indices('_').take(MOST_TRIES).map(|(at, _)| format!("{}.{}", &name[..at], &name[at + 1..]));
    dotted.find(|dotted| is_known(pmus, dotted))
}

/// Whether `text` names an event of this host.
pub(super) fn is_known(pmus: &PmuSet, text: &str) -> bool {
    EventSpec::parse(text.as_bytes()).and_then(|spec| read::find(pmus, &spec)).is_ok()
}

/// The names of a device's formats and events.
pub(super) fn terms_of(device: Device<'_>) -> impl Iterator<Item = String> {
    let formats = device.formats().unwrap_or_default().into_iter().map(|(name, _)| name);
    formats.chain(device.events().into_iter().flatten().map(|event| event.name())).map(str::to_owned)
}

/// An event's name, or `with_umasks` its name and each umask, joined by a dot.
pub(super) fn spellings(event: Event, with_umasks: bool) -> Vec<String> {
    let umasks = event.named_umask_rows().iter().filter(|_| with_umasks);
    let dotted: Vec<_> = umasks.map(|umask| event.dotted_name(umask)).collect();
    if dotted.is_empty() { vec![event.name().to_owned()] } else { dotted }
}

/// The names that are a few slips away from `word`, or that contain it.
pub(crate) fn nearest(word: &str, names: impl Iterator<Item = String>) -> Vec<String> {
    let word = word.to_ascii_lowercase();
    let most_slips = (word.len() / 3).min(4);
    let distance = |name: &str| {
        let name = name.to_ascii_lowercase();
        let slips = (name.len().abs_diff(word.len()) <= most_slips).then(|| strsim::osa_distance(&word, &name));
        slips
            .filter(|slips| *slips <= most_slips)
            .or_else(|| (word.len() > 3 && name.contains(&word)).then_some(most_slips + name.len()))
    };
    let mut ranked: Vec<_> = names.filter_map(|name| Some((distance(&name)?, name))).collect();
    ranked.sort_by_cached_key(|(distance, name)| (*distance, name.to_ascii_lowercase()));
    ranked.dedup_by(|a, b| a.1.eq_ignore_ascii_case(&b.1));
    let best = ranked.first().map_or(0, |(distance, _)| *distance);
    ranked
        .into_iter()
        .take_while(|(distance, _)| *distance <= best + 1 || best > most_slips)
        .take(MOST_NAMES)
        .map(|(_, name)| name)
        .collect()
}
