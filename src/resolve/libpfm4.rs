//! libpfm4's reading: the name ends at the first `:` or `.`, and is that of a listed event or a raw code.

use libpfm_tables::Encoder;

use super::attributes::Grammar;
use super::candidate::{Candidates, NamedCandidate};
use super::request::Request;
use crate::error::{Cause, Result};
use crate::pmu::{Event, Pmu, Vocabulary};
use crate::syntax::raw_code;

/// The event that libpfm4 takes the string for. Fails as libpfm4 does if there is none.
#[inline(always)]
pub(super) fn candidate<'t, 'a>(request: &Request<'_, 't, 'a>, grammar: Grammar) -> Result<NamedCandidate<'t, 'a>> {
    let spec = request.spec;
    if spec.has_separator {
        return Err(Cause::SeveralEvents.into());
    }
    if let Some(name) = spec.pmu.filter(|_| request.has_unknown_pmu()) {
        return Err(Cause::UnknownPmu.at(name.span()));
    }
    let (event, raw_code) = find(request)?.ok_or_else(|| Cause::UnknownEvent.at(spec.name().span()))?;
    Ok(NamedCandidate {
        raw_code,
        first_attribute_length: spec.first_attribute_length,
        ..NamedCandidate::new(event, spec.body, spec.name().len(), grammar)
    })
}

#[inline(never)]
pub(super) fn offer_widened<'t, 'a>(request: &Request<'_, 't, 'a>, candidates: &mut Candidates<'t, 'a>) -> Result<()> {
    candidates.push(candidate(request, Grammar::Wide)?.into());
    Ok(())
}

/// The event, and the number in a name such as `r1a8`.
#[inline(always)]
pub(super) fn find<'a>(request: &Request<'_, '_, 'a>) -> Result<Option<(Event<'a>, u64)>> {
    let in_tables = match request.pmu {
        Some(pmu) if pmu.encoder() == Encoder::PerfRaw => None,
        Some(pmu) => pmu.event_named(request.name, Vocabulary::Own),
        None => request.pmus.first_event_named(request.name),
    };
    if let Some(event) = in_tables {
        return Ok(Some((event, 0)));
    }
    let name = request.name.bytes;
    let is_reached = |generic: &Pmu| request.pmu.is_none_or(|pmu| pmu.id() == generic.id());
    if let Some(code) = raw_code(name) {
        return Ok(request.pmus.perf_raw().filter(is_reached).map(|perf_raw| (perf_raw.nameless_event(), code)));
    }
    let top_down = request.pmus.perf().filter(is_reached).map_or(Ok(None), |perf| perf.top_down_event(name))?;
    Ok(top_down.map(|event| (event, 0)))
}
