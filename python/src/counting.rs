//! Counters and regions. Starting and stopping keep the GIL: they are quick, and giving it up would be counted.

use std::sync::{Mutex, PoisonError};

use libpfm::{ErrorKind, Levels};
use libpfm_count::{Count, MetricValue, Request, Target};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use serde_json::{Value, json};

use crate::failure::{Failure, Result};
use crate::machine::Machine;
use crate::metrics::Selection;

/// The request, and what the host lacks of its metrics. With no event and no metric, it has the usual events.
fn request(machine: &Machine, events: &[String], patterns: &str, is_for_cpus: bool) -> Result<(Request, Vec<String>)> {
    let (mut request, mut lacks) = (Request::new(), Vec::new());
    events.iter().for_each(|list| _ = request.events(list));
    if !patterns.is_empty() {
        let mut metrics = machine.sources.load(&machine.pfm);
        metrics.set_whole_cpus(is_for_cpus);
        let selection = Selection::new(&metrics, patterns).whole(&metrics)?;
        selection.found.iter().for_each(|definition| _ = request.definition(&metrics, definition));
        lacks = selection.lacks;
    }
    if request.is_empty() {
        request.usual_events(&machine.pfm);
    }
    Ok((request, lacks))
}

#[pyclass(frozen, module = "libpfm._native")]
pub struct Counters {
    /// None once it is closed.
    open: Mutex<Option<libpfm_count::Counters>>,
    #[pyo3(get)]
    warnings: Vec<String>,
}

#[pymethods]
impl Counters {
    /// An empty list of CPUs means all.
    #[new]
    fn new(
        python: Python,
        machine: &Machine,
        events: Vec<String>,
        metrics: &str,
        levels: u8,
        process: Option<u32>,
        cpus: Option<Vec<u32>>,
    ) -> Result<Self> {
        let is_for_cpus = cpus.is_some();
        let target = match (process, cpus) {
            (_, Some(cpus)) if cpus.is_empty() => Target::AllCpus,
            (_, Some(cpus)) => Target::Cpus(cpus),
            (Some(id), None) => Target::Processes(vec![id]),
            (None, None) => Target::Thread,
        };
        python.detach(|| {
            let (mut request, lacks) = request(machine, &events, metrics, is_for_cpus)?;
            let opened = request.levels(Levels::from_bits_truncate(levels)).open_with(&machine.pfm, &target);
            let counters = opened.map_err(|error| Failure::in_counting(&machine.pfm, error))?;
            Ok(Self { warnings: [counters.warnings(), &lacks].concat(), open: Mutex::new(Some(counters)) })
        })
    }

    fn start(&self, python: Python) -> Result<()> {
        self.with(python, libpfm_count::Counters::start)
    }

    fn stop(&self, python: Python) -> Result<()> {
        self.with(python, libpfm_count::Counters::stop)
    }

    fn reset(&self, python: Python) -> Result<()> {
        self.with(python, libpfm_count::Counters::reset)
    }

    fn read(&self, python: Python) -> Result<String> {
        let counts = self.with(python, libpfm_count::Counters::read)?;
        let events: Value = counts.events.iter().map(Count::to_json).collect();
        let metrics: Value = counts.metrics.iter().map(MetricValue::to_json).collect();
        Ok(json!({"seconds": counts.elapsed.as_secs_f64(), "events": events, "metrics": metrics}).to_string())
    }

    fn close(&self, python: Python) {
        let counters = self.open.lock_py_attached(python).unwrap_or_else(PoisonError::into_inner).take();
        python.detach(|| drop(counters));
    }
}

impl Counters {
    fn with<T>(&self, python: Python, call: fn(&mut libpfm_count::Counters) -> libpfm_count::Result<T>) -> Result<T> {
        let mut open = self.open.lock_py_attached(python).unwrap_or_else(PoisonError::into_inner);
        Ok(call(open.as_mut().ok_or_else(|| Failure::new(ErrorKind::Invalid, "the counters are closed"))?)?)
    }
}

#[pyclass(frozen, module = "libpfm._native")]
pub struct Regions {
    regions: libpfm_count::Regions,
    #[pyo3(get)]
    warnings: Vec<String>,
}

#[pymethods]
impl Regions {
    #[new]
    fn new(python: Python, machine: &Machine, events: Vec<String>, metrics: &str, levels: u8) -> Result<Self> {
        python.detach(|| {
            let (mut request, lacks) = request(machine, &events, metrics, false)?;
            let regions = libpfm_count::Regions::new(&machine.pfm, request.levels(Levels::from_bits_truncate(levels)));
            let regions = regions.map_err(|error| Failure::in_counting(&machine.pfm, error))?;
            Ok(Self { warnings: [regions.warnings(), &lacks].concat(), regions })
        })
    }

    fn begin(&self, name: &str) -> Result<()> {
        Ok(self.regions.begin(name)?)
    }

    fn end(&self, name: &str) -> Result<()> {
        Ok(self.regions.end(name)?)
    }

    /// As JSON and as a table.
    fn report(&self, python: Python) -> Result<(String, String)> {
        python.detach(|| Ok(self.regions.report().map(|report| (report.to_json().to_string(), report.to_string()))?))
    }
}
