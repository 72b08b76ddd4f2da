//! From an event string to its index or its encoding.

use std::ffi::{c_char, c_int, c_void};

use libpfm::{Layer, Levels, PerfAttr};

use crate::abi::constants::{PFM_ERR_NOTSUPP, PFM_ERR_TOOSMALL, PFM_SUCCESS, pfm_err_t};
use crate::abi::types::pfm_pmu_encode_arg_t;
use crate::failure::{Failure, Outcome};
use crate::fields::RawOs;
use crate::guard::guard;
use crate::handed_out::{self, Block};
use crate::perf_event::{self, pfm_perf_encode_arg_t};
use crate::session::{self, Session};
use crate::{argument, libpfm4_sizes};

/// Returns the index of the event that `str` names, or a negative error code. It does not encode, so a
/// missing umask passes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_find_event(str: *const c_char) -> c_int {
    guard(|| {
        let session = session::current()?;
        // SAFETY: the caller's promise.
        let string = unsafe { argument::string(str) }?;
        session.pfm.find(string).map(|event| event.index()).map_err(|error| session.refuse(string, error))
    })
}

/// Encodes one event, written `[pmu::]event[:attribute...]`, by a vendor's name or in perf's syntax.
///
/// `dfl_plm` holds the `PFM_PLM*` levels to count at if `str` names none. `args` is a `pfm_pmu_encode_arg_t` for
/// `PFM_OS_NONE`, and otherwise a `pfm_perf_encode_arg_t`. A failure leaves it as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_os_event_encoding(
    str: *const c_char,
    dfl_plm: c_int,
    os: RawOs,
    args: *mut c_void,
) -> pfm_err_t {
    // SAFETY: the caller's promise. Only the fields that are inputs are read.
    guard(|| unsafe {
        let session = session::current()?;
        let string = argument::string(str)?;
        argument::required(args)?;
        let levels = argument::levels(dfl_plm)?;
        let layer = argument::layer(os, PFM_ERR_NOTSUPP)?;
        session.pfm.require(layer)?;
        if layer == Layer::Raw {
            let arg = libpfm4_sizes::checked(args.cast::<pfm_pmu_encode_arg_t>())?.as_ptr();
            (*arg).idx =
                encode_raw(session, string, levels, (*arg).fstr, &raw mut (*arg).codes, &raw mut (*arg).count)?;
        } else {
            let arg = libpfm4_sizes::checked(args.cast::<pfm_perf_encode_arg_t>())?.as_ptr();
            ((*arg).idx, (*arg).cpu) = perf_event::encode(session, string, layer, levels, (*arg).attr, (*arg).fstr)?;
        }
        Ok(PFM_SUCCESS)
    })
}

/// An older form of `pfm_get_os_event_encoding` with `PFM_OS_NONE`. `fstr` and `idx` may be NULL. Either `*codes`
/// is an array of `*count` codes, or both are zero and the library allocates one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_event_encoding(
    str: *const c_char,
    dfl_plm: c_int,
    fstr: *mut *mut c_char,
    idx: *mut c_int,
    codes: *mut *mut u64,
    count: *mut c_int,
) -> pfm_err_t {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let string = argument::string(str)?;
        if argument::required(codes)?.read().is_null() != (argument::required(count)?.read() == 0) {
            return Err(Failure::invalid("*codes and *count must both be zero, or neither"));
        }
        let index = encode_raw(session::current()?, string, argument::levels(dfl_plm)?, fstr, codes, count)?;
        argument::store_if_wanted(idx, index);
        Ok(PFM_SUCCESS)
    })
}

/// Fills in `fstr`, `codes` and `count`, of which only the first may be null, and returns the event's index.
unsafe fn encode_raw(
    session: &'static Session,
    string: &[u8],
    levels: Levels,
    fstr: *mut *mut c_char,
    codes: *mut *mut u64,
    count: *mut c_int,
) -> Outcome<c_int> {
    // SAFETY: the caller's promise; its own array is checked to be long enough.
    session.encode(string, Layer::Raw, levels, &PerfAttr::default(), |encoding| unsafe {
        let values = encoding.codes();
        let new_array = (*codes).is_null().then(|| Block::new(values.len())).transpose()?;
        if new_array.is_none() && *count < values.len() as c_int {
            return Err(Failure::new(PFM_ERR_TOOSMALL, "the event has more codes than the array has room for"));
        }
        handed_out::store_full_name(encoding, fstr)?;
        if let Some(array) = new_array {
            *codes = array.hand_out();
        }
        (*codes).copy_from_nonoverlapping(values.as_ptr(), values.len());
        *count = values.len() as c_int;
        Ok(encoding.event().index())
    })
}
