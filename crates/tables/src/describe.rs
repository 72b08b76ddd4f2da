//! Finds the description of an event or umask: one that was written, or else its name spelled out.

use std::collections::HashMap;

use crate::glob;
use crate::source::Descriptions;

/// The field's abbreviations and what they stand for.
pub struct Glossary<'a> {
    meanings: HashMap<String, &'a str>,
}

/// The most words that one entry of the glossary may join with underscores.
const LONGEST_PHRASE: usize = 4;

impl<'a> Glossary<'a> {
    pub fn new(entries: &'a [(String, String)]) -> Self {
        Self { meanings: entries.iter().map(|(word, meaning)| (word.to_ascii_uppercase(), meaning.as_str())).collect() }
    }

    /// `L2_RQSTS` reads "L2 requests".
    pub fn event(&self, name: &str) -> String {
        let mut text = self.spell_out(name);
        if let Some(first) = text.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        text
    }

    /// `L2_RQSTS` and `DEMAND_DATA_RD_MISS` read "L2 requests: demand data read miss".
    pub fn umask(&self, event: &str, umask: &str) -> String {
        format!("{}: {}", self.event(event), self.spell_out(umask))
    }

    fn spell_out(&self, name: &str) -> String {
        let upper = name.to_ascii_uppercase();
        let words: Vec<&str> = upper.split(['_', '.', '-']).filter(|word| !word.is_empty()).collect();
        let mut spelled = Vec::new();
        let mut rest = &words[..];
        while let Some(word) = rest.first() {
            let phrase = |count| Some((count, *self.meanings.get(&rest[..count].join("_"))?));
            let (count, text) = match (1..=rest.len().min(LONGEST_PHRASE)).rev().find_map(phrase) {
                Some((count, meaning)) => (count, meaning.to_owned()),
                // A word with a digit is the name of a unit, such as L2 or PCIE0.
                None if word.contains(|c: char| c.is_ascii_digit()) => (1, (*word).to_owned()),
                None => (1, word.to_ascii_lowercase()),
            };
            spelled.push(text);
            rest = &rest[count..];
        }
        if spelled.is_empty() { name.to_owned() } else { spelled.join(" ") }
    }
}

/// The descriptions that were written for one table. Later sections override earlier ones.
pub(crate) struct Written<'a>(HashMap<String, &'a str>);

/// `A.B.C` and `A:B_C` are one name.
fn key(name: &str) -> String {
    let name = name.to_ascii_uppercase();
    match name.split_once([':', '.']) {
        Some((event, umask)) => format!("{event}:{}", umask.replace('.', "_")),
        None => name,
    }
}

impl<'a> Written<'a> {
    pub fn for_table(sections: &'a [Descriptions], table: &str) -> Self {
        let applies = |section: &&Descriptions| section.patterns.iter().any(|pattern| glob::matches(pattern, table));
        let rows = sections.iter().filter(applies).flat_map(|section| &section.rows);
        Self(rows.map(|(name, text)| (key(name), text.as_str())).collect())
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        if self.0.is_empty() { None } else { self.0.get(&key(name)).copied() }
    }
}
