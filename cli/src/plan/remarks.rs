//! What stands in a plan's way. Events with the same reason share a sentence.

use libpfm::{Findings, Verdict};

use super::job::Job;
use super::names::gathered;
use crate::host::is_live_linux;

/// A warning such as that of the privilege may hold for a thousand events.
const MOST_NAMED: usize = 3;

pub struct Remarks {
    pub warnings: Vec<String>,
    pub miscounts: Vec<String>,
    pub unplanned: Vec<String>,
    /// What to try if the host has no PMU.
    pub hint: Option<&'static str>,
}

impl Remarks {
    pub fn new(job: &Job) -> Self {
        let counters: Vec<_> = job.plan.runs.iter().flat_map(|run| &run.counters).collect();
        let names: Vec<_> = counters.iter().map(|planned| job.names.short(&planned.counter)).collect();
        let (mut warnings, mut miscounts) = (Findings::default(), Findings::default());
        for (planned, name) in counters.iter().zip(&names) {
            let check = &planned.check;
            check.warnings.iter().for_each(|warning| warnings.add(name, check, warning.clone()));
            if check.verdict == Verdict::Miscounts {
                miscounts.add(name, check, check.reason.clone());
            }
        }
        let unplanned = gathered(job.unplanned(), |(_, reason)| *reason).into_iter();
        let unplanned: Vec<_> = unplanned
            .map(|alike| sentence(&alike.iter().map(|(name, _)| *name).collect::<Vec<_>>(), alike[0].1))
            .collect();
        let lacks_pmu = is_live_linux(job.pfm) && !job.pfm.detection().has_core_device && !unplanned.is_empty();
        Self {
            warnings: warnings.into_texts().map(|(text, events)| format!("{}: {text}", some_of(&events))).collect(),
            miscounts: miscounts.into_texts().map(|(text, events)| sentence(&events, &text)).collect(),
            unplanned,
            hint: lacks_pmu.then_some("this machine has no PMU; plan for another with --host NAME, from `pfm hosts`"),
        }
    }

    pub fn is_good(&self) -> bool {
        self.miscounts.is_empty() && self.unplanned.is_empty()
    }
}

pub fn sentence(names: &[&str], text: &str) -> String {
    // The reason for a string that does not encode may start with that string.
    let start = format!("`{}`: ", names.join("`, `"));
    format!("{start}{}", text.strip_prefix(&start).unwrap_or(text))
}

pub fn some_of(names: &[&str]) -> String {
    match names.split_at_checked(MOST_NAMED) {
        Some((first, rest)) if rest.len() > 1 => format!("`{}` and {} more", first.join("`, `"), rest.len()),
        _ => format!("`{}`", names.join("`, `")),
    }
}
