//! The reading of a string with a slash: `device/terms/modifiers`, `event/terms/modifiers`, or a breakpoint.

use libpfm_tables::layout::Words;

use super::candidate::Candidates;
use super::literal::Draft;
use super::request::{Encode, Request};
use super::selection::Literal;
use super::{perf_symbol, terms};
use crate::attr::{Layer, TYPE_RAW};
use crate::error::{Cause, Result, unless_refused, unless_unknown};
use crate::kernel::Device;
use crate::pmu::PmuSet;
use crate::syntax::{Slashed, TermList};
use crate::topology::core_devices;

#[inline(never)]
pub(super) fn offer<'a>(request: &Request<'_, '_, 'a>, candidates: &mut Candidates<'_, 'a>) {
    candidates.push(literal(request).into());
}

fn literal<'a>(request: &Request<'_, '_, 'a>) -> Result<Literal<'a>> {
    let Request { pmus, spec, layer, encoder, .. } = *request;
    let is_for_perf = spec.pmu.is_none_or(|pmu| pmu.bytes.eq_ignore_ascii_case(b"perf"));
    if let Some(breakpoint) = is_for_perf.then(|| perf_symbol::breakpoint(request)).flatten() {
        return breakpoint;
    }
    let Slashed { head, rest } = spec.slashed().ok_or(Cause::Malformed)?;
    let unknown = || Cause::UnknownDevice.at(head.text().span());
    let device = head.as_device().map_or(Ok(Vec::new()), |name| pmus.kernel().devices_matching(name))?.first().copied();
    let mut draft = if let Some(device) = device {
        unless_refused(Draft::on_device(pmus, device, Words::default()))?.ok_or_else(unknown)?
    } else {
        let found = unless_unknown(encoder.encode_spec(&head))?.ok_or_else(unknown)?;
        if found.has_settings {
            return Err(Cause::Malformed.at(head.text().span()));
        }
        let device = match found.event.pmu.device()? {
            None if found.perf_type == TYPE_RAW => core_devices(pmus)?.first().copied(),
            own => own,
        };
        let (event, sysfs_name) = (found.event, found.sysfs_name);
        Draft { event, sysfs_name, device, ..Draft::new(event.pmu, found.perf_type, found.words) }
    };
    let rest = rest?;
    terms::apply(&mut draft, &rest.terms, device.is_none(), encoder)?;
    draft.finish(rest.modifiers, layer, spec.to_string())
}

/// The event that these terms and modifiers give on one device.
pub(crate) fn on_device<'a>(
    pmus: &'a PmuSet,
    device: Device<'a>,
    list: &TermList,
    layer: Layer,
    encoder: &dyn Encode<'a>,
) -> Result<Literal<'a>> {
    let mut draft = Draft::on_device(pmus, device, Words::default())?;
    terms::apply(&mut draft, &list.terms, false, encoder)?;
    draft.finish(list.modifiers, layer, format!("{}{list}", device.name()))
}
