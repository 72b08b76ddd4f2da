//! The events that the kernel names and no table does: those of a device's `events/` folder, and tracepoints.
//!
//! They follow a PMU's tables. Their names and their number cost little. Rows with descriptions take the table
//! compiler, so they are built only when one of the events is asked for.

use std::sync::Arc;

use libpfm_tables::layout::Words;
use libpfm_tables::rows::EventRow;
use libpfm_tables::source::{self, Detail, Table, Umask};
use libpfm_tables::{Catalog, Glossary, UmaskFlags, compile_table};
use once_cell::race::OnceBox;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::listed_names::ListedNames;
use crate::attr::{TYPE_RAW, TYPE_TRACEPOINT};
use crate::error::{Cause, Fault, Result};
use crate::kernel::{Device, DeviceEvent, Kernel, is_nameable};
use crate::memory::require_room;

/// About twice what is needed.
const BYTES_TO_COMPILE_A_ROW: usize = 2048;

/// Names and descriptions, in one string so that they need no relocation.
const TOP_DOWN: &str = "\
slots Issue slots that the core had, the whole of which the top-down events are shares
topdown-retiring Issue slots that went to operations which retired
topdown-bad-spec Issue slots that were lost to wrong speculation
topdown-fe-bound Issue slots for which the front end had no operation ready
topdown-be-bound Issue slots that the back end could not accept";

#[derive(Debug)]
pub(super) enum KernelEvents {
    /// Those of a device that no table serves.
    OfDevice(Arc<SysfsEvents>),
    /// Those of a core without a published list, which have rows in its architecture's.
    Listed(ListedNames),
    /// Those of the PMU `perf`: the top-down events, and then an event for each subsystem of tracepoints.
    OfPerf { top_down: OnceBox<SysfsEvents>, subsystems: OnceBox<Vec<OnceBox<SubsystemRows>>> },
}

#[derive(Debug)]
pub(super) struct SubsystemRows {
    catalog: Catalog,
    /// The positions of its tracepoints, sorted by their names in small letters.
    by_name: OnceBox<Vec<usize>>,
}

#[derive(Debug, Default)]
pub(super) struct SysfsEvents {
    events: Vec<source::Event>,
    /// The position of their device, if its files are read only when the rows are built. Until then, the codes are 0.
    unread_device: Option<usize>,
    rows: OnceBox<Catalog>,
}

impl KernelEvents {
    pub fn of_perf() -> Self {
        Self::OfPerf { top_down: OnceBox::new(), subsystems: OnceBox::new() }
    }

    /// How many events stand before the subsystems.
    pub fn in_sysfs(&self, kernel: &Kernel) -> Result<usize> {
        Ok(match self {
            Self::OfDevice(events) => events.len(),
            Self::Listed(names) => names.in_table(kernel)?.len(),
            Self::OfPerf { top_down, .. } => top_down_in(top_down, kernel)?.len(),
        })
    }

    /// The position of `slots` or a `topdown-*` event.
    pub fn position_of_top_down(&self, kernel: &Kernel, name: &[u8]) -> Result<Option<usize>> {
        let Self::OfPerf { top_down, .. } = self else { return Ok(None) };
        Ok(top_down_in(top_down, kernel)?.position_of(name))
    }

    /// How many events a listing shows.
    pub fn count(&self, kernel: &Kernel) -> Result<usize> {
        let subsystems =
            if let Self::OfPerf { .. } = self { kernel.tracefs()?.count_usable(kernel.host())? } else { 0 };
        Ok(self.in_sysfs(kernel)? + subsystems)
    }

    /// The position after the last event. A subsystem without tracepoints leaves a gap before that.
    pub fn end(&self, kernel: &Kernel) -> Result<usize> {
        let subsystems = if let Self::OfPerf { .. } = self { kernel.tracefs()?.subsystems().len() } else { 0 };
        Ok(self.in_sysfs(kernel)? + subsystems)
    }

