//! Reports the sections of users' files that have no effect on any processor, which is how a misspelt name shows.

use libpfm_tables::rows::{RuleRow, U16};
use libpfm_tables::source::{Descriptions, Origin};
use libpfm_tables::{Catalog, Source, glob};
use rustc_hash::FxHashSet;

use super::pmus::is_closed;

/// Each suggestion compares a name with all others, so only the first few warnings get one.
const MOST_SUGGESTIONS: usize = 20;
const MOST_SLIPS: usize = 3;
const LONGEST_NAME: usize = 100;

type Names<'a> = FxHashSet<&'a str>;

pub(super) fn report(files: &[&Source], builtin: &Catalog, warnings: &mut Vec<String>) {
    let open_rules =
        || builtin.pmus.iter().filter(|pmu| !is_closed(pmu.encoder())).flat_map(|pmu| builtin.rules_of(pmu));
    let built_in = |number: fn(&RuleRow) -> U16| -> Names {
        let tables = open_rules().filter_map(|rule| builtin.tables.get(usize::from(number(rule).get())));
        tables.map(|table| builtin.name(table.name)).collect()
    };
    let (mut tables, mut lists) = (built_in(|rule| rule.table), built_in(|rule| rule.extension));
    let mut modifiers: Names = builtin.modifiers.iter().map(|row| builtin.name(row.key)).collect();
    for file in files {
        for pmu in &file.pmus {
            tables.extend(pmu.rules.iter().filter_map(|rule| rule.table.as_deref()).chain(pmu.table.as_deref()));
            lists.extend(pmu.rules.iter().filter_map(|rule| rule.names.as_deref()));
            modifiers.extend(pmu.modifiers.iter().flatten().map(String::as_str));
        }
        lists.extend(file.name_lists.iter().filter_map(|list| list.like.as_deref()));
        for table in &file.tables {
            let own = table.events.iter().filter_map(|event| event.modifiers.as_ref()).flatten();
            modifiers.extend(own.chain(&table.modifiers).map(String::as_str));
        }
    }
    let described: Names = tables.union(&lists).copied().collect();
    let mut count = 0;
    let mut unused = |origin: &Origin, cause: &str, name: &str, known: &Names| {
        count += 1;
        let hint = (count <= MOST_SUGGESTIONS).then(|| nearest(name, known)).flatten();
        let hint = hint.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
        warnings.push(origin.error(format_args!("{cause} `{name}`, so the section has no effect{hint}")).to_string());
    };
    for file in files {
        for table in file.tables.iter().filter(|table| !tables.contains(table.name.as_str())) {
            unused(&table.origin, "no PMU that can be changed uses the table", &table.name, &tables);
        }
        for list in file.name_lists.iter().filter(|list| !lists.contains(list.name.as_str())) {
            unused(&list.origin, "no PMU uses the list", &list.name, &lists);
        }
        for habits in &file.habits {
            let declared = files.iter().flat_map(|file| &file.pmus).map(|pmu| pmu.name.as_str());
            let pmus: Names = builtin.pmus.iter().map(|pmu| builtin.name(pmu.name)).chain(declared).collect();
            if !habits.pmus.iter().any(|name| pmus.iter().any(|pmu| pmu.eq_ignore_ascii_case(name))) {
                unused(&habits.origin, "no PMU is named", &habits.pmus[0], &pmus);
            }
        }
        for set in &file.modifier_sets {
            if !file.modifiers[set.rows.clone()].iter().any(|row| modifiers.contains(row.key.as_str())) {
                unused(&set.origin, "no table or PMU uses the modifiers", &set.name, &Names::default());
            }
        }
        for section in file.descriptions.iter().chain(&file.scoped_glossaries) {
            if !section.patterns.iter().any(|pattern| matches_any(pattern, &described)) {
                let cause = "no table or list that can be changed matches";
                unused(&section.origin, cause, &section.patterns.join(" "), &described);
            }
        }
    }
}

/// Reports the `describe` rows for an event that is nowhere. `parts` are the PMUs that were put together.
///
/// Only a section whose tables and lists are all this machine's can be judged.
pub(super) fn report_descriptions(files: &[&Source], parts: &[Source], warnings: &mut Vec<String>) {
    let tables = || parts.iter().flat_map(|part| &part.tables);
    let lists = || parts.iter().flat_map(|part| &part.name_lists);
    let copies = tables().map(|table| &table.name).chain(lists().map(|list| &list.name));
    let present: Names = copies.filter_map(|name| Some(name.rsplit_once('@')?.0)).collect();
    let is_judged = |section: &&Descriptions| section.patterns.iter().all(|name| present.contains(name.as_str()));
    let mut sections = files.iter().flat_map(|file| &file.descriptions).filter(is_judged).peekable();
    if sections.peek().is_none() {
        return;
    }
    // A variant lacks some umasks of its table, so only the event is looked for.
    let event_of = |name: &str| name.split([':', '.']).next().unwrap_or(name).to_ascii_uppercase();
    let names = tables().flat_map(|table| &table.events).map(|event| &event.name);
    let names = names.chain(lists().flat_map(|list| &list.rows).map(|row| &row.name));
    let events: FxHashSet<_> = names.map(|name| event_of(name)).collect();
    for section in sections.filter(|section| !section.patterns.is_empty()) {
        for (name, _) in section.rows.iter().filter(|(name, _)| !events.contains(&event_of(name))) {
            warnings.push(section.origin.error(format_args!("there is no event `{name}` to describe")).to_string());
        }
    }
}

fn matches_any(pattern: &str, names: &Names) -> bool {
    names.contains(pattern) || (glob::has_wildcards(pattern) && names.iter().any(|name| glob::matches(pattern, name)))
}

fn nearest<'a>(name: &str, known: &Names<'a>) -> Option<&'a str> {
    let similar =
        known.iter().filter(|other| name.len() <= LONGEST_NAME && other.len().abs_diff(name.len()) <= MOST_SLIPS);
    let lower = name.to_ascii_lowercase();
    let (slips, best) =
        similar.map(|other| (strsim::osa_distance(&lower, &other.to_ascii_lowercase()), *other)).min()?;
    (slips <= MOST_SLIPS.min(name.len() / 3)).then_some(best)
}
