//! Whether an event or a metric fits the terms of a query, and how well.

use libpfm_tables::glob;

use super::entries::folded;
use super::subject::Subject;
use super::terms::{Term, is_form_of};
use super::topics::{Standing, Topics};

/// Why something was found. The best is the smallest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Relevance {
    /// The query is its name, or an alias.
    Exact,
    /// It is one of the few that answer the question of the query's topic.
    Key,
    /// Words of its name or of its PMU's start with the query's, or abbreviate them.
    Name,
    /// It belongs to the query's topic.
    Topic,
    /// A word of the query is in the middle of one of its name, as `io` is in `INSTRUCTIONS`.
    InsideName,
    /// A word of the query is in its description alone.
    Description,
}

#[derive(Clone, Copy)]
pub(super) struct Rank {
    pub relevance: Relevance,
    /// The best that it has in a topic of the query.
    pub standing: Option<Standing>,
}

/// A query, as it is held against each subject.
pub(super) struct Judge<'t> {
    pub topics: &'t Topics,
    pub terms: Vec<Term<'t>>,
    /// All the words, as one folded name.
    pub whole: String,
}

impl Judge<'_> {
    /// `None` unless every term holds. `is_pmu` tells the words that name the subject's PMU.
    pub fn rank(&self, subject: &Subject, is_pmu: impl Fn(&str) -> bool) -> Option<Rank> {
        let (mut worst, mut standing) = (Relevance::Key, None);
        for term in &self.terms {
            let by_meaning = self.by_meaning(term, subject);
            // Who types `power` on a POWER10 wants more than the events of `power10`.
            let as_pmu = if term.meaning.is_some() { Relevance::Description } else { Relevance::Name };
            let word = |word: &String| {
                let in_text = by_text(word, subject, term.meaning.is_none());
                in_text.into_iter().chain(is_pmu(word).then_some(as_pmu)).min()
            };
            let by_text = term.words.iter().try_fold(Relevance::Name, |worst, it| Some(worst.max(word(it)?)));
            worst = worst.max(by_meaning.map(|it| it.relevance).into_iter().chain(by_text).min()?);
            standing = standing.into_iter().chain(by_meaning.and_then(|it| it.standing)).min();
        }
        let relevance = match standing {
            _ if subject.names.contains(&self.whole) => Relevance::Exact,
            Some(Standing::Key(..)) if worst <= Relevance::Topic => Relevance::Key,
            _ => worst.max(Relevance::Name),
        };
        Some(Rank { relevance, standing })
    }

    fn by_meaning(&self, term: &Term, subject: &Subject) -> Option<Rank> {
        let meaning = term.meaning?;
        let own = meaning.standing(subject)?;
        let Some(topic) = self.topics.behind(meaning) else {
            return Some(Rank { relevance: Relevance::Name, standing: None });
        };
        let standing = if meaning.is_sense() { topic.standing(subject)? } else { own };
        let relevance = if matches!(standing, Standing::Key(..)) { Relevance::Key } else { Relevance::Topic };
        Some(Rank { relevance, standing: Some(standing) })
    }
}

/// With `takes_singular`, `interrupts` finds `INTERRUPT_TAKEN`. A meaning has patterns for that.
fn by_text(word: &str, subject: &Subject, takes_singular: bool) -> Option<Relevance> {
    /// A shorter word with an `s` after it is seldom its plural.
    const SHORTEST_SINGULAR: usize = 3;
    let names = || subject.names.iter();
    if word.contains(['*', '?']) {
        return names().any(|name| glob::matches(word, name)).then_some(Relevance::Name);
    }
    let starts_a_word = |name: &String| name.match_indices(word).any(|(at, _)| at == 0 || name[..at].ends_with('_'));
    let is_singular = |own: &String| takes_singular && own.len() >= SHORTEST_SINGULAR && is_form_of(word, own);
    if names().any(starts_a_word) || subject.labels[..subject.names.len()].iter().flatten().any(is_singular) {
        Some(Relevance::Name)
    } else if names().any(|name| name.contains(word)) {
        Some(Relevance::InsideName)
    } else {
        folded(subject.description).contains(word).then_some(Relevance::Description)
    }
}
