//! Metrics in the JSON of Linux's `pmu-events`: `MetricName`, `MetricExpr` and the keys around them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use libpfm_import::{Record, standard_records};

use super::json_row::JsonRow;
use super::reader::{MEMORY_STEP, PACKAGE_STEP, Reader, energy_in_steps, unknown_latency};
use crate::metrics::definition::{Alias, Definition, Source};
use crate::metrics::error::Cause;
use crate::metrics::expr::{Expr, Node, Op};
use crate::metrics::parse::{Formula, Term};

const ENERGY: &str = "power/energy-";
/// How far above a file its architecture's folder may be: `arm64/arm/neoverse-n1/metrics.json`.
const FOLDERS_TO_ARCHITECTURE: usize = 3;

impl Reader<'_> {
    /// The metrics of files that belong together, and so may refer to each other's.
    pub(super) fn linux(&mut self, files: &[PathBuf]) -> Vec<Definition> {
        let mut standard = None;
        let (mut definitions, mut their_files) = (Vec::new(), Vec::new());
        let mut latencies = BTreeMap::new();
        for file in files {
            for (number, record) in (1..).zip(&self.or_report(Record::read_all(file)).unwrap_or_default()) {
                let standard = record.text("ArchStdEvent").and_then(|name| {
                    let records = standard.get_or_insert_with(|| {
                        architecture_folder(file).map(|root| standard_records(root, &mut self.problems))
                    });
                    records.as_ref()?.get(&name.to_ascii_uppercase())
                });
                let row = JsonRow { file, number, record, standard };
                latencies.extend(mean_latency(row));
                match metric_name(row) {
                    Ok(Some(name)) => {
                        definitions.push(self.linux_metric(&name, row));
                        their_files.push(file.as_path());
                    }
                    Ok(None) => {}
                    Err(cause) => self.report_row(row, cause),
                }
            }
        }
        self.report_replaced(&definitions, &their_files);
        set_parents(&mut definitions);
        definitions.iter_mut().for_each(|definition| bind_latencies(definition, &latencies));
        definitions
    }

    fn linux_metric(&mut self, name: &str, row: JsonRow) -> Definition {
        let mut definition = self.json_metric(row, Source::Linux, name, "MetricExpr");
        match row.text("Unit") {
            Ok(unit) => {
                let unit = unit.map(|unit| unit.to_ascii_lowercase());
                let core = unit.and_then(|unit| match unit.as_str() {
                    "atom" | "lowpower" => Some(format!("cpu_{unit}")),
                    _ => unit.starts_with("cpu_").then_some(unit),
                });
                definition.pmu = core.map(|device| self.target.pmu_of_device(&device));
            }
            Err(cause) => definition.formula = Err(Cause::File(cause)),
        }
        bind_energy(&mut definition);
        definition
    }
}

/// The name of the row's metric, or none if the row is an event.
fn metric_name(row: JsonRow) -> Result<Option<String>, String> {
    let has_any = |keys: &[&str]| keys.iter().any(|key| row.get(key).is_some());
    match (row.text("MetricName")?, row.text("ArchStdEvent")?, row.get("MetricExpr")) {
        (Some(name), ..) | (None, Some(name), Some(_)) => Ok(Some(name)),
        (None, None, Some(formula)) => Err(format!("{formula} has no MetricName")),
        _ if has_any(&["EventName", "EventCode", "ConfigCode"]) => Ok(None),
        (None, Some(name), None) => Err(format!("ArchStdEvent {name} is not in the files of the architecture")),
        _ if has_any(&["MetricGroup", "ScaleUnit", "Formula", "BriefDescription"]) => {
            Err("it has neither a MetricName nor an EventName".to_owned())
        }
        _ => Ok(None),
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
    definition.takes_joules = true;
    definition.bind_names(|name| {
        let step = if name.to_ascii_lowercase().strip_prefix(ENERGY)?.starts_with("ram") { memory } else { package };
        let (text, meaning) = (format!("{name} in steps of {step} microjoules"), Ok(energy_in_steps(name, step)));
        Some(Alias { name: name.to_owned(), text, meaning })
    });
}

/// Whether the formula multiplies energy by this very number.
fn has_factor(formula: &Formula, factor: f64) -> bool {
    // For each node: whether it holds energy, and whether it is a product with the factor.
    let (mut energy, mut product): (Vec<bool>, Vec<bool>) = (Vec::new(), Vec::new());
    formula.nodes().iter().any(|node| {
        energy.push(match *node {
            Node::Leaf(Term::Name(ref name)) => name.to_ascii_lowercase().starts_with(ENERGY),
            Node::Apply(_, left, right) | Node::If { then: left, otherwise: right, .. } => {
                energy[left] || energy[right]
            }
            _ => false,
        });
        product.push(match *node {
            Node::Number(number) => number == factor,
            Node::Apply(Op::Multiply, left, right) => product[left] || product[right],
            Node::Apply(Op::Divide, left, _) => product[left],
            _ => false,
        });
        matches!(*node, Node::Apply(Op::Multiply, a, b) if (energy[a] && product[b]) || (product[a] && energy[b]))
    })
}

fn mean_latency(event: JsonRow) -> Option<(String, f64)> {
    let cycles = event.text("RetirementLatencyMean").ok()??.parse().ok().filter(|cycles: &f64| cycles.is_finite())?;
    Some((event.text("EventName").ok()??.to_ascii_uppercase(), cycles))
}

/// `EVENT:R` and `device@EVENT@R` are not counts but the event's retirement latency.
fn bind_latencies(definition: &mut Definition, latencies: &BTreeMap<String, f64>) {
    definition.bind_names(|name| {
        let event = name.strip_suffix(":R").or_else(|| Some(name.strip_suffix("/R")?.split_once('/')?.1))?;
        let cycles = latencies.get(&event.to_ascii_uppercase());
        let text = cycles.map_or_else(|| format!("the retirement latency of {event}"), f64::to_string);
        let meaning = cycles.map(|&cycles| Expr::number(cycles)).ok_or_else(|| unknown_latency(name));
        Some(Alias { name: name.to_owned(), text, meaning })
    });
}
