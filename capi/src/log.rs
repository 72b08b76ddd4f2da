//! What `LIBPFM_VERBOSE` and `LIBPFM_DEBUG` print. The library prints nothing that was not asked for.
//!
//! It writes to the C library's streams, so that our lines keep their place among the program's.

use std::fmt;

use libpfm::{Encoding, Error, Layer, Options, Pfm};

use crate::c_library::standard_stream;
use crate::environment::{is_switched_on, variable};
use crate::guard::without_cancellation;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Log {
    /// Set by either variable.
    verbose: bool,
    debug: bool,
    to_stdout: bool,
}

/// Returns whether all of it was written.
///
/// # Safety
/// `stream` is open.
pub unsafe fn write(stream: *mut libc::FILE, text: &str) -> bool {
    // SAFETY: the bytes are those of `text`.
    without_cancellation(|| unsafe { libc::fwrite(text.as_ptr().cast(), 1, text.len(), stream) }) == text.len()
}

/// # Safety
/// `stream` is open.
pub unsafe fn write_line(stream: *mut libc::FILE, line: fmt::Arguments) {
    // SAFETY: as required above.
    unsafe { write(stream, &format!("{line}\n")) };
}

pub fn to_standard_error(text: &str) {
    // SAFETY: the standard streams always exist.
    unsafe { write(standard_stream(false), text) };
}

/// For a user who has asked for a report, and cannot have it.
pub fn complain(line: fmt::Arguments) {
    to_standard_error(&format!("libpfm: {line}\n"));
}

impl Log {
    pub fn from_environment() -> Self {
        let debug = is_switched_on("LIBPFM_DEBUG");
        let verbose = debug || is_switched_on("LIBPFM_VERBOSE");
        Self { verbose, debug, to_stdout: verbose && variable("LIBPFM_DEBUG_STDOUT").is_some() }
    }

    #[inline]
    pub fn is_on(self) -> bool {
        self.verbose
    }

    #[cold]
    pub fn say(self, line: fmt::Arguments) {
        if self.verbose {
            // SAFETY: the standard streams always exist.
            unsafe { write_line(standard_stream(self.to_stdout), format_args!("libpfm: {line}")) };
        }
    }

    #[cold]
    #[inline(never)]
    pub fn detection(self, pfm: &Pfm, options: &Options) {
        pfm.warnings().iter().for_each(|warning| self.say(format_args!("{warning}")));
        if self.debug {
            self.say(format_args!("host: {}", if pfm.host().is_live() { "this machine" } else { "a snapshot" }));
            self.say(format_args!("{options:?}"));
        }
        if self.debug || options.force_pmu.is_some() {
            for pmu in pfm.pmus() {
                let device = pmu.device_name().unwrap_or("none");
                self.say(format_args!("PMU {} is present: id {}, device {device}", pmu.name(), pmu.id()));
            }
        }
    }

    #[cold]
    pub fn encoding(self, string: &[u8], layer: Layer, encoding: &Encoding) {
        if self.debug {
            let event = encoding.event();
            self.say(format_args!("\"{}\" is {event:?}, index {}", string.escape_ascii(), event.index()));
        }
        if layer == Layer::Raw {
            let codes = String::from_iter(encoding.codes().iter().map(|code| format!(" {code:#x}")));
            return self.say(format_args!("{encoding} codes{codes}"));
        }
        let libpfm::PerfAttr { type_, config, config1, config2, config3, .. } = encoding.attr();
        self.say(format_args!(
            "{encoding} type={type_} config={config:#x} config1={config1:#x} config2={config2:#x} config3={config3:#x}"
        ));
    }

    #[cold]
    pub fn refusal(self, string: &[u8], error: &Error) {
        self.say(format_args!("\"{}\": {error}", string.escape_ascii()));
    }
}
