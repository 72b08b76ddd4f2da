//! Metrics: their listing, their choice by name, and their formulas.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::ptr;

use libpfm::metrics::{Definition, Metric, Metrics};
use libpfm::{ErrorKind, Pfm};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::failure::{Failure, Result};

/// What a host adds to the built-in metrics.
pub struct Sources {
    pub files: Vec<PathBuf>,
    pub constants: BTreeMap<String, f64>,
}

impl Sources {
    pub fn load<'a>(&self, pfm: &'a Pfm) -> Metrics<'a> {
        let mut metrics = Metrics::with_files(pfm, &self.files);
        self.constants.iter().for_each(|(name, value)| metrics.set_constant(name, *value));
        metrics
    }
}

/// What some names, groups and patterns choose.
#[derive(Default)]
pub struct Selection<'a> {
    /// Each once.
    pub found: Vec<&'a Definition>,
    pub unmatched: Vec<&'a str>,
    /// What the host lacks of the others.
    pub lacks: Vec<String>,
}

impl<'a> Selection<'a> {
    /// `patterns` are separated by commas.
    pub fn new(metrics: &'a Metrics, patterns: &'a str) -> Self {
        let (mut selection, mut seen) = (Self::default(), HashSet::new());
        for pattern in patterns.split(',').map(str::trim).filter(|pattern| !pattern.is_empty()) {
            let found = metrics.select(pattern);
            match found.is_empty() {
                true => selection.unmatched.push(pattern),
                false => selection.lacks.extend(metrics.lacks(pattern)),
            }
            selection.found.extend(found.into_iter().filter(|it| seen.insert(ptr::from_ref(*it))));
        }
        selection
    }

    /// Fails if a pattern matches nothing.
    pub fn whole(self, metrics: &Metrics) -> Result<Self> {
        self.unmatched.first().copied().map_or(Ok(self), |pattern| Err(Failure::no_metric(metrics, pattern)))
    }
}

/// Works a metric out from counts.
#[pyclass(frozen, module = "libpfm._native")]
pub struct Formula(pub Metric);

#[pymethods]
impl Formula {
    fn value(&self, counts: Vec<f64>, seconds: f64) -> Result<Option<f64>> {
        let (wanted, given) = (self.0.events().len(), counts.len());
        if wanted != given {
            let message = format!("the metric has {wanted} events, but {given} counts were given");
            return Err(Failure::new(ErrorKind::Invalid, message));
        }
        Ok(self.0.value(&counts, seconds))
    }
}

/// Its JSON, and its formula unless this host cannot count it.
pub fn described(metrics: &Metrics, definition: &Definition) -> (String, Option<Formula>) {
    let metric = metrics.resolve(definition);
    let fields = json!({
        "name": metrics.label(definition),
        "unit": definition.unit(),
        "description": definition.description(),
        "groups": definition.groups(),
        "parent": definition.parent(),
        "source": definition.source().to_string(),
        "formula": definition.formula(),
        "events": metric.iter().flat_map(Metric::events).map(|event| event.name()).collect::<Value>(),
        "unknown_constants": metric.as_ref().map_or(&[][..], Metric::unknown_constants),
        "caveat": metric.as_ref().ok().and_then(Metric::caveat),
        "error": metric.as_ref().err().map(|error| error.cause().to_string()),
    });
    (fields.to_string(), metric.ok().map(Formula))
}