    /// The row of the event at this position, and the catalogue that holds it.
    pub fn row(&self, kernel: &Kernel, builtin: &Catalog, position: usize) -> Result<Option<(&Catalog, &EventRow)>> {
        let (top_down, subsystems) = match self {
            Self::OfDevice(events) => return events.row(kernel, builtin, position),
            Self::Listed(names) => return names.row(kernel, position),
            Self::OfPerf { top_down, subsystems } => (top_down_in(top_down, kernel)?, subsystems),
        };
        let Some(at) = position.checked_sub(top_down.len()) else { return top_down.row(kernel, builtin, position) };
        let tracefs = kernel.tracefs()?;
        let Some(subsystem) = tracefs.subsystems().get(at) else { return Ok(None) };
        let all = subsystems.get_or_init(|| Box::new(tracefs.subsystems().iter().map(|_| OnceBox::new()).collect()));
        let SubsystemRows { catalog, .. } = all[at].get_or_try_init(|| {
            require_room(0)?;
            let tracepoints = tracefs.tracepoints(kernel.host(), subsystem)?;
            require_room(tracepoints.len() * BYTES_TO_COMPILE_A_ROW)?;
            let catalog = *compile_events(Vec::from_iter(subsystem_event(&subsystem.name, tracepoints)));
            Ok::<_, Fault>(Box::new(SubsystemRows { catalog, by_name: OnceBox::new() }))
        })?;
        Ok(catalog.events_of(0).first().map(|row| (catalog, row)))
    }

    /// The subsystem at this position, if [`Self::row`] has given it.
    pub fn subsystem_rows(&self, position: usize) -> Option<&SubsystemRows> {
        let Self::OfPerf { top_down, subsystems } = self else { return None };
        subsystems.get()?.get(position.checked_sub(top_down.get()?.len())?)?.get()
    }
}

impl SubsystemRows {
    /// The position of the tracepoint with this name, in any letter case.
    pub fn position_of(&self, name: &[u8]) -> Option<usize> {
        let umasks = &self.catalog.umasks;
        let name_at = |position: usize| self.catalog.name_bytes(umasks[position].name);
        let by_name = self.by_name.get_or_init(|| {
            let mut positions = Vec::from_iter(0..umasks.len());
            positions.sort_by_cached_key(|&position| name_at(position).to_ascii_lowercase());
            Box::new(positions)
        });
        let is_before = |own: &[u8]| own.iter().map(u8::to_ascii_lowercase).lt(name.iter().map(u8::to_ascii_lowercase));
        let first = *by_name.get(by_name.partition_point(|&position| is_before(name_at(position))))?;
        name_at(first).eq_ignore_ascii_case(name).then_some(first)
    }
}

impl SysfsEvents {
    /// All of a device's events that need no parameter and can be named.
    pub fn of(device: Device) -> Result<Self> {
        let mut events: Vec<source::Event> = Vec::new();
        let mut seen = FxHashSet::with_capacity_and_hasher(device.events()?.count(), FxBuildHasher);
        let unread_device = device.has_only_plain_events().then(|| device.position());
        for event in device.events()?.filter(|event| is_nameable(event.name())) {
            let words = if unread_device.is_some() { Some(Words::default()) } else { event.words()? };
            if let Some([code, extra @ ..]) = words
                && seen.insert(event.name().to_ascii_lowercase())
            {
                let detail = Detail { extra, ..Detail::default() };
                events.push(source::Event { name: event.name().to_owned(), code, detail, ..Default::default() });
            }
        }
        Ok(Self { events, unread_device, rows: OnceBox::new() })
    }

