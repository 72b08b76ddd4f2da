//! Presets and metrics: the events to count, and the value of their counts.

use std::ffi::{CString, c_char, c_int};
use std::mem::offset_of;
use std::slice;

use libpfm::Pfm;
use libpfm::metrics::{Cause, Definition, Metric, MetricError, Metrics};

use crate::abi::constants::{
    PFM_ERR_ATTR_VAL, PFM_ERR_INVAL, PFM_ERR_NOTFOUND, PFM_ERR_NOTSUPP, PFM_SUCCESS, pfm_err_t,
};
use crate::argument::c_string;
use crate::failure::{Failure, Outcome};
use crate::guard::{guard, without_cancellation};
use crate::log::Log;
use crate::memory_watch::MemoryWatch;
use crate::sized_output::{Growable, SizedOutput, size_by_model};
use crate::{argument, session};

/// A metric whose events were found on the host. It never changes, and it outlives `pfm_terminate`.
pub struct pfm_metric_t {
    metric: Metric,
    /// The name, description, unit and formula.
    texts: [CString; 4],
    /// What `events` points to.
    _event_names: Vec<CString>,
    events: Vec<*const c_char>,
    leaders: Vec<c_int>,
}

/// The result of `pfm_get_metric_info`. Set `size` first. What it points to lasts until `pfm_close_metric`.
#[repr(C)]
pub struct pfm_metric_info_t {
    pub name: *const c_char,
    /// May be empty.
    pub desc: *const c_char,
    /// Of the value, such as `%`. May be empty.
    pub unit: *const c_char,
    /// As its source writes it.
    pub formula: *const c_char,
    /// The `nevents` strings to encode with `PFM_OS_PERF_EVENT_EXT`. Each names one box or kind of core.
    pub events: *const *const c_char,
    /// For each event, the number of the one that must lead its group: its own, or an earlier one's.
    pub leaders: *const c_int,
    /// In: `sizeof`, or 0 for `PFM_METRIC_INFO_ABI0`. Out: the bytes that were written, which are the smaller of that
    /// and the library's own size. Later releases may add fields at the end.
    pub size: usize,
    pub nevents: c_int,
    pub reserved: c_int,
}

impl Growable for pfm_metric_info_t {
    const SIZE_OFFSET: usize = offset_of!(Self, size);
    const ABI0: usize = size_by_model(64, 36);
}

/// Looks up a preset such as `PAPI_BR_MSP`, a built-in metric such as `ipc`, or a metric in the files under
/// `LIBPFM_EVENT_PATH`, which each call reads. `pmu::` before the name chooses a kind of core.
///
/// Gives `PFM_ERR_NOTFOUND` for an unknown name, `PFM_ERR_NOTSUPP` if the host lacks an event or a constant that it
/// needs, and `PFM_ERR_INVAL` if its formula is faulty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_open_metric(name: *const c_char, metric: *mut *mut pfm_metric_t) -> pfm_err_t {
    guard(|| {
        let session = session::current()?;
        // SAFETY: the caller's promise.
        let (name, place) = (unsafe { argument::name(name) }?, argument::required(metric)?);
        let memory = MemoryWatch::start();
        let name = String::from_utf8_lossy(name).into_owned();
        memory.check()?;
        let opened = without_cancellation(|| open(&load(&session.pfm), &name));
        memory.check()?;
        // SAFETY: the caller's promise.
        unsafe { place.write(Box::into_raw(opened?)) };
        Ok(PFM_SUCCESS)
    })
}

/// Why a metric cannot be had. A plan tells this and succeeds, so it is not yet the thread's last error.
pub(super) struct Refusal {
    code: pfm_err_t,
    pub reason: String,
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::new(refusal.code, &refusal.reason)
    }
}

pub(super) fn load(pfm: &Pfm) -> Metrics<'_> {
    let (metrics, log) = (Metrics::new(pfm), Log::from_environment());
    metrics.problems().iter().for_each(|problem| log.say(format_args!("{problem}")));
    metrics
}

