//! Named regions, with totals for each thread.

use std::ffi::{c_char, c_int};

use libc::FILE;
use libpfm_count::{Regions, Report, Request};

use super::count_result::{pack_region, pfm_region_t, value_of};
use super::counting::request;
use crate::abi::constants::{PFM_ERR_NOTFOUND, PFM_ERR_NOTSUPP, PFM_SUCCESS, pfm_err_t};
use crate::failure::{Failure, Outcome};
use crate::guard::{guard, guard_number, without_cancellation};
use crate::{argument, linked_list, log, region_state, start};

/// How `pfm_print_regions` writes.
#[repr(C)]
#[allow(dead_code)]
pub enum pfm_report_t {
    /// A row for each region and thread.
    PFM_REPORT_TABLE = 0,
    /// One object on one line.
    PFM_REPORT_JSON = 1,
}

/// Chooses what the process's regions count, with names as for `pfm_open_counters`. It comes before the first
/// `pfm_begin_region`, and succeeds only once.
///
/// Without it, or with two NULLs, `LIBPFM_REGION_EVENTS` and `LIBPFM_REGION_METRICS` choose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_open_regions(events: *const c_char, metrics: *const c_char) -> pfm_err_t {
    guard(|| {
        // SAFETY: the caller's promise.
        let (session, request) = (start::session()?, unsafe { request(events, metrics) }?);
        let is_first =
            region_state::regions().is_none() && without_cancellation(|| region_state::open(session, &request))?;
        if is_first { Ok(PFM_SUCCESS) } else { Err(Failure::invalid("the regions' events have been chosen already")) }
    })
}

/// Enters a region in the calling thread. Regions nest, and what an inner one counts is in the outer one too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_begin_region(name: *const c_char) -> pfm_err_t {
    // SAFETY: the caller's promise.
    unsafe { mark(name, true) }
}

/// Leaves the calling thread's innermost region. If that has another name, it gives `PFM_ERR_INVAL` and changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_end_region(name: *const c_char) -> pfm_err_t {
    // SAFETY: the caller's promise.
    unsafe { mark(name, false) }
}

/// Both calls share their code, so that a first end has none to fault in.
#[inline(never)]
unsafe fn mark(name: *const c_char, is_begin: bool) -> pfm_err_t {
    guard(|| {
        // SAFETY: the caller's promise.
        let name = String::from_utf8_lossy(unsafe { argument::name(name) }?);
        without_cancellation(|| {
            let regions = region_state::regions().map_or_else(|| open_by_default(is_begin), Ok)?;
            if is_begin { regions.begin(&name) } else { regions.end(&name) }?;
            Ok(PFM_SUCCESS)
        })
    })
}

#[cold]
fn open_by_default(is_begin: bool) -> Outcome<&'static Regions> {
    if is_begin && region_state::refusal().is_none() {
        region_state::open(start::session()?, &Request::new())?;
    }
    opened()
}

fn opened() -> Outcome<&'static Regions> {
    let missing = || region_state::refusal().unwrap_or_else(|| Failure::invalid("no region has been begun"));
    region_state::regions().ok_or_else(missing)
}

fn report() -> Outcome<Report> {
    let regions = opened()?;
    Ok(without_cancellation(|| regions.report())?)
}

/// Stores in `*regions` an item for each region, with the totals of the calls that have ended in any thread. Returns
/// their number, or a negative error code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_read_regions(regions: *mut *mut pfm_region_t) -> c_int {
    // SAFETY: the caller's promise; an item depends on its source alone.
    guard(|| unsafe { linked_list::hand_out(&report()?.regions, argument::required(regions)?, pack_region) })
}

/// Returns the total of the event or metric `name` in a region, over all threads. If there is none it returns NaN, and
/// `pfm_get_last_error` says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_region_count(region: *const c_char, name: *const c_char) -> f64 {
    guard_number(|| {
        // SAFETY: the caller's promise.
        let [region, name] = unsafe { [argument::name(region)?, argument::name(name)?] }.map(String::from_utf8_lossy);
        let unknown = || Failure::new(PFM_ERR_NOTFOUND, &format!("the region {region:?} has not been begun"));
        value_of(&report()?.region(&region).ok_or_else(unknown)?.total.counts, &name)
    })
}

/// Writes a report on the regions so far. `format` is a `pfm_report_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_print_regions(file: *mut FILE, format: c_int) -> pfm_err_t {
    guard(|| {
        let (file, is_json) = (argument::required(file)?, format == pfm_report_t::PFM_REPORT_JSON as c_int);
        if !is_json && format != pfm_report_t::PFM_REPORT_TABLE as c_int {
            return Err(Failure::invalid("the format must be PFM_REPORT_TABLE or PFM_REPORT_JSON"));
        }
        // SAFETY: the caller's promise.
        let is_written = unsafe { log::write(file.as_ptr(), &region_state::text_of(&report()?, is_json)) };
        if is_written { Ok(PFM_SUCCESS) } else { Err(Failure::new(PFM_ERR_NOTSUPP, "the report cannot be written")) }
    })
}
