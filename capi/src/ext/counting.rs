//! Counting events and metrics by name.

use std::ffi::{CString, c_char, c_int};
use std::{ptr, slice};

use libpfm_count::{Counters, Request, Target};

use super::count_result::{Item, pfm_count_t, value_of};
use crate::abi::constants::{PFM_SUCCESS, pfm_err_t};
use crate::failure::{Failure, Outcome};
use crate::guard::{guard, guard_number, without_cancellation};
use crate::limits::{LONGEST_LIST, MOST_CPUS};
use crate::memory_watch::MemoryWatch;
use crate::{argument, linked_list, start};

/// Events and metrics that are open. One thread at a time may use it, and no child of `fork`.
pub struct pfm_counters_t {
    counters: Counters,
    warnings: Vec<CString>,
}

/// Opens `events` and `metrics` for the calling thread, and leaves them stopped. They are named as for `pfm_get_plan`,
/// and either may be NULL. It calls `pfm_initialize` if that has not been done.
///
/// It fails if a name is wrong or if the kernel refuses every event. Where it refuses some, those have no value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_open_counters(
    events: *const c_char,
    metrics: *const c_char,
    counters: *mut *mut pfm_counters_t,
) -> pfm_err_t {
    // SAFETY: the caller's promise.
    guard(|| unsafe { open(events, metrics, &Target::Thread, counters) })
}

/// As `pfm_open_counters`, for every thread of a process, and the threads and processes that they start later. A `pid`
/// of 0 means the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_open_process_counters(
    events: *const c_char,
    metrics: *const c_char,
    pid: c_int,
    counters: *mut *mut pfm_counters_t,
) -> pfm_err_t {
    guard(|| {
        let pid = u32::try_from(pid).map_err(|_| Failure::invalid("a process's id cannot be negative"))?;
        let target = if pid == 0 { Target::process() } else { Target::Processes(vec![pid]) };
        // SAFETY: the caller's promise.
        unsafe { open(events, metrics, &target, counters) }
    })
}

/// As `pfm_open_counters`, for every task on the `ncpus` CPUs in `cpus`. NULL means all that are online.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_open_cpu_counters(
    events: *const c_char,
    metrics: *const c_char,
    cpus: *const c_int,
    ncpus: c_int,
    counters: *mut *mut pfm_counters_t,
) -> pfm_err_t {
    guard(|| {
        let target = match usize::try_from(ncpus) {
            _ if cpus.is_null() => Target::AllCpus,
            Ok(count @ 1..=MOST_CPUS) => {
                // SAFETY: the caller's promise.
                let numbers = unsafe { slice::from_raw_parts(cpus, count) }.iter().map(|&cpu| u32::try_from(cpu).ok());
                Target::Cpus(
                    numbers.collect::<Option<_>>().ok_or_else(|| Failure::invalid("a CPU cannot be negative"))?,
                )
            }
            _ => return Err(Failure::invalid("there must be 1 to 65536 CPUs")),
        };
        // SAFETY: the caller's promise.
        unsafe { open(events, metrics, &target, counters) }
    })
}

/// # Safety
/// Each is null or a C string.
pub(super) unsafe fn request(events: *const c_char, metrics: *const c_char) -> Outcome<Request> {
    let text = |pointer| {
        // SAFETY: as required above.
        let bytes = unsafe { argument::optional(pointer, LONGEST_LIST, "a list may have at most 65535 bytes") }?;
        Outcome::Ok(bytes.filter(|bytes| !bytes.is_empty()).map(String::from_utf8_lossy))
    };
    let mut request = Request::new();
    text(events)?.into_iter().for_each(|list| _ = request.events(list));
    text(metrics)?.into_iter().for_each(|names| _ = request.metrics(&names));
    Ok(request)
}

