//! The one way from a string to its encoding: tries each reading in turn, until one gives a selection that encodes.

use crate::attr::{Layer, Levels, PerfAttr};
use crate::encode::{self, Encoding, Target};
use crate::error::{Cause, Fault, Result};
use crate::host::System;
use crate::kernel::Device;
use crate::pmu::{Event, PmuSet};
use crate::resolve::{
    self, Candidates, Configuration, Encode, Failures, NamedCandidate, Reading, Request, Selection, as_libpfm4,
};
use crate::syntax::{EventSpec, TermList};

/// What `accept` makes of the first selection that it does not refuse.
#[inline(always)]
pub(crate) fn read<'a, T>(
    pmus: &'a PmuSet,
    spec: &EventSpec,
    layer: Layer,
    mut accept: impl FnMut(Selection<'_, 'a>) -> Result<T>,
) -> Result<T> {
    let request = Request::new(pmus, spec, layer, &pmus);
    read_as_libpfm4(&request, &mut accept).or_else(|fault| read_further(&request, fault, &mut accept))
}

/// A selection takes a kilobyte of stack, which is free again before the further readings go deep.
#[inline(never)]
fn read_as_libpfm4<'a, T>(
    request: &Request<'_, '_, 'a>,
    accept: impl FnOnce(Selection<'_, 'a>) -> Result<T>,
) -> Result<T> {
    as_libpfm4(request)?.select(request.layer, accept)
}

#[inline(never)]
fn read_further<'a, T>(
    request: &Request<'_, '_, 'a>,
    libpfm4s: Fault,
    accept: &mut dyn FnMut(Selection<'_, 'a>) -> Result<T>,
) -> Result<T> {
    let (mut failures, mut candidates) = (Failures::after(libpfm4s)?, Candidates::new());
    for &reading in Reading::after(&failures, request) {
        if let Err(fault) = reading.offer(request, &failures, &mut candidates) {
            failures.note(reading, fault)?;
        }
        if !candidates.is_empty()
            && let Some(accepted) = first_accepted(&mut candidates, reading, request, &mut failures, accept)?
        {
            return Ok(accepted);
        }
    }
    Err(failures.choose())
}

/// Tries a reading's candidates in their order, and notes why each fails.
#[inline(never)]
fn first_accepted<'a, T>(
    candidates: &mut Candidates<'_, 'a>,
    reading: Reading,
    request: &Request,
    failures: &mut Failures,
    accept: &mut dyn FnMut(Selection<'_, 'a>) -> Result<T>,
) -> Result<Option<T>> {
    for candidate in candidates.drain(..) {
        match candidate.select(request.layer, &mut *accept) {
            Err(fault) => failures.note(reading, fault)?,
            accepted => return accepted.map(Some),
        }
    }
    Ok(None)
}

/// The event that a string names. Its attributes must be the event's, but need not be complete or go together.
pub(crate) fn find<'a>(pmus: &'a PmuSet, spec: &EventSpec) -> Result<Event<'a>> {
    read(pmus, spec, Layer::Raw, |selection| Ok(selection.event()))
}

pub(crate) fn encode<'a>(pmus: &'a PmuSet, spec: &EventSpec, target: &Target) -> Result<Encoding<'a>> {
    encode_as(pmus, spec, target)
}

/// As [`encode`], with the caller's type of error. Converting the result afterwards would move the encoding again.
#[inline]
pub(crate) fn encode_as<'a, E: From<Fault>>(
    pmus: &'a PmuSet,
    spec: &EventSpec,
    target: &Target,
) -> Result<Encoding<'a>, E> {
    // An encoding is large, so it is made in one place, whichever reading succeeds.
    let mut place = None;
    read(
        pmus,
        spec,
        target.layer,
        #[inline(always)]
        |selection| {
            let encoding = place.insert(Encoding::blank(selection.event(), target.layer, target.start));
            encode::fill(encoding, selection, target)
        },
    )?;
    Ok(place.expect("a selection was accepted"))
}

/// Encodes for `perf_event_open`, counting user code and the kernel unless the string says otherwise.
pub(crate) fn encode_plainly<'a>(pmus: &'a PmuSet, spec: &EventSpec) -> Result<Encoding<'a>> {
    // On other systems too, an attr is how metrics, checks and plans hold an event.
    if pmus.machine().system == System::Linux {
        require_perf_events(pmus)?;
    }
    encode(pmus, spec, &Target::new(Layer::PerfEventExt, Levels::default(), &PerfAttr::default()))
}

/// A snapshot of another system is only asked about, so nobody would open its attrs.
#[inline]
pub(crate) fn require_perf_events(pmus: &PmuSet) -> Result<()> {
    match pmus.machine().system {
        _ if pmus.kernel().has_perf_events() => Ok(()),
        System::Linux => Err(Cause::NoPerfEvents.into()),
        _ if pmus.kernel().host().is_live() => Err(Cause::NotLinux.into()),
        _ => Ok(()),
    }
}

/// Encodes terms and modifiers on a device that the caller chose.
pub(crate) fn encode_on_device<'a>(
    pmus: &'a PmuSet,
    device: Device<'a>,
    terms: &TermList,
    target: &Target,
) -> Result<Encoding<'a>> {
    encode::encode(Selection::Literal(&resolve::on_device(pmus, device, terms, target.layer, &pmus)?), target)
}

pub(crate) fn encode_candidate<'a>(candidate: &NamedCandidate<'_, 'a>, target: &Target) -> Result<Encoding<'a>> {
    candidate.select(target.layer, |selection| encode::encode(selection, target))
}

impl<'a> Encode<'a> for &'a PmuSet {
    fn encode_spec(&self, spec: &EventSpec) -> Result<Configuration<'a>> {
        encode_plainly(self, spec).map(|encoding| encoding.configuration())
    }

    fn encode_candidate(&self, candidate: &NamedCandidate<'_, 'a>) -> Result<Configuration<'a>> {
        let start = PerfAttr::default();
        let target = Target::new(Layer::PerfEvent, Levels::default(), &start);
        encode_candidate(candidate, &target).map(|encoding| encoding.configuration())
    }
}
