//! Warnings from the check. What holds for a whole group, or for sixty boxes, is said once.

use std::collections::{HashMap, HashSet};

use libpfm::Check;

use crate::boxes::on_any_box;
use crate::output;

#[derive(Default)]
pub struct Findings<'a> {
    all: Vec<Finding<'a>>,
    /// By the text that is the same on every box.
    places: HashMap<String, usize>,
    /// The events that each finding has already.
    named: HashSet<(usize, &'a str)>,
}

struct Finding<'a> {
    text: String,
    events: Vec<&'a str>,
}

impl<'a> Findings<'a> {
    /// `text` is taken from `check`.
    pub fn add(&mut self, event: &'a str, check: &Check, text: String) {
        let place = *self.places.entry(on_any_box(check, &text)).or_insert_with(|| {
            self.all.push(Finding { text, events: Vec::new() });
            self.all.len() - 1
        });
        if self.named.insert((place, event)) {
            self.all[place].events.push(event);
        }
    }

    /// Each text, with its events.
    pub fn into_texts(self) -> impl Iterator<Item = (String, Vec<&'a str>)> {
        self.all.into_iter().map(|finding| (finding.text, finding.events))
    }

    pub fn lines(self) -> impl Iterator<Item = String> {
        self.all.into_iter().map(|Finding { text, events }| format!("`{}`: {text}", events.join("`, `")))
    }

    pub fn warn(self) {
        self.lines().for_each(output::warn);
    }
}
