//! The result of encoding a string.

use super::registers::Registers;
use crate::attr::{Layer, Levels, PerfAttr};
use crate::kernel::SysfsName;
use crate::pmu::Event;
use crate::resolve::Configuration;

/// An event string, encoded for one layer. It prints as the event's full name, with every default spelled out.
#[derive(Clone, Debug)]
pub struct Encoding<'a> {
    pub(super) event: Event<'a>,
    pub(super) layer: Layer,
    pub(super) registers: Registers,
    pub(super) attr: PerfAttr,
    pub(super) cpu: Option<u32>,
    /// Whether the string said anything beside the event's configuration.
    pub(super) has_settings: bool,
    /// The levels that the string left out by naming others, whether or not the PMU can filter them.
    pub(crate) unwanted_levels: Levels,
    /// Boxed, because most encodings have none and every encoding is moved.
    pub(super) literal: Option<Box<LiteralNames<'a>>>,
}

/// The names of an event that is given by its configuration, not by a table.
#[derive(Clone, Debug)]
pub(super) struct LiteralNames<'a> {
    /// The string itself.
    pub full_name: String,
    pub sysfs_name: Option<SysfsName<'a>>,
}

impl<'a> Encoding<'a> {
    #[inline]
    pub(crate) fn blank(event: Event<'a>, layer: Layer, start: &PerfAttr) -> Self {
        Self {
            event,
            layer,
            registers: Registers::new(event),
            attr: *start,
            cpu: None,
            has_settings: false,
            unwanted_levels: Levels::empty(),
            literal: None,
        }
    }

    /// The event that the string named.
    #[inline]
    pub fn event(&self) -> Event<'a> {
        self.event
    }

    /// The values of the PMU's registers, from an encoding for [`Layer::Raw`].
    #[inline]
    pub fn codes(&self) -> &[u64] {
        &self.registers.codes[..self.registers.count.into()]
    }

    /// What to pass to `perf_event_open`, from an encoding for a perf_event layer.
    #[inline]
    pub fn attr(&self) -> &PerfAttr {
        &self.attr
    }

    /// The CPU that `cpu=` named.
    #[inline]
    pub fn cpu(&self) -> Option<u32> {
        self.cpu
    }

    /// The size in bytes that a `perf_event_attr` must have to hold it, if the first 64 are not enough.
    ///
    /// It is 0 for libpfm4's events. libpfm4 drops their further words in silence, and its callers expect no error.
    #[inline]
    pub fn required_attr_size(&self) -> usize {
        const WITH_CONFIG2: usize = 72;
        const WITH_CONFIG3: usize = 136;
        const WITH_CONFIG4: usize = 144;
        let is_ours = || !self.is_from_table() || !self.event.pmu.is_libpfm4s();
        match self.registers.count {
            _ if !self.is_from_table() && self.attr.config4 != 0 => WITH_CONFIG4,
            3 if is_ours() => WITH_CONFIG2,
            4 if is_ours() => WITH_CONFIG3,
            _ => 0,
        }
    }

    /// Whether the string named a row of a table, and did not spell the configuration out.
    pub(crate) fn is_from_table(&self) -> bool {
        self.literal.is_none()
    }

    /// The event in sysfs that the string named, where no row of a PMU stands for it.
    pub(crate) fn sysfs_name(&self) -> Option<SysfsName<'a>> {
        self.literal.as_ref()?.sysfs_name
    }

    pub(crate) fn configuration(&self) -> Configuration<'a> {
        let Self { event, attr, has_settings, .. } = *self;
        Configuration { event, sysfs_name: self.sysfs_name(), perf_type: attr.type_, words: attr.words(), has_settings }
    }

    pub(crate) fn with_attr(self, attr: PerfAttr) -> Self {
        Self { attr, ..self }
    }

    /// This event at the levels and on the CPU of another, without that one's sampling.
    pub(crate) fn counting_beside(self, other: &Self, type_: u32, config: u64) -> Self {
        let mut attr = PerfAttr { type_, sample_period: 0, freq: false, precise_ip: 0, ..other.attr };
        attr.set_words([config, 0, 0, 0]);
        Self { attr, cpu: other.cpu, ..self }
    }

    /// The same event on another box or kind of core.
    pub(crate) fn retargeted(&self, type_: u32, config: u64) -> Self {
        Self { attr: PerfAttr { type_, config, ..self.attr }, ..self.clone() }
    }
}
