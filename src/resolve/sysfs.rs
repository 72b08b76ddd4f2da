//! The reading as an event that a device lists in sysfs, such as `mem-loads` or `msr::tsc`.

use libpfm_tables::Name;

use super::attributes::Grammar;
use super::candidate::{Candidates, NamedCandidate};
use super::literal::Draft;
use super::request::Request;
use super::selection::Literal;
use crate::error::{Cause, Result};
use crate::kernel::{Device, DeviceEvent};
use crate::pmu::{Pmu, Vocabulary};

#[inline(always)]
pub(super) fn offer<'t, 'a>(request: &Request<'_, 't, 'a>, candidates: &mut Candidates<'t, 'a>) -> Result<()> {
    let (pmus, name) = (request.pmus, request.name_of_length(request.spec.dotted_name().len()));
    if let Some(pmu) = request.spec.pmu {
        return device_of(pmu.bytes, name, request)?
            .map_or(Ok(()), |device| offer_on(device, name, request, candidates));
    }
    for &position in pmus.devices_with_event(name.hash)? {
        offer_on(pmus.kernel().device_at(position), name, request, candidates)?;
    }
    Ok(())
}

/// The device of the PMU that is named so, if it has the event.
#[inline(never)]
fn device_of<'a>(pmu: &[u8], event: Name, request: &Request<'_, '_, 'a>) -> Result<Option<Device<'a>>> {
    let pmus = request.pmus;
    let is_named = |other: &Pmu| other.name().as_bytes().eq_ignore_ascii_case(pmu);
    let pmu = if request.pmu.is_some() { request.pmu } else { pmus.without_tables()?.find(is_named) };
    let Some(device) = pmu.map_or(Ok(None), Pmu::device)?.filter(|device| pmus.is_searched(*device)) else {
        return Ok(None);
    };
    let is_its_own = pmus.owner(device)?.as_ref().is_some_and(is_named);
    Ok((is_its_own && device.event(event.bytes)?.is_some()).then_some(device))
}

/// The event's row, where the device's PMU lists it, and then its configuration, which takes perf's modifiers.
#[inline(never)]
fn offer_on<'t, 'a>(
    device: Device<'a>,
    name: Name,
    request: &Request<'_, 't, 'a>,
    candidates: &mut Candidates<'t, 'a>,
) -> Result<()> {
    if let Some(event) = request.pmus.owner(device)?.and_then(|owner| owner.event_named(name, Vocabulary::Own)) {
        candidates.push(NamedCandidate::new(event, request.spec.body, name.bytes.len(), Grammar::Wide).into());
    }
    candidates.push(literal(request, device).into());
    Ok(())
}

fn literal<'a>(request: &Request<'_, '_, 'a>, device: Device<'a>) -> Result<Literal<'a>> {
    let Request { pmus, spec, layer, .. } = *request;
    let (name, modifiers) = spec.body.split_at(spec.dotted_name().len());
    let event = device.event(name.bytes)?;
    let words = event.map_or(Ok(None), |event| event.words())?;
    let draft = Draft::on_device(pmus, device, words.ok_or_else(|| Cause::UnknownEvent.at(name.span()))?)?;
    Draft { sysfs_name: event.map(DeviceEvent::sysfs_name), ..draft }.finish(modifiers, layer, spec.to_string())
}
