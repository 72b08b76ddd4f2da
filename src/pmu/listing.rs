//! Reaches events by their position and their index, and walks a PMU's.

use libpfm_tables::{Encoder, EventFlags};
use rustc_hash::FxHashSet;

use super::event::{Event, POSITION_BITS};
use super::handle::Pmu;
use super::kernel_events::{KernelEvents, SysfsEvents};
use super::set::PmuSet;
use crate::error::{Cause, Result};

/// In every PMU, the position of the unlisted event that stands for a configuration with no name.
const NAMELESS_POSITION: usize = 1 << 20;

impl PmuSet {
    /// The event with this index.
    #[inline(always)]
    pub(crate) fn event(&self, index: i32) -> Result<Event<'_>> {
        let (id, position) = (index as u32 >> POSITION_BITS, index as usize % (1 << POSITION_BITS));
        match self.present_with_id(id).and_then(|instance| self.handle(instance).table_event(position)) {
            Some(event) => Ok(event),
            None => self.rare_event(id, position),
        }
    }

    /// One of an absent PMU, or of sysfs or tracefs.
    #[cold]
    fn rare_event(&self, id: u32, position: usize) -> Result<Event<'_>> {
        let pmu = self.pmu(id).map_err(|error| if error.is_transient() { error } else { Cause::BadIndex.into() })?;
        pmu.event_at(position)?.ok_or_else(|| Cause::BadIndex.into())
    }
}

