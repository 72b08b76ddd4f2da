//! From an encoding back to names.

use std::ffi::{c_char, c_int};
use std::ptr::NonNull;

use libpfm::{Decoded, Spelling};

use crate::abi::constants::PFM_ERR_NOTFOUND;
use crate::caller_attr::{CallerAttr, perf_event_attr};
use crate::failure::{Failure, Outcome};
use crate::guard::guard;
use crate::memory_watch::MemoryWatch;
use crate::{argument, linked_list, session};

/// Whose way of writing an event a string follows.
#[repr(C)]
pub enum pfm_spelling_t {
    /// `pmu::EVENT:UMASK`
    PFM_SPELLING_LIBPFM = 0,
    /// The vendor's name, such as `EVENT.UMASK`
    PFM_SPELLING_VENDOR = 1,
    /// perf's, such as `cpu/event=0xc0/`
    PFM_SPELLING_PERF = 2,
}

/// One result of decoding. Passing the first to `free` releases them all, with their strings.
///
/// Reach the others through `next`, and never by index: the library's items may be longer than this header's.
#[repr(C)]
pub struct pfm_event_name_t {
    /// NULL in the last.
    pub next: *mut pfm_event_name_t,
    /// The size of this structure in the library, which may add fields at the end.
    pub size: usize,
    pub str: *const c_char,
    /// The index of the event that it names.
    pub idx: c_int,
    pub spelling: pfm_spelling_t,
}

/// Finds the strings that encode to `attr` with `PFM_OS_PERF_EVENT_EXT` and `PFM_PLM0 | PFM_PLM3`, ordered by
/// spelling. Stores the first in `*names`, and returns their number or a negative error code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_decode_perf_event(
    attr: *const perf_event_attr,
    names: *mut *mut pfm_event_name_t,
) -> c_int {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let pfm = &session::current()?.pfm;
        let (names, attr) = (argument::required(names)?, CallerAttr::new(attr)?.get_with_config4());
        hand_out(names, || pfm.decode(&attr))
    })
}

/// As `pfm_decode_perf_event`, for a raw event of any kind of core. On x86, `config` may be a whole register value,
/// as `PFM_OS_NONE` gives it. `config1` is 0 for most events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_decode_raw_event(config: u64, config1: u64, names: *mut *mut pfm_event_name_t) -> c_int {
    guard(|| {
        let pfm = &session::current()?.pfm;
        // SAFETY: the caller's promise.
        unsafe { hand_out(argument::required(names)?, || pfm.decode_config(config, config1)) }
    })
}

unsafe fn hand_out<'a>(
    names: NonNull<*mut pfm_event_name_t>,
    decode: impl FnOnce() -> Vec<Decoded<'a>>,
) -> Outcome<c_int> {
    // Decoding passes over the tracepoints that there is no memory for.
    let memory = MemoryWatch::start();
    let found = &decode();
    memory.check()?;
    if found.is_empty() {
        return Err(Failure::new(PFM_ERR_NOTFOUND, "no event string encodes to this on this host"));
    }
    // SAFETY: the caller's promise; an item depends on its source alone.
    unsafe {
        linked_list::hand_out(found, names, |decoded, links, packer| pfm_event_name_t {
            next: links.next(),
            size: size_of::<pfm_event_name_t>(),
            str: packer.string(&decoded.text),
            idx: decoded.event.index(),
            spelling: match decoded.spelling {
                Spelling::Libpfm4 => pfm_spelling_t::PFM_SPELLING_LIBPFM,
                Spelling::Vendor => pfm_spelling_t::PFM_SPELLING_VENDOR,
                _ => pfm_spelling_t::PFM_SPELLING_PERF,
            },
        })
    }
}
