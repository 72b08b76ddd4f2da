//! Short ways to assert what the check says.

use libpfm::{Check, Levels, PerfAttr, Pfm, Verdict};
use serde_json::Value;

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

/// Asserts the verdict on an attr that the caller made.
#[track_caller]
pub fn assert_attr(pfm: &Pfm, attr: PerfAttr, verdict: Verdict, words: &str) {
    let check = pfm.check_group(&[attr]).unwrap().remove(0);
    assert!(check.verdict == verdict && check.reason.contains(words), "{attr:?}: {check:?}");
}

/// The attr of a list's first event, after `change`.
pub fn changed_attr(pfm: &Pfm, list: &str, change: impl FnOnce(&mut PerfAttr)) -> PerfAttr {
    let mut attr = *pfm.check(list, Levels::default()).unwrap()[0].counter.as_ref().unwrap().encoding.attr();
    change(&mut attr);
    attr
}

/// Replaces `old`, which must be there, in a file of a snapshot.
#[track_caller]
pub fn edit_file(snapshot: &mut Value, path: &str, old: &str, new: &str) {
    let text = snapshot["files"][path].as_str().unwrap();
    assert!(text.contains(old), "{path} lacks {old}");
    snapshot["files"][path] = text.replace(old, new).into();
}
