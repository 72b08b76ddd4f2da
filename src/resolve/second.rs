//! The second reading of a string: a vendor's name, an event of sysfs, a tracepoint, or perf's syntax.

use libpfm_tables::{Encoder, NameHash};

use super::lookup::{Candidates, Vocabulary};
use super::request::Grammar;
use super::{Goal, Parts, attempt};
use crate::error::Cause;
use crate::sysfs::Device;
use crate::{Error, ErrorKind, Event, Pfm, Pmu, Result, perf_syntax};

/// `None` if the string is not of the kind that was tried.
type Outcome<T> = Option<Result<T>>;

/// Whether libpfm4 failed because it did not know a word, and not for what the words mean.
#[inline]
fn is_unknown(first: &Error) -> bool {
    matches!(first.kind(), ErrorKind::Invalid | ErrorKind::NotFound | ErrorKind::Attribute)
        && first.cause != Cause::NoDevice
}

/// As [`read`], for a string with bytes that no name has. Only perf's slashes make sense of those.
#[inline(never)]
pub(super) fn read_punctuated<'a, G: Goal<'a>>(
    pfm: &'a Pfm,
    parts: &Parts,
    goal: G,
    first: Error,
) -> Result<G::Output> {
    if is_unknown(&first) && parts.whole.contains(&b'/') {
        return goal.literal(&perf_syntax::with_slashes(pfm, parts, goal.layer())?, parts.whole);
    }
    // A number may have a plus sign.
    if first.cause == Cause::SeveralEvents { Err(first) } else { read(pfm, parts, goal, first) }
}

/// Runs only after libpfm4's reading has failed with `first`, so that what libpfm4 encodes keeps its meaning.
#[inline(always)]
pub(super) fn read<'a, G: Goal<'a>>(pfm: &'a Pfm, parts: &Parts, goal: G, first: Error) -> Result<G::Output> {
    let mut reading = Reading { pfm, parts, goal, failure: None };
    let found = match pfm.prefixed(parts) {
        Ok(pmu) if is_unknown(&first) => reading.any(pmu, &first),
        Ok(pmu) => reading.vendors(pmu, true),
        Err(_) => reading.in_sysfs(),
    };
    match (found, reading.failure) {
        (Some(result), _) => result,
        (None, Some(better)) if better.kind() == ErrorKind::TooMany => Err(better),
        // The first error's code stands, but a reading that knew the event can say better what is wrong.
        (None, Some(better)) if first.event.is_none() => Err(better.with_kind(first.kind())),
        (None, _) => Err(first),
    }
}

struct Reading<'a, 'p, G> {
    pfm: &'a Pfm,
    parts: &'p Parts<'p>,
    goal: G,
    /// Why the first attempt that found an event failed.
    failure: Option<Error>,
}

impl<'a, G: Goal<'a>> Reading<'a, '_, G> {
    #[inline(always)]
    fn any(&mut self, pmu: Option<Pmu<'a>>, first: &Error) -> Outcome<G::Output> {
        let Self { pfm, parts, .. } = *self;
        if first.event.is_some()
            && let Some((event, raw_code)) = pfm.libpfm4_event(pmu, parts)
            && let Some(found) = self.keep(attempt(event, raw_code, parts, parts.name.len(), Grammar::Wide, self.goal))
        {
            return Some(found);
        }
        if let Some(found) = self.vendors(pmu, false) {
            return Some(found);
        }
        let allows_generic = pmu.is_none_or(|pmu| pmu.instance.is_generic());
        if allows_generic
            && let Some(literal) = perf_syntax::without_slashes(pfm, parts, self.goal.layer())
            && let Some(found) = self.keep(literal.and_then(|literal| self.goal.literal(&literal, parts.whole)))
        {
            return Some(found);
        }
        // A tracepoint's subsystem may share its name with an event: `msr`, `page-faults`.
        let in_sysfs = if first.event.is_none() { self.in_sysfs() } else { None };
        in_sysfs
            .or_else(|| self.tracepoint().filter(|result| allows_generic && (result.is_ok() || first.event.is_none())))
    }

    /// Passes a success on, and remembers a failure.
    fn keep(&mut self, result: Result<G::Output>) -> Outcome<G::Output> {
        result.map_err(|error| self.failure.get_or_insert(error)).ok().map(Ok)
    }

    fn try_event(&mut self, event: Event<'a>, name_length: usize) -> Outcome<G::Output> {
        self.keep(attempt(event, 0, self.parts, name_length, Grammar::Wide, self.goal))
    }

    /// With `only_exact`, the text up to the first colon must be a vendor's name as it stands.
    #[inline(always)]
    fn vendors(&mut self, pmu: Option<Pmu<'a>>, only_exact: bool) -> Outcome<G::Output> {
        let Self { pfm, parts, .. } = *self;
        let is_nowhere = parts.head().len() == parts.name.len()
            && pfm.catalogs.iter().all(|catalog| catalog.places(parts.hash).is_empty());
        if is_nowhere { None } else { self.try_vendors(pmu, only_exact) }
    }

