//! Applies the perf layers' modifiers, in libpfm4's spelling or perf's, to a `perf_event_attr`.

use libpfm_tables::parse_number;

use super::encoding::Encoding;
use crate::attr::{LayerModifier, Levels, TYPE_CACHE, TYPE_HARDWARE, TYPE_RAW};
use crate::error::{Cause, Result};
use crate::pmu::Pmu;
use crate::resolve::{AttributeId, Named, Settings};

/// None if the string has no modifier of the perf layers.
#[inline(always)]
pub(super) fn settings_of(named: &Named, takes_no_modifiers: bool) -> Result<Option<Settings>> {
    if named.perf_modifiers.is_empty() && !named.attributes.iter().any(|it| matches!(it.id, AttributeId::Layer(_))) {
        return Ok(None);
    }
    let mut settings = Settings::default();
    for attribute in &named.attributes {
        let AttributeId::Layer(modifier) = attribute.id else { continue };
        if takes_no_modifiers && attribute.value != 0 && modifier != LayerModifier::Pinned {
            return Err(Cause::TakesNoModifiers.at(attribute.span));
        }
        settings.set(modifier, attribute.value, attribute.span)?;
    }
    if takes_no_modifiers && !named.perf_modifiers.is_empty() {
        return Err(Cause::TakesNoModifiers.into());
    }
    settings.add(named.perf_modifiers)?;
    Ok(Some(settings))
}

/// Counts at the `default` levels unless the settings name some. A level that is not `filterable` is never excluded.
#[inline(always)]
pub(super) fn apply(settings: &Settings, filterable: Levels, default: Levels, encoding: &mut Encoding) -> Result<()> {
    (encoding.cpu, encoding.has_settings) = (settings.cpu, settings.is_given);
    encoding.unwanted_levels = settings.levels().map_or(Levels::empty(), Levels::complement);
    let attr = &mut encoding.attr;
    match (settings.period, settings.frequency) {
        (None, None) => {}
        (Some(period), None) if !attr.freq => attr.sample_period = period.get(),
        (None, Some(frequency)) if attr.sample_period == 0 => (attr.sample_period, attr.freq) = (frequency.get(), true),
        _ => return Err(Cause::PeriodAndFrequency.into()),
    }
    match settings.precise {
        Some(precise) => attr.precise_ip = precise,
        None if settings.most_precise => attr.precise_ip = most_precise(encoding.event.pmu)?,
        None => {}
    }
    attr.exclusive |= settings.exclusive;
    attr.exclude_idle |= settings.exclude_idle;
    attr.pinned = settings.pinned;

    let excluded = filterable - settings.levels().unwrap_or(default);
    attr.exclude_user = excluded.contains(Levels::USER);
    attr.exclude_kernel = excluded.contains(Levels::KERNEL);
    attr.exclude_hv = excluded.contains(Levels::HYPERVISOR);
    // A side that is not named is the opposite of the other, and with neither named the host alone counts.
    let guest = settings.guest.unwrap_or(settings.host == Some(false));
    let host = settings.host.unwrap_or(!guest);
    attr.exclude_guest = !guest && filterable.contains(Levels::USER);
    attr.exclude_host = !host && filterable.contains(Levels::KERNEL);
    if attr.precise_ip != 0 {
        super::ibs::drop_default_exclusions(settings, encoding);
    }
    Ok(())
}

/// As [`apply`], with the levels that Linux can filter.
#[inline(never)]
pub(super) fn apply_for_driver(
    mut settings: Settings,
    mut filterable: Levels,
    default: Levels,
    encoding: &mut Encoding,
) -> Result<()> {
    let pmus = encoding.event.pmu.set();
    if matches!(encoding.attr.type_, TYPE_HARDWARE | TYPE_CACHE | TYPE_RAW) {
        if pmus.machine().has_legacy_driver {
            filterable = Levels::empty();
        }
        // A kernel built without the erratum refuses every bit, so none is set that nobody asked for.
        if pmus.machine().has_thead_erratum && settings.guest.or(settings.host).is_none() {
            (settings.guest, settings.host) = (Some(true), Some(true));
        }
    }
    apply(&settings, filterable, default, encoding)
}

/// What perf's `P` asks for: the highest `precise_ip` that the kernel offers.
#[cold]
fn most_precise(pmu: Pmu) -> Result<u8> {
    let device = match pmu.device()? {
        None => pmu.set().with_tables().find(|pmu| pmu.is_core()).map_or(Ok(None), Pmu::device)?,
        own => own,
    };
    let most = device.map_or(Ok(None), |device| device.read("caps/max_precise"))?;
    Ok(most.as_deref().and_then(parse_number).map_or(0, |most| most.min(Settings::MOST_PRECISE.into()) as u8))
}
