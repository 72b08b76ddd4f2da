//! What users' files have to do with a name that is unknown.

use crate::pmu::PmuSet;

/// A map without a row for this host gives no warning, because a mixed cluster has such maps.
pub(super) fn nothing_loaded(pmus: &PmuSet) -> Option<String> {
    let mut firsts = pmus.all().filter_map(|pmu| pmu.table_events().next());
    let machine = pmus.machine();
    let id = machine.processors.last().and_then(|processor| processor.perf_id(machine.arch));
    let id = id.map(|id| format!(" ({id})")).unwrap_or_default();
    firsts
        .all(|event| std::ptr::eq(event.catalog, pmus.builtin()))
        .then(|| format!("; LIBPFM_EVENT_PATH has no events for this processor{id}"))
}

/// The warning on users' files that has the name which was asked for, or else the first: a whole file may be missing.
pub(super) fn left_out(warnings: &[String], text: &[u8], word: &str) -> Option<String> {
    let text = String::from_utf8_lossy(text);
    // Without the PMU, and with dots for colons, as vendors write it.
    let name = text.rsplit("::").next().unwrap_or_default().replace(':', ".");
    let is_asked_for = |other: &str| {
        let is_start = name.get(..other.len()).is_some_and(|start| start.eq_ignore_ascii_case(other));
        !other.is_empty()
            && (other.eq_ignore_ascii_case(word)
                || (is_start && name[other.len()..].chars().next().is_none_or(|c| c == '.')))
    };
    let on_files = || warnings.iter().filter(|warning| !warning.starts_with("LIBPFM_FORCE_PMU"));
    if let Some(warning) = on_files().find(|warning| warning.split([' ', '`', ':']).any(is_asked_for)) {
        return Some(format!("; see {warning}"));
    }
    let (first, count) = (on_files().next()?, on_files().count());
    let more = if count > 1 { format!(", and {} more", count - 1) } else { String::new() };
    Some(format!("; not all of LIBPFM_EVENT_PATH could be used ({first}{more})"))
}
