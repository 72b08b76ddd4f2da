//! Each thread's last failure.

use std::ffi::c_char;

use libpfm::{Error, Pfm};

use crate::per_thread::PerThread;

#[derive(Default)]
struct Record {
    /// A sentence costs more than failing, so it is made only when it is asked for. With a `Pfm`, the error is in an
    /// event string.
    pending: Option<(Option<&'static Pfm>, Error)>,
    /// The event string while the sentence is pending, and then the sentence.
    text: Vec<u8>,
}

static RECORDS: PerThread<Record> = PerThread::new();

/// Nothing is noted if there is no memory for the thread's record.
#[inline]
fn note(fill: impl FnOnce(&mut Record)) {
    let replace = |record: &mut Record| {
        record.pending = None;
        record.text.clear();
        fill(record);
    };
    // SAFETY: filling a record notes no failure.
    unsafe { RECORDS.with(replace) };
}

pub fn note_sentence(sentence: &str) {
    note(|record| record.text.extend_from_slice(sentence.as_bytes()));
}

pub fn note_error(error: Error) {
    note(|record| record.pending = Some((None, error)));
}

pub fn note_event_error(pfm: &'static Pfm, string: &[u8], error: Error) {
    note(|record| {
        record.text.extend_from_slice(string);
        record.pending = Some((Some(pfm), error));
    });
}

/// The sentence for the last failure, in the thread's record.
pub fn sentence() -> Option<*const c_char> {
    let finish = |record: &mut Record| {
        if let Some((pfm, error)) = record.pending.take() {
            let explanation = pfm.map(|pfm| pfm.explain(&record.text, &error).to_string());
            record.text = explanation.unwrap_or_else(|| error.to_string()).into_bytes();
        }
        if *record.text.last()? != 0 {
            record.text.push(0);
        }
        Some(record.text.as_ptr().cast())
    };
    // SAFETY: explaining notes no failure.
    unsafe { RECORDS.with(finish) }?
}

/// # Safety
/// No thread is in the library, or will use a sentence.
pub unsafe fn free_all() {
    // SAFETY: as required above.
    unsafe { RECORDS.clear() };
}
