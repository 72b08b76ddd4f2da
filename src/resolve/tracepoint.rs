//! The reading as a tracepoint, `subsystem:name`. In a list, both parts may be patterns.

use libpfm_tables::glob;

use super::attributes::Grammar;
use super::candidate::{Candidates, NamedCandidate};
use super::request::Request;
use crate::error::Result;
use crate::pmu::PmuSet;
use crate::syntax::Word;

/// Its errors stand, as they do in libpfm4 4.13.0.
#[inline(always)]
pub(super) fn offer<'t, 'a>(request: &Request<'_, 't, 'a>, candidates: &mut Candidates<'t, 'a>) -> Result<()> {
    let Request { pmus, spec, name, .. } = *request;
    if let Some(perf) = pmus.perf()
        && let Some(subsystem) = perf.subsystem(name)?
    {
        candidates.push(NamedCandidate::new(subsystem, spec.body, name.bytes.len(), Grammar::Wide).into());
    }
    Ok(())
}

/// A tracepoint that a pattern such as `sched:sched_*:k` matched.
pub(crate) struct MatchedTracepoint<'t, 'a> {
    /// With the pattern's modifiers: `sched:sched_switch:k`.
    pub name: String,
    pub candidate: NamedCandidate<'t, 'a>,
}

/// Gives none for a string that is no pattern.
pub(crate) fn tracepoints_matching<'t, 'a>(pmus: &'a PmuSet, text: Word<'t>) -> Result<Vec<MatchedTracepoint<'t, 'a>>> {
    let is_pattern = text.bytes.iter().any(|byte| b"*?".contains(byte)) && !text.bytes.contains(&b'/');
    let split = || {
        let (subsystems, rest) = text.split_before_colon();
        let (tracepoints, modifiers) = rest.after_delimiter()?.split_before_colon();
        Some((subsystems.as_str()?, tracepoints.as_str()?, modifiers.as_str()?))
    };
    let (true, Some(perf), Some((subsystems, tracepoints, modifiers))) = (is_pattern, pmus.perf(), split()) else {
        return Ok(Vec::new());
    };
    let (mut found, memory) = (Vec::new(), pmus.memory());
    for event in perf.subsystems(|name| glob::matches(subsystems, name))? {
        let whole = NamedCandidate::new(event, text, text.len() - modifiers.len(), Grammar::Wide);
        for (position, umask) in (0..).zip(event.umasks()).filter(|(_, it)| glob::matches(tracepoints, it.name())) {
            let name = format!("{}:{}{modifiers}", event.name(), umask.name());
            let candidate = NamedCandidate { umask: Some(position), ..whole };
            memory.push(&mut found, MatchedTracepoint { name, candidate })?;
        }
    }
    Ok(found)
}
