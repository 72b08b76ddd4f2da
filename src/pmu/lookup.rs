//! Finds events by name, and tracepoints by id.

use libpfm_tables::rows::EventRow;
use libpfm_tables::{EventFlags, Name};

use super::event::Event;
use super::handle::Pmu;
use super::instance::Vocabulary;
use super::kernel_events::is_top_down_name;
use super::set::{PmuSet, Searched};
use crate::error::Result;

impl<'a> Pmu<'a> {
    /// The event of that name in one of its tables.
    #[inline(always)]
    fn event_in(self, table: u16, name: Name) -> Option<Event<'a>> {
        let catalog = &*self.instance.catalog;
        let (row, in_table) = catalog.find(catalog.table_index(table), name)?;
        self.event_of_row(table, row, in_table)
    }

    /// The event that a row of one of its tables stands for, unless the host lacks it.
    #[inline(always)]
    fn event_of_row(self, table: u16, row: &'a EventRow, in_table: usize) -> Option<Event<'a>> {
        let mut segments = self.instance.segments.iter().filter(|segment| segment.table == table);
        let position = segments.find_map(|segment| segment.position_of(in_table));
        let position = position.or_else(|| self.position_if_listed(table, in_table))?;
        Some(Event { pmu: self, catalog: &self.instance.catalog, row, position })
    }

    /// Of a core without a list: where an event of the architecture's list stands, if the device has it.
    #[cold]
    fn position_if_listed(self, table: u16, in_table: usize) -> Option<usize> {
        let names = self.instance.listed_names().filter(|names| names.table == table)?;
        Some(self.instance.end() + names.in_table(self.set.kernel()).ok()?.binary_search(&in_table).ok()?)
    }

    #[inline(always)]
    pub(crate) fn event_named(self, name: Name, vocabulary: Vocabulary) -> Option<Event<'a>> {
        for segment in &self.instance.segments {
            if self.instance.is_in(vocabulary, segment)
                && let Some(event) = self.event_in(segment.table, name)
            {
                return Some(event);
            }
        }
        (vocabulary == Vocabulary::Own && self.instance.kernel_events.is_some()).then(|| self.event_in_sysfs(name))?
    }

    #[inline(never)]
    fn event_in_sysfs(self, name: Name) -> Option<Event<'a>> {
        match self.instance.listed_names() {
            Some(names) => self.event_in(names.table, name),
            None => self.device_event(self.device_events()?.position_of(name.bytes)?),
        }
    }

    /// Of the PMU `perf`: `slots` or a `topdown-*` event, if the kernel has it.
    #[inline]
    pub(crate) fn top_down_event(self, name: &[u8]) -> Result<Option<Event<'a>>> {
        let Some(events) = self.instance.kernel_events.as_ref().filter(|_| is_top_down_name(name)) else {
            return Ok(None);
        };
        let position = events.position_of_top_down(self.set.kernel(), name)?;
        position.map_or(Ok(None), |position| self.event_beyond_tables(self.instance.end() + position))
    }

    /// Of the PMU `perf`: the subsystem of tracepoints with this name.
    #[inline]
    pub(crate) fn subsystem(self, name: Name) -> Result<Option<Event<'a>>> {
        let position = self.set.kernel().tracefs()?.position_of(name);
        position.map_or(Ok(None), |position| self.subsystem_at(position))
    }

    /// Of the PMU `perf`: the subsystem and the name of each tracepoint with this id.
    pub(crate) fn tracepoints_with_id(self, id: u64) -> Result<Vec<(Event<'a>, &'a str)>> {
        let (kernel, mut found) = (self.set.kernel(), Vec::new());
        for place in kernel.tracefs()?.places_of(kernel.host(), id)? {
            let named = |event: Event<'a>| (event, event.catalog.name(event.umask_rows()[place.tracepoint].name));
            found.extend(self.subsystem_at(place.subsystem)?.map(named));
        }
        Ok(found)
    }
}

impl PmuSet {
    /// As [`Pmu::event_in`], with an index that is at hand. A miss, which most are, then reads nothing of the PMU.
    #[inline(always)]
    fn search<'a>(&'a self, searched: &'a Searched, name: Name) -> Option<Event<'a>> {
        let (row, in_table) = searched.catalog.find(searched.index, name)?;
        self.handle(&self.present()[searched.rank]).event_of_row(searched.table, row, in_table)
    }

    /// Each vendor's event of that name, with the rank of its PMU. Of identical boxes, only the first is seen.
    #[inline]
    pub(crate) fn vendors_events_named(&self, name: Name) -> impl Iterator<Item = (usize, Event<'_>)> {
        self.vendors_tables().iter().filter_map(move |searched| Some((searched.rank, self.search(searched, name)?)))
    }

    /// The first event of that name in search order.
    #[inline(always)]
    pub(crate) fn first_event_named(&self, name: Name) -> Option<Event<'_>> {
        for searched in self.own_tables() {
            if let Some(event) = self.search(searched, name)
                && !event.flags().contains(EventFlags::QUALIFIED)
            {
                return Some(event);
            }
        }
        None
    }
}
