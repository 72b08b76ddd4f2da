//! Gives the heap back when a plug-in that holds `libpfm.a` is unloaded. `libpfm.so.4` itself never is.
//!
//! Destructors also run when the process exits, and then nothing may be freed: other threads can still be in a call.
//! At an exit, the handlers of `atexit` run before the destructors; at `dlclose`, after the plain ones.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::c_library::{__cxa_atexit, __dso_handle};
use crate::{last_error, region_state, session};

/// Only `libpfm.a` has these destructors: the Makefile renames their sections to those of `.fini_array`.
#[used]
#[unsafe(link_section = ".pfm_unload_first")]
static FIRST: extern "C" fn() = decide;
/// It runs after the plug-in's own destructors, which may still call the library.
#[used]
#[unsafe(link_section = ".pfm_unload_last")]
static LAST: extern "C" fn() = free_all;

static IS_WATCHING: AtomicBool = AtomicBool::new(false);
static IS_EXITING: AtomicBool = AtomicBool::new(false);
static IS_UNLOADING: AtomicBool = AtomicBool::new(false);

/// Until this has succeeded, nothing is freed.
pub fn watch_for_exit() {
    extern "C" fn note_exit(_: *mut c_void) {
        IS_EXITING.store(true, Relaxed);
    }
    // `atexit` does the same, through a stub on a page that the start does not otherwise touch.
    // SAFETY: the C library forgets the handler when this code is unloaded.
    if !IS_WATCHING.load(Relaxed) && unsafe { __cxa_atexit(note_exit, null_mut(), &raw const __dso_handle) } == 0 {
        IS_WATCHING.store(true, Relaxed);
    }
}

extern "C" fn decide() {
    IS_UNLOADING.store(IS_WATCHING.load(Relaxed) && !IS_EXITING.load(Relaxed), Relaxed);
}

extern "C" fn free_all() {
    // A handler that was added before `main` runs late at an exit too. So no thread may be left that could call.
    if IS_UNLOADING.load(Relaxed) && (!session::is_initialised() || is_only_thread()) {
        // SAFETY: the code that could use either is going away.
        unsafe {
            last_error::free_all();
            region_state::free_all();
            session::free_all();
        }
    }
}

/// That folder has two links, and one more for each thread.
fn is_only_thread() -> bool {
    use std::os::unix::fs::MetadataExt;
    std::fs::metadata("/proc/self/task").is_ok_and(|folder| folder.nlink() == 3)
}
