//! An event as callers see it.

use std::fmt;

use libpfm_tables::layout::intel_uncore;
use libpfm_tables::rows::{DetailRow, EventRow, ModifierRow, U16, U32, UmaskRow};
use libpfm_tables::{Catalog, Encoder, EventFlags, PmuFlags, Text, UmaskFlags, same_name, tag};

use super::handle::{Pmu, Texts};
use crate::error::Result;

/// An index is the PMU's id, followed by this many bits for the event's position.
pub(super) const POSITION_BITS: u32 = 21;
/// Up to this many umasks, going through their tags is as quick as an index.
const FEW_UMASKS: usize = 256;

#[inline]
pub(super) fn index_of(pmu_id: u32, position: usize) -> i32 {
    (pmu_id << POSITION_BITS | position as u32) as i32
}

/// Something that a PMU can count, perhaps refined by umasks.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub(crate) pmu: Pmu<'a>,
    pub(crate) catalog: &'a Catalog,
    pub(crate) row: &'a EventRow,
    pub(super) position: usize,
}

impl<'a> Event<'a> {
    /// The PMU that counts it.
    #[inline]
    pub fn pmu(self) -> Pmu<'a> {
        self.pmu
    }

    /// libpfm4's index, which [`Pfm::event`](crate::Pfm::event) takes. It may change between releases.
    #[inline]
    pub fn index(self) -> i32 {
        index_of(self.pmu.id(), self.position)
    }

    /// Its name, without the PMU's.
    #[inline]
    pub fn name(self) -> &'a str {
        self.catalog.name(self.row.name)
    }

    /// What it counts. Never empty.
    pub fn description(self) -> &'a str {
        self.catalog.text(self.row.text).as_str()
    }

    /// For an alias, the event and attributes that it stands for.
    #[inline]
    pub fn alias_of(self) -> Option<&'a str> {
        self.alias_text(self.row.detail).map(Text::as_str)
    }

    /// Its name, its description and what it is an alias of, for C.
    #[inline]
    pub fn texts(self) -> Texts<'a> {
        let (name, description) = (self.catalog.c_name(self.row.name), self.catalog.text(self.row.text));
        Texts { name, description, alias_of: self.alias_text(self.row.detail) }
    }

    /// Its number, as its table has it.
    #[inline]
    pub fn code(self) -> u64 {
        self.row.code.get()
    }

    /// Whether it, or one of its umasks, can be sampled precisely.
    #[inline]
    pub fn is_precise(self) -> bool {
        self.flags().contains(EventFlags::PEBS)
    }

    /// Whether it counts work on a wrong path too, where that is known.
    #[inline]
    pub fn is_speculative(self) -> Option<bool> {
        self.pmu.flags().contains(PmuFlags::SPECULATION_INFO).then(|| self.flags().contains(EventFlags::SPECULATIVE))
    }

    /// Whether the hardware can write its samples by itself.
    #[inline]
    pub fn supports_hardware_sampling(self) -> bool {
        self.is_precise() || self.pmu_samples_everything()
    }

    #[inline]
    pub(super) fn pmu_samples_everything(self) -> bool {
        self.pmu.flags().intersects(PmuFlags::EXTENDED_PEBS | PmuFlags::CLAIMS_HW_SAMPLING)
    }

    #[inline]
    pub(crate) fn flags(self) -> EventFlags {
        self.row.flags()
    }

    #[inline]
    pub(crate) fn detail(self) -> &'a DetailRow {
        self.catalog.detail(self.row.detail)
    }

    /// With the nameless umask of a vendor's bare name, which comes last.
    #[inline]
    pub(crate) fn umask_rows(self) -> &'a [UmaskRow] {
        &self.catalog.umasks[self.row.umasks.range()]
    }

    #[inline]
    pub(crate) fn named_umask_rows(self) -> &'a [UmaskRow] {
        &self.umask_rows()[..self.row.named_umasks.get().into()]
    }

    #[inline]
    pub(crate) fn default_umasks(self) -> &'a [U16] {
        &self.catalog.defaults[self.row.defaults.range()]
    }

    /// The position of the umask with this name.
    #[inline]
    pub(crate) fn umask_named(&self, name: &[u8]) -> Option<usize> {
        if usize::from(self.row.named_umasks.get()) > FEW_UMASKS {
            return self.umask_among_many(name);
        }
        self.umask_by_tag(name)
    }

    /// A subsystem may have thousands of tracepoints, so it has an index.
    #[cold]
    fn umask_among_many(&self, name: &[u8]) -> Option<usize> {
        let instance = self.pmu.instance;
        let subsystem = || instance.kernel_events.as_ref()?.subsystem_rows(self.position.checked_sub(instance.end())?);
        subsystem().map_or_else(|| self.umask_by_tag(name), |rows| rows.position_of(name))
    }

    #[inline(always)]
    fn umask_by_tag(&self, name: &[u8]) -> Option<usize> {
        let tag = tag(name);
        self.named_umask_rows()
            .iter()
            .position(|umask| umask.tag == tag && same_name(self.catalog.name_bytes(umask.name), name))
    }

    /// `perf_event_attr.type`.
    #[inline]
    pub(crate) fn perf_type(self) -> Result<u32> {
        match self.pmu.encoder() {
            Encoder::Perf => Ok(self.detail().number.get()),
            Encoder::IntelUncore if self.code() == intel_uncore::FIXED_COUNTER => self.pmu.fixed_perf_type(),
            _ => self.pmu.perf_type(),
        }
    }

    #[inline]
    pub(crate) fn modifier_rows(self) -> &'a [ModifierRow] {
        &self.catalog.modifiers[self.row.modifiers.range()]
    }

    #[inline]
    pub(crate) fn alias_text(self, detail: U32) -> Option<Text<'a>> {
        let alias = (detail != 0).then(|| self.catalog.detail(detail).alias);
        alias.filter(|alias| !alias.is_empty()).map(|alias| self.catalog.c_name(alias))
    }

    /// Whether it comes from a vendor's list.
    pub(crate) fn is_vendors(self) -> bool {
        let mut vendors = self.pmu.instance.segments.iter().rev().take_while(|segment| segment.is_vendors);
        vendors.any(|segment| (segment.start..segment.end).contains(&(self.position as u32)))
    }

    /// Whether its vendor's list has it, or that umask of it. libpfm4's names from earlier cores stand among those.
    pub(crate) fn has_vendors_name(self, umask: Option<&UmaskRow>) -> bool {
        let is_habit = umask.or(self.umask_rows().last()).is_some_and(|it| it.flags().contains(UmaskFlags::HABIT));
        self.is_vendors() && !is_habit && (umask.is_some() || self.stands_alone())
    }

    /// Whether the vendor has its name without a umask too.
    pub(crate) fn stands_alone(self) -> bool {
        self.umask_rows().last().is_none_or(|umask| umask.name.is_empty())
    }

    /// `EVENT.UMASK`, as its vendor writes one of its umasks.
    pub(crate) fn dotted_name(self, umask: &UmaskRow) -> String {
        format!("{}.{}", self.name(), self.catalog.vendor_spelling(umask))
    }
}

impl fmt::Debug for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}::{}", self.pmu.name(), self.name())
    }
}
