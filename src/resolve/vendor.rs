//! The reading as a vendor's name, such as `ex_ret_instr` or `OCR.DEMAND_DATA_RD.L3_MISS`.

use std::cmp::Reverse;

use libpfm_tables::Encoder;
use libpfm_tables::layout::{intel_uncore, x86};

use super::attributes::{Grammar, spells_exactly};
use super::candidate::{Candidates, NamedCandidate};
use super::libpfm4;
use super::request::Request;
use crate::error::Result;
use crate::pmu::{Event, Vocabulary};
use crate::syntax::EventSpec;

/// The vendors' events that the string may start with. With `only_exact`, all up to the first colon must be a
/// vendor's name as it stands.
#[inline(always)]
pub(super) fn offer<'t, 'a>(
    request: &Request<'_, 't, 'a>,
    only_exact: bool,
    candidates: &mut Candidates<'t, 'a>,
) -> Result<()> {
    let has_dots = request.spec.dotted_name().len() > request.name.bytes.len();
    // Clients probe for names that are not ours, so a plain word that no vendor has must be cheap.
    if !has_dots && request.pmu.is_none() && request.pmus.vendors_events_named(request.name).next().is_none() {
        return Ok(());
    }
    offer_each_start(request, only_exact, candidates)
}

#[inline(never)]
fn offer_each_start<'t, 'a>(
    request: &Request<'_, 't, 'a>,
    only_exact: bool,
    candidates: &mut Candidates<'t, 'a>,
) -> Result<()> {
    let (spec, dotted_name) = (request.spec, request.spec.dotted_name().bytes);
    let mut found = Vec::new();
    let dots = (spec.name().len()..dotted_name.len()).filter(|&at| dotted_name[at] == b'.');
    for length in dots.chain([dotted_name.len()]) {
        let name = request.name_of_length(length);
        match request.pmu {
            Some(pmu) => found.extend(pmu.event_named(name, Vocabulary::Vendor).map(|event| (0, length, event))),
            None => request.pmus.vendors_events_named(name).for_each(|(rank, it)| found.push((rank, length, it))),
        }
    }
    if found.is_empty() {
        return Ok(());
    }
    // Within a PMU the longest name comes first: `A.B` may be an event of its own beside the umask `B` of `A`.
    found.sort_unstable_by_key(|&(rank, length, _)| (rank, Reverse(length)));
    let is_libpfm4s = libpfm4::find(request)?.is_some();
    found.retain(|&(_, length, event)| {
        let is_exact = spells_exactly(event, &dotted_name[length..]);
        if is_libpfm4s { is_exact && may_overrule_libpfm4(event, spec) } else { is_exact || !only_exact }
    });
    let candidate = |(_, length, event)| NamedCandidate::new(event, spec.body, length, Grammar::Wide).into();
    candidates.extend(found.into_iter().map(candidate));
    Ok(())
}

/// Whether a vendor's exact name may be encoded although libpfm4 has that event and refuses the string.
fn may_overrule_libpfm4(event: Event, spec: &EventSpec) -> bool {
    let nameless_umask = event.umask_rows().last().map_or(0, |umask| x86::UMASK_CODE.place(umask.code.get()));
    // Intel's files set this bit of some uncore events and perf does not, so the bare name has no one meaning.
    let is_disputed = event.pmu.encoder() == Encoder::IntelUncore
        && spec.dotted_name().len() == spec.name().len()
        && (event.code() | nameless_umask) & intel_uncore::EVENT_EXTENSION.bits != 0;
    // A numeric umask is libpfm4's way of writing an event, not the vendor's.
    let has_numeric_umask =
        spec.body.between_colons().skip(1).any(|word| matches!(word.bytes, [b'0', b'x' | b'X', ..]));
    !is_disputed && !has_numeric_umask
}
