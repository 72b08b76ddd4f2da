//! Each thread's last failure.
//!
//! It is kept under a pthread key. A Rust thread-local would be allocated by the loader on first use, and the
//! loader aborts when `malloc` fails.

use std::ffi::c_char;
use std::fmt::Write;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrayvec::ArrayVec;
use libpfm::{Error, Pfm};

use crate::limits::LONGEST_STRING;

struct Record {
    /// Finding the nearest names costs far more than failing, so the sentence is made only when it is asked for.
    /// Errors about an event string own no memory.
    pending: Option<(&'static Pfm, ManuallyDrop<Error>)>,
    /// The event string while the sentence is pending, and then the sentence.
    text: ArrayVec<u8, { LONGEST_STRING + 1024 }>,
}

impl Write for Record {
    /// Cuts the sentence short where it would leave no room for a NUL.
    fn write_str(&mut self, part: &str) -> std::fmt::Result {
        let room = part.len().min(self.text.remaining_capacity() - 1);
        let end = (0..=room).rfind(|&at| part.is_char_boundary(at)).unwrap_or(0);
        self.text.try_extend_from_slice(&part.as_bytes()[..end]).map_err(|_| std::fmt::Error)
    }
}

fn key() -> Option<libc::pthread_key_t> {
    const NONE: usize = usize::MAX;
    static KEY: AtomicUsize = AtomicUsize::new(NONE);
    if KEY.load(Ordering::Acquire) == NONE {
        let mut key = 0;
        // SAFETY: the key's values come from `malloc`, and a key that lost the race was never used. The destructor
        // is not ours, since a plug-in that holds `libpfm.a` may be unloaded before a thread ends.
        unsafe {
            if libc::pthread_key_create(&mut key, Some(libc::free)) != 0 {
                return None;
            }
            if KEY.compare_exchange(NONE, key as usize, Ordering::AcqRel, Ordering::Acquire).is_err() {
                libc::pthread_key_delete(key);
            }
        }
    }
    Some(KEY.load(Ordering::Acquire) as libc::pthread_key_t)
}

/// Gives `None` when there is no memory for the thread's record. `action` must not come back here.
fn with_record<T>(action: impl FnOnce(&mut Record) -> T) -> Option<T> {
    let key = key()?;
    // SAFETY: the value is null, or a record that only this thread uses and that lasts as long as the thread.
    unsafe {
        let mut record = libc::pthread_getspecific(key).cast::<Record>();
        if record.is_null() {
            record = libc::malloc(size_of::<Record>()).cast();
            if record.is_null() || libc::pthread_setspecific(key, record.cast()) != 0 {
                libc::free(record.cast());
                return None;
            }
            record.write(Record { pending: None, text: ArrayVec::new() });
        }
        Some(action(&mut *record))
    }
}

fn note(fill: impl FnOnce(&mut Record)) {
    with_record(|record| {
        record.pending = None;
        record.text.clear();
        fill(record);
    });
}

pub fn note_sentence(sentence: &str) {
    note(|record| _ = record.write_str(sentence));
}

pub fn note_error(error: &Error) {
    note(|record| _ = write!(record, "{error}"));
}

pub fn note_event_error(pfm: &'static Pfm, string: &[u8], error: Error) {
    note(|record| {
        _ = record.text.try_extend_from_slice(string);
        record.pending = Some((pfm, ManuallyDrop::new(error)));
    });
}

/// The sentence for the last failure, in the thread's record.
pub fn sentence() -> Option<*const c_char> {
    with_record(|record| {
        if let Some((pfm, error)) = record.pending.take() {
            let explanation = pfm.explain(&record.text, &ManuallyDrop::into_inner(error));
            record.text.clear();
            _ = write!(record, "{explanation}");
        }
        if *record.text.last()? != 0 {
            record.text.push(0);
        }
        Some(record.text.as_ptr().cast())
    })?
}
