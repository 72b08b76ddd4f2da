//! Warnings from the check. What holds for a whole group, or for sixty boxes, is said once.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::driver::Check;

/// Gathers what [checks](Check) say of many counters into one sentence for each finding.
#[derive(Debug, Default)]
pub struct Findings<'a> {
    /// Each text, with its events.
    all: Vec<(String, Vec<&'a str>)>,
    /// By the text that is the same on every box.
    places: FxHashMap<String, usize>,
    /// The events that each finding has already.
    named: FxHashSet<(usize, &'a str)>,
}

impl<'a> Findings<'a> {
    /// `text` is taken from `check`.
    pub fn add(&mut self, event: &'a str, check: &Check, text: String) {
        let place = *self.places.entry(check.on_any_box(&text)).or_insert_with(|| {
            self.all.push((text, Vec::new()));
            self.all.len() - 1
        });
        if self.named.insert((place, event)) {
            self.all[place].1.push(event);
        }
    }

    /// Each text with its events, in the order in which they were added.
    pub fn into_texts(self) -> impl Iterator<Item = (String, Vec<&'a str>)> {
        self.all.into_iter()
    }

    /// Each text after the names of its events.
    pub fn lines(self) -> impl Iterator<Item = String> {
        self.into_texts().map(|(text, events)| format!("`{}`: {text}", events.join("`, `")))
    }
}
