//! Other queries to try, when one finds nothing.

use std::collections::BTreeSet;

use super::subject::Subject;
use super::terms::is_form_of;
use super::topics::Topics;
use crate::explain::nearest;

/// Each candidate costs a search.
const MOST_WORDS: usize = 6;

/// The words with each unknown one mended, and then without each in turn.
pub(super) fn candidates(words: &[String], topics: &Topics, subjects: &[Subject]) -> Vec<Vec<String>> {
    if words.len() > MOST_WORDS {
        return Vec::new();
    }
    let phrases = topics.sections.iter().flat_map(|section| &section.phrases).flatten().flatten().copied();
    let in_names = subjects.iter().flat_map(|it| it.names.iter().chain(it.labels.iter().flatten()));
    let known: BTreeSet<&str> = phrases.chain(in_names.map(String::as_str)).collect();
    let mend = |word: &String| {
        let similar = || nearest(word, known.iter().map(|known| (*known).to_owned())).into_iter().next();
        (!known.iter().any(|known| is_form_of(word, known))).then(similar).flatten().unwrap_or_else(|| word.clone())
    };
    let mended: Vec<_> = words.iter().map(mend).collect();
    let without = |at: usize| [&mended[..at], &mended[at + 1..]].concat();
    let shorter: Vec<_> = (0..words.len()).rev().map(without).collect();
    [mended].into_iter().chain(shorter).filter(|other| !other.is_empty() && other != words).collect()
}
