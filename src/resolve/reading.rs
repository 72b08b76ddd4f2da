//! The ways to read a string, their order, and which error is reported when all of them fail.

use super::attributes::Grammar;
use super::candidate::{Candidates, NamedCandidate};
use super::request::Request;
use super::{libpfm4, perf_symbol, slashes, sysfs, tracepoint, vendor};
use crate::error::{Cause, ErrorKind, Fault, Result};

/// The readings that follow libpfm4's. That one comes first, so that a string which libpfm4 encodes keeps its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    /// `cpu/event=0xc0/u`
    Slashes,
    /// `INST_RETIRED:ANY_P:upp`: libpfm4's event with perf's modifiers or a vendor's dots.
    Libpfm4Widened,
    /// `ex_ret_instr`
    Vendor,
    /// `l1d-loads`, `4:0xc0`, `mem:0x1000`
    PerfSymbol,
    /// `mem-loads`
    Sysfs,
    /// `sched:sched_switch`
    Tracepoint,
}

/// Why the readings so far have failed.
pub(crate) struct Failures {
    libpfm4s: Fault,
    /// Whether libpfm4 failed because it did not know a word, and not for what the words mean.
    is_word_unknown: bool,
    /// Of the later readings that found an event, the first.
    later: Option<Fault>,
    /// That of a reading which recognised the string for certain.
    decisive: Option<Fault>,
}

/// What libpfm4 takes the string for, as in `INST_RETIRED:ANY_P:u`.
#[inline(always)]
pub(crate) fn as_libpfm4<'t, 'a>(request: &Request<'_, 't, 'a>) -> Result<NamedCandidate<'t, 'a>> {
    libpfm4::candidate(request, Grammar::Libpfm4)
}

impl Reading {
    /// Those that are worth a try after libpfm4's has failed, in order.
    #[inline]
    pub fn after(failures: &Failures, request: &Request) -> &'static [Self] {
        use Reading::*;
        let may_be_generic = request.pmu.is_none_or(|pmu| pmu.is_generic());
        match (failures.libpfm4_has_event(), may_be_generic) {
            _ if failures.is_word_unknown && request.spec.has_slash => &[Slashes],
            _ if request.spec.has_separator => &[],
            _ if request.has_unknown_pmu() => &[Sysfs],
            // A vendor's exact name is tried whatever libpfm4 had against it.
            _ if !failures.is_word_unknown => &[Vendor],
            (true, true) => &[Libpfm4Widened, Vendor, PerfSymbol, Tracepoint],
            (true, false) => &[Libpfm4Widened, Vendor],
            (false, true) => &[Vendor, PerfSymbol, Sysfs, Tracepoint],
            (false, false) => &[Vendor, Sysfs],
        }
    }

    /// Adds what it takes the string for, the best first.
    #[inline(always)]
    pub fn offer<'t, 'a>(
        self,
        request: &Request<'_, 't, 'a>,
        failures: &Failures,
        candidates: &mut Candidates<'t, 'a>,
    ) -> Result<()> {
        match self {
            Self::Slashes => slashes::offer(request, candidates),
            Self::Libpfm4Widened => libpfm4::offer_widened(request, candidates)?,
            Self::Vendor => vendor::offer(request, !failures.is_word_unknown, candidates)?,
            Self::PerfSymbol => perf_symbol::offer(request, candidates),
            Self::Sysfs => sysfs::offer(request, candidates)?,
            Self::Tracepoint => tracepoint::offer(request, candidates)?,
        }
        Ok(())
    }
}

impl Failures {
    /// Starts with the error of libpfm4's reading. Fails as [`Self::note`] does.
    #[inline]
    pub fn after(libpfm4s: Fault) -> Result<Self> {
        if libpfm4s.is_transient() {
            return Err(libpfm4s);
        }
        let is_word_unknown =
            matches!(libpfm4s.kind(), ErrorKind::NotFound | ErrorKind::Attribute | ErrorKind::Invalid)
                && libpfm4s.cause() != Cause::NoDevice;
        Ok(Self { libpfm4s, is_word_unknown, later: None, decisive: None })
    }

    #[inline]
    fn libpfm4_has_event(&self) -> bool {
        self.libpfm4s.event_index().is_some()
    }

    /// Fails on a transient error: that reading might have succeeded, so a later one could give the wrong event.
    /// Also fails if the reading found an event that the kernel would miscount.
    pub fn note(&mut self, reading: Reading, error: Fault) -> Result<()> {
        match reading {
            _ if error.is_transient() && error.kind() == ErrorKind::NoMemory => return Err(error),
            // Clients probe for names, and know libpfm4's codes for those that they cannot have.
            _ if error.is_transient() => return Err(error.with_kind(self.libpfm4s.kind())),
            _ if error.is_miscount() => return Err(error),
            // A subsystem may share its name with an event, such as `page-faults`, whose error then stands.
            Reading::Tracepoint if self.libpfm4_has_event() => {}
            Reading::Slashes | Reading::Tracepoint => self.decisive = Some(error),
            _ => _ = self.later.get_or_insert(error),
        }
        Ok(())
    }

    /// The error to report.
    #[inline]
    pub fn choose(self) -> Fault {
        match (self.decisive, self.later) {
            (Some(decisive), _) => decisive,
            (_, Some(later)) if later.kind() == ErrorKind::TooMany => later,
            // libpfm4's code stands, but a reading that knew the event can say better what is wrong.
            (_, Some(later)) if self.libpfm4s.event_index().is_none() => later.with_kind(self.libpfm4s.kind()),
            _ => self.libpfm4s,
        }
    }
}
