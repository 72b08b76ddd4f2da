//! Chooses the built-in definitions that hold on a host, and notes what it lacks for the others.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::constants;
use super::counters::has_event;
use super::definition::{Definition, Source};
use super::error::Cause;
use super::parse::{Formula, Term};
use super::preset_table::{Quantity, Row, quantities, rows};
use super::target::Target;

/// What the table gives for one host.
#[derive(Default)]
pub(super) struct BuiltIn {
    pub definitions: Vec<Definition>,
    pub lacks: Vec<Lack>,
}

/// A declared quantity that is not defined on this host.
#[derive(Debug)]
pub(super) struct Lack {
    pub name: &'static str,
    pub groups: Vec<&'static str>,
    /// The kind of core that lacks it, unless the whole machine does.
    pub pmu: Option<String>,
    /// The table's, if it has one.
    pub reason: Option<&'static str>,
}

impl Lack {
    pub fn is_on(&self, pmu: Option<&str>) -> bool {
        pmu.is_none() || self.pmu.is_none() || self.pmu.as_deref() == pmu
    }

    pub fn reason(&self) -> &'static str {
        self.reason.unwrap_or("we know no event of this processor that means it")
    }
}

/// The quantities of one kind of core, or of the machine as a whole.
#[derive(Clone, Default)]
struct Chosen {
    defined: BTreeMap<&'static str, Definition>,
    /// Why a quantity is not defined, where the table tells.
    reasons: BTreeMap<&'static str, &'static str>,
    remarks: Vec<Row>,
}

pub(super) fn built_in(target: &Target) -> Result<BuiltIn, Cause> {
    let is_for_machine = |row: &Row| row.is_for("") || target.cores.iter().any(|core| row.is_for(core.pmu));
    let mut machine = Chosen::default();
    machine.apply(
        target,
        None,
        rows().filter(|row| matches!(row.keyword, "machine" | "remark")).filter(is_for_machine),
    )?;
    let names: Vec<_> = rows().filter(|row| row.keyword == "machine").map(|row| row.subject).collect();
    let (of_machine, of_cores): (Vec<_>, Vec<_>) = quantities().into_iter().partition(|it| names.contains(&it.name));
    let mut all = BuiltIn::default();
    for core in &target.cores {
        // A core's formulas may use the machine's quantities.
        let mut own = Chosen { remarks: Vec::new(), ..machine.clone() };
        own.apply(target, Some(core.pmu), rows().filter(|row| row.keyword != "machine" && row.is_for(core.pmu)))?;
        all.add(own, Some(core.pmu), &of_cores);
    }
    all.add(machine, None, &of_machine);
    Ok(all)
}

impl BuiltIn {
    /// The declared quantities in their order, and then the parts that are not shown.
    fn add(&mut self, mut chosen: Chosen, pmu: Option<&str>, quantities: &[Quantity]) {
        let descriptions: Vec<_> = quantities.iter().map(|quantity| chosen.description(quantity)).collect();
        for (quantity, description) in quantities.iter().zip(descriptions) {
            let Some(mut definition) = chosen.defined.remove(quantity.name) else {
                let (name, reason) = (quantity.name, chosen.reasons.get(quantity.name).copied());
                self.lacks.push(Lack { name, groups: quantity.groups.clone(), pmu: pmu.map(str::to_owned), reason });
                continue;
            };
            definition.description = description;
            definition.unit = quantity.unit.to_owned();
            definition.groups = quantity.groups.iter().map(|&group| group.to_owned()).collect();
            definition.parent = quantity.parent.map(str::to_owned);
            self.definitions.push(definition);
        }
        self.definitions.extend(chosen.defined.into_values().filter(|part| part.pmu() == pmu));
    }
}

impl Chosen {
    fn apply(&mut self, target: &Target, pmu: Option<&str>, rows: impl Iterator<Item = Row>) -> Result<(), Cause> {
        for row in rows {
            match (row.keyword, row.text.strip_prefix("= ")) {
                ("on" | "where_possible" | "machine", Some(formula)) => {
                    let mut definition = Definition::new(Source::BuiltIn, row.subject, formula);
                    definition.pmu = pmu.map(str::to_owned);
                    if row.keyword == "on" || is_possible(target, &definition)? {
                        self.defined.insert(row.subject, definition);
                        self.reasons.remove(row.subject);
                    }
                }
                ("on" | "where_possible" | "machine", None) => {
                    for name in row.names() {
                        self.defined.remove(name);
                        self.reasons.extend((!row.text.is_empty()).then_some((name, row.text)));
                    }
                }
                ("remark" | "unlike_papi", _) => self.remarks.push(row),
                _ => {}
            }
        }
        self.drop_incomplete();
        Ok(())
    }

    /// Leaves out the rows that use a quantity without a row, and so on. Each takes the reason for what it misses.
    fn drop_incomplete(&mut self) {
        loop {
            let is_missing = |name: &&str| is_quantity(name) && !self.defined.contains_key(name);
            let incomplete = self.defined.iter().filter_map(|(&name, definition)| {
                let mut missing = names_in(definition).filter(is_missing).peekable();
                missing.peek()?;
                Some((name, missing.find_map(|used| self.reasons.get(used).copied())))
            });
            let incomplete: Vec<_> = incomplete.collect();
            if incomplete.is_empty() {
                return;
            }
            for (name, reason) in incomplete {
                self.defined.remove(name);
                self.reasons.extend(reason.map(|reason| (name, reason)));
            }
        }
    }

    /// With the remarks on it and on everything that goes into it.
    fn description(&self, quantity: &Quantity) -> String {
        let (mut used, mut unseen) = (BTreeSet::new(), vec![quantity.name]);
        while let Some(name) = unseen.pop() {
            if used.insert(name) {
                unseen.extend(self.defined.get(name).into_iter().flat_map(names_in));
            }
        }
        let holds = |row: &&Row| match row.keyword {
            "remark" => row.names().any(|name| used.contains(name)),
            _ => row.names().any(|name| name == quantity.name),
        };
        let mut remarks: Vec<_> = self.remarks.iter().filter(holds).collect();
        remarks.sort_by_key(|row| row.keyword != "remark");
        let remarks = remarks.into_iter().map(|row| row.text);
        Vec::from_iter([quantity.description].into_iter().chain(remarks)).join(". ")
    }
}

fn names_in(definition: &Definition) -> impl Iterator<Item = &str> {
    definition.formula.iter().flat_map(Formula::names)
}

/// Whether the host has the events and the constants that a row names itself, in the branch that it takes there.
fn is_possible(target: &Target, definition: &Definition) -> Result<bool, Cause> {
    let failure = OnceCell::new();
    let has = |event: &str| has_event(target, definition, event).map_err(|cause| failure.set(cause)).unwrap_or(false);
    let sample = |term: &Term| match term {
        Term::HasEvent(event) => Some(f64::from(u8::from(has(event)))),
        Term::Constant(name) => constants::value(target, name, definition.pmu()),
        Term::Name(name) if !is_quantity(name) && name != "duration_time" && !has(name) => None,
        _ => Some(1.0),
    };
    let has_value = definition.formula.as_ref().is_ok_and(|formula| formula.evaluate(sample).is_some());
    failure.into_inner().map_or(Ok(has_value), Err)
}

fn is_quantity(name: &str) -> bool {
    name.starts_with("PAPI_") || name.starts_with('_')
}