pub(super) fn resolve(metrics: &Metrics, definition: &Definition, name: &str) -> Result<Metric, Refusal> {
    let metric = metrics.resolve(definition).map_err(|error| refusal(&error, metrics))?;
    if let Some(constant) = metric.unknown_constants().first() {
        return Err(Refusal { code: PFM_ERR_NOTSUPP, reason: format!("{name}: this host does not tell #{constant}") });
    }
    Ok(metric)
}

fn open(metrics: &Metrics, name: &str) -> Outcome<Box<pfm_metric_t>> {
    let definition = metrics.definition(name).map_err(|error| refusal(&error, metrics))?;
    let metric = resolve(metrics, definition, name)?;
    let memory = MemoryWatch::start();
    let names = memory.collect(metric.events().iter().map(|event| c_string(event.name())))?;
    let leaders = metric.events().iter().enumerate().map(|(own, event)| event.leader().unwrap_or(own) as c_int);
    Ok(Box::new(pfm_metric_t {
        texts: [definition.name(), definition.description(), definition.unit(), definition.formula()].map(c_string),
        events: memory.collect(names.iter().map(|name| name.as_ptr()))?,
        leaders: memory.collect(leaders)?,
        _event_names: names,
        metric,
    }))
}

pub(super) fn refusal(error: &MetricError, metrics: &Metrics) -> Refusal {
    let mut cause = error.cause();
    while let Cause::Uses(inner) = cause {
        cause = inner.cause();
    }
    let code = match cause {
        Cause::NotFound => PFM_ERR_NOTFOUND,
        Cause::Event { .. } | Cause::Host(_) => PFM_ERR_NOTSUPP,
        _ => PFM_ERR_INVAL,
    };
    let unread = |problem| format!("{error}; it may be in what could not be read ({problem})");
    let reason = match metrics.problems() {
        [only] if code == PFM_ERR_NOTFOUND => unread(only),
        [first, rest @ ..] if code == PFM_ERR_NOTFOUND => {
            format!("{}, or in {} more that LIBPFM_VERBOSE shows", unread(first), rest.len())
        }
        _ => error.to_string(),
    };
    Refusal { code, reason }
}

/// Describes a metric and the events that it needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_metric_info(metric: *const pfm_metric_t, output: *mut pfm_metric_info_t) -> pfm_err_t {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let metric = argument::required(metric)?.as_ref();
        let [name, desc, unit, formula] = metric.texts.each_ref().map(|text| text.as_ptr());
        SizedOutput::new(output)?.write(pfm_metric_info_t {
            name,
            desc,
            unit,
            formula,
            events: metric.events.as_ptr(),
            leaders: metric.leaders.as_ptr(),
            size: size_of::<pfm_metric_info_t>(),
            nevents: metric.events.len() as c_int,
            reserved: 0,
        });
        Ok(PFM_SUCCESS)
    })
}

/// Works out a metric's value from the `ncounts` counts of its events and the `seconds` that the counting took.
/// A count is summed over CPUs and scaled up for multiplexing; NaN stands for a missing one.
///
/// Gives `PFM_ERR_ATTR_VAL` if there is no value, because a divisor is 0 or a count is missing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_metric_value(
    metric: *const pfm_metric_t,
    counts: *const f64,
    ncounts: c_int,
    seconds: f64,
    value: *mut f64,
) -> pfm_err_t {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (metric, value) = (&argument::required(metric)?.as_ref().metric, argument::required(value)?);
        let counts = match metric.events().len() {
            needed if usize::try_from(ncounts) != Ok(needed) => {
                return Err(Failure::invalid("there must be one count for each of the metric's events"));
            }
            0 => &[],
            needed => slice::from_raw_parts(argument::required(counts)?.as_ptr(), needed),
        };
        let no_value =
            || Failure::new(PFM_ERR_ATTR_VAL, "the metric has no value: a divisor is 0 or a count is missing");
        let memory = MemoryWatch::start();
        value.write(metric.value(counts, seconds).ok_or_else(|| memory.check().err().unwrap_or_else(no_value))?);
        Ok(PFM_SUCCESS)
    })
}

/// Releases a metric. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_close_metric(metric: *mut pfm_metric_t) {
    if !metric.is_null() {
        // SAFETY: it came from `pfm_open_metric`. Dropping it only frees memory, so it needs no guard.
        drop(unsafe { Box::from_raw(metric) });
    }
}
