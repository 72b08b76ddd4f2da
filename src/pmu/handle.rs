//! A PMU as callers see it.

use std::fmt;
use std::sync::atomic::Ordering;

use libpfm_tables::rows::{IdRow, PmuRow};
use libpfm_tables::{Arch, Encoder, PmuFlags, PmuType, Text, WithoutDevice};

use super::instance::{Instance, UNKNOWN_TYPE};
use super::set::PmuSet;
use crate::attr::{Levels, TYPE_RAW};
use crate::catalog::satisfies;
use crate::error::{Cause, ErrorKind, Fault, Result};
use crate::kernel::Device;

/// The strings of a PMU, an event or an attribute, in a form that C can borrow.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Texts<'a> {
    /// Its name.
    pub name: Text<'a>,
    /// Its description.
    pub description: Text<'a>,
    /// For an alias, what it stands for.
    pub alias_of: Option<Text<'a>>,
}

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

impl PmuKind {
    pub(super) fn of(row: &PmuRow) -> Self {
        match row.pmu_type() {
            PmuType::Unknown => Self::Unknown,
            PmuType::Core => Self::Core,
            PmuType::Uncore => Self::Uncore,
            PmuType::OsGeneric => Self::OsGeneric,
        }
    }
}

/// A performance monitoring unit: a core's counters, one box of the uncore, or the kernel's generic events.
#[derive(Clone, Copy)]
pub struct Pmu<'a> {
    pub(super) set: &'a PmuSet,
    /// For a box that the host lacks, that of its whole family.
    pub(super) instance: &'a Instance,
    id: usize,
}

impl PmuSet {
    #[inline]
    pub(super) fn handle<'a>(&'a self, instance: &'a Instance) -> Pmu<'a> {
        Pmu { set: self, instance, id: instance.id.into() }
    }

    /// The PMU with this id, present or not.
    #[inline]
    pub(crate) fn pmu(&self, id: u32) -> Result<Pmu<'_>> {
        Ok(Pmu { set: self, instance: self.instance(id)?, id: id as usize })
    }

    /// The present PMUs that have tables, in search order.
    pub(crate) fn with_tables(&self) -> impl Iterator<Item = Pmu<'_>> {
        self.present().iter().map(|instance| self.handle(instance))
    }

    /// The PMUs of the devices that no table serves.
    pub(crate) fn without_tables(&self) -> Result<impl Iterator<Item = Pmu<'_>>> {
        Ok(self.tableless()?.iter().map(|instance| self.handle(instance)))
    }

    /// Every present PMU in search order, as far as sysfs can be read just now.
    pub(crate) fn all(&self) -> impl Iterator<Item = Pmu<'_>> {
        self.with_tables().chain(self.without_tables().into_iter().flatten())
    }

    /// The PMU with a table that `name::` reaches.
    #[inline]
    pub(crate) fn named(&self, name: &[u8]) -> Option<Pmu<'_>> {
        match self.present_named(name) {
            Some(instance) => Some(self.handle(instance)),
            None if name.last_chunk().is_some_and(|end: &[u8; 7]| end.eq_ignore_ascii_case(b"generic")) => {
                self.heir_of(name)
            }
            None => self.pmu(self.inactive_id_named(name)?.into()).ok(),
        }
    }

    /// A core that has gained a table still answers to its fallback's name, which users' scripts may have.
    #[cold]
    fn heir_of(&self, fallback: &[u8]) -> Option<Pmu<'_>> {
        let (catalog, machine) = (self.builtin(), self.machine());
        let is_it = |row: &&PmuRow| {
            row.flags().contains(PmuFlags::FALLBACK) && catalog.name_bytes(row.name).eq_ignore_ascii_case(fallback)
        };
        let row = catalog.pmus.iter().find(is_it).filter(|row| row.runs_on(machine.arch))?;
        let would_match = catalog.rules_of(row).iter().any(|rule| satisfies(&machine.processors[0], catalog, rule));
        let mut cores = self.with_tables().filter(|pmu| pmu.is_core());
        let first = cores.next().filter(|core| would_match && !core.is_libpfm4s())?;
        // Among several kinds of core, the name would not tell which is meant. RISC-V's have one device.
        (cores.next().is_none() || machine.arch == Arch::Riscv).then_some(first)
    }

    /// The PMU of the kernel's generic events.
    #[inline]
    pub(crate) fn perf(&self) -> Option<Pmu<'_>> {
        self.generic(Encoder::Perf).map(|instance| self.handle(instance))
    }

    /// The PMU of raw codes such as `r1a8`.
    #[inline]
    pub(crate) fn perf_raw(&self) -> Option<Pmu<'_>> {
        self.generic(Encoder::PerfRaw).map(|instance| self.handle(instance))
    }

    /// The PMU that a device's events belong to. For a box without an id, that is another of its family.
    pub(crate) fn owner(&self, device: Device) -> Result<Option<Pmu<'_>>> {
        match self.owners()?.rank_of(device) {
            Some(rank) => Ok(Some(self.handle(&self.present()[rank]))),
            None => Ok(self.without_tables()?.find(|pmu| pmu.instance.named_device == Some(device.position()))),
        }
    }
}

impl<'a> Pmu<'a> {
    /// Its id. Those of libpfm4's PMUs never change; the others hold on one host only.
    #[inline]
    pub fn id(self) -> u32 {
        self.id as u32
    }

