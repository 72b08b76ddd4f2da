//! A PMU as callers see it.

use std::fmt;

use libpfm_tables::{Encoder, EventFlags, PmuFlags, PmuType, Text, WithoutDevice};

use crate::error::Cause;
use crate::instance::Instance;
use crate::perf_attr::TYPE_RAW;
use crate::sysfs::Device;
use crate::{Error, ErrorKind, Event, Pfm, Result};

/// In every PMU, the position of the unlisted event that stands for a configuration with no name.
pub(crate) const NAMELESS_POSITION: usize = 1 << 20;

/// What a PMU counts. The values are those of `pfm_pmu_type_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PmuKind {
    /// libpfm4 does not say.
    Unknown = 0,
    /// A processor core. A host has one such PMU, beside `ix86arch` and `amd64_fam17h`.
    Core = 1,
    /// Something that cores share, such as a cache or a memory controller.
    Uncore = 2,
    /// The kernel's generic events, or a further kind of core.
    OsGeneric = 3,
}

/// A performance monitoring unit: a core's counters, one box of the uncore, or the kernel's generic events.
#[derive(Clone, Copy)]
pub struct Pmu<'a> {
    pub(crate) pfm: &'a Pfm,
    pub(crate) instance: &'a Instance,
}

impl<'a> Pmu<'a> {
    /// Its id. Those of libpfm4's PMUs never change; the others hold on one host only.
    #[inline]
    pub fn id(self) -> u32 {
        self.instance.id.into()
    }

