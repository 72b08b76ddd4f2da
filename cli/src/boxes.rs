//! Names the identical boxes of an uncore, of which a server has hundreds.

use libpfm::{Pmu, search};

/// PMUs whose names differ only in a number and whose events are the same. Never empty.
pub struct Family<'a>(pub Vec<Pmu<'a>>);

impl<'a> Family<'a> {
    pub fn first(&self) -> Pmu<'a> {
        self.0[0]
    }

    /// What all of them have, or the first and the last, as in `uncore_cha_0..59`.
    pub fn range(&self, text_of: impl Fn(Pmu<'a>) -> &'a str) -> String {
        range(text_of(self.first()), text_of(self.0[self.0.len() - 1]))
    }

    pub fn description(&self) -> String {
        match self.0.len() {
            1 => self.first().description().to_owned(),
            boxes => format!("{}, and {} more like it", self.first().description(), boxes - 1),
        }
    }
}

pub fn families<'a>(pmus: impl Iterator<Item = Pmu<'a>>) -> Vec<Family<'a>> {
    search::families(pmus).into_iter().map(Family).collect()
}

/// The names from `first` to `last`, as in `uncore_cha_0..59`.
pub fn range(first: &str, last: &str) -> String {
    match last.strip_prefix(stem(first)) {
        _ if first == last => first.to_owned(),
        Some(number) => format!("{first}..{number}"),
        None => format!("{first}..{last}"),
    }
}

/// The same for names in any order and with gaps, as in `uncore_imc_0..1, uncore_imc_3`.
pub fn ranges(names: &[&str]) -> String {
    let mut numbered: Vec<_> =
        names.iter().map(|name| (stem(name), name[stem(name).len()..].parse().ok(), name)).collect();
    numbered.sort_unstable();
    let rows = numbered.chunk_by(|a, b| a.0 == b.0 && a.1.and_then(|number: u64| number.checked_add(1)) == b.1);
    rows.map(|row| range(row[0].2, row[row.len() - 1].2)).collect::<Vec<_>>().join(", ")
}

/// The name by which perf's form means every box of a device's kind, such as `uncore_imc`.
pub fn kind_of(device: &str) -> &str {
    stem(device).trim_end_matches('_')
}

fn stem(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}
