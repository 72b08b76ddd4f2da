//! Cuts the text of a LIKWID group into its rows of counters and of metrics.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use super::reader::lines;
use crate::metrics::expr::Node;
use crate::metrics::parse::{Dialect, parse};
use crate::topology::without_digits;

/// The names that any formula may use, and their meanings.
pub(super) const VARIABLES: [(&str, &str); 4] = [
    ("TIME", "duration_time"),
    ("INVERSECLOCK", "1 / #system_tsc_freq"),
    ("NUM_SOCKETS", "#num_packages"),
    ("NUM_NUMADOMAINS", "#num_nodes"),
];
const OPERATORS: [char; 5] = ['+', '-', '*', '/', '^'];

#[derive(Default)]
pub(super) struct Group {
    /// Under the name of the register, which has no options.
    pub counters: BTreeMap<String, CounterRow>,
    pub metrics: Vec<MetricRow>,
    /// Each starts with its line.
    pub problems: Vec<String>,
    /// The registers' names without their digits.
    kinds: BTreeSet<String>,
}

/// Its words are in upper case, and each may end in `:OPTION`s.
pub(super) struct CounterRow {
    pub counter: String,
    pub event: String,
    /// A later line that gives the register another event.
    pub contradicted_on: Option<usize>,
}

pub(super) struct MetricRow {
    pub line: usize,
    pub label: String,
    pub formula: String,
    /// Why it is unclear where the label ends and the formula starts.
    pub doubt: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    None,
    EventSet,
    Metrics,
    /// Prose, or code in Lua.
    Free,
}

/// Whether a line is one that only this format has.
pub(super) fn is_group_line(line: &str) -> bool {
    line.eq_ignore_ascii_case("EVENTSET") || line == "METRICS"
}

pub(super) fn register(counter: &str) -> &str {
    counter.split(':').next().unwrap_or(counter)
}

impl Group {
    pub fn new(text: &str) -> Self {
        let mut group = Self { kinds: ["PMC", "FIXC"].map(str::to_owned).into(), ..Self::default() };
        let (mut section, mut previous, mut rows) = (Section::None, 0, Vec::new());
        for (line, text) in lines(text) {
            let follows_blank = line > std::mem::replace(&mut previous, line) + 1;
            let words: Vec<_> = text.split_whitespace().collect();
            if text.starts_with('#') {
                continue;
            }
            // Among the metrics, `Long latency` starts a label.
            let is_label = section == Section::Metrics
                && !follows_blank
                && words.len() > 2
                && words[0].contains(char::is_lowercase);
            let heading = group.heading(&words, follows_blank).filter(|_| !is_label);
            let is_outside = heading.unwrap_or(section) == Section::None && words.len() > 1 && !rows.is_empty();
            if is_outside && group.is_evident(&group.split(line, &words)) {
                group.problems.push(format!("line {line}: left out: it reads as a metric, but is outside METRICS"));
            }
            match (heading, section) {
                // Prose may hold any word.
                (Some(Section::EventSet), Section::Free) if !group.counters.is_empty() => {}
                (Some(Section::Metrics), Section::Free) if !rows.is_empty() => {}
                (Some(Section::None), Section::Free) | (None, Section::None | Section::Free) => {}
                (Some(next), _) => section = next,
                (None, Section::EventSet) => group.add_counter(line, &words),
                (None, Section::Metrics) => rows.push((line, words, follows_blank)),
            }
        }
        let has_blank_rows_throughout = rows.iter().all(|(.., follows_blank)| *follows_blank);
        let mut has_ended = false;
        for (line, words, follows_blank) in rows {
            has_ended |= follows_blank;
            let row = (words.len() > 1).then(|| group.split(line, &words));
            let problem = match row {
                None => Some("expected a label and a formula"),
                Some(row) if has_ended && (!group.is_evident(&row) || is_sentence(&row)) => {
                    Some("left out: it follows the blank line that ends METRICS, and has no formula over counters")
                }
                Some(row) if row.label.chars().all(|character| OPERATORS.contains(&character)) && !follows_blank => {
                    group
                        .metrics
                        .last_mut()
                        .into_iter()
                        .for_each(|last| last.doubt = Some("it goes on in the next line"));
                    Some("a formula must be on one line")
                }
                Some(row) => {
                    group.metrics.push(row);
                    (has_ended && !has_blank_rows_throughout)
                        .then_some("read as a metric, although LIKWID ends METRICS at the blank line before it")
                }
            };
            group.problems.extend(problem.map(|cause| format!("line {line}: {cause}")));
        }
        group
    }

    /// The section that a line starts. Text may follow `SHORT` and `LONG`, but a label may start with them too.
    fn heading(&self, words: &[&str], follows_blank: bool) -> Option<Section> {
        let is_alone = words.get(1).is_none_or(|word| word.starts_with('#'));
        let keyword = words[0].trim_end_matches(':').to_ascii_uppercase();
        let is_heading =
            || words.len() == 1 || (follows_blank && words[0] == keyword) || !self.is_evident(&self.split(0, words));
        match keyword.as_str() {
            "EVENTSET" if is_alone && is_heading() => Some(Section::EventSet),
            "METRICS" if is_alone && is_heading() => Some(Section::Metrics),
            "LONG" | "LUA" if is_heading() => Some(Section::Free),
            "SHORT" | "REQUIRE_NOHT" if is_heading() => Some(Section::None),
            _ => None,
        }
    }

