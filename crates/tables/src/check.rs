//! What must hold of a table, beyond its syntax.

use rustc_hash::FxHashSet;

use crate::source::*;
use crate::vocabulary::*;

/// Groups and modifiers are kept as bits of small integers.
const MOST_GROUPS: u8 = 8;
const MOST_MODIFIERS: usize = 15;
/// Rows are counted in 16 bits.
const MOST_ROWS: usize = u16::MAX as usize - 1;

pub fn check_table(table: &Table) -> Result<(), TableError> {
    if table.events.len() > MOST_ROWS {
        return Err(table.origin.error(format_args!("a table holds at most {MOST_ROWS} events")));
    }
    let mut names = FxHashSet::default();
    for event in table.events.iter().filter(|event| !event.flags.contains(EventFlags::HOLE)) {
        if !names.insert(event.name.to_ascii_uppercase()) && !event.flags.contains(EventFlags::REPEATED) {
            return Err(event.origin.error(format_args!("the event `{}` is already in this table", event.name)));
        }
        check_event(table, event)?;
    }
    Ok(())
}

fn check_event(table: &Table, event: &Event) -> Result<(), TableError> {
    if event.umasks.len() > MOST_ROWS || event.modifiers.as_ref().unwrap_or(&table.modifiers).len() > MOST_MODIFIERS {
        return Err(event.origin.error(format_args!("`{}` has too many umasks or modifiers", event.name)));
    }
    let mut names = FxHashSet::default();
    for umask in &event.umasks {
        let fail = |message: &str| {
            let origin = Origin { line: umask.line.max(event.origin.line), ..event.origin.clone() };
            Err(origin.error(format_args!("the umask `{}:{}` {message}", event.name, umask.name)))
        };
        if !names.insert(umask.name.to_ascii_uppercase()) && !umask.flags.contains(UmaskFlags::REPEATED) {
            return fail("is there twice");
        }
        // Aliases are bounded by the number of attributes that they give, so each must give one.
        if umask.detail.alias.as_ref().is_some_and(|alias| alias.split([':', '.']).all(str::is_empty)) {
            return fail("is an alias of nothing");
        }
        if umask.group.max(umask.detail.needs_group.unwrap_or(0)) >= MOST_GROUPS {
            return fail("names a group above 7");
        }
        if umask.detail.select.is_some_and(|select| select > 0xfff) {
            return fail("selects an event above 0xfff");
        }
    }
    Ok(())
}

/// Aliases of a written table must name one of its events. Those of an extension are right by construction.
pub fn check_aliases(table: &Table) -> Result<(), TableError> {
    let names: FxHashSet<_> = table.events.iter().map(|event| event.name.to_ascii_uppercase()).collect();
    for event in &table.events {
        let Some(target) = event.detail.alias.as_deref().and_then(|alias| alias.split([':', '.']).next()) else {
            continue;
        };
        if !names.contains(&target.to_ascii_uppercase()) {
            return Err(event
                .origin
                .error(format_args!("`{}` is an alias of the unknown event `{target}`", event.name)));
        }
    }
    Ok(())
}

pub fn check_pmus(pmus: &[Pmu]) -> Result<(), TableError> {
    let (mut names, mut ids) = (FxHashSet::default(), FxHashSet::default());
    for pmu in pmus {
        let fail = |message: &str| Err(pmu.origin.error(format_args!("the PMU `{}` {message}", pmu.name)));
        let is_name_character = |c: char| c.is_ascii_alphanumeric() || "_-#".contains(c);
        // PAPI copies the name into 64 bytes.
        if pmu.name.len() > 56 || !pmu.name.chars().all(is_name_character) {
            return fail("needs a name of at most 56 letters, digits and underscores");
        }
        if !names.insert((pmu.name.to_ascii_lowercase(), pmu.first_box)) {
            return fail("is declared twice");
        }
        if !pmu.ids.iter().all(|&id| (1..1024).contains(&id) && ids.insert(id)) {
            return fail("has an id that is taken, or not between 1 and 1023");
        }
        if pmu.ids.len() > 1 && !pmu.name.contains('#') {
            return fail("has several ids, but no # in its name");
        }
        if pmu.name.contains('#') && !pmu.devices.contains('#') {
            return fail("is a family of boxes, but has no # in its device");
        }
        if pmu.rules.iter().all(|rule| rule.is_part) {
            return fail("has no match row");
        }
    }
    Ok(())
}
