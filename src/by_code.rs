//! The look-ups by number that libpfm3 had.

use crate::attr::Layer;
use crate::error::{Cause, Result, unless_refused};
use crate::pmu::{Attribute, Event, PmuSet};
use crate::read::read;
use crate::resolve::Selection;
use crate::syntax::{EventSpec, Word, split_off_numbers};

/// Subsystems of tracepoints have no code of their own.
pub(crate) fn events_with_code(pmus: &PmuSet, code: u64) -> impl Iterator<Item = Event<'_>> {
    pmus.all().flat_map(|pmu| pmu.events_but_tracepoints()).filter(move |event| event.code() == code)
}

/// The event, and the positions of the umasks that the string names or gives by number.
pub(crate) fn find_with_umasks<'a>(pmus: &'a PmuSet, spec: &EventSpec) -> Result<(Event<'a>, Vec<usize>)> {
    let find = |spec: &EventSpec| {
        read(pmus, spec, Layer::Raw, |selection| match selection {
            Selection::Named(named) => Ok((named.event, named.umasks().collect())),
            Selection::Literal(literal) => Ok((literal.event, Vec::new())),
        })
    };
    let (names, numbers) = split_off_numbers(spec);
    // A string that needs its numbers has its own use for them: `4:0x1a8`, `mem:0x1000`.
    let Some((event, mut umasks)) = unless_refused(find(&EventSpec::parse(&names)?))? else { return find(spec) };
    for number in numbers {
        let by_name_or_code = event.find_umask(number.bytes).map(|umask| vec![umask]);
        let sum = by_name_or_code.or_else(|| umasks_adding_up_to(event, number.number()?));
        umasks.extend(sum.ok_or_else(|| Cause::UnknownAttribute.at(number.span()).in_event(event.index()))?);
    }
    umasks.sort_unstable();
    umasks.dedup();
    Ok((event, umasks))
}

impl Event<'_> {
    /// The position in [`Self::attributes`] of the umask with this name, or with exactly this number as its code.
    pub fn find_umask(self, name_or_number: impl AsRef<[u8]>) -> Option<usize> {
        let text = name_or_number.as_ref();
        self.umask_named(text).or_else(|| {
            let code = Word::new(text).number()?;
            let with_code = self.umasks().enumerate().filter(|(_, umask)| umask.code() == code);
            with_code.min_by_key(|(_, umask)| umask.alias_of().is_some()).map(|(position, _)| position)
        })
    }
}

/// The smallest umasks whose codes together are `mask`.
pub(crate) fn umasks_adding_up_to(event: Event, mask: u64) -> Option<Vec<usize>> {
    let fits = |(_, umask): &(usize, Attribute)| umask.code() & !mask == 0 && umask.alias_of().is_none();
    let mut candidates: Vec<_> = event.umasks().enumerate().filter(fits).collect();
    candidates.sort_by_key(|(_, umask)| umask.code().count_ones());
    let mut left = mask;
    candidates.retain(|(_, umask)| {
        let adds = left & umask.code() != 0;
        left &= !umask.code();
        adds
    });
    (left == 0 && mask != 0).then(|| candidates.into_iter().map(|(position, _)| position).collect())
}
