//! The library's state between `pfm_initialize` and `pfm_terminate`.
//!
//! A session is immutable, and is freed only when the library is unloaded. So a call needs one plain load and no lock,
//! another thread may terminate or fork at any moment, and returned strings stay valid. The heap does not grow, because
//! an initialisation that finds what an earlier one found uses that one's session.

use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::{iter, ptr};

use libpfm::{Encoding, Error, Host, Layer, Levels, Options, PerfAttr, Pfm};

use crate::environment::variable;
use crate::failure::{Failure, Outcome};
use crate::guard::without_cancellation;
use crate::log::Log;
use crate::memory_watch::MemoryWatch;
use crate::papi_limits::CounterLimit;
use crate::{last_error, reserve};

pub struct Session {
    pub pfm: Pfm,
    pub counter_limit: CounterLimit,
    /// The kernel's files could not be read, as when the process has no file descriptor left.
    is_incomplete: bool,
    log: Log,
    older: Option<&'static Session>,
}

/// Null while the library is not initialised.
static CURRENT: AtomicPtr<Session> = AtomicPtr::new(ptr::null_mut());
/// The head of the list of all sessions.
static NEWEST: AtomicPtr<Session> = AtomicPtr::new(ptr::null_mut());

#[inline]
fn load(place: &AtomicPtr<Session>) -> Option<&'static Session> {
    // SAFETY: only leaked sessions are stored there, and they never change afterwards.
    unsafe { place.load(Acquire).as_ref() }
}

fn address(session: Option<&Session>) -> *mut Session {
    session.map_or(ptr::null_mut(), |session| ptr::from_ref(session).cast_mut())
}

#[inline]
pub fn current() -> Outcome<&'static Session> {
    let session = load(&CURRENT).ok_or_else(Failure::not_initialised)?;
    if session.is_incomplete { complete(session) } else { Ok(session) }
}

/// Detects again. What stood in the way may have passed, and must not cost the process its PMUs for good.
#[cold]
fn complete(incomplete: &'static Session) -> Outcome<&'static Session> {
    let session = keep(without_cancellation(detect)?);
    _ = CURRENT.compare_exchange(address(Some(incomplete)), address(Some(session)), AcqRel, Acquire);
    Ok(session)
}

/// The current session, or else one that has ended.
pub fn current_or_past() -> Option<&'static Session> {
    load(&CURRENT).or_else(|| load(&NEWEST))
}

/// Threads that race each detect the host, and the first to finish wins.
pub fn begin() -> Outcome<()> {
    if load(&CURRENT).is_none() {
        let session = keep(without_cancellation(detect)?);
        _ = CURRENT.compare_exchange(ptr::null_mut(), address(Some(session)), AcqRel, Acquire);
    }
    Ok(())
}

pub fn end() {
    CURRENT.store(ptr::null_mut(), Release);
}

pub fn is_initialised() -> bool {
    load(&CURRENT).is_some()
}

/// # Safety
/// No thread is in the library, or will use a string that it gave.
pub unsafe fn free_all() {
    end();
    let mut next = NEWEST.swap(ptr::null_mut(), Acquire);
    while !next.is_null() {
        // SAFETY: each session of the list came from a box, and nothing refers to it any more.
        next = address(unsafe { Box::from_raw(next) }.older);
    }
}

fn detect() -> Outcome<Box<Session>> {
    // A session that is built from the reserve would hold on to it for ever.
    let memory = MemoryWatch::start();
    let log = Log::from_environment();
    let options = Options::from_variables(variable);
    let snapshot = variable("LIBPFM_HOST").filter(|path| !path.is_empty());
    let live = || Host::live_with(|io| without_cancellation(io));
    let host = snapshot.map_or_else(|| Ok(live()), Host::from_snapshot_file);
    memory.check()?;
    let host = host.inspect_err(|error| log.say(format_args!("LIBPFM_HOST: {error}")))?;
    let pfm = Pfm::try_with(host, &options);
    let is_incomplete = pfm.is_err();
    let pfm = pfm.unwrap_or_else(|_| Pfm::with(live(), &options)).watching_memory(reserve::malloc_failures);
    let session = Box::new(Session { pfm, counter_limit: CounterLimit::default(), is_incomplete, log, older: None });
    memory.check()?;

    if log.is_on() {
        log.detection(&session.pfm, &options);
    }
    Ok(session)
}

/// An earlier session that answers as `fresh` does, or else `fresh`, added to the list.
fn keep(mut fresh: Box<Session>) -> &'static Session {
    loop {
        fresh.older = load(&NEWEST);
        let mut earlier = iter::successors(fresh.older, |session| session.older);
        if let Some(same) = earlier.find(|old| {
            (old.log, old.is_incomplete) == (fresh.log, fresh.is_incomplete) && old.pfm.is_unchanged(&fresh.pfm)
        }) {
            return same;
        }
        let (head, new) = (address(fresh.older), Box::into_raw(fresh));
        match NEWEST.compare_exchange(head, new, AcqRel, Acquire) {
            // SAFETY: it is in the list now, so it is never freed.
            Ok(_) => return unsafe { &*new },
            // SAFETY: no other thread has seen it.
            Err(_) => fresh = unsafe { Box::from_raw(new) },
        }
    }
}

impl Session {
    /// Encodes, and lends the result to `deliver`, which spares moving it.
    #[inline(always)]
    pub fn encode<T>(
        &'static self,
        string: &[u8],
        layer: Layer,
        levels: Levels,
        start: &PerfAttr,
        deliver: impl FnOnce(&Encoding) -> Outcome<T>,
    ) -> Outcome<T> {
        match self.pfm.encode_perf(string, layer, levels, start) {
            Ok(ref encoding) => {
                if self.log.is_on() {
                    self.log.encoding(string, layer, encoding);
                }
                deliver(encoding)
            }
            Err(error) => Err(self.refuse(string, error)),
        }
    }

    /// The failure for an error in an event string.
    pub fn refuse(&'static self, string: &[u8], error: Error) -> Failure {
        if self.log.is_on() {
            self.log.refusal(string, &error);
        }
        let code = error.kind().code();
        last_error::note_event_error(&self.pfm, string, error);
        Failure(code)
    }
}
