//! What may spoil the counts of a session.

use std::ops::Range;

use libpfm::{Findings, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};

use super::refusal::paranoia;
use super::session::Session;
use crate::target::Target;

pub(super) fn of(session: &Session, target: &Target) -> Vec<String> {
    let (schedule, mut warnings) = (session.schedule, session.schedule.warnings().to_vec());
    if session.opened.iter().any(|opened| session.is_user_only(opened)) {
        warnings.push(format!("{}, so only user code is counted; see `pfm doctor`", paranoia()));
    }
    warnings.extend(of_checks(session));
    let mut about = |names: Vec<&str>, text| {
        warnings.extend((!names.is_empty()).then(|| format!("`{}`: {text}", names.join("`, `"))));
    };
    let in_broken_groups = session.counters().filter(|&at| is_in_broken_group(session, at));
    let mut names: Vec<_> = in_broken_groups.map(|at| schedule.written[at].spec.name.as_str()).collect();
    names.dedup();
    about(names, "the kernel refused their group, so they are counted apart, as :W allows");
    let parted = schedule.metrics.iter().filter(|(_, events)| is_parted(session, events.clone()));
    about(
        parted.map(|(formula, _)| formula.name.as_str()).collect(),
        "the kernel refused the planned group, so the events may be counted at different moments",
    );
    let with_caveat =
        schedule.metrics.iter().filter_map(|(it, _)| Some((&*it.name, it.metric.as_ref().ok()?.caveat()?)));
    let (names, caveats): (Vec<_>, Vec<_>) = with_caveat.filter(|_| *target != Target::AllCpus).unzip();
    about(names, caveats.first().copied().unwrap_or_default());
    warnings
}

fn is_in_broken_group(session: &Session, counter: usize) -> bool {
    session.choice.broken.contains(&session.schedule.written[counter].spec.leader)
}

/// Passes on what the drivers' rules know.
fn of_checks(session: &Session) -> Vec<String> {
    let (opened, refused): (Vec<_>, Vec<_>) = session.counters().partition(|&at| session.refusal(at).is_none());
    let written = &session.schedule.written;
    let told: FxHashSet<_> = refused.iter().map(|&at| &written[at].check.reason).collect();
    // What would miscount is worth a word even where it does not open.
    let miscounting = refused.iter().filter(|&&at| written[at].check.verdict == Verdict::Miscounts);
    let mut findings = Findings::default();
    for &at in opened.iter().chain(miscounting) {
        let (name, check) = (&written[at].spec.name, &written[at].check);
        // Where the kernel turned away the member that did not fit, its row has the reason, and the others run.
        let is_told = told.contains(&check.reason) || is_in_broken_group(session, at);
        let is_news = check.verdict == Verdict::Miscounts || (check.verdict == Verdict::Refused && !is_told);
        // The other warnings are mostly about privilege, which an open counter has had.
        let watchdog = check.warnings.iter().filter(|text| text.contains("watchdog"));
        for text in is_news.then_some(&check.reason).into_iter().chain(watchdog) {
            findings.add(name, check, text.clone());
        }
    }
    findings.lines().collect()
}

/// Whether the kernel took events of a metric only outside the group that the plan has for them.
fn is_parted(session: &Session, events: Range<usize>) -> bool {
    let (schedule, mut leaders) = (session.schedule, FxHashMap::default());
    let own = events.filter(|&event| session.has_event(event)).flat_map(|event| &schedule.events[event].counters);
    let open = own.filter(|&&at| session.refusal(at).is_none());
    open.filter_map(|&at| Some((schedule.written[at].place?, session.opened_for(at).leader))).any(
        |((run, place), leader)| {
            let planned = &schedule.runs[run][place];
            *leaders.entry((run, planned.spec.leader, planned.tie)).or_insert(leader) != leader
        },
    )
}
