//! Builds up an event that perf's syntax gives by its configuration.

use libpfm_tables::LayerModifiers;
use libpfm_tables::layout::Words;

use super::selection::Literal;
use super::settings::Settings;
use crate::attr::{Layer, LayerModifier, Levels, TYPE_BREAKPOINT, TYPE_CACHE, TYPE_RAW};
use crate::error::{Cause, Result};
use crate::kernel::{Device, SysfsName};
use crate::pmu::{Event, Pmu, PmuSet};
use crate::syntax::{PerfModifiers, Word, modifier_value};

/// A [`Literal`] that terms and modifiers may still change.
pub(super) struct Draft<'a> {
    pub event: Event<'a>,
    pub sysfs_name: Option<SysfsName<'a>>,
    pub perf_type: u32,
    pub words: Words,
    pub config4: u64,
    pub bp_type: Option<u32>,
    pub settings: Settings,
    pub filterable: Levels,
    /// Whose formats and events the terms name.
    pub device: Option<Device<'a>>,
}

/// Whether the kernel itself counts events of this type, and no PMU's driver.
pub(super) fn is_kernels_own(perf_type: u32) -> bool {
    perf_type <= TYPE_BREAKPOINT && perf_type != TYPE_RAW
}

impl<'a> Draft<'a> {
    pub fn new(pmu: Pmu<'a>, perf_type: u32, words: Words) -> Self {
        let (event, filterable) = (pmu.nameless_event(), pmu.driver_levels(perf_type));
        let settings = Settings::default();
        Self {
            event,
            sysfs_name: None,
            perf_type,
            words,
            config4: 0,
            bp_type: None,
            settings,
            filterable,
            device: None,
        }
    }

    /// One of the kernel's generic events.
    pub fn generic(pmus: &'a PmuSet, perf_type: u32, config: u64) -> Result<Self> {
        let perf = pmus.perf().ok_or(Cause::UnknownEvent)?;
        let code = if perf_type == TYPE_CACHE { config & 0xff } else { config };
        let listed = perf.table_events().find(|event| event.detail().number == perf_type && event.code() == code);
        let nameless = Self::new(perf, perf_type, [config, 0, 0, 0]);
        Ok(Self { event: listed.unwrap_or(nameless.event), ..nameless })
    }

    pub fn on_device(pmus: &'a PmuSet, device: Device<'a>, words: Words) -> Result<Self> {
        let perf_type = device.perf_type()?.ok_or(Cause::UnknownDevice)?;
        let on = |pmu: Option<Pmu<'a>>| pmu.map(|pmu| Self::new(pmu, perf_type, words)).ok_or(Cause::UnknownDevice);
        let draft = match pmus.owner(device)? {
            Some(owner) => Self::new(owner, perf_type, words),
            None if is_kernels_own(perf_type) => on(pmus.perf())?,
            None if device.is_core()? => on(pmus.perf_raw())?,
            None => Self { filterable: Levels::empty(), ..on(pmus.perf_raw())? },
        };
        Ok(Self { device: Some(device), ..draft })
    }

    /// Reads the modifiers at the end of the string, which is `full_name`.
    pub fn finish(mut self, modifiers: Word, layer: Layer, full_name: String) -> Result<Literal<'a>> {
        self.read_modifiers(modifiers, layer)?;
        self.filter_if_asked();
        let Self { event, sysfs_name, perf_type, words, config4, bp_type, settings, filterable, .. } = self;
        Ok(Literal { event, sysfs_name, perf_type, words, config4, bp_type, settings, filterable, full_name })
    }

    /// Takes perf's letters, and after a colon also the layer's modifiers, such as `period=1000`.
    fn read_modifiers(&mut self, modifiers: Word, layer: Layer) -> Result<()> {
        let mut letters = PerfModifiers::default();
        let mut words = modifiers.between_colons();
        if let Some(first) = words.next().filter(|first| !first.is_empty()) {
            letters = letters.with(first)?;
        }
        // The raw layer refuses them all later, with a better message.
        let offered = if layer == Layer::Raw { LayerModifiers::all() } else { layer.modifiers() };
        for word in words {
            match letters.with(word) {
                Ok(more) => letters = more,
                Err(error) => {
                    let (name, value) = word.split_value();
                    let modifier = LayerModifier::named(name.bytes, offered).ok_or(error)?;
                    self.settings.set(
                        modifier,
                        modifier_value(value, modifier.is_integer(), word.span())?,
                        word.span(),
                    )?;
                }
            }
        }
        self.settings.add(letters)
    }

    /// Whether a box can tell levels apart is for the kernel to say. So it gets `exclude_` bits only if the user
    /// asked for them, and then just those.
    fn filter_if_asked(&mut self) {
        let (settings, pmu) = (&mut self.settings, self.event.pmu);
        let names_side = settings.guest.or(settings.host).is_some();
        let is_box = self.filterable.is_empty() && self.device.is_some() && !pmu.is_core();
        if is_box && (settings.levels().is_some() || names_side) {
            self.filterable = Levels::all();
            settings.name_levels_if_none(Levels::all());
            if !names_side {
                (settings.guest, settings.host) = (Some(true), Some(true));
            }
        }
    }
}
