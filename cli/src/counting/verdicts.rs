//! Passes on what the check knows of the counters that are opened.

use std::collections::HashSet;
use std::io;

use libpfm::{Check, Findings, Pfm, Verdict};

use super::opened::Opened;

/// A check for each counter, in the group that it was tried in. Counting goes on without them where sysfs cannot be read just now.
pub(super) fn checks(pfm: &Pfm, opened: &[Opened]) -> Vec<Option<Check>> {
    let mut counters: Vec<_> = opened.iter().map(|opened| opened.counter.clone()).collect();
    counters.iter_mut().zip(opened).for_each(|(counter, opened)| counter.leader = opened.leader);
    match pfm.check_counters(&counters) {
        Ok(checks) => checks.into_iter().map(Some).collect(),
        Err(_) => vec![None; counters.len()],
    }
}

/// The rule behind an error of `perf_event_open`, if the error is about the event and the check foresaw it.
pub(super) fn reason(error: &io::Error, check: Option<&Check>) -> Option<String> {
    let about_the_event = [libc::ENOENT, libc::ENXIO, libc::ENODEV, libc::EOPNOTSUPP, libc::EINVAL, libc::ENOSPC];
    let check = check.filter(|check| check.verdict == Verdict::Refused)?;
    about_the_event.contains(&error.raw_os_error()?).then(|| format!("not supported: {}", check.reason))
}

/// What may spoil a count. Each counter comes with its name and whether it opened.
pub(super) fn warnings<'a>(counters: impl Iterator<Item = (&'a str, &'a Check, bool)>) -> Vec<String> {
    let (opened, refused): (Vec<_>, Vec<_>) = counters.partition(|(_, _, is_open)| *is_open);
    let told: HashSet<_> = refused.iter().map(|(_, check, _)| &check.reason).collect();
    let mut findings = Findings::default();
    // What would miscount is worth a word even where it does not open.
    for (name, check, _) in
        opened.into_iter().chain(refused.iter().copied().filter(|it| it.1.verdict == Verdict::Miscounts))
    {
        // Where the kernel turned away the member that did not fit, its row has the reason, and the others run.
        let is_told = check.verdict == Verdict::Refused && told.contains(&check.reason);
        let reason = (check.verdict.is_bad() && !is_told).then_some(&check.reason);
        // The other warnings are mostly about privilege, which an open counter has had.
        for text in reason.into_iter().chain(check.warnings.iter().filter(|text| text.contains("watchdog"))) {
            findings.add(name, check, text.clone());
        }
    }
    findings.lines().collect()
}
