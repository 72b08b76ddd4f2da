//! The look-ups by number that libpfm3 had.

use crate::attr::Layer;
use crate::error::{Cause, Result, unless_refused};
use crate::pmu::{Event, PmuSet};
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
        let sum = by_name_or_code.or_else(|| event.umasks_adding_up_to(number.number()?));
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