    #[inline(never)]
    fn try_vendors(&mut self, pmu: Option<Pmu<'a>>, only_exact: bool) -> Outcome<G::Output> {
        let Self { pfm, parts, .. } = *self;
        let head = parts.head();
        let mut events = Candidates::new();
        let mut attempts: arrayvec::ArrayVec<(Event, usize), 32> = arrayvec::ArrayVec::new();
        // The longest name first: `A.B` may be an event of its own beside the umask `B` of `A`.
        let mut name = head;
        loop {
            pfm.vendors_named(pmu, name, parts.hash_of(name), &mut events);
            events.drain(..).for_each(|event| _ = attempts.try_push((event, name.len())));
            let Some(dot) = name.iter().rposition(|&byte| byte == b'.') else { break };
            name = &name[..dot];
        }
        // The present PMUs lie in one slice, in search order.
        attempts.sort_unstable_by_key(|&(event, length)| (std::ptr::from_ref(event.pmu.instance), usize::MAX - length));
        let is_libpfm4s = !attempts.is_empty() && pfm.libpfm4_event(pmu, parts).is_some();
        attempts.into_iter().find_map(|(event, length)| {
            let is_exact = spells_exactly(event, &head[length..]);
            let is_allowed = match is_libpfm4s {
                true => is_exact && may_overrule_libpfm4(event, parts.body, head),
                false => is_exact || !only_exact,
            };
            is_allowed.then(|| self.try_event(event, length)).flatten()
        })
    }

    /// An event that a device lists, with or without the name of its PMU.
    #[inline(always)]
    fn in_sysfs(&mut self) -> Outcome<G::Output> {
        let Self { pfm, parts, .. } = *self;
        pfm.sysfs_pmus().devices_with(parts.hash_of(parts.head())).find_map(|at| self.try_device(&pfm.devices[at]))
    }

    #[inline(never)]
    fn try_device(&mut self, device: &'a Device) -> Outcome<G::Output> {
        let Self { pfm, parts, .. } = *self;
        let (name, owner) = (parts.head(), pfm.owner(device));
        if parts
            .prefix
            .is_some_and(|prefix| owner.is_none_or(|owner| !owner.instance.is_named(prefix, NameHash::of(prefix))))
        {
            return None;
        }
        let listed = owner.and_then(|owner| owner.event_named(name, parts.hash_of(name), Vocabulary::First));
        listed.and_then(|event| self.try_event(event, name.len())).or_else(|| {
            let literal = perf_syntax::bare_sysfs_event(pfm, device, name, parts, self.goal.layer());
            self.keep(literal.and_then(|literal| self.goal.literal(&literal, parts.whole)))
        })
    }

    /// Its errors stand, as they do in libpfm4 4.13.0.
    #[inline(always)]
    fn tracepoint(&self) -> Outcome<G::Output> {
        let Self { pfm, parts, .. } = *self;
        let position = pfm.kernel_events.subsystem_position(pfm, parts.name, parts.hash)?;
        let perf = pfm.perf()?;
        Some(attempt(
            perf.event_at(perf.instance.end() + position)?,
            0,
            parts,
            parts.name.len(),
            Grammar::Wide,
            self.goal,
        ))
    }
}

/// Whether a vendor's exact name, `head`, may be encoded although libpfm4 has that event and refuses the string.
fn may_overrule_libpfm4(event: Event, body: &[u8], head: &[u8]) -> bool {
    /// Intel's files set this bit of some uncore events and perf does not, so the bare name has no one meaning.
    const SELECT_EXTENSION: u64 = 1 << 21;
    let bare_code = event.code() | event.umask_rows().last().map_or(0, |nameless| nameless.code.get() << 8);
    let is_disputed =
        event.pmu.encoder() == Encoder::IntelUncore && !head.contains(&b'.') && bare_code & SELECT_EXTENSION != 0;
    // A numeric umask is libpfm4's way of writing an event, not the vendor's.
    !is_disputed && !body.windows(3).any(|start| start.eq_ignore_ascii_case(b":0x"))
}

/// Whether the event's name followed by `rest` is one of the vendor's names.
fn spells_exactly(event: Event, rest: &[u8]) -> bool {
    match rest {
        [] => event.umask_rows().last().is_none_or(|umask| umask.name.is_empty()),
        [_, spelling @ ..] => event.named_umask_rows().iter().any(|umask| {
            let same = |(own, written): (&u8, &u8)| {
                own.eq_ignore_ascii_case(written) || (umask.dots != 0 && (*own, *written) == (b'_', b'.'))
            };
            umask.name.len() == spelling.len() && event.catalog.name_bytes(umask.name).iter().zip(spelling).all(same)
        }),
    }
}

impl<'a> Pmu<'a> {
    /// The words of a vendor's name, or else of libpfm4's, as a term between slashes.
    pub(crate) fn term_event(self, name: &[u8]) -> Option<crate::Encoding<'a>> {
        let parts = Parts::of(name);
        let start = crate::PerfAttr::default();
        let goal = crate::encode::Encode {
            layer: crate::Layer::PerfEvent,
            levels: crate::Levels::default(),
            start: &start,
            group: Default::default(),
        };
        let encode = |length, vocabulary| {
            let event = self.event_named(&name[..length], NameHash::of(&name[..length]), vocabulary)?;
            let is_allowed = vocabulary == Vocabulary::First || spells_exactly(event, &name[length..]);
            attempt(event, 0, &parts, length, Grammar::Wide, goal)
                .ok()
                .filter(|encoding| is_allowed && parts.prefix.is_none() && !encoding.has_settings())
        };
        let lengths = [name.len(), parts.name.len()];
        [Vocabulary::Vendor, Vocabulary::First]
            .into_iter()
            .find_map(|vocabulary| lengths.into_iter().find_map(|length| encode(length, vocabulary)))
    }
}
