//! Makes a PMU of each device that has events and no table.

use std::ops::Range;
use std::sync::Arc;

use libpfm_tables::rows::{NONE, PmuRow};
use libpfm_tables::{Encoder, LayerModifiers, PmuType};

use super::detect::Detector;
use super::ids::assign_tableless_ids;
use super::instance::Instance;
use super::kernel_events::{KernelEvents, SysfsEvents};
use crate::attr::Levels;
use crate::error::Result;
use crate::kernel::{Device, is_nameable};

/// The PMUs of these devices, as far as these ids last.
pub(super) fn pmus_of<'a>(
    devices: impl Iterator<Item = Device<'a>>,
    detector: Detector,
    ids: Range<u16>,
) -> Result<Vec<Instance>> {
    let mut instances = Vec::new();
    let mut previous: Option<(Device, Arc<SysfsEvents>)> = None;
    for device in devices.filter(|device| is_nameable(device.name())) {
        // Intel's boxes of one kind have the same events, so the files of the first are enough.
        let twin = previous.filter(|(other, _)| other.stem() == device.stem() && device.name().starts_with("uncore_"));
        let has_events = device.events()?.next().is_some();
        let events = twin
            .filter(|_| has_events)
            .map_or_else(|| SysfsEvents::of(device).map(Arc::new), |(_, events)| Ok(events))?;
        instances.extend(pmu_of(device, &events, detector)?);
        previous = Some((device, events)).filter(|_| has_events);
    }
    assign_tableless_ids(&mut instances, ids);
    Ok(instances)
}

fn pmu_of(device: Device, events: &Arc<SysfsEvents>, detector: Detector) -> Result<Option<Instance>> {
    let Some(most_words) = events.most_words() else { return Ok(None) };
    // Such a device has a type and is no core, so neither file need be read.
    let is_plain = device.has_only_plain_events();
    if !is_plain && device.perf_type()?.is_none() {
        return Ok(None);
    }
    let mut layer = LayerModifiers::SCHEDULING | LayerModifiers::PERIOD | LayerModifiers::FREQ;
    let (mut pmu_type, mut levels) = (PmuType::Uncore, Levels::empty());
    if !is_plain && device.is_core()? {
        // The user has disabled its PMU, which must not come back under the device's name.
        if !detector.options.disabled_pmus.is_empty() {
            return Ok(None);
        }
        pmu_type = PmuType::OsGeneric;
        levels.set(Levels::default(), detector.machine.can_filter);
        layer |= LayerModifiers::U | LayerModifiers::K | LayerModifiers::MG | LayerModifiers::MH;
    }
    let row = PmuRow {
        table: NONE.into(),
        layer: layer.bits().into(),
        pmu_type: pmu_type as u8,
        encoder: Encoder::Plain as u8,
        plm: levels.bits(),
        max_codes: most_words as u8,
        ..PmuRow::default()
    };
    let mut instance = Instance::new(&detector.catalogs.builtin, row, 0);
    instance.rename(device.name().to_owned(), ["The events that Linux lists for ", device.name()].concat());
    instance.named_device = Some(device.position());
    instance.kernel_events = Some(Box::new(KernelEvents::OfDevice(events.clone())));
    Ok(Some(instance))
}
