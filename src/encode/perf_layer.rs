//! Applies the perf layers' modifiers, in libpfm4's spelling or perf's, to a `perf_event_attr`.

use libpfm_tables::parse_number;

use crate::error::Cause;
use crate::layer::LayerModifier;
use crate::perf_syntax::Run;
use crate::resolve::request::{Item, Request, Which};
use crate::{Levels, PerfAttr, Pmu, Result};

const MOST_PRECISE: u64 = 3;

/// What a string says about the fields of `perf_event_attr` beside the event's configuration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Settings {
    /// The levels to count at, if the string named any.
    pub levels: Option<Levels>,
    /// Those that it set to 0.
    pub levels_off: u8,
    pub guest: Option<bool>,
    pub host: Option<bool>,
    pub period: Option<u64>,
    pub frequency: Option<u64>,
    pub precise: Option<u8>,
    pub most_precise: bool,
    pub exclusive: bool,
    pub pinned: bool,
    pub exclude_idle: bool,
    pub cpu: Option<u32>,
}

impl Settings {
    #[inline(always)]
    pub(super) fn of(request: &Request, takes_no_modifiers: bool) -> Result<Self> {
        let mut settings = Self::default();
        for item in &request.items {
            let Which::Layer(modifier) = item.which else { continue };
            if takes_no_modifiers && item.value != 0 && modifier != LayerModifier::Pinned {
                return Err(Cause::TakesNoModifiers.at(item.place));
            }
            settings.set(modifier, item)?;
        }
        if takes_no_modifiers && !request.run.is_empty() {
            return Err(Cause::TakesNoModifiers.into());
        }
        settings.with_run(request.run)
    }

    pub fn set(&mut self, modifier: LayerModifier, item: &Item) -> Result<()> {
        let Item { value, place, .. } = *item;
        let is_on = value != 0;
        let mut set_level = |level: Levels| {
            self.levels.get_or_insert(Levels::empty()).set(level, is_on);
            self.levels_off |= if is_on { 0 } else { level.bits() };
        };
        match modifier {
            LayerModifier::User => set_level(Levels::USER),
            LayerModifier::Kernel => set_level(Levels::KERNEL),
            LayerModifier::Hypervisor => set_level(Levels::HYPERVISOR),
            LayerModifier::Period | LayerModifier::Frequency if !is_on => {
                return Err(Cause::PeriodAndFrequency.at(place));
            }
            LayerModifier::Period => self.period = Some(value),
            LayerModifier::Frequency => self.frequency = Some(value),
            LayerModifier::Precise if value > MOST_PRECISE => return Err(Cause::OutOfRange.at(place)),
            LayerModifier::Precise | LayerModifier::HardwareSampling => self.precise = Some(value as u8),
            LayerModifier::Exclusive => self.exclusive = is_on,
            LayerModifier::Guest => self.guest = Some(is_on),
            LayerModifier::Host => self.host = Some(is_on),
            LayerModifier::Cpu if value >= i32::MAX as u64 => return Err(Cause::OutOfRange.at(place)),
            LayerModifier::Cpu => self.cpu = Some(value as u32),
            LayerModifier::Pinned => self.pinned = is_on,
        }
        Ok(())
    }

    #[inline]
    pub fn with_run(mut self, run: Run) -> Result<Self> {
        if !run.is_empty() {
            self.add_run(run)?;
        }
        Ok(self)
    }

    fn add_run(&mut self, run: Run) -> Result<()> {
        if run.levels().bits() & self.levels_off != 0
            || (run.has(b'G') && self.guest == Some(false))
            || (run.has(b'H') && self.host == Some(false))
            || (run.precise != 0 && self.precise.is_some_and(|precise| precise != run.precise))
        {
            return Err(Cause::Contradiction.into());
        }
        if !run.levels().is_empty() {
            *self.levels.get_or_insert(Levels::empty()) |= run.levels();
        }
        self.guest = run.has(b'G').then_some(true).or(self.guest);
        self.host = run.has(b'H').then_some(true).or(self.host);
        self.precise = Some(run.precise).filter(|precise| *precise != 0).or(self.precise);
        self.most_precise |= run.has(b'P');
        self.exclusive |= run.has(b'e');
        self.pinned |= run.has(b'D');
        self.exclude_idle |= run.has(b'I');
        Ok(())
    }

    /// A level that is not `filterable` is never excluded. Returns the CPU that the string named.
    #[inline(always)]
    pub(super) fn apply(
        &self,
        pmu: Pmu,
        filterable: Levels,
        default: Levels,
        attr: &mut PerfAttr,
    ) -> Result<Option<u32>> {
        match (self.period, self.frequency) {
            (None, None) => {}
            (Some(period), None) if !attr.freq => attr.sample_period = period,
            (None, Some(frequency)) if attr.sample_period == 0 => (attr.sample_period, attr.freq) = (frequency, true),
            _ => return Err(Cause::PeriodAndFrequency.into()),
        }
        attr.precise_ip =
            self.precise.or_else(|| self.most_precise.then(|| most_precise(pmu))).unwrap_or(attr.precise_ip);
        attr.exclusive |= self.exclusive;
        attr.exclude_idle |= self.exclude_idle;
        attr.pinned = self.pinned;

        let excluded = filterable - self.levels.unwrap_or(default);
        attr.exclude_user = excluded.contains(Levels::USER);
        attr.exclude_kernel = excluded.contains(Levels::KERNEL);
        attr.exclude_hv = excluded.contains(Levels::HYPERVISOR);
        // A side that is not named is the opposite of the other, and with neither named the host alone counts.
        let guest = self.guest.unwrap_or(self.host == Some(false));
        let host = self.host.unwrap_or(!guest);
        attr.exclude_guest = !guest && filterable.contains(Levels::USER);
        attr.exclude_host = !host && filterable.contains(Levels::KERNEL);
        Ok(self.cpu)
    }
}

/// What perf's `P` asks for: the highest `precise_ip` that the kernel offers.
#[cold]
fn most_precise(pmu: Pmu) -> u8 {
    let pfm = pmu.pfm;
    let device = pmu
        .device()
        .or_else(|| pfm.present.iter().map(|instance| pfm.view(instance)).find(|pmu| pmu.is_core())?.device());
    device
        .and_then(|device| parse_number(&device.read(&pfm.host, "caps/max_precise")?))
        .map_or(0, |most| most.min(MOST_PRECISE) as u8)
}
