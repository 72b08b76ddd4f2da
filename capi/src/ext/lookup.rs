//! The look-ups that libpfm3 had.

use std::ffi::{c_char, c_int};
use std::mem::offset_of;

use libpfm::Event;

use crate::abi::constants::{PFM_ERR_NOTFOUND, PFM_ERR_TOOMANY, PFM_SUCCESS, pfm_err_t};
use crate::failure::{Failure, Outcome};
use crate::guard::guard;
use crate::sized_output::{Growable, SizedOutput, size_by_model};
use crate::{argument, session};

/// The most umasks that one event string can name.
pub const PFM_MAX_UMASKS: usize = 64;

/// The result of `pfm_find_full_event`. Set `size` first.
#[repr(C)]
pub struct pfm_full_event_t {
    /// In: `sizeof`, or 0 for `PFM_FULL_EVENT_ABI0`. Out: the bytes that were written, which are the smaller of that
    /// and the library's own size. Later releases may add fields at the end.
    pub size: usize,
    /// The event's index.
    pub idx: c_int,
    pub numasks: c_int,
    /// Attribute numbers for `pfm_get_event_attr_info`, in rising order.
    pub umasks: [c_int; PFM_MAX_UMASKS],
}

impl Growable for pfm_full_event_t {
    const SIZE_OFFSET: usize = offset_of!(Self, size);
    const ABI0: usize = size_by_model(272, 268);
}

/// Returns the index of the first event whose `code` is this one, among the present PMUs in search order, or a
/// negative error code.
#[unsafe(no_mangle)]
pub extern "C" fn pfm_find_event_bycode(code: u64) -> c_int {
    guard(|| first_of(session::current()?.pfm.events_with_code(code)))
}

/// Returns the index of the next event with this code after the event `idx`, which must have it too.
/// After the last one it gives `PFM_ERR_NOTFOUND`.
#[unsafe(no_mangle)]
pub extern "C" fn pfm_find_event_bycode_next(code: u64, idx: c_int) -> c_int {
    guard(|| {
        let mut events = session::current()?.pfm.events_with_code(code);
        let start = events.find(|event| event.index() == idx);
        start.ok_or_else(|| Failure::invalid("the index is not that of a listed event with this code"))?;
        first_of(events)
    })
}

fn first_of<'a>(mut events: impl Iterator<Item = Event<'a>>) -> Outcome<c_int> {
    events.next().map(Event::index).ok_or_else(|| Failure::new(PFM_ERR_NOTFOUND, "no further event has this code"))
}

/// Returns the attribute number of the event's umask that has the name `str`, or exactly the code that `str`
/// spells as a number. Gives `PFM_ERR_NOTFOUND` if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_find_event_mask(idx: c_int, str: *const c_char) -> c_int {
    guard(|| {
        let event = session::current()?.pfm.event(idx)?;
        // SAFETY: the caller's promise.
        let umask = unsafe { argument::name(str) }?;
        let unknown = || Failure::new(PFM_ERR_NOTFOUND, &format!("{event:?} has no umask `{}`", umask.escape_ascii()));
        event.find_umask(umask).map(|position| position as c_int).ok_or_else(unknown)
    })
}

/// Finds an event and the umasks that `str` names, without defaults. A number stands for the umask with that code,
/// or else for those that add up to it: `A:M1:M2`, `A:M1:0x40`, `A:0x1:0x40` and `A:0x41` give the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_find_full_event(str: *const c_char, output: *mut pfm_full_event_t) -> pfm_err_t {
    guard(|| {
        let session = session::current()?;
        // SAFETY: the caller's promise.
        let (string, output) = unsafe { (argument::string(str)?, SizedOutput::new(output)?) };
        let (event, positions) = session.pfm.find_with_umasks(string).map_err(|error| session.refuse(string, error))?;
        if positions.len() > PFM_MAX_UMASKS {
            return Err(Failure::new(PFM_ERR_TOOMANY, "the numbers stand for more than 64 umasks"));
        }
        output.write(pfm_full_event_t {
            size: size_of::<pfm_full_event_t>(),
            idx: event.index(),
            numasks: positions.len() as c_int,
            umasks: std::array::from_fn(|n| positions.get(n).map_or(0, |&position| position as c_int)),
        });
        Ok(PFM_SUCCESS)
    })
}