    /// The name that goes before `::`.
    #[inline]
    pub fn name(self) -> &'a str {
        self.name_text().as_str()
    }

    /// What it is, in a few words.
    pub fn description(self) -> &'a str {
        self.texts().description.as_str()
    }

    /// Its name and description, for C.
    pub fn texts(self) -> Texts<'a> {
        let label =
            self.absent_row().map_or_else(|| self.instance.label(), |row| self.instance.catalog.text(row.label));
        Texts { name: self.name_text(), description: label, alias_of: None }
    }

    #[inline]
    pub(crate) fn name_text(self) -> Text<'a> {
        self.absent_row().map_or_else(|| self.instance.name(), |row| self.instance.catalog.c_name(row.name))
    }

    /// What tells an absent box from the others of its family.
    #[inline]
    fn absent_row(self) -> Option<&'a IdRow> {
        (!self.is_present()).then(|| &self.instance.catalog.ids[self.id])
    }

    /// What it counts, as `pfm_get_pmu_info` reports it.
    pub fn kind(self) -> PmuKind {
        if self.instance.is_further_core { PmuKind::OsGeneric } else { PmuKind::of(&self.instance.row) }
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
        self.instance.row.plm != 0 && !self.set.machine().has_legacy_driver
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
        self.device().ok()?.map(Device::name)
    }

    #[inline]
    pub(crate) fn set(self) -> &'a PmuSet {
        self.set
    }

    /// Its row, as adjusted to the host.
    #[inline]
    pub(crate) fn row(self) -> &'a PmuRow {
        &self.instance.row
    }

    #[inline]
    pub(crate) fn flags(self) -> PmuFlags {
        self.instance.row.flags()
    }

    #[inline]
    pub(crate) fn encoder(self) -> Encoder {
        self.instance.row.encoder()
    }

    /// The levels that it can leave out of a count.
    #[inline]
    pub(crate) fn filterable_levels(self) -> Levels {
        Levels::from_bits_retain(self.instance.row.plm)
    }

    /// Whether it is `perf` or `perf_raw`.
    #[inline]
    pub(crate) fn is_generic(self) -> bool {
        self.instance.is_generic()
    }

    /// Whether libpfm4 has this PMU, or other boxes of its family.
    #[inline]
    pub(crate) fn is_libpfm4s(self) -> bool {
        self.instance.is_libpfm4s()
    }

    /// Whether it is the first box of its family, or no box at all.
    pub(crate) fn is_first_of_family(self) -> bool {
        self.instance.box_number == self.instance.row.first_box.get()
    }

    /// Whether a device's name is that of a box of its family.
    pub(crate) fn has_sibling(self, device: Device) -> bool {
        self.instance.device_patterns().any(|pattern| device.box_number(pattern).is_some())
    }

    /// On Arm, one CPU of its kind of core.
    pub(crate) fn cpu(self) -> u32 {
        self.instance.cpu
    }

    /// The device that counts its events.
    #[inline]
    pub(crate) fn device(self) -> Result<Option<Device<'a>>> {
        let (instance, kernel) = (self.instance, self.set.kernel());
        match self.absent_row() {
            None => instance.device(kernel),
            Some(row) => {
                Ok(instance.find_device(kernel, row.box_number.get()).or_else(|| instance.default_device(kernel)))
            }
        }
    }

    /// `perf_event_attr.type` for its events.
    #[inline]
    pub(crate) fn perf_type(self) -> Result<u32> {
        match self.instance.perf_type.load(Ordering::Relaxed) {
            UNKNOWN_TYPE => self.find_perf_type().inspect(|&perf_type| {
                // The absent boxes of a family share an instance, but not a device.
                if self.is_present() {
                    self.instance.perf_type.store(perf_type, Ordering::Relaxed);
                }
            }),
            known => Ok(known),
        }
    }

    /// `perf_event_attr.type` for the event of a box's fixed counter.
    #[cold]
    pub(crate) fn fixed_perf_type(self) -> Result<u32> {
        if self.instance.row.fixed_devices.is_empty() {
            return self.perf_type();
        }
        let device = self.instance.fixed_device(self.set.kernel());
        device.map_or(Ok(None), Device::perf_type)?.ok_or(Cause::NoDevice.into())
    }

    #[cold]
    fn find_perf_type(self) -> Result<u32> {
        let instance = self.instance;
        let names_no_device = instance.row.devices.is_empty() && instance.named_device.is_none();
        let has_one_kind = self.set.machine().processors.len() == 1;
        // On Arm, libpfm4's type 4 means whichever core PMU the kernel tries first, which is right only if there is one.
        if names_no_device
            && (self.encoder() != Encoder::Arm || (has_one_kind && instance.is_libpfm4s()) || !instance.is_present)
        {
            return Ok(TYPE_RAW);
        }
        let device = self.device()?;
        if let Some(perf_type) = device.map_or(Ok(None), Device::perf_type)? {
            return Ok(perf_type);
        }
        // Type 4 means the first core PMU, so no other may fall back to it once it has a device of its own.
        let is_first_core = self.kind() == PmuKind::Core;
        let has_no_sysfs = self.set.kernel().devices().len() == 0 && self.encoder() == Encoder::Arm && is_first_core;
        match WithoutDevice::from_byte(self.instance.row.without_device) {
            _ if (names_no_device && has_one_kind) || has_no_sysfs => Ok(TYPE_RAW),
            WithoutDevice::RawType if device.is_none() || is_first_core => Ok(TYPE_RAW),
            WithoutDevice::NotFound => Err(Fault::from(Cause::NoDevice).with_kind(ErrorKind::NotFound)),
            _ => Err(Cause::NoDevice.into()),
        }
    }
}

impl fmt::Debug for Pmu<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
