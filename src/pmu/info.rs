//! The few facts that clients ask of every PMU as they start.

use libpfm_tables::PmuFlags;

use super::absent::Absent;
use super::event::index_of;
use super::handle::{Pmu, PmuKind, Texts};
use super::ids::FIRST_OWN_ID;
use super::set::PmuSet;
use crate::error::{Cause, Result};

/// What `pfm_get_pmu_info` tells. Where [`Pmu`] has a method of a field's name, the two agree.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PmuInfo<'a> {
    /// Its id.
    pub id: u32,
    /// Whether that is the id that libpfm4 gives it.
    pub has_libpfm4_id: bool,
    /// Its name and description.
    pub texts: Texts<'a>,
    /// What it counts.
    pub kind: PmuKind,
    /// Whether the host has it.
    pub is_present: bool,
    /// Whether it holds the events that its architecture defines.
    pub is_default: bool,
    /// The [`Event::index`](crate::Event::index) of its first event, if it has one.
    pub first_index: Option<i32>,
    /// How many events it lists.
    pub event_count: usize,
    /// How many codes a raw encoding usually has at most.
    pub max_codes: u32,
    /// The number of programmable counters.
    pub counters: u32,
    /// The number of counters that are tied to one event.
    pub fixed_counters: u32,
}

impl<'a> Pmu<'a> {
    /// Its main facts in one value. This walks none of its events.
    pub fn info(self) -> PmuInfo<'a> {
        let event_count = self.event_count();
        let first = self.instance.first_listed().or((event_count > 0).then(|| self.instance.end()));
        PmuInfo {
            id: self.id(),
            has_libpfm4_id: self.id() < FIRST_OWN_ID.into() && self.is_libpfm4s(),
            texts: self.texts(),
            kind: self.kind(),
            is_present: self.is_present(),
            is_default: self.is_default(),
            first_index: first.map(|first| index_of(self.id(), first)),
            event_count,
            max_codes: self.max_codes(),
            counters: self.counters(),
            fixed_counters: self.fixed_counters(),
        }
    }
}

impl PmuSet {
    #[inline]
    pub(crate) fn pmu_info(&self, id: u32) -> Result<PmuInfo<'_>> {
        match self.absent_with_id(id) {
            Some(absent) => Ok(self.info_from_rows(id, absent)),
            None if id < FIRST_OWN_ID.into() && self.present_with_id(id).is_none() => Err(Cause::UnservedId.into()),
            None => Ok(self.pmu(id)?.info()),
        }
    }

    #[inline]
    fn info_from_rows(&self, id: u32, absent: Absent) -> PmuInfo<'_> {
        let (catalog, Absent { own, family }) = (self.builtin(), absent);
        let table = catalog.tables.get(usize::from(absent.table(self.detector()))).filter(|table| table.listed != 0);
        PmuInfo {
            id,
            has_libpfm4_id: true,
            texts: Texts { name: catalog.c_name(own.name), description: catalog.text(own.label), alias_of: None },
            kind: PmuKind::of(family),
            is_present: false,
            is_default: family.flags().contains(PmuFlags::ARCH_DEFAULT),
            first_index: table.map(|table| index_of(id, table.first_listed.get().into())),
            event_count: table.map_or(0, |table| table.listed.get().into()),
            max_codes: family.max_codes.into(),
            counters: family.counters.get().into(),
            fixed_counters: family.fixed_counters.get().into(),
        }
    }
}
