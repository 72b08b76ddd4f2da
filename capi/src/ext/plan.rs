//! Asking for a plan: the fewest runs that count events and metrics with no multiplexing.

use std::collections::BTreeSet;
use std::ffi::{c_char, c_int};
use std::ptr;

use libpfm::metrics::Metrics;
use libpfm::{Pfm, PlanRequest};

use super::metric;
use super::plan_result::{Answer, ChosenMetric, pfm_plan_t, pfm_watchdog_t};
use crate::abi::constants::{PFM_ERR_TOOMANY, PFM_SUCCESS, pfm_err_t};
use crate::failure::{Failure, Outcome};
use crate::guard::{guard, without_cancellation};
use crate::limits::{LONGEST_LIST, LONGEST_PLANNED_LIST, MOST_COUNTERS};
use crate::memory_watch::MemoryWatch;
use crate::{argument, linked_list, session};

/// Plans the fewest runs that count `events` and `metrics` with no multiplexing, without opening anything. `events` is
/// a list as for `pfm_get_event_list`. `metrics` names metrics, presets and groups of them, separated by commas. Either
/// may be NULL. `watchdog` is a `pfm_watchdog_t`.
///
/// What cannot be counted gets a `problem`, and the rest is still planned: that is no failure. Pass `*plan` to `free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_plan(
    events: *const c_char,
    metrics: *const c_char,
    dfl_plm: c_int,
    watchdog: c_int,
    plan: *mut *mut pfm_plan_t,
) -> pfm_err_t {
    guard(|| {
        let (pfm, place) = (&session::current()?.pfm, argument::required(plan)?);
        // SAFETY: the caller's promise.
        let (events, names) = unsafe {
            (
                argument::optional(
                    events,
                    LONGEST_PLANNED_LIST,
                    "the events of a plan may have at most 1048576 bytes",
                )?,
                argument::optional(metrics, LONGEST_LIST, "the metrics of a plan may have at most 65535 bytes")?,
            )
        };
        let (memory, mut request) = (MemoryWatch::start(), PlanRequest::new());
        request.levels(argument::levels(dfl_plm)?);
        if let Some(is_on) = watchdog_setting(watchdog)? {
            request.watchdog(is_on);
        }
        if let Some(list) = events {
            memory.require(list.len())?;
            request.events(list);
        }
        let answer = without_cancellation(|| {
            let chosen = names.map(|names| add_metrics(pfm, names, &mut request, &memory));
            let ((metrics, notes), mut plan) = (chosen.transpose()?.unwrap_or_default(), pfm.plan(&request)?);
            plan.notes.extend(notes);
            Outcome::Ok(Answer { plan, metrics })
        });
        // Without memory, a metric or an event may have got a problem that it does not have.
        memory.check()?;
        // SAFETY: the caller's promise; the result depends on the answer alone.
        unsafe { linked_list::hand_out(&[answer?], place, |answer, _, packer| answer.pack(packer)) }?;
        Ok(PFM_SUCCESS)
    })
}

fn watchdog_setting(watchdog: c_int) -> Outcome<Option<bool>> {
    let setting = [None, Some(false), Some(true)].into_iter().find(|it| pfm_watchdog_t::of(*it) as c_int == watchdog);
    setting.ok_or_else(|| {
        Failure::invalid("the watchdog must be PFM_WATCHDOG_DEFAULT, PFM_WATCHDOG_OFF or PFM_WATCHDOG_ON")
    })
}

/// Adds each metric that `names` selects, once. Returns them all, with those that this host cannot give, and
/// notes on them.
fn add_metrics(
    pfm: &Pfm,
    names: &[u8],
    request: &mut PlanRequest,
    memory: &MemoryWatch,
) -> Outcome<(Vec<ChosenMetric>, Vec<String>)> {
    /// More than the request takes for a metric or an event, beside its name, even while its list grows.
    const BYTES_FOR_AN_ENTRY: usize = 128;
    memory.check()?;
    let (metrics, names) = (metric::load(pfm), String::from_utf8_lossy(names));
    let (mut chosen, mut patterns, mut definitions, mut nevents) = (Vec::new(), BTreeSet::new(), BTreeSet::new(), 0);
    let mut notes = Vec::new();
    for pattern in names.split(',').map(str::trim).filter(|it| !it.is_empty() && patterns.insert(*it)) {
        let selected = metrics.select(pattern);
        if selected.is_empty() {
            memory.push(
                &mut chosen,
                ChosenMetric { name: pattern.to_owned(), problem: Some(unknown(&metrics, pattern)) },
            )?;
        } else {
            metrics.lacks(pattern).into_iter().try_for_each(|lack| memory.push(&mut notes, lack))?;
        }
        for definition in selected.into_iter().filter(|it| definitions.insert(ptr::from_ref(*it))) {
            let name = metrics.label(definition);
            let resolved = metric::resolve(&metrics, definition, &name);
            if let Ok(metric) = &resolved {
                nevents += metric.events().len();
                if nevents > MOST_COUNTERS {
                    return Err(Failure::new(PFM_ERR_TOOMANY, "a plan may have at most 131072 counters"));
                }
                let of_events = metric.events().iter().map(|event| event.name().len() + BYTES_FOR_AN_ENTRY);
                memory.require(of_events.sum::<usize>() + name.len() + chosen.len() * BYTES_FOR_AN_ENTRY)?;
                request.metric(&name, metric.events());
                if let Some(caveat) = metric.caveat() {
                    memory.push(&mut notes, format!("for {name}, {caveat}"))?;
                }
            }
            let problem = resolved.err().map(|refusal| refusal.reason);
            memory.push(&mut chosen, ChosenMetric { name, problem })?;
        }
    }
    Ok((chosen, notes))
}

fn unknown(metrics: &Metrics, pattern: &str) -> String {
    if !metrics.lacks(pattern).is_empty() {
        return metrics.why_none(pattern);
    }
    let reason = metrics.definition(pattern).err().map(|error| metric::refusal(&error, metrics).reason);
    format!("{}; `pfm metrics` lists the metrics, and LIBPFM_EVENT_PATH adds more", reason.unwrap_or_default())
}
