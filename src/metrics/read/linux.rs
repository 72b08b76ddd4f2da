//! Metrics in the JSON of Linux's `pmu-events`: `MetricName`, `MetricExpr` and the keys around them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use libpfm_import::{Record, standard_records};

use super::reader::{MEMORY_STEP, PACKAGE_STEP, Reader, energy_in_steps, groups, one_line, unknown_latency};
use crate::metrics::definition::{Alias, Definition, Source};
use crate::metrics::error::Cause;
use crate::metrics::expr::{Expr, Op};
use crate::metrics::parse::{Formula, Term, leading_number};

/// How far above a file its architecture's folder may be: `arm64/arm/neoverse-n1/metrics.json`.
const FOLDERS_TO_ARCHITECTURE: usize = 3;

impl Reader<'_> {
    /// The metrics of files that belong together, and so may refer to each other's.
    pub(super) fn linux(&mut self, files: &[PathBuf]) -> Vec<Definition> {
        let mut standard = None;
        let mut definitions = Vec::new();
        let mut latencies = BTreeMap::new();
        for file in files {
            for mut record in self.or_report(Record::read_all(file)).unwrap_or_default() {
                if let Some(name) = record.text("ArchStdEvent").map(str::to_ascii_uppercase) {
                    let standard = standard.get_or_insert_with(|| {
                        architecture_folder(file).map(|root| standard_records(root, &mut self.problems))
                    });
                    if let Some(defaults) = standard.as_ref().and_then(|records| records.get(&name)) {
                        record.inherit(defaults);
                    }
                }
                latencies.extend(mean_latency(&record));
                match (record.text("MetricName"), record.get("MetricExpr")) {
                    (Some(name), Some(_)) => definitions.push(self.linux_metric(name, &record)),
                    (Some(name), None) => self.report(file, format_args!("{name} has no MetricExpr")),
                    (None, Some(formula)) => match record.text("ArchStdEvent") {
                        Some(name) => definitions.push(self.linux_metric(name, &record)),
                        None => self.report(file, format_args!("{formula} has no MetricName")),
                    },
                    (None, None) => {}
                }
            }
        }
        set_parents(&mut definitions);
        definitions.iter_mut().for_each(|definition| bind_latencies(definition, &latencies));
        definitions
    }

    fn linux_metric(&self, name: &str, record: &Record) -> Definition {
        let mut definition = Definition::new(Source::Linux, name, &one_line(record.text("MetricExpr")));
        definition.description = one_line(record.text("BriefDescription"));
        definition.groups = groups(record.text("MetricGroup"));
        let core = record.text("Unit").map(str::to_ascii_lowercase).filter(|unit| unit.starts_with("cpu_"));
        definition.pmu = core.map(|device| self.target.pmu_of_device(&device));
        if let Some(text) = record.text("ScaleUnit") {
            match leading_number(text) {
                // `0,5MB` would otherwise scale by 0.
                Some((scale, unit)) if !unit.starts_with(',') => {
                    (definition.scale, definition.unit) = (scale, unit.trim().to_owned());
                }
                _ => definition.formula = Err(Cause::Syntax(format!("ScaleUnit `{text}` is not a number and a unit"))),
            }
        }
        bind_energy(&mut definition);
        definition
    }
}

fn architecture_folder(file: &Path) -> Option<&Path> {
    file.ancestors().skip(1).take(FOLDERS_TO_ARCHITECTURE).find(|folder| folder.join("mapfile.csv").exists())
}

/// The members of the group `NAME_group` are the children of the metric `NAME`.
fn set_parents(definitions: &mut [Definition]) {
    let names: BTreeMap<_, _> = definitions
        .iter()
        .map(|metric| (format!("{}_group", metric.name.to_lowercase()), metric.name.clone()))
        .collect();
    for definition in definitions {
        definition.parent = definition.groups.iter().find_map(|group| names.get(&group.to_lowercase())).cloned();
    }
}

/// Formulas that came from Intel multiply energy by the microjoules in a step of its register. Linux counts in far
/// smaller steps, so raw counts would make them some 260,000 times too high. They get the steps that they assume.
fn bind_energy(definition: &mut Definition) {
    let Ok(formula) = &definition.formula else { return };
    let step = |steps: &[f64]| steps.iter().copied().find(|step| has_factor(formula, *step));
    // Where the formula has the memory's step alone, the package's register has that one too.
    let (Some(package), Some(memory)) = (step(&[PACKAGE_STEP, MEMORY_STEP]), step(&[MEMORY_STEP, PACKAGE_STEP])) else {
        return;
    };
    formula.visit(&mut |term| {
        let Term::Name(name) = term else { return };
        if name.starts_with("power/energy-") && definition.aliases.iter().all(|alias| alias.name != *name) {
            let step = if name.starts_with("power/energy-ram") { memory } else { package };
            let (text, meaning) = (format!("{name} in steps of {step} microjoules"), Ok(energy_in_steps(name, step)));
            definition.aliases.push(Alias { name: name.clone(), text, meaning });
            definition.takes_joules = true;
        }
    });
}

/// Whether the formula multiplies energy by this very number.
fn has_factor(formula: &Formula, factor: f64) -> bool {
    let is_energy = |part: &Formula| {
        let mut found = false;
        part.visit(&mut |term| found |= matches!(term, Term::Name(name) if name.starts_with("power/energy-")));
        found
    };
    match formula {
        Expr::Chain(first, rest) => {
            let parts = || [&**first].into_iter().chain(rest.iter().map(|(_, operand)| operand));
            let is_factor = |part: &Formula| *part == Expr::Number(factor);
            let multiplies = parts()
                .zip(rest)
                .any(|(left, (op, right))| *op == Op::Multiply && (is_factor(left) || is_factor(right)));
            (multiplies && parts().any(is_energy)) || parts().any(|part| has_factor(part, factor))
        }
        Expr::If(parts) => parts.iter().any(|part| has_factor(part, factor)),
        Expr::Number(_) | Expr::NoValue | Expr::Leaf(_) => false,
    }
}

fn mean_latency(event: &Record) -> Option<(String, f64)> {
    let mean = event.get("RetirementLatencyMean")?;
    let cycles = mean.as_f64().or_else(|| mean.as_str()?.trim().parse().ok())?;
    Some((event.text("EventName")?.to_ascii_uppercase(), cycles))
}

/// `EVENT:R` and `device@EVENT@R` are not counts but the event's retirement latency.
fn bind_latencies(definition: &mut Definition, latencies: &BTreeMap<String, f64>) {
    let Ok(formula) = &definition.formula else { return };
    formula.visit(&mut |term| {
        let Term::Name(name) = term else { return };
        let event = name.strip_suffix(":R").or_else(|| Some(name.strip_suffix("/R")?.split_once('/')?.1));
        if let Some(event) = event.filter(|_| definition.aliases.iter().all(|alias| alias.name != *name)) {
            let cycles = latencies.get(&event.to_ascii_uppercase());
            let text = cycles.map_or_else(|| format!("the retirement latency of {event}"), f64::to_string);
            let meaning = cycles.map(|&cycles| Expr::Number(cycles)).ok_or_else(|| unknown_latency(name));
            definition.aliases.push(Alias { name: name.clone(), text, meaning });
        }
    });
}
