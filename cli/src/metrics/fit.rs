//! Whether a metric's events can all be counted at the same time.

use libpfm::metrics::Metric;
use libpfm::{Pfm, PlanRequest};

use crate::Result;

pub enum Fit {
    OneRun,
    Split { runs: usize, reason: String },
    Refused { reason: String },
}

impl Fit {
    /// As `pfm plan` finds it for this metric alone.
    pub fn of(pfm: &Pfm, metric: &Metric) -> Result<Self> {
        let mut plan = pfm.plan(PlanRequest::new().metric("", metric.events()))?;
        Ok(match plan.metrics.pop().map(|planned| (planned.problem, planned.split)) {
            Some((Some(reason), _)) => Self::Refused { reason },
            Some((None, Some(reason))) => Self::Split { runs: plan.runs.len(), reason },
            _ => Self::OneRun,
        })
    }

    pub fn runs(&self) -> Option<usize> {
        match self {
            Self::OneRun => Some(1),
            Self::Split { runs, .. } => Some(*runs),
            Self::Refused { .. } => None,
        }
    }

    /// Why it does not fit one run.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::OneRun => None,
            Self::Split { reason, .. } | Self::Refused { reason } => Some(reason),
        }
    }

    pub fn word(&self) -> &'static str {
        match self {
            Self::OneRun => "yes",
            Self::Split { .. } => "no",
            Self::Refused { .. } => "refused",
        }
    }

    pub fn sentence(&self) -> String {
        match self {
            Self::OneRun => "yes, in one run".to_owned(),
            Self::Split { runs, reason } => format!("no, it takes {runs} runs: {reason}"),
            Self::Refused { reason } => format!("no, it cannot be counted: {reason}"),
        }
    }
}
