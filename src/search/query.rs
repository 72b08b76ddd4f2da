//! What is searched for.

use super::entries::folded;

/// Words that must all hold for an event.
///
/// A word holds if it occurs in a name, an alias or the description, if it is the PMU's name, or if it stands for a
/// topic of the event, alone or with other words. Letter case does not matter, nor does the choice of `.`, `:`, `-`
/// or `_`. A word with `*` or `?` must match a whole name. With no word, every event is found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    /// Folded.
    pub(super) words: Vec<String>,
    pmu: Option<String>,
    pub(super) wants_all_names: bool,
}

impl Query {
    /// Cuts `text` at white space. `pmu::` before a word keeps the search to that PMU.
    pub fn new(text: &str) -> Self {
        let mut query = Self::default();
        for word in text.split_whitespace() {
            let (pmu, word) = word.split_once("::").map_or((None, word), |(pmu, word)| (Some(pmu), word));
            query.pmu = pmu.map(str::to_owned).or(query.pmu);
            query.words.extend((!word.is_empty()).then(|| folded(word)));
        }
        query
    }

    /// Keeps the search to the PMU or the device of this name, unless the text named one.
    pub fn on_pmu(mut self, name: &str) -> Self {
        self.pmu.get_or_insert_with(|| name.to_owned());
        self
    }

    /// Where no word chooses among a PMU's events, gives its umasks and its other names too.
    pub fn with_all_names(self, wants_all_names: bool) -> Self {
        Self { wants_all_names, ..self }
    }

    /// The name of the PMU that it keeps to.
    pub fn pmu(&self) -> Option<&str> {
        self.pmu.as_deref()
    }

    /// Whether it has no word, and so asks for a listing.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }
}
