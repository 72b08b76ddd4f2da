//! The patterns of `tables/topics.txt`, which match whole words of a name.

use libpfm_tables::glob;

/// A run of words, such as `^cas_count_.._rd|wr$`.
#[derive(Debug)]
pub(super) struct Pattern(Vec<Step>);

#[derive(Debug)]
enum Step {
    /// Any number of words.
    Gap,
    /// One word, which is one of `exact` or fits one of `globs`.
    Word { exact: Vec<&'static str>, globs: Vec<&'static str> },
}

impl Pattern {
    pub fn parse(text: &'static str) -> Self {
        let step = |word: &'static str| {
            let (globs, exact) = word.split('|').partition(|choice| glob::has_wildcards(choice));
            if word == ".." { Step::Gap } else { Step::Word { exact, globs } }
        };
        let (before, after) = ((!text.starts_with('^')).then_some(".."), (!text.ends_with('$')).then_some(".."));
        Self(before.into_iter().chain(text.trim_matches(['^', '$']).split('_')).chain(after).map(step).collect())
    }

    pub fn matches(&self, words: &[String]) -> bool {
        matches(&self.0, words)
    }
}

fn matches(steps: &[Step], words: &[String]) -> bool {
    match (steps, words) {
        ([], _) => words.is_empty(),
        ([Step::Gap], _) => true,
        ([Step::Gap, rest @ ..], _) => (0..words.len()).any(|skipped| matches(rest, &words[skipped..])),
        ([Step::Word { exact, globs }, rest @ ..], [word, later @ ..]) => {
            (exact.contains(&word.as_str()) || globs.iter().any(|it| glob::matches(it, word))) && matches(rest, later)
        }
        (_, []) => false,
    }
}

/// The words of a name, in lower case.
pub(super) fn words_of(name: &str) -> Vec<String> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::{Pattern, words_of};

    #[test]
    fn a_pattern_matches_whole_words() {
        let matches = |pattern, name| Pattern::parse(pattern).matches(&words_of(name));
        assert!(matches("cas", "UNC_M_CAS_COUNT:RD") && !matches("cas", "BROADCAST"));
        assert!(matches("count_rd|wr$", "CAS_COUNT.WR") && !matches("count_rd|wr$", "CAS_COUNT.WR_PRE"));
        assert!(matches("^l?_.._miss*", "L2-misses") && matches("^l?_.._miss*", "L2_RQSTS:ALL_MISS"));
        assert!(!matches("^l?_.._miss*", "STALLS_L2_MISS"));
    }
}
