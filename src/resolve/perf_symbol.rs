//! The reading as one of perf's forms that need no slash: a symbolic or cache event, `type:config` or a breakpoint.

use super::candidate::Candidates;
use super::literal::{Draft, is_kernels_own};
use super::request::Request;
use super::selection::Literal;
use super::terms;
use crate::attr::TYPE_BREAKPOINT;
use crate::error::{Cause, Result};
use crate::pmu::{PmuSet, Vocabulary};
use crate::syntax::{Breakpoint, generic_event};

#[inline(always)]
pub(super) fn offer<'a>(request: &Request<'_, '_, 'a>, candidates: &mut Candidates<'_, 'a>) {
    // Most names have an underscore, and none of these forms starts with one.
    if request.name.bytes.iter().all(|&byte| byte != b'_')
        && let Some(literal) = literal(request)
    {
        candidates.push(literal.into());
    }
}

/// `None` if the string has none of these forms.
#[inline(never)]
fn literal<'a>(request: &Request<'_, '_, 'a>) -> Option<Result<Literal<'a>>> {
    let Request { pmus, spec, layer, .. } = *request;
    if let Some(breakpoint) = breakpoint(request) {
        return Some(breakpoint);
    }
    let (draft, modifiers) = if spec.name().first()?.is_ascii_digit() {
        let (perf_type, config, modifiers) = spec.type_and_config()?;
        (numeric(pmus, perf_type, config), modifiers)
    } else {
        let (name, modifiers) = spec.body.split_at(spec.dotted_name().len());
        let (perf_type, config) = generic_event(name.bytes)?;
        // The names that libpfm4 has too were read before, with the modifiers that they list.
        if pmus.perf()?.event_named(request.name_of_length(name.len()), Vocabulary::Own).is_some() {
            return None;
        }
        (Draft::generic(pmus, perf_type, config), modifiers)
    };
    Some(draft.and_then(|draft| draft.finish(modifiers, layer, spec.to_string())))
}

fn numeric(pmus: &PmuSet, perf_type: u32, config: u64) -> Result<Draft<'_>> {
    if is_kernels_own(perf_type) {
        return Draft::generic(pmus, perf_type, config);
    }
    match pmus.kernel().device_of_type(perf_type)? {
        Some(device) => Draft::on_device(pmus, device, [config, 0, 0, 0]),
        None => Ok(Draft::new(pmus.perf_raw().ok_or(Cause::UnknownEvent)?, perf_type, [config, 0, 0, 0])),
    }
}

/// `None` unless the string starts with `mem:`.
pub(super) fn breakpoint<'a>(request: &Request<'_, '_, 'a>) -> Option<Result<Literal<'a>>> {
    const READ_WRITE: u32 = 3;
    const EXECUTE: u32 = 4;
    const DATA_LENGTH: u64 = 4;
    let Request { pmus, spec, layer, encoder, .. } = *request;
    Some(Breakpoint::parse(spec.body)?.and_then(|Breakpoint { address, length, access, rest }| {
        let access = if access == 0 { READ_WRITE } else { access };
        let usual_length = if access == EXECUTE { pmus.machine().instruction_breakpoint_length() } else { DATA_LENGTH };
        let words = [0, address, length.unwrap_or(usual_length), 0];
        let mut draft = Draft { words, bp_type: Some(access), ..Draft::generic(pmus, TYPE_BREAKPOINT, 0)? };
        terms::apply(&mut draft, &rest.terms, true, encoder)?;
        draft.finish(rest.modifiers, layer, spec.to_string())
    }))
}
