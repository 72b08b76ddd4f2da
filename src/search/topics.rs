//! Reads `tables/topics.txt`, whose opening lines describe the format.

use super::pattern::Pattern;
use super::subject::Subject;

const TABLE: &str = include_str!("../../tables/topics.txt");

/// What events are counted for, such as memory bandwidth.
#[derive(Debug, Default)]
pub struct Topic {
    name: &'static str,
    /// Empty for a sense.
    description: &'static str,
    /// Each is a row of words, and each of those has its choices.
    pub(super) phrases: Vec<Vec<Vec<&'static str>>>,
    pub(super) companions: Vec<&'static str>,
    /// For a sense, the place of the topic that it narrows.
    pub(super) narrows: Option<usize>,
    key: Vec<Rule>,
    also: Vec<Rule>,
    not: Vec<Rule>,
}

/// One row of patterns.
#[derive(Debug)]
struct Rule {
    pmu: Option<Pattern>,
    names: Vec<Pattern>,
}

/// Which pattern of a topic took an event: the row, and the place in it. The smaller is the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Key(usize, usize),
    Member(usize, usize),
}

#[derive(Debug, Default)]
pub(super) struct Topics {
    /// Topics and senses, which have the same rows.
    pub sections: Vec<Topic>,
    pub fillers: Vec<&'static str>,
}

impl Topic {
    /// What it is called. As a query, that finds its events.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What its events count.
    pub fn description(&self) -> &'static str {
        self.description
    }

    pub(super) fn is_sense(&self) -> bool {
        self.description.is_empty()
    }

    pub(super) fn standing(&self, subject: &Subject) -> Option<Standing> {
        let first = |rules: &[Rule]| rules.iter().enumerate().find_map(|(row, rule)| Some((row, rule.find(subject)?)));
        let key = first(&self.key).map(|(row, place)| Standing::Key(row, place));
        let standing = key.or_else(|| first(&self.also).map(|(row, place)| Standing::Member(row, place)));
        standing.filter(|_| first(&self.not).is_none())
    }
}

impl Rule {
    fn parse(row: &'static str) -> Self {
        let (pmu, names) = row.split_once(":: ").map_or((None, row), |(pmu, names)| (Some(pmu), names));
        Self { pmu: pmu.map(Pattern::parse), names: names.split(' ').map(Pattern::parse).collect() }
    }

    /// The place of the first pattern that matches.
    fn find(&self, subject: &Subject) -> Option<usize> {
        let fits = |pattern: &Pattern, names: &[Vec<String>]| names.iter().any(|words| pattern.matches(words));
        // The kernel's caches and links are not the processor's.
        let applies = self.pmu.as_ref().map_or(!subject.is_tracepoint, |pmu| fits(pmu, &subject.places));
        applies.then(|| self.names.iter().position(|pattern| fits(pattern, &subject.labels)))?
    }
}

impl Topics {
    pub fn built_in() -> Self {
        let mut topics = Self::default();
        for line in TABLE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            topics.add(line).unwrap_or_else(|| panic!("tables/topics.txt has the malformed row `{line}`"));
        }
        topics
    }

    fn add(&mut self, line: &'static str) -> Option<()> {
        let (keyword, rest) = line.trim_start().split_once(' ')?;
        let sections = &mut self.sections;
        match keyword {
            "filler" => self.fillers.extend(rest.split(' ')),
            "topic" => {
                let (name, description) = rest.split_once(": ")?;
                sections.push(Topic { name, description, ..Topic::default() });
            }
            "sense" => sections.push(Topic { name: rest, ..Topic::default() }),
            "words" => {
                let choices = |phrase: &'static str| phrase.split(' ').map(|word| word.split('|').collect()).collect();
                sections.last_mut()?.phrases.extend(rest.split(", ").map(choices));
            }
            "with" => sections.last_mut()?.companions.extend(rest.split(' ')),
            "in" => sections.last_mut()?.narrows = Some(sections.iter().position(|topic| topic.name == rest)?),
            "key" => sections.last_mut()?.key.push(Rule::parse(rest)),
            "also" => sections.last_mut()?.also.push(Rule::parse(rest)),
            "not" => sections.last_mut()?.not.push(Rule::parse(rest)),
            _ => return None,
        }
        Some(())
    }

    pub fn all(&self) -> impl Iterator<Item = &Topic> {
        self.sections.iter().filter(|section| !section.is_sense())
    }

    /// A topic itself, or the one that a sense narrows.
    pub fn behind<'t>(&'t self, section: &'t Topic) -> Option<&'t Topic> {
        if section.is_sense() { section.narrows.map(|place| &self.sections[place]) } else { Some(section) }
    }

    /// Those of which it is a key event come first.
    pub fn of(&self, subject: &Subject) -> Vec<&Topic> {
        let mut found: Vec<_> = self.all().filter_map(|topic| Some((topic.standing(subject)?, topic))).collect();
        found.sort_by_key(|(standing, _)| matches!(standing, Standing::Member(..)));
        found.into_iter().map(|(_, topic)| topic).collect()
    }
}
