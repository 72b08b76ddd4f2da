//! The process's named regions, and their report at its exit.
//!
//! As with a session, each piece of state is published by one atomic store, so a `fork` finds no lock held.

use std::fs::File;
use std::io::Write;
use std::path::{self, PathBuf};
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use libpfm_count::{Regions, Report, Request};

use crate::abi::constants::{PFM_ERR_NOMEM, PFM_SUCCESS, pfm_err_t};
use crate::environment::variable;
use crate::failure::{Failure, Outcome};
use crate::guard::{guard, without_cancellation};
use crate::log;
use crate::memory_watch::MemoryWatch;
use crate::session::Session;

static REGIONS: Once<Regions> = Once::new();
/// Why they could not be opened. A program that begins a million regions must not try a million times.
static REFUSAL: Once<(pfm_err_t, String)> = Once::new();
static AT_EXIT: Once<ExitReport> = Once::new();

/// A value that is set once, and freed only when the library is unloaded.
struct Once<T>(AtomicPtr<T>);

impl<T> Once<T> {
    const fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    fn get(&self) -> Option<&T> {
        // SAFETY: only a leaked box is stored there.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    /// Returns false if it was set before.
    fn set(&self, value: T) -> bool {
        let new = Box::into_raw(Box::new(value));
        // SAFETY: no other thread has seen a box that was not stored.
        self.0
            .compare_exchange(ptr::null_mut(), new, AcqRel, Acquire)
            .map_err(|_| drop(unsafe { Box::from_raw(new) }))
            .is_ok()
    }

    /// # Safety
    /// Nothing refers to the value.
    unsafe fn clear(&self) {
        let old = self.0.swap(ptr::null_mut(), AcqRel);
        // SAFETY: as required above.
        drop((!old.is_null()).then(|| unsafe { Box::from_raw(old) }));
    }
}

#[inline]
pub fn regions() -> Option<&'static Regions> {
    REGIONS.get()
}

/// The failure of the first try to open them.
pub fn refusal() -> Option<Failure> {
    REFUSAL.get().map(|(code, reason)| Failure::new(*code, reason))
}

/// An empty request leaves the choice to the environment. Returns false if they are open already.
pub fn open(session: &Session, request: &Request) -> Outcome<bool> {
    let (memory, pfm) = (MemoryWatch::start(), &session.pfm);
    let opened =
        ExitReport::arrange().map_err(|reason| (libpfm::ErrorKind::Invalid.code(), reason.to_owned())).and_then(|()| {
            let opened =
                if request.is_empty() { Regions::from_variables(pfm, variable) } else { Regions::new(pfm, request) };
            opened.map_err(|error| (error.kind().code(), error.to_string()))
        });
    memory.check()?;
    opened.map(|regions| REGIONS.set(regions)).map_err(|(code, reason)| {
        let failure = Failure::new(code, &reason);
        _ = code != PFM_ERR_NOMEM && REFUSAL.set((code, reason));
        failure
    })
}

/// # Safety
/// No thread is in the library.
pub unsafe fn free_all() {
    // SAFETY: as required above.
    unsafe {
        REGIONS.clear();
        REFUSAL.clear();
        AT_EXIT.clear();
    }
}

/// JSON takes one line, so that several processes can add to one file.
pub fn text_of(report: &Report, is_json: bool) -> String {
    if is_json { format!("{}\n", report.to_json()) } else { report.to_string() }
}

/// What `LIBPFM_REGION_REPORT` and `LIBPFM_REGION_OUTPUT` ask for.
struct ExitReport {
    is_json: bool,
    /// Absolute, since the program may change its folder.
    path: Option<PathBuf>,
}

impl ExitReport {
    fn arrange() -> Result<(), &'static str> {
        let given = |name| variable(name).filter(|value| !value.is_empty());
        let path = given("LIBPFM_REGION_OUTPUT").map(|path| path::absolute(&path).unwrap_or_else(|_| path.into()));
        let is_json = match given("LIBPFM_REGION_REPORT").map(|format| format.to_ascii_lowercase()) {
            None if path.is_none() => return Ok(()),
            Some(format) if format != "table" && format != "json" => {
                return Err("LIBPFM_REGION_REPORT must be table or json");
            }
            format => format.is_some_and(|format| format == "json"),
        };
        extern "C" fn at_exit() {
            guard(|| {
                AT_EXIT.get().inspect(|report| without_cancellation(|| report.write()));
                Ok(PFM_SUCCESS)
            });
        }
        if AT_EXIT.set(Self { is_json, path }) {
            // SAFETY: the C library runs the handler before this code is unloaded.
            unsafe { libc::atexit(at_exit) };
        }
        Ok(())
    }

    /// Whoever asked for a report learns why there is none, and gets it on standard error if the file fails.
    fn write(&self) {
        let text = match (regions().map(Regions::report), REFUSAL.get()) {
            // A child of `fork` that began no region has nothing to add.
            (Some(Ok(report)), _) if report.regions.is_empty() => return,
            (Some(Ok(report)), _) => text_of(&report, self.is_json),
            (Some(Err(error)), _) => return log::complain(format_args!("no report on the regions: {error}")),
            (None, Some((_, reason))) => return log::complain(format_args!("no region was counted: {reason}")),
            (None, None) => return,
        };
        let append = |path| File::options().append(true).create(true).open(path)?.write_all(text.as_bytes());
        match self.path.as_ref().map(|path| (path, append(path))) {
            Some((_, Ok(()))) => return,
            Some((path, Err(error))) => log::complain(format_args!("{}: {error}", path.display())),
            None => {}
        }
        log::to_standard_error(&text);
    }
}