impl<'a> Pmu<'a> {
    /// Its listed events, aliases included.
    ///
    /// Some are read from the kernel's files, and the walk ends early while those cannot be read.
    pub fn events(self) -> impl Iterator<Item = Event<'a>> {
        std::iter::successors(self.listed_from(0).ok().flatten(), |event| event.next())
    }

    /// How many events [`Self::events`] gives. This is much cheaper than a walk.
    pub fn event_count(self) -> usize {
        let from_kernel = self.instance.kernel_events.as_ref().and_then(|events| events.count(self.set.kernel()).ok());
        self.instance.listed + from_kernel.unwrap_or(0)
    }

    /// The names in its vendor's list, as the vendor writes them, each with its description.
    pub fn vendor_names(self) -> Vec<(String, &'a str)> {
        let mut names = Vec::new();
        for event in self.table_events().filter(|event| event.is_vendors()) {
            names.extend(event.has_vendors_name(None).then(|| (event.name().to_owned(), event.description())));
            let umasks = event.named_umask_rows().iter().filter(|umask| event.has_vendors_name(Some(umask)));
            names.extend(umasks.map(|umask| (event.dotted_name(umask), event.catalog.text(umask.text).as_str())));
        }
        // A name may be both an alias and a umask.
        let mut seen = FxHashSet::default();
        names.retain(|(name, _)| seen.insert(name.clone()));
        names
    }

    /// The events of its tables, unlisted ones too. For a device without a table, or a core without a list, those in sysfs.
    pub(crate) fn table_events(self) -> impl Iterator<Item = Event<'a>> {
        let of_device =
            (0..self.device_events().map_or(0, SysfsEvents::len)).filter_map(move |at| self.device_event(at));
        let end = self.instance.end();
        let listed = self.instance.listed_names().and_then(|names| names.in_table(self.set.kernel()).ok());
        let of_core =
            (end..end + listed.map_or(0, <[_]>::len)).filter_map(move |at| self.event_beyond_tables(at).ok()?);
        (0..end).filter_map(move |position| self.table_event(position)).chain(of_device).chain(of_core)
    }

    /// As [`Self::events`], without the subsystems of tracepoints, which are slow to read.
    pub(crate) fn events_but_tracepoints(self) -> impl Iterator<Item = Event<'a>> {
        let in_sysfs = self.instance.kernel_events.as_ref().and_then(|it| it.in_sysfs(self.set.kernel()).ok());
        let positions = 0..self.instance.end() + in_sysfs.unwrap_or(0);
        positions.filter_map(move |position| self.event_at(position).ok()?).filter(|event| event.row.is_listed())
    }

    fn event_at(self, position: usize) -> Result<Option<Event<'a>>> {
        match self.table_event(position) {
            None if position >= self.instance.end() => self.event_beyond_tables(position),
            in_tables => Ok(in_tables),
        }
    }

    #[inline]
    pub(super) fn table_event(self, position: usize) -> Option<Event<'a>> {
        let row = self.instance.row_at(position).filter(|row| !row.flags().contains(EventFlags::HOLE))?;
        Some(Event { pmu: self, catalog: &self.instance.catalog, row, position })
    }

    #[cold]
    pub(super) fn event_beyond_tables(self, position: usize) -> Result<Option<Event<'a>>> {
        if position == NAMELESS_POSITION && self.is_present() {
            return Ok(Some(self.nameless_event()));
        }
        let Some(events) = &self.instance.kernel_events else { return Ok(None) };
        let found = events.row(self.set.kernel(), self.set.builtin(), position - self.instance.end())?;
        Ok(found.map(|(catalog, row)| Event { pmu: self, catalog, row, position }))
    }

    /// The events of a device that has no table.
    #[inline]
    pub(super) fn device_events(self) -> Option<&'a SysfsEvents> {
        if let KernelEvents::OfDevice(events) = self.instance.kernel_events.as_deref()? { Some(events) } else { None }
    }

    pub(super) fn device_event(self, position: usize) -> Option<Event<'a>> {
        let (catalog, row) = self.device_events()?.row(self.set.kernel(), self.set.builtin(), position).ok()??;
        Some(Event { pmu: self, catalog, row, position })
    }

    /// The event that stands for a configuration with no name. It borrows the row of `perf_raw`'s one event.
    pub(crate) fn nameless_event(self) -> Event<'a> {
        if let (Encoder::PerfRaw, Some(own)) = (self.encoder(), self.table_event(0)) {
            return own;
        }
        let catalog = self.set.builtin();
        let raw = catalog.pmus.iter().find(|pmu| pmu.encoder() == Encoder::PerfRaw).expect("perf_raw is built in");
        Event { pmu: self, catalog, row: &catalog.events_of(raw.table.get())[0], position: NAMELESS_POSITION }
    }

    #[inline]
    fn listed_in_tables_from(self, first: usize) -> Option<usize> {
        let instance = self.instance;
        (first..instance.end()).find(|&position| instance.row_at(position).is_some_and(|row| row.is_listed()))
    }

    #[inline]
    fn listed_from(self, first: usize) -> Result<Option<Event<'a>>> {
        match (self.listed_in_tables_from(first), &self.instance.kernel_events) {
            (Some(position), _) => Ok(self.table_event(position)),
            (None, None) => Ok(None),
            (None, Some(events)) => {
                let start = self.instance.end();
                let mut positions = first.max(start)..start + events.end(self.set.kernel())?;
                positions.find_map(|position| self.event_beyond_tables(position).transpose()).transpose()
            }
        }
    }

    /// The subsystems of tracepoints whose names are wanted, as events of the PMU `perf`.
    pub(crate) fn subsystems(self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Event<'a>>> {
        let subsystems = self.set.kernel().tracefs()?.subsystems().iter().enumerate();
        let wanted = subsystems.filter(|(_, subsystem)| is_wanted(&subsystem.name));
        wanted.filter_map(|(position, _)| self.subsystem_at(position).transpose()).collect()
    }

    /// By its position in tracefs.
    #[cold]
    pub(super) fn subsystem_at(self, position: usize) -> Result<Option<Event<'a>>> {
        let Some(events) = &self.instance.kernel_events else { return Ok(None) };
        self.event_beyond_tables(self.instance.end() + events.in_sysfs(self.set.kernel())? + position)
    }
}

impl Event<'_> {
    /// Whether it stands for a configuration with no name.
    pub(crate) fn is_nameless(self) -> bool {
        self.position == NAMELESS_POSITION
    }

    /// The next listed event of its PMU.
    #[inline]
    pub fn next(self) -> Option<Self> {
        self.pmu.listed_from(self.position + 1).ok()?
    }
}