    fn add_counter(&mut self, line: usize, words: &[&str]) {
        let comment = words.iter().position(|word| word.starts_with('#')).unwrap_or(words.len());
        let [counter, event] = words[..comment] else {
            return self.problems.push(format!("line {line}: expected a counter and an event"));
        };
        let (counter, event) = (counter.to_ascii_uppercase(), event.to_ascii_uppercase());
        self.kinds.insert(without_digits(register(&counter)));
        match self.counters.entry(register(&counter).to_owned()) {
            Entry::Vacant(place) => _ = place.insert(CounterRow { counter, event, contradicted_on: None }),
            Entry::Occupied(first) if (&first.get().counter, &first.get().event) == (&counter, &event) => {}
            Entry::Occupied(mut first) => {
                self.problems.push(format!("line {line}: {} has an event already", first.key()));
                first.get_mut().contradicted_on = Some(line);
            }
        }
    }

    /// Whether the text names a counter that is listed, or another of its kind.
    fn names_counter(&self, text: &str) -> bool {
        names(text).any(|name| {
            let kind = without_digits(&name);
            self.counters.contains_key(&name) || (kind != name && self.kinds.contains(&kind))
        })
    }

    /// Whether the word can end a formula.
    fn is_operand(&self, word: &str) -> bool {
        let is_number = || parse(word, Dialect::Likwid).is_ok_and(|it| matches!(it.nodes(), [.., Node::Number(_)]));
        self.names_counter(word) || names_variable(word) || is_number()
    }

    /// Whether it is a metric rather than prose, which may well end in a number or in `time`.
    fn is_evident(&self, MetricRow { label, formula, .. }: &MetricRow) -> bool {
        let is_terse = || label.ends_with(']') || !label.contains(' ') || formula.contains(OPERATORS);
        self.names_counter(formula) || (names_variable(formula) && is_terse())
    }

    /// A row of two words or more, without its comment. A label may hold a `#` as well.
    fn split(&self, line: usize, words: &[&str]) -> MetricRow {
        let whole = self.split_plain(line, words);
        let starts_comment = |at: &usize| words[*at].starts_with('#') && self.is_operand(words[at - 1]);
        let Some(comment) = (2..words.len()).find(|at| starts_comment(at) && !words[at - 1].ends_with(OPERATORS))
        else {
            return whole;
        };
        let before = self.split_plain(line, &words[..comment]);
        match (self.names_counter(&before.formula), self.names_counter(&whole.formula)) {
            (_, false) => before,
            (false, true) => whole,
            (true, true) => MetricRow { doubt: Some("a formula stands on both sides of `#`"), ..before },
        }
    }

    /// The formula is the last word, as in LIKWID, and those that an operator or a bracket ties to it.
    fn split_plain(&self, line: usize, words: &[&str]) -> MetricRow {
        let mut start = words.len() - 1;
        let (mut opened, mut closed) = (0, 0);
        while start > 1 {
            let (before, word) = (words[start - 1], words[start]);
            opened += word.matches('(').count();
            closed += word.matches(')').count();
            let subtracts = word == "-" || (word.starts_with('-') && self.names_counter(before));
            let continues = subtracts || word.starts_with(['+', '*', '/', '^', '%']);
            if closed <= opened && !continues && !before.ends_with(OPERATORS) {
                break;
            }
            start -= 1;
        }
        let (label, formula) = (words[..start].join(" "), words[start..].join(" "));
        // The first word is always the label's.
        let doubt = match words[1..start] {
            _ if words[start] == "-" => Some("`-` may end the label or be a sign"),
            [.., last] if formula.starts_with('-') && self.is_operand(last) => Some("`-` may subtract or be a sign"),
            [.., operand, "%"] if self.names_counter(operand) => Some("`%` may end the label or be an operator"),
            [.., operand, sign] if sign.chars().count() == 1 && self.names_counter(operand) => {
                Some("the sign after the counter may be meant as an operator")
            }
            [.., last] if last.ends_with('%') && self.names_counter(last) => {
                Some("`%` may end the label or be an operator")
            }
            ref rest if !self.names_counter(&formula) && rest.iter().any(|word| self.names_counter(word)) => {
                Some("the label names a counter and the last word does not")
            }
            _ => None,
        };
        MetricRow { line, label, formula, doubt }
    }
}

/// Whether it is several words that merely end in a name, as `All is counted on PMC0` is.
fn is_sentence(MetricRow { label, formula, .. }: &MetricRow) -> bool {
    label.split(' ').count() > 3 && !label.ends_with(']') && !formula.contains(OPERATORS)
}

/// The words of a formula, in upper case.
fn names(text: &str) -> impl Iterator<Item = String> {
    text.split(|character: char| !character.is_alphanumeric() && !"_.".contains(character)).map(str::to_ascii_uppercase)
}

fn names_variable(text: &str) -> bool {
    names(text).any(|name| VARIABLES.iter().any(|(variable, _)| name == *variable))
}