    fn top_down(kernel: &Kernel) -> Result<Self> {
        let mut events = Vec::new();
        let Some(device) = kernel.cpu_device().or_else(|| kernel.device_named("cpu_core")) else {
            return Ok(Self::default());
        };
        for (name, text) in TOP_DOWN.lines().filter_map(|line| line.split_once(' ')) {
            let Some(event) = device.event(name.as_bytes())? else { continue };
            let Some([code, ..]) = event.words()? else { continue };
            let (name, text) = (name.to_owned(), Some(text.to_owned()));
            let detail = Detail { number: TYPE_RAW, ..Detail::default() };
            events.push(source::Event { name, code, detail, text, ..Default::default() });
        }
        Ok(Self { events, ..Self::default() })
    }

    pub fn len(&self) -> usize {
        self.events.len()
    }

    /// The most words of `perf_event_attr` that one of them fills.
    pub fn most_words(&self) -> Option<usize> {
        let words =
            |event: &source::Event| event.detail.extra.iter().rposition(|word| *word != 0).map_or(1, |at| at + 2);
        self.events.iter().map(words).max()
    }

    pub fn position_of(&self, name: &[u8]) -> Option<usize> {
        self.events.iter().position(|event| event.name.as_bytes().eq_ignore_ascii_case(name))
    }

    pub fn row(&self, kernel: &Kernel, builtin: &Catalog, position: usize) -> Result<Option<(&Catalog, &EventRow)>> {
        if position >= self.len() {
            return Ok(None);
        }
        let catalog = self.rows.get_or_try_init(|| self.completed(kernel, builtin).map(compile_events))?;
        Ok(catalog.events_of(0).get(position).map(|row| (catalog, row)))
    }

    /// Its events, each with its configuration and a description: its own, or else its name spelled out.
    fn completed(&self, kernel: &Kernel, builtin: &Catalog) -> Result<Vec<source::Event>> {
        let (mut events, mut glossary) = (self.events.clone(), None);
        if let Some(device) = self.unread_device.map(|position| kernel.device_at(position)) {
            for event in &mut events {
                let words = device.event(event.name.as_bytes())?.map_or(Ok(None), DeviceEvent::words)?;
                let [code, extra @ ..] = words.ok_or(Cause::UnknownDevice)?;
                (event.code, event.detail.extra) = (code, extra);
            }
        }
        for event in events.iter_mut().filter(|event| event.text.is_none()) {
            event.text = Some(glossary.get_or_insert_with(|| Glossary::of(builtin)).event(&event.name));
        }
        Ok(events)
    }
}

fn top_down_in<'a>(known: &'a OnceBox<SysfsEvents>, kernel: &Kernel) -> Result<&'a SysfsEvents> {
    known.get_or_try_init(|| SysfsEvents::top_down(kernel).map(Box::new))
}

/// Whether the PMU `perf` may have a top-down event of this name. It spares other names a look at sysfs.
#[inline]
pub(super) fn is_top_down_name(name: &[u8]) -> bool {
    name.eq_ignore_ascii_case(b"slots")
        || name.first_chunk::<8>().is_some_and(|start| start.eq_ignore_ascii_case(b"topdown-"))
}

/// As in libpfm4, a subsystem is an event and its tracepoints are the umasks.
fn subsystem_event(subsystem: &str, tracepoints: &[(String, u64)]) -> Option<source::Event> {
    let umask = |(name, id): &(String, u64)| Umask {
        name: name.clone(),
        code: *id,
        flags: UmaskFlags::ALONE,
        text: Some(format!("Times that the kernel passed the tracepoint {subsystem}:{name}")),
        ..Umask::default()
    };
    (!tracepoints.is_empty()).then(|| source::Event {
        name: subsystem.to_owned(),
        umasks: tracepoints.iter().map(umask).collect(),
        detail: Detail { number: TYPE_TRACEPOINT, ..Detail::default() },
        text: Some(format!("The kernel's tracepoints of the subsystem {subsystem}")),
        ..Default::default()
    })
}

/// A catalogue that has these events as its table 0. It is empty if they are more than a table can hold.
fn compile_events(events: Vec<source::Event>) -> Box<Catalog> {
    compile_table(&Table { events, ..Table::default() }).unwrap_or_default()
}