unsafe fn open(
    events: *const c_char,
    metrics: *const c_char,
    target: &Target,
    place: *mut *mut pfm_counters_t,
) -> Outcome<c_int> {
    let (pfm, place, memory) = (&start::session()?.pfm, argument::required(place)?, MemoryWatch::start());
    // SAFETY: the caller's promise.
    let request = unsafe { request(events, metrics) }?;
    let opened = without_cancellation(|| {
        let counters = request.open_with(pfm, target);
        // Without memory, a metric or an event may have got a problem that it does not have.
        memory.check()?;
        let counters = counters?;
        let warnings = counters.warnings().iter().map(|text| argument::c_string(text)).collect();
        Outcome::Ok(Box::into_raw(Box::new(pfm_counters_t { counters, warnings })))
    })?;
    // The counters have rehearsed their own calls. A page fault on the way to them would be counted too.
    for code in [pfm_stop_counters as *const u8, pfm_read_counters as *const u8, pfm_get_count as *const u8] {
        // SAFETY: Linux maps a library's code for reading too.
        unsafe { code.read_volatile() };
    }
    // SAFETY: the caller's promise.
    unsafe { place.write(opened) };
    Ok(PFM_SUCCESS)
}

/// # Safety
/// `counters` is null or open.
unsafe fn with<T>(counters: *mut pfm_counters_t, action: fn(&mut Counters) -> libpfm_count::Result<T>) -> Outcome<T> {
    // SAFETY: as required above.
    let counters = unsafe { &mut argument::required(counters)?.as_mut().counters };
    Ok(without_cancellation(|| action(counters))?)
}

/// Starts counting, or goes on after a stop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_start_counters(counters: *mut pfm_counters_t) -> pfm_err_t {
    // SAFETY: the caller's promise.
    guard(|| unsafe { with(counters, Counters::start) }.map(|()| PFM_SUCCESS))
}

/// Stops counting, and keeps the counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_stop_counters(counters: *mut pfm_counters_t) -> pfm_err_t {
    // SAFETY: the caller's promise.
    guard(|| unsafe { with(counters, Counters::stop) }.map(|()| PFM_SUCCESS))
}

/// Forgets the counts and times so far. It neither starts nor stops.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_reset_counters(counters: *mut pfm_counters_t) -> pfm_err_t {
    // SAFETY: the caller's promise.
    guard(|| unsafe { with(counters, Counters::reset) }.map(|()| PFM_SUCCESS))
}

/// Stores in `*counts` an item for each event and then each metric, with what was counted since the last reset. Returns
/// their number, or a negative error code. The counters may be running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_read_counters(counters: *mut pfm_counters_t, counts: *mut *mut pfm_count_t) -> c_int {
    // SAFETY: the caller's promise; an item depends on its source alone.
    guard(|| unsafe {
        let (place, read) = (argument::required(counts)?, with(counters, Counters::read)?);
        linked_list::hand_out(&Item::all(&read), place, |item, links, packer| item.pack(&read, links, packer))
    })
}

/// Reads the counters, and returns the value of the event or metric with this name. If there is none it returns NaN,
/// and `pfm_get_last_error` says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_count(counters: *mut pfm_counters_t, name: *const c_char) -> f64 {
    // SAFETY: the caller's promise.
    guard_number(|| unsafe {
        let counts = with(counters, Counters::read)?;
        value_of(&counts, &String::from_utf8_lossy(argument::name(name)?))
    })
}

/// Returns warning number `n`, from 0, or NULL after the last. It tells what may spoil the counts, such as an event that
/// Linux miscounts, and lasts until the counters are closed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_counters_warning(counters: *const pfm_counters_t, n: c_int) -> *const c_char {
    // SAFETY: the caller's promise. Nothing here can panic, so it needs no guard.
    let warning = unsafe { counters.as_ref() }.and_then(|it| it.warnings.get(usize::try_from(n).ok()?));
    warning.map_or(ptr::null(), |warning| warning.as_ptr())
}

/// Closes the counters and releases them. NULL is allowed, and so is a child of `fork`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_close_counters(counters: *mut pfm_counters_t) {
    if !counters.is_null() {
        // SAFETY: it came from `open`. Dropping it only closes and frees, so it needs no guard.
        without_cancellation(|| drop(unsafe { Box::from_raw(counters) }));
    }
}
