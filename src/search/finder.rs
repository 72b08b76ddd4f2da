//! Holds a query against every name of a host, and puts what fits in order.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::entries::{self, Entry};
use super::families::{answers_to, families};
use super::named::{self, Named};
use super::query::Query;
use super::rank::{Judge, Rank, Relevance};
use super::subject::Subject;
use super::suggest;
use super::terms::terms;
use super::topics::{Standing, Topic, Topics};
use crate::error::{Cause, Error, Fault};
use crate::metrics::{Definition, Metrics};
use crate::pfm::Pfm;
use crate::pmu::{Pmu, PmuKind};

const MOST_SUGGESTIONS: usize = 3;

/// Searches the events and the metrics of one host.
#[derive(Debug)]
pub struct Search<'a> {
    pfm: &'a Pfm,
    topics: Topics,
}

/// A name that a query found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hit<'a> {
    /// The name, on the first of `boxes`.
    pub entry: Entry<'a>,
    /// The identical PMUs that have it.
    pub boxes: Arc<[Pmu<'a>]>,
    /// Why it was found.
    pub relevance: Relevance,
}

/// A name, with the identical PMUs that have it.
type Listed<'a> = (Entry<'a>, Arc<[Pmu<'a>]>);

impl<'a> Search<'a> {
    /// Reads the built-in topics. The host's events are read by each search.
    pub fn new(pfm: &'a Pfm) -> Self {
        Self { pfm, topics: Topics::built_in() }
    }

    /// Every topic, whether or not the host has events for it.
    pub fn topics(&self) -> impl Iterator<Item = &Topic> {
        self.topics.all()
    }

    /// The topics of an event. Those of which it is a key event come first.
    pub fn topics_of(&self, entry: &Entry) -> Vec<&Topic> {
        self.topics.of(&Subject::of_event(entry))
    }

    /// The topics that the words of a query stand for.
    pub fn topics_in(&self, query: &Query) -> Vec<&Topic> {
        let terms = terms(&self.topics, &query.words, |_| false);
        let meant: Vec<_> = terms.iter().filter_map(|term| self.topics.behind(term.meaning?)).collect();
        self.topics().filter(|topic| meant.iter().any(|other| other.name() == topic.name())).collect()
    }

    /// The names that fit, by [`Relevance`]. Among equals, the cores' come first, then the kernel's, then the boxes'.
    ///
    /// A query with no word lists the PMUs in their own order. It fails if the host lacks the query's PMU.
    pub fn events(&self, query: &Query) -> Result<Vec<Hit<'a>>, Error> {
        let listed = self.listed(query)?;
        let ranked = if query.is_empty() {
            let wanted = listed.iter().enumerate().filter(|(_, (entry, _))| query.wants_all_names || entry.is_event);
            wanted.map(|(place, _)| (place, Relevance::Name)).collect()
        } else {
            self.ranked(query, &listed, &subjects(&listed))
        };
        let hit = |(place, relevance): (usize, Relevance)| {
            let (entry, boxes) = listed[place].clone();
            Hit { entry, boxes, relevance }
        };
        Ok(ranked.into_iter().map(hit).collect())
    }

    /// The definitions that fit by their name, group, unit or description, the best first. Some may not resolve.
    pub fn metrics<'m>(&self, metrics: &'m Metrics, query: &Query) -> Vec<&'m Definition> {
        let is_on_pmu = |it: &&Definition| {
            let wanted = query.pmu().map(|name| self.pmu_named(name).map(Pmu::name));
            wanted.is_none_or(|wanted| wanted.is_some() && wanted == it.pmu())
        };
        let definitions: Vec<_> = metrics.definitions().filter(is_on_pmu).collect();
        let subjects: Vec<_> = definitions.iter().map(|definition| Subject::of_metric(definition)).collect();
        let judge = self.judge(query, &subjects);
        let rank = |(subject, definition)| Some((judge.rank(subject, |_| false)?.relevance, definition));
        let mut found: Vec<_> = subjects.iter().zip(definitions).filter_map(rank).collect();
        found.sort_by_key(|(relevance, _)| *relevance);
        found.into_iter().map(|(_, definition)| definition).collect()
    }

    /// Up to three queries that are close to this one and find events: with a word mended, or left out.
    pub fn suggestions(&self, query: &Query) -> Result<Vec<String>, Error> {
        let listed = self.listed(query)?;
        let subjects = subjects(&listed);
        let finds_some = |text: &String| !self.ranked(&Query::new(text), &listed, &subjects).is_empty();
        let candidates = suggest::candidates(&query.words, &self.topics, &subjects);
        Ok(candidates.iter().map(|words| words.join(" ")).filter(finds_some).take(MOST_SUGGESTIONS).collect())
    }

    /// What an event string names. Unlike [`Pfm::find`], it tells that also where no table has a row for it.
    pub fn named(&self, text: &str) -> Result<Named<'a>, Error> {
        named::named(self.pfm, text)
    }

    fn pmu_named(&self, name: &str) -> Option<Pmu<'a>> {
        let by_name = self.pfm.pmus().find(|pmu| pmu.name().eq_ignore_ascii_case(name));
        by_name.or_else(|| self.pfm.pmus().find(|pmu| pmu.device_name() == Some(name)))
    }

    fn listed(&self, query: &Query) -> Result<Vec<Listed<'a>>, Error> {
        let families = match query.pmu() {
            Some(name) => vec![vec![self.pmu_named(name).ok_or(Fault::from(Cause::UnknownPmu))?]],
            None => families(self.pfm.pmus()),
        };
        let mut listed = Vec::new();
        for boxes in families.into_iter().map(Arc::<[Pmu]>::from) {
            let mut entries = entries::in_tables(self.pfm, boxes[0], boxes[0].events());
            if query.wants_all_names || !query.is_empty() {
                entries.extend(entries::in_sysfs(self.pfm, boxes[0], &entries));
            }
            listed.extend(entries.into_iter().map(|entry| (entry, boxes.clone())));
        }
        Ok(listed)
    }

    fn judge(&self, query: &Query, subjects: &[Subject]) -> Judge<'_> {
        let is_in_a_name = |word: &str| subjects.iter().flat_map(|it| &it.names).any(|name| name.contains(word));
        let terms = terms(&self.topics, &query.words, is_in_a_name);
        Judge { topics: &self.topics, terms, whole: query.words.join("_") }
    }

    /// The places in `listed` of those that fit, in their order.
    fn ranked(&self, query: &Query, listed: &[Listed], subjects: &[Subject]) -> Vec<(usize, Relevance)> {
        let (judge, mut found, mut family) = (self.judge(query, subjects), Vec::new(), 0);
        for (place, ((entry, _), subject)) in listed.iter().zip(subjects).enumerate() {
            let pmu = entry.pmu;
            if pmu.id() != listed[family].0.pmu.id() {
                family = place;
            }
            let Some(rank) = judge.rank(subject, |word| answers_to(pmu, word)) else {
                continue;
            };
            // A PMU's name alone asks for its listing.
            let is_listing = rank.standing.is_none() && query.words.iter().all(|word| answers_to(pmu, word));
            if !is_listing || query.wants_all_names || entry.is_event {
                found.push(Order::of(entry, rank, family, place));
            }
        }
        found.sort_unstable();
        // libpfm4 has several names for some events. One of them is enough among the key events.
        let mut seen = FxHashSet::default();
        for key in found.iter_mut().filter(|order| order.relevance == Relevance::Key) {
            let names = subjects[key.place].names.iter().map(|name| (key.family, name));
            if names.clone().any(|name| seen.contains(&name)) {
                (key.relevance, key.key_row) = (Relevance::Topic, 0);
            } else {
                seen.extend(names);
            }
        }
        found.sort_unstable();
        found.into_iter().map(|order| (order.place, order.relevance)).collect()
    }
}

/// What results are sorted by, the weightiest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Order {
    relevance: Relevance,
    /// For a key event, the row of its rule.
    key_row: usize,
    is_no_core: bool,
    is_box: bool,
    /// The place of its PMU's first name.
    family: usize,
    standing: Standing,
    /// Of two names for a key event, the one that is spelled as the vendor's has no alias.
    is_key_with_alias: bool,
    place: usize,
}

impl Order {
    fn of(entry: &Entry, Rank { relevance, standing }: Rank, family: usize, place: usize) -> Self {
        let (is_key, standing) = (relevance == Relevance::Key, standing.unwrap_or(Standing::Member(usize::MAX, 0)));
        Self {
            relevance,
            key_row: if let (true, Standing::Key(row, _)) = (is_key, standing) { row } else { 0 },
            is_no_core: !entry.pmu.is_core(),
            is_box: entry.pmu.kind() == PmuKind::Uncore,
            family,
            standing,
            is_key_with_alias: is_key && !entry.aliases.is_empty(),
            place,
        }
    }
}

fn subjects<'s>(listed: &'s [Listed]) -> Vec<Subject<'s>> {
    listed.iter().map(|(entry, _)| Subject::of_event(entry)).collect()
}
