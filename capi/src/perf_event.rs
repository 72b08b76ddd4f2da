//! What `<perfmon/pfmlib_perf_event.h>` declares. The comments on public items go into that header.

use std::ffi::{c_char, c_int};
use std::mem::offset_of;

use libpfm::{Layer, Levels};

use crate::abi::constants::{PFM_ERR_TOOSMALL, PFM_SUCCESS, pfm_err_t};
use crate::caller_attr::{CallerAttr, perf_event_attr};
use crate::failure::{Failure, Outcome};
use crate::guard::guard;
use crate::libpfm4_sizes::Libpfm4Struct;
use crate::session::{self, Session};
use crate::{argument, handed_out};

/// The argument of `pfm_get_os_event_encoding` for `PFM_OS_PERF_EVENT` and `PFM_OS_PERF_EVENT_EXT`.
#[repr(C)]
pub struct pfm_perf_encode_arg_t {
    /// In: the structure to fill in, up to its own `size`. Fields that the event does not decide are kept.
    pub attr: *mut perf_event_attr,
    /// In: NULL, or where to store the event's full name, which the caller frees.
    pub fstr: *mut *mut c_char,
    pub size: usize,
    /// Out: the event's index.
    pub idx: c_int,
    /// Out: the value of the `cpu` modifier, or -1.
    pub cpu: c_int,
    /// Neither read nor written.
    pub flags: c_int,
    pub pad0: c_int,
}

impl Libpfm4Struct for pfm_perf_encode_arg_t {
    const SIZE_OFFSET: usize = offset_of!(Self, size);
}

/// An older form of `pfm_get_os_event_encoding` with `PFM_OS_PERF_EVENT_EXT`. `fstr` and `idx` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_perf_event_encoding(
    str: *const c_char,
    dfl_plm: c_int,
    attr: *mut perf_event_attr,
    fstr: *mut *mut c_char,
    idx: *mut c_int,
) -> pfm_err_t {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let session = session::current()?;
        let string = argument::string(str)?;
        let (index, _) = encode(session, string, Layer::PerfEventExt, argument::levels(dfl_plm)?, attr, fstr)?;
        argument::store_if_wanted(idx, index);
        Ok(PFM_SUCCESS)
    })
}

/// Fills in `attr` and `fstr`, and returns the event's index and its CPU.
#[inline(always)]
pub(crate) unsafe fn encode(
    session: &'static Session,
    string: &[u8],
    layer: Layer,
    levels: Levels,
    attr: *mut perf_event_attr,
    fstr: *mut *mut c_char,
) -> Outcome<(c_int, c_int)> {
    // SAFETY: the caller's promise.
    let attr = unsafe { CallerAttr::new(attr) }?;
    session.encode(
        string,
        layer,
        levels,
        &attr.get(),
        #[inline(always)]
        |encoding| {
            if encoding.required_attr_size() > attr.size() {
                return Err(Failure::new(
                    PFM_ERR_TOOSMALL,
                    "the event needs config2, config3 or config4, beyond perf_event_attr.size",
                ));
            }
            // SAFETY: the caller's promise.
            unsafe {
                handed_out::store_full_name(encoding, fstr)?;
                attr.set(*encoding.attr());
            }
            Ok((encoding.event().index(), encoding.cpu().map_or(-1, |cpu| cpu as c_int)))
        },
    )
}
