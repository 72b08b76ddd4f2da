//! Makes a PMU of each device that has events and no table, and indexes every device's events by name.

use std::sync::Arc;

use libpfm_tables::source::{self, Detail};
use libpfm_tables::{Encoder, LayerModifiers, NameHash, PmuType, Source};

use super::Device;
use crate::detect::FIRST_OWN_ID;
use crate::instance::Instance;
use crate::kernel_events::{compile_events, is_listable};
use crate::perf_syntax::sysfs_event_words;
use crate::{Levels, Pfm};

#[derive(Debug)]
pub(crate) struct SysfsPmus {
    pub instances: Vec<Instance>,
    /// Each event of every device, by its hash and then in the order in which devices are searched.
    events: Vec<(NameHash, usize)>,
}

impl SysfsPmus {
    pub fn read(pfm: &Pfm) -> Self {
        if pfm.options.force_pmu.is_some() {
            return Self { instances: Vec::new(), events: Vec::new() };
        }
        let mut devices: Vec<_> =
            pfm.devices.iter().enumerate().map(|(at, device)| (pfm.owner_rank(device), at, device)).collect();
        devices.retain(|(_, _, device)| !pfm.options.disables(&device.name) && !device.events(&pfm.host).is_empty());
        devices.sort_by_key(|(owner, ..)| owner.unwrap_or(usize::MAX));

        let hashes = |&(_, at, device): &(_, usize, &Device)| {
            device.events(&pfm.host).iter().map(|event| (NameHash::of(event.name.as_bytes()), at)).collect::<Vec<_>>()
        };
        let mut events: Vec<_> = devices.iter().flat_map(hashes).collect();
        events.sort_by_key(|(hash, _)| *hash);

        let mut source = Source::default();
        let unowned = devices.iter().filter(|(owner, _, device)| {
            owner.is_none() && is_listable(&device.name) && pfm.named(device.name.as_bytes()).is_none()
        });
        let mut instances: Vec<_> =
            unowned.filter_map(|&(_, at, device)| instance(pfm, at, device, &mut source)).collect();
        instances.truncate(usize::from(pfm.lowest_box_id - FIRST_OWN_ID));
        for (id, instance) in (pfm.lowest_box_id - instances.len() as u16..).zip(&mut instances) {
            instance.id = id;
        }
        Self { instances, events }
    }

    pub fn hashes(&self) -> impl Iterator<Item = NameHash> {
        self.events.iter().map(|(hash, _)| *hash)
    }

    /// The positions of the devices that may have an event of this name.
    #[inline]
    pub fn devices_with(&self, hash: NameHash) -> impl Iterator<Item = usize> {
        let first = self.events.partition_point(|(other, _)| *other < hash);
        self.events[first..].iter().take_while(move |(other, _)| *other == hash).map(|(_, device)| *device)
    }
}

/// `source` keeps the glossary from one device to the next.
fn instance(pfm: &Pfm, at: usize, device: &Device, source: &mut Source) -> Option<Instance> {
    device.perf_type(&pfm.host)?;
    let event = |event: &super::DeviceEvent| {
        let [code, extra @ ..] = sysfs_event_words(&pfm.host, device, event)?;
        Some(source::Event {
            name: event.name.clone(),
            code,
            detail: Detail { extra, ..Detail::default() },
            ..Default::default()
        })
    };
    let events: Vec<_> = device.events(&pfm.host).iter().filter_map(event).collect();
    if source.glossary.is_empty() {
        source.glossary = pfm.builtin.glossary_for_source();
    }
    let mut pmu = source::Pmu::new("sysfs", "", PmuType::Uncore, Encoder::Plain);
    pmu.layer |= LayerModifiers::PERIOD | LayerModifiers::FREQ;
    if device.is_core(&pfm.host) {
        // The user has disabled its PMU, which must not come back under the device's name.
        if !pfm.options.disabled_pmus.is_empty() {
            return None;
        }
        (pmu.pmu_type, pmu.plm) =
            (PmuType::OsGeneric, if pfm.machine.can_filter { Levels::default().bits() } else { 0 });
        pmu.layer |= LayerModifiers::U | LayerModifiers::K | LayerModifiers::MG | LayerModifiers::MH;
    }
    pmu.max_codes = events
        .iter()
        .map(|event| 1 + event.detail.extra.iter().rposition(|word| *word != 0).map_or(0, |at| at as u8 + 1))
        .max()?;
    let catalog = compile_events(source, pmu, events)?;
    let mut instance = Instance::new(Arc::new(catalog), 0, None);
    instance.rename(&device.name, &format!("The events that Linux lists for {}", device.name));
    instance.device = Some(at);
    Some(instance)
}
