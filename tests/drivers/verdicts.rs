//! Short ways to assert what the check says.

use libpfm::{Check, Levels, Pfm, Verdict};

pub fn checks(pfm: &Pfm, list: &str) -> Vec<Check> {
    pfm.check(list, Levels::default()).unwrap().into_iter().map(|event| event.check).collect()
}

/// Asserts that the worst verdict on a list is this one, for a reason that holds `words`.
#[track_caller]
pub fn assert_verdict(pfm: &Pfm, list: &str, verdict: Verdict, words: &str) {
    let worst = checks(pfm, list).into_iter().rev().max_by_key(|check| check.verdict).unwrap();
    assert!(worst.verdict == verdict && worst.reason.contains(words), "{list}: {worst:?}");
}

#[track_caller]
pub fn assert_ok(pfm: &Pfm, list: &str) {
    assert_verdict(pfm, list, Verdict::Ok, "");
}

/// The counters that a list's last event may use.
#[track_caller]
pub fn counters(pfm: &Pfm, list: &str) -> String {
    checks(pfm, list).pop().unwrap().counters.map_or("unknown".to_owned(), |set| set.to_string())
}

/// Whether a warning on the list holds `words`.
pub fn warns(pfm: &Pfm, list: &str, words: &str) -> bool {
    checks(pfm, list).iter().flat_map(|check| &check.warnings).any(|warning| warning.contains(words))
}

/// A group of `count` times this event.
pub fn group_of(count: usize, event: &str) -> String {
    format!("{{{}}}", vec![event; count].join(","))
}
