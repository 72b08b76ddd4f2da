//! A plan, with what the library was never asked: the metrics that are unknown or do not resolve.

use libpfm::{Pfm, Plan, PlanRequest};

use super::names::Names;
use crate::Result;
use crate::metrics::sources::{Selection, Sources, no_match, unknown_constants};

pub struct Job<'a> {
    pub pfm: &'a Pfm,
    pub plan: Plan<'a>,
    pub names: Names<'a>,
    /// Each with its cause and remedy.
    unresolved: Vec<(String, String)>,
}

impl<'a> Job<'a> {
    /// Adds the metrics of these patterns to the request, and plans it.
    pub fn new(pfm: &'a Pfm, mut request: PlanRequest, sources: &Sources, patterns: &[String]) -> Result<Self> {
        let (mut unresolved, mut notes) = (Vec::new(), Vec::new());
        if !patterns.is_empty() {
            // As `pfm stat` has them for a command.
            let metrics = sources.load(pfm, false)?;
            let selection = Selection::new(&metrics, patterns);
            unresolved.extend(selection.unmatched.iter().map(|pattern| (pattern.clone(), no_match(&metrics, pattern))));
            notes.extend(selection.lacks);
            for definition in selection.found {
                let label = metrics.label(definition);
                match metrics.resolve(definition) {
                    Ok(metric) => {
                        let unknown = Some(metric.unknown_constants()).filter(|names| !names.is_empty());
                        notes.extend(unknown.map(|names| format!("for {label}, {}", unknown_constants(names))));
                        notes.extend(metric.caveat().map(|caveat| format!("for {label}, {caveat}")));
                        request.metric(label, metric.events());
                    }
                    Err(error) => {
                        let remedy = "`pfm metrics` shows its formula, and the metrics that this host can count";
                        unresolved.push((label, format!("{}; {remedy}", error.cause())));
                    }
                }
            }
        }
        let mut plan = pfm.plan(&request)?;
        plan.notes.extend(notes);
        Ok(Self { pfm, names: Names::new(pfm, &plan), plan, unresolved })
    }

    /// Each event and metric that is not counted, with the reason.
    pub fn unplanned(&self) -> impl Iterator<Item = (&str, &str)> {
        self.plan.unplanned().chain(self.unresolved.iter().map(|(name, reason)| (name.as_str(), reason.as_str())))
    }
}
