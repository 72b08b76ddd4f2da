//! Reads `tables/presets`. The opening lines of `common.txt` there describe the format.

use libpfm_tables::glob;

/// In this order, as a later row replaces an earlier one.
const TABLE: &str = concat!(
    include_str!("../../tables/presets/common.txt"),
    include_str!("../../tables/presets/papi.txt"),
    include_str!("../../tables/presets/memory.txt"),
    include_str!("../../tables/presets/amd.txt"),
    include_str!("../../tables/presets/intel.txt"),
    include_str!("../../tables/presets/intel_topdown.txt"),
    include_str!("../../tables/presets/arm.txt"),
    include_str!("../../tables/presets/arm_topdown.txt"),
    include_str!("../../tables/presets/riscv.txt"),
    include_str!("../../tables/presets/loongarch.txt"),
    include_str!("../../tables/presets/power.txt"),
);

/// An indented line, with its section's heading.
#[derive(Clone, Copy)]
pub(super) struct Row {
    /// The heading's first word.
    pub keyword: &'static str,
    /// The rest of the heading.
    heading: &'static str,
    /// The line's first word.
    pub subject: &'static str,
    /// The rest of the line.
    pub text: &'static str,
}

/// A quantity that a `group` section declares.
#[derive(Debug)]
pub(super) struct Quantity {
    pub name: &'static str,
    pub description: &'static str,
    pub groups: Vec<&'static str>,
    pub unit: &'static str,
    pub parent: Option<&'static str>,
}

impl Row {
    /// Whether a pattern in its heading matches this PMU.
    pub fn is_for(&self, pmu: &str) -> bool {
        self.heading.split(' ').any(|pattern| glob::matches(pattern, pmu))
    }

    /// The names in its subject, which is a list with commas.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.subject.trim_start_matches('-').split(',')
    }
}

pub(super) fn rows() -> impl Iterator<Item = Row> {
    let mut section = ("", "");
    let is_comment = |line: &str| line == "#" || line.trim_start().starts_with("# ");
    TABLE.lines().filter(move |line| !line.is_empty() && !is_comment(line)).filter_map(move |line| {
        let Some(row) = line.strip_prefix("  ") else {
            section = first_word(line);
            return None;
        };
        let ((keyword, heading), (subject, text)) = (section, first_word(row));
        Some(Row { keyword, heading, subject, text })
    })
}

fn first_word(line: &str) -> (&str, &str) {
    line.split_once(' ').map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
}

pub(super) fn quantities() -> Vec<Quantity> {
    let parents: Vec<_> = rows().filter(|row| row.keyword == "below").collect();
    let declared = |row: Row| {
        let (groups, unit) = first_word(row.heading);
        let parent = parents.iter().find(|it| it.names().any(|name| name == row.subject)).map(|it| it.heading);
        Quantity { name: row.subject, description: row.text, groups: groups.split(',').collect(), unit, parent }
    };
    rows().filter(|row| row.keyword == "group").map(declared).collect()
}

/// Why PAPI's row with these events does not count what its name says, if that is known.
pub(super) fn mistake_of_papi(pmu: &str, preset: &str, events: &[String]) -> Option<&'static str> {
    let rows = rows().filter(|row| row.keyword == "wrong_in_papi" && row.subject == preset && row.is_for(pmu));
    let mut mistakes = rows.map(|row| first_word(row.text));
    mistakes.find(|(wrong, _)| events.iter().eq(wrong.split(','))).map(|(_, reason)| reason)
}
