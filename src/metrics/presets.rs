//! Reads `tables/presets`. The opening lines of `common.txt` there describe the format.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use libpfm_tables::glob;

use super::constants;
use super::counters::has_event;
use super::definition::{Definition, Source};
use super::error::Cause;
use super::parse::{Formula, Term};
use super::target::Target;

/// In this order, as a later row replaces an earlier one.
const TABLE: &str = concat!(
    include_str!("../../tables/presets/common.txt"),
    include_str!("../../tables/presets/papi.txt"),
    include_str!("../../tables/presets/amd.txt"),
    include_str!("../../tables/presets/intel.txt"),
    include_str!("../../tables/presets/arm.txt"),
    include_str!("../../tables/presets/riscv.txt"),
    include_str!("../../tables/presets/loongarch.txt"),
    include_str!("../../tables/presets/power.txt"),
);

/// A quantity that a `group` section declares.
struct Quantity {
    name: &'static str,
    description: &'static str,
    group: &'static str,
    unit: &'static str,
}

/// The built-in definitions for each of the host's kinds of core.
pub(super) fn definitions(target: &Target) -> Result<Vec<Definition>, Cause> {
    let quantities = quantities();
    let mut definitions = Vec::new();
    for core in &target.cores {
        let mut rows = rows_for(target, core.pmu)?;
        drop_incomplete(&mut rows);
        for quantity in &quantities {
            if let Some(mut definition) = rows.remove(quantity.name) {
                definition.description = quantity.description.to_owned();
                definition.unit = quantity.unit.to_owned();
                definition.groups = vec![quantity.group.to_owned()];
                definitions.push(definition);
            }
        }
        definitions.extend(rows.into_values());
    }
    Ok(definitions)
}

/// Why PAPI's row with these events does not count what its name says, if that is known.
pub(super) fn mistake_of_papi(pmu: &str, preset: &str, events: &[String]) -> Option<&'static str> {
    let rows = rows().filter(|(keyword, patterns, _)| *keyword == "wrong_in_papi" && applies(patterns, pmu));
    let mut mistakes = rows.filter_map(|(.., row)| row.strip_prefix(preset)?.strip_prefix(' ')?.split_once(' '));
    mistakes.find(|(wrong, _)| events.iter().eq(wrong.split(','))).map(|(_, reason)| reason)
}

fn applies(patterns: &str, pmu: &str) -> bool {
    patterns.split(' ').any(|pattern| glob::matches(pattern, pmu))
}

/// Each row, with the keyword and the rest of its section's heading.
fn rows() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    let mut heading = ("", "");
    TABLE.lines().filter(|line| !line.is_empty() && !line.trim_start().starts_with("# ") && *line != "#").filter_map(
        move |line| {
            let row = line.strip_prefix("  ");
            if row.is_none() {
                heading = line.split_once(' ')?;
            }
            Some((heading.0, heading.1, row?))
        },
    )
}

fn quantities() -> Vec<Quantity> {
    let declarations = rows().filter(|(keyword, ..)| *keyword == "group").filter_map(|(_, heading, row)| {
        let ((name, description), (group, unit)) =
            (row.split_once(' ')?, heading.split_once(' ').unwrap_or((heading, "")));
        Some(Quantity { name, description: description.trim_start(), group, unit })
    });
    declarations.collect()
}

fn rows_for(target: &Target, pmu: &str) -> Result<BTreeMap<&'static str, Definition>, Cause> {
    let mut definitions = BTreeMap::new();
    let defines = |keyword: &str| matches!(keyword, "on" | "where_possible");
    for (keyword, _, row) in rows().filter(|(keyword, patterns, _)| defines(keyword) && applies(patterns, pmu)) {
        match row.split_once(" = ") {
            Some((name, formula)) => {
                let mut definition = Definition::new(Source::BuiltIn, name, formula);
                definition.pmu = Some(pmu.to_owned());
                if keyword == "on" || is_possible(target, &definition)? {
                    definitions.insert(name, definition);
                }
            }
            None => _ = definitions.remove(row.trim_start_matches('-')),
        }
    }
    Ok(definitions)
}

/// Whether the host has the events and the constants that a row names itself, in the branch that it takes there.
fn is_possible(target: &Target, definition: &Definition) -> Result<bool, Cause> {
    let failure = OnceCell::new();
    let has = |event: &str| has_event(target, definition, event).map_err(|cause| failure.set(cause)).unwrap_or(false);
    let sample = |term: &Term| match term {
        Term::HasEvent(event) => Some(f64::from(u8::from(has(event)))),
        Term::Constant(name) => constants::value(target, name, definition.pmu()),
        Term::Name(name) if !is_quantity(name) && !has(name) => None,
        _ => Some(1.0),
    };
    let has_value = definition.formula.as_ref().is_ok_and(|formula| formula.evaluate(sample).is_some());
    failure.into_inner().map_or(Ok(has_value), Err)
}

fn is_quantity(name: &str) -> bool {
    name.starts_with("PAPI_") || name.starts_with('_')
}

/// Leaves out the rows that use a quantity without a row, and so on.
fn drop_incomplete(rows: &mut BTreeMap<&'static str, Definition>) {
    loop {
        let defined: Vec<_> = rows.keys().copied().collect();
        rows.retain(|_, definition| {
            definition.formula.iter().flat_map(Formula::names).all(|name| !is_quantity(name) || defined.contains(&name))
        });
        if rows.len() == defined.len() {
            return;
        }
    }
}
