//! The events and metrics to count, by name.

use std::ptr;

use libpfm::metrics::{Definition, Metrics};
use libpfm::{ErrorKind, Levels, Pfm};
use rustc_hash::FxHashSet;

use crate::error::{Error, Result, require_room};
use crate::metric::Formula;

/// What to count.
///
/// ```no_run
/// use libpfm_count::{Request, Target};
///
/// let mut counters = Request::new().events("page-faults").metrics("ipc,topdown").open(&Target::process())?;
/// # Ok::<(), libpfm_count::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub(crate) lists: Vec<String>,
    patterns: Vec<String>,
    formulas: Vec<Formula>,
    pub(crate) levels: Levels,
}

impl Request {
    /// Asks for nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds [events separated by commas](Pfm::event_list), perhaps in `{groups}`.
    pub fn events(&mut self, list: impl Into<String>) -> &mut Self {
        self.lists.push(list.into());
        self
    }

    /// Adds metrics, presets or groups of them, separated by commas.
    pub fn metrics(&mut self, names: &str) -> &mut Self {
        self.patterns.extend(names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned));
        self
    }

    /// Adds one of `metrics`, which may have read further files. These come before those that are added by name.
    pub fn definition(&mut self, metrics: &Metrics, definition: &Definition) -> &mut Self {
        self.formulas.push(Formula::new(metrics, definition));
        self
    }

    /// The levels of the events that name none. By default, user code and, where that is permitted, the kernel.
    pub fn levels(&mut self, levels: Levels) -> &mut Self {
        self.levels = levels;
        self
    }

    /// The task's clock, context switches, migrations and page faults. With a PMU, also cycles, instructions, branches
    /// and their misses.
    pub fn usual_events(&mut self, pfm: &Pfm) -> &mut Self {
        self.events("task-clock,context-switches,cpu-migrations,page-faults");
        if pfm.detection().has_core_device { self.events("cycles,instructions,branches,branch-misses") } else { self }
    }

    /// Whether it asks for nothing.
    pub fn is_empty(&self) -> bool {
        self.lists.is_empty() && self.patterns.is_empty() && self.formulas.is_empty()
    }

    /// Each metric once, and what the host lacks of those that were named. Some formulas ask whether whole CPUs are counted.
    pub(crate) fn formulas(&self, pfm: &Pfm, is_for_cpus: bool) -> Result<(Vec<Formula>, Vec<String>)> {
        let (mut formulas, mut lacks) = (self.formulas.clone(), Vec::new());
        if self.patterns.is_empty() {
            return Ok((formulas, lacks));
        }
        let (mut metrics, mut seen, mut told) = (Metrics::new(pfm), FxHashSet::default(), FxHashSet::default());
        metrics.set_whole_cpus(is_for_cpus);
        for pattern in &self.patterns {
            let selected = metrics.select(pattern);
            if selected.is_empty() {
                return Err(Error::new(ErrorKind::NotFound, metrics.why_none(pattern)));
            }
            lacks.extend(metrics.lacks(pattern).into_iter().filter(|lack| told.insert(lack.clone())));
            for definition in selected.into_iter().filter(|it| seen.insert(ptr::from_ref(*it))) {
                require_room(formulas.len())?;
                formulas.push(Formula::new(&metrics, definition));
            }
        }
        Ok((formulas, lacks))
    }
}
