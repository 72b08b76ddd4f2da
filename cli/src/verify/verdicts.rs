//! Tries the verdicts of `pfm check` on the kernel. A list that runs counts as 1, and one that is refused as 0.

use libpfm::{Check, Levels, Pfm, Verdict};
use libpfm_count::{Absence, Count, Opening, Request, Schedule, Target};

use super::VERDICTS;
use super::row::Row;

const SOFTWARE: [&str; 6] = [
    "{task-clock,page-faults}",
    "software/config=0x7fff/",
    "{page-faults,minor-faults:D}",
    "mem:0x1000/8:w",
    "mem:0x1001/8:w",
    "mem:0x1000/8:r",
];

pub fn all(pfm: &Pfm) -> Vec<Row> {
    let mut rows = Vec::from_iter(SOFTWARE.map(|list| trial(pfm, list, list, false)));
    rows.extend(["{instructions,cycles}", "{cycles,instructions:D}"].map(|list| trial(pfm, list, list, true)));
    // One of these fills the counters, and the next is one too many: some cores have a fixed one for instructions.
    let general = pfm.cores().ok().and_then(|cores| pfm.counters_of(*cores.first()?).ok()?).map(|it| it.general());
    for size in general.map(|counters| counters.count_ones() as usize).into_iter().flat_map(|all| all.max(1)..all + 3) {
        let list = format!("{{{}}}", vec!["instructions"; size].join(","));
        rows.push(trial(pfm, &format!("{{instructions, {size} times}}"), &list, true));
    }
    rows
}

fn trial(pfm: &Pfm, name: &str, list: &str, is_hardware: bool) -> Row {
    let checks =
        pfm.check(list, Levels::USER).unwrap_or_default().into_iter().map(|event| event.check).collect::<Vec<_>>();
    let is_refused = checks.iter().any(|check| check.verdict == Verdict::Refused);
    let counted = match doubt(&checks).filter(|_| !is_refused) {
        _ if is_hardware && !pfm.detection().has_core_device => Err("the kernel has no PMU for the cores".to_owned()),
        Some(doubt) => Err(doubt.clone()),
        None => runs(pfm, list).map(u64::from),
    };
    Row {
        work: VERDICTS,
        event: name.to_owned(),
        is_hardware,
        expected: u64::from(!is_refused),
        tolerance: 0.0,
        counted,
    }
}

/// Why the check does not promise that the list runs.
fn doubt(checks: &[Check]) -> Option<&String> {
    let unknown = checks.iter().find(|check| check.verdict == Verdict::Unknown).map(|check| &check.reason);
    unknown.or_else(|| checks.iter().flat_map(|check| &check.warnings).find(|text| text.contains("watchdog")))
}

fn runs(pfm: &Pfm, list: &str) -> Result<bool, String> {
    let count = || {
        let schedule = Schedule::new(pfm, Request::new().events(list).levels(Levels::USER))?;
        // The plan would count equal events once, and no group of them would fill the counters.
        let mut counters = schedule.try_open(&Target::Thread, Opening::AsWritten)?;
        counters.start()?;
        // Some kernels keep time by their ticks.
        std::thread::sleep(std::time::Duration::from_millis(1));
        counters.read()
    };
    let events = count().map_err(|error| error.to_string())?.events;
    let is_forbidden =
        |it: &&Count| matches!(it.absence, Some(Absence::Refused(libc::EACCES | libc::EPERM | libc::ENOSYS)));
    match events.iter().find(is_forbidden) {
        Some(forbidden) => Err(forbidden.reason.clone().unwrap_or_default()),
        None => Ok(events.iter().all(|count| count.value.is_some())),
    }
}