    /// The name that goes before `::`.
    #[inline]
    pub fn name(self) -> &'a str {
        self.instance.name().as_str()
    }

    /// What it is, in a few words.
    pub fn description(self) -> &'a str {
        self.instance.label().as_str()
    }

    /// The name and the description, for C.
    #[doc(hidden)]
    pub fn c_texts(self) -> [Text<'a>; 2] {
        [self.instance.name(), self.instance.label()]
    }

    /// What it counts, as `pfm_get_pmu_info` reports it.
    pub fn kind(self) -> PmuKind {
        match self.instance.row.pmu_type() {
            PmuType::Unknown => PmuKind::Unknown,
            PmuType::Core if !self.instance.is_further_core => PmuKind::Core,
            PmuType::Uncore => PmuKind::Uncore,
            PmuType::Core | PmuType::OsGeneric => PmuKind::OsGeneric,
        }
    }

    /// Whether it counts in a processor core, of whichever kind.
    pub fn is_core(self) -> bool {
        self.instance.row.pmu_type() == PmuType::Core
    }

    /// Whether it stands in for a processor that no table knows.
    pub fn is_fallback(self) -> bool {
        self.flags().contains(PmuFlags::FALLBACK)
    }

    /// Whether the host has it.
    pub fn is_present(self) -> bool {
        self.instance.is_present
    }

    /// libpfm4's `is_dfl`: it holds the events that its architecture defines.
    pub fn is_default(self) -> bool {
        self.flags().contains(PmuFlags::ARCH_DEFAULT)
    }

    /// Whether it can count user code and the kernel apart.
    pub fn can_filter(self) -> bool {
        self.instance.row.plm != 0
    }

    /// The number of programmable counters.
    pub fn counters(self) -> u32 {
        self.instance.row.counters.get().into()
    }

    /// The number of counters that are tied to one event.
    pub fn fixed_counters(self) -> u32 {
        self.instance.row.fixed_counters.get().into()
    }

    /// libpfm4's `max_encoding`: how many codes a raw encoding usually has at most.
    pub fn max_codes(self) -> u32 {
        self.instance.row.max_codes.into()
    }

    /// Its name in `/sys/bus/event_source/devices`, if it is there.
    pub fn device_name(self) -> Option<&'a str> {
        self.device().map(|device| device.name.as_str())
    }

    /// How many events [`Self::events`] gives.
    pub fn event_count(self) -> usize {
        let kernel = &self.pfm.kernel_events;
        let positions = if self.has_kernel_events() { kernel.positions(self.pfm) } else { 0 };
        self.instance.listed + (0..positions).filter(|&position| kernel.exists(self.pfm, position)).count()
    }

    /// Its listed events, aliases included.
    pub fn events(self) -> impl Iterator<Item = Event<'a>> {
        std::iter::successors(self.listed_from(0), |event| event.next())
    }

    #[inline]
    pub(crate) fn flags(self) -> PmuFlags {
        self.instance.row.flags()
    }

    #[inline]
    pub(crate) fn encoder(self) -> Encoder {
        self.instance.row.encoder()
    }

    #[inline]
    fn has_kernel_events(self) -> bool {
        self.encoder() == Encoder::Perf && self.is_present()
    }

    /// The events of its tables, unlisted ones too.
    pub(crate) fn table_events(self) -> impl Iterator<Item = Event<'a>> {
        (0..self.instance.end()).filter_map(move |position| self.event_at(position))
    }

    #[inline(always)]
    pub(crate) fn event_at(self, position: usize) -> Option<Event<'a>> {
        match self.instance.row_at(position) {
            Some(row) if row.flags().contains(EventFlags::HOLE) => None,
            Some(row) => Some(Event { pmu: self, catalog: &self.instance.catalog, row, position }),
            None => self.event_beyond_tables(position),
        }
    }

    #[cold]
    fn event_beyond_tables(self, position: usize) -> Option<Event<'a>> {
        if position == NAMELESS_POSITION && self.is_present() {
            return Some(self.nameless_event());
        }
        let (catalog, at) =
            self.has_kernel_events().then(|| self.pfm.kernel_events.at(self.pfm, position - self.instance.end()))??;
        Some(Event { pmu: self, catalog, row: &catalog.events_of(0)[at], position })
    }

    /// It borrows the row of `perf_raw`'s one event.
    pub(crate) fn nameless_event(self) -> Event<'a> {
        let catalog = &*self.pfm.builtin;
        let raw = catalog.pmus.iter().find(|pmu| pmu.encoder() == Encoder::PerfRaw).expect("perf_raw is built in");
        let position = if self.encoder() == Encoder::PerfRaw { 0 } else { NAMELESS_POSITION };
        Event { pmu: self, catalog, row: &catalog.events_of(raw.table.get())[0], position }
    }

    #[inline]
    pub(crate) fn listed_from(self, first: usize) -> Option<Event<'a>> {
        let end = self.instance.end();
        let in_tables =
            (first..end).find(|&position| self.instance.row_at(position).is_some_and(|row| row.is_listed()));
        match in_tables {
            Some(position) => self.event_at(position),
            None if self.has_kernel_events() => (first.max(end)..end + self.pfm.kernel_events.positions(self.pfm))
                .find_map(|position| self.event_at(position)),
            None => None,
        }
    }

    /// The device that counts its events.
    #[inline]
    pub(crate) fn device(self) -> Option<&'a Device> {
        let Self { pfm, instance } = self;
        let by_cpu = || {
            let holds_cpu =
                |device: &Device| device.cpu_list(&pfm.host, "cpus").is_some_and(|cpus| cpus.contains(&instance.cpu));
            *instance.device_by_cpu.get_or_init(|| Box::new(pfm.devices.iter().position(holds_cpu)))
        };
        let is_arm_core = self.encoder() == Encoder::Arm && instance.is_present;
        match is_arm_core.then(by_cpu).flatten().or(instance.device) {
            Some(at) => Some(&pfm.devices[at]),
            None if self.is_core() && instance.row.devices.is_empty() => pfm.device_named("cpu"),
            None => None,
        }
    }

    /// `perf_event_attr.type` for its events.
    #[inline(always)]
    pub(crate) fn perf_type(self) -> Result<u32> {
        let instance = self.instance;
        let names_no_device = instance.row.devices.is_empty() && instance.device.is_none();
        let has_one_kind = self.pfm.machine.processors.len() == 1;
        // On Arm, libpfm4's type 4 means whichever core PMU the kernel tries first, which is right only if there is one.
        if names_no_device
            && (self.encoder() != Encoder::Arm || (has_one_kind && instance.is_libpfm4s()) || !instance.is_present)
        {
            return Ok(TYPE_RAW);
        }
        self.device_type(names_no_device && has_one_kind)
    }

    #[inline(never)]
    fn device_type(self, is_raw_without_device: bool) -> Result<u32> {
        let device = self.device();
        if let Some(perf_type) = device.and_then(|device| device.perf_type(&self.pfm.host)) {
            return Ok(perf_type);
        }
        // Type 4 means the first core PMU, so no other may fall back to it once it has a device of its own.
        let is_first_core = self.kind() == PmuKind::Core;
        let has_no_sysfs = self.pfm.devices.is_empty() && self.encoder() == Encoder::Arm && is_first_core;
        match WithoutDevice::from_byte(self.instance.row.without_device) {
            _ if is_raw_without_device || has_no_sysfs => Ok(TYPE_RAW),
            WithoutDevice::RawType if device.is_none() || is_first_core => Ok(TYPE_RAW),
            WithoutDevice::NotFound => Err(Error::from(Cause::NoDevice).with_kind(ErrorKind::NotFound)),
            _ => Err(Cause::NoDevice.into()),
        }
    }
}

impl fmt::Debug for Pmu<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
