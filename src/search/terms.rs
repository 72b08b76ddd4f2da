//! Gathers the words of a query into terms: those that stand for a topic or a sense together, and the others alone.

use super::topics::{Topic, Topics};

pub(super) struct Term<'t> {
    pub words: Vec<String>,
    /// The topic or the sense that they stand for.
    pub meaning: Option<&'t Topic>,
}

/// Whether `word` is `singular`, or its plural.
pub(super) fn is_form_of(word: &str, singular: &str) -> bool {
    word.strip_prefix(singular).is_some_and(|end| ["", "s", "es"].contains(&end))
        || word.strip_suffix("ies").is_some_and(|stem| singular.strip_suffix('y') == Some(stem))
}

fn is_among(word: &str, singulars: &[&str]) -> bool {
    singulars.iter().any(|singular| is_form_of(word, singular))
}

/// `is_in_a_name` tells whether a word occurs in the name of something that is searched.
pub(super) fn terms<'t>(topics: &'t Topics, words: &[String], is_in_a_name: impl Fn(&str) -> bool) -> Vec<Term<'t>> {
    // `floating-point` and `l3-misses` are two words each, but `DTLB_LOAD_MISSES` asks for the events of that name.
    let taken_apart = |word: &String| {
        let parts: Vec<_> = word.split('_').map(str::to_owned).collect();
        let mut phrases = topics.sections.iter().flat_map(|section| &section.phrases);
        let is_phrase = phrases.any(|phrase| phrase.len() == parts.len() && places_of(phrase, &parts).is_some());
        let is_prose = || gather(topics, parts.clone()).iter().all(|it| it.meaning.is_some()) && !is_in_a_name(word);
        if parts.len() > 1 && (is_phrase || is_prose()) { parts } else { vec![word.clone()] }
    };
    gather(topics, words.iter().flat_map(taken_apart).collect())
}

/// The meaning that takes the most words is chosen first, so `upi bandwidth` is not about memory.
fn gather(topics: &Topics, mut words: Vec<String>) -> Vec<Term<'_>> {
    let mut terms = Vec::new();
    loop {
        let phrases = topics.sections.iter().flat_map(|it| it.phrases.iter().map(move |phrase| (it, phrase)));
        let candidates = phrases.filter_map(|(meaning, phrase)| {
            let mut places = places_of(phrase, &words)?;
            let beside = topics.behind(meaning).map(|topic| [&meaning.companions, &topic.companions, &topics.fillers]);
            let is_companion = |word: &str| beside.iter().flatten().any(|companions| is_among(word, companions));
            places = (0..words.len()).filter(|at| places.contains(at) || is_companion(&words[*at])).collect();
            Some(((places.len(), phrase.len(), meaning.narrows.is_some()), meaning, places))
        });
        let Some((_, meaning, places)) = candidates.max_by_key(|(size, ..)| *size) else { break };
        let taken = places.into_iter().rev().map(|place| words.remove(place)).collect();
        terms.push(Term { words: taken, meaning: Some(meaning) });
    }
    terms.extend(words.into_iter().map(|word| Term { words: vec![word], meaning: None }));
    terms
}

/// Where each word of a phrase stands among `words`, in any order.
fn places_of(phrase: &[Vec<&str>], words: &[String]) -> Option<Vec<usize>> {
    let mut places = Vec::new();
    for choices in phrase {
        places.push((0..words.len()).find(|at| !places.contains(at) && is_among(&words[*at], choices))?);
    }
    Some(places)
}
