//! One PMU of one host: its row, adjusted to the host, and the tables that its events come from.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use libpfm_tables::rows::{EventRow, NONE, PmuRow};
use libpfm_tables::{Catalog, Encoder, LayerModifiers, NameHash, PmuFlags, PmuType, Text, same_name};
use once_cell::race::OnceBox;

use super::kernel_events::KernelEvents;
use super::listed_names::ListedNames;
use crate::attr::{Levels, level_modifiers};
use crate::error::{Fault, Result};
use crate::kernel::{Device, Kernel};

/// The kernel's types are below 2^31.
pub(super) const UNKNOWN_TYPE: u32 = u32::MAX;

/// Which of a PMU's tables to look in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Vocabulary {
    /// What libpfm4 has in this PMU. For a PMU of ours, everything.
    Own,
    Vendor,
}

/// Consecutive events of one table. A PMU's events are a row of segments.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub table: u16,
    /// The position in its table of the first.
    pub first_in_table: u16,
    /// The same among all of the catalogue's events.
    pub first_row: u32,
    /// Their positions in the PMU.
    pub start: u32,
    pub end: u32,
    pub is_vendors: bool,
}

impl Segment {
    /// The position in the PMU of an event of its table, if it holds that.
    #[inline]
    pub fn position_of(&self, in_table: usize) -> Option<usize> {
        let position = self.start as usize + in_table.checked_sub(self.first_in_table.into())?;
        (position < self.end as usize).then_some(position)
    }
}

#[derive(Debug)]
pub(super) struct Instance {
    pub catalog: Arc<Catalog>,
    pub row: PmuRow,
    /// 0 until a PMU of ours is given one.
    pub id: u16,
    pub box_number: u16,
    /// Name and label, each with its NUL, where the catalogue does not have them.
    own_texts: Option<Box<[String; 2]>>,
    name_hash: NameHash,
    pub segments: Vec<Segment>,
    /// How many events of its tables a listing shows.
    pub listed: usize,
    pub kernel_events: Option<Box<KernelEvents>>,
    pub is_present: bool,
    /// A core PMU after the first, which reports the type OS-generic.
    pub is_further_core: bool,
    /// The levels that Linux's driver can leave out of a count. `row.plm` has those that libpfm4 knows of.
    pub driver_levels: Levels,
    /// Whether even libpfm4's form of string gets the driver's levels.
    pub follows_driver: bool,
    /// Bit n hides each event's nth modifier.
    pub hidden_modifiers: u16,
    /// The perf layers' modifiers that its events take: those without the flag `precise`, and those with it.
    pub layer_modifiers: [LayerModifiers; 2],
    /// `perf_event_attr.type` for its events, once that is known.
    pub perf_type: AtomicU32,
    /// The position of the device that one of its names matched.
    pub named_device: Option<usize>,
    /// On Arm: a CPU of this kind of core, and the position of the device whose `cpus` holds it.
    pub cpu: u32,
    device_of_cpu: OnceBox<Option<usize>>,
}

impl Instance {
    /// The PMU of this row, or one box of that family, as yet without events.
    pub fn new(catalog: &Arc<Catalog>, mut row: PmuRow, box_number: u16) -> Self {
        let ids = &catalog.box_ids[row.ids.range()];
        let id = ids.get(usize::from(box_number - row.first_box.get())).map_or(0, |id| id.get());
        if id != 0 {
            let known = &catalog.ids[usize::from(id)];
            (row.name, row.label) = (known.name, known.label);
        }
        let mut instance = Self {
            catalog: catalog.clone(),
            row,
            id,
            box_number,
            own_texts: None,
            name_hash: NameHash::of(catalog.name_bytes(row.name)),
            segments: Vec::new(),
            listed: 0,
            kernel_events: None,
            is_present: true,
            is_further_core: false,
            driver_levels: Levels::empty(),
            follows_driver: false,
            hidden_modifiers: 0,
            layer_modifiers: Default::default(),
            perf_type: AtomicU32::new(UNKNOWN_TYPE),
            named_device: None,
            cpu: 0,
            device_of_cpu: OnceBox::new(),
        };
        instance.set_levels(row.plm, true);
        if id == 0 && catalog.name_bytes(row.name).contains(&b'#') {
            let number = box_number.to_string();
            let [name, label] = [instance.name(), instance.label()].map(|text| text.as_str().replace('#', &number));
            instance.rename(name, label);
        }
        instance
    }

    pub fn rename(&mut self, name: String, label: String) {
        self.name_hash = NameHash::of(name.as_bytes());
        self.own_texts = Some(Box::new([name + "\0", label + "\0"]));
    }

    #[inline]
    pub fn name(&self) -> Text<'_> {
        match &self.own_texts {
            Some(texts) => Text::from_terminated(&texts[0]),
            None => self.catalog.c_name(self.row.name),
        }
    }

    pub fn label(&self) -> Text<'_> {
        match &self.own_texts {
            Some(texts) => Text::from_terminated(&texts[1]),
            None => self.catalog.text(self.row.label),
        }
    }

    #[inline]
    pub fn is_named(&self, name: &[u8], hash: NameHash) -> bool {
        self.name_hash == hash && same_name(self.name().as_bytes(), name)
    }

    /// Whether libpfm4 has this PMU, or other boxes of its family.
    #[inline]
    pub fn is_libpfm4s(&self) -> bool {
        !self.row.ids.is_empty()
    }

    #[inline]
    pub fn is_generic(&self) -> bool {
        self.row.encoder().is_generic()
    }

    #[inline]
    pub fn is_in(&self, vocabulary: Vocabulary, segment: &Segment) -> bool {
        match vocabulary {
            Vocabulary::Own => !segment.is_vendors || !self.is_libpfm4s(),
            Vocabulary::Vendor => segment.is_vendors,
        }
    }

    /// The names that its device may have. In a family's, `#` stands for the number of a box.
    pub fn device_patterns(&self) -> impl Iterator<Item = &str> {
        self.catalog.name(self.row.devices).split(',').filter(|pattern| !pattern.is_empty())
    }

    /// The first of its device's names that exists for the box with this number.
    pub fn find_device<'k>(&self, kernel: &'k Kernel, box_number: u16) -> Option<Device<'k>> {
        self.device_patterns().find_map(|pattern| device_of_box(kernel, pattern, box_number))
    }

    /// The device that has its fixed counter, if the table names one.
    pub fn fixed_device<'k>(&self, kernel: &'k Kernel) -> Option<Device<'k>> {
        let mut patterns = self.catalog.name(self.row.fixed_devices).split(',');
        patterns.find_map(|pattern| device_of_box(kernel, pattern, self.box_number))
    }

    /// The device that counts its events, if it is present.
    #[inline]
    pub fn device<'k>(&self, kernel: &'k Kernel) -> Result<Option<Device<'k>>> {
        let of_cpu = if self.row.encoder() == Encoder::Arm { self.device_of_cpu(kernel)? } else { None };
        Ok(of_cpu
            .or(self.named_device)
            .map(|position| kernel.device_at(position))
            .or_else(|| self.default_device(kernel)))
    }

    /// A core that names no device is counted by `cpu`.
    pub fn default_device<'k>(&self, kernel: &'k Kernel) -> Option<Device<'k>> {
        (self.row.pmu_type() == PmuType::Core && self.row.devices.is_empty()).then(|| kernel.cpu_device())?
    }

    fn device_of_cpu(&self, kernel: &Kernel) -> Result<Option<usize>> {
        let find = || Ok::<_, Fault>(Box::new(kernel.device_of_cpu(self.cpu)?.map(Device::position)));
        self.device_of_cpu.get_or_try_init(find).copied()
    }

    /// The position after the last event of its tables.
    #[inline]
    pub fn end(&self) -> usize {
        self.segments.last().map_or(0, |segment| segment.end as usize)
    }

    #[inline]
    pub fn row_at(&self, position: usize) -> Option<&EventRow> {
        // Most events are in the first, which then costs no search.
        if let Some(first) = self.segments.first().filter(|first| position < first.end as usize) {
            return self.catalog.events.get(first.first_row as usize + position);
        }
        let segment = self.segments.iter().find(|segment| position < segment.end as usize)?;
        self.catalog.events.get(segment.first_row as usize + position - segment.start as usize)
    }

    /// The position of the first event that its tables list. It reads no event's row.
    pub fn first_listed(&self) -> Option<usize> {
        self.segments.iter().find_map(|segment| {
            let table = Some(&self.catalog.tables[usize::from(segment.table)]).filter(|table| table.listed != 0)?;
            segment.position_of(table.first_listed.get().max(segment.first_in_table).into())
        })
    }

    /// Sets the levels that it can filter, which the perf layers' modifiers of the generic events follow.
    pub fn set_levels(&mut self, levels: u8, can_filter: bool) {
        self.row.plm = levels;
        self.driver_levels = Levels::from_bits_retain(levels);
        if self.row.flags().contains(PmuFlags::FILTERS_KERNEL) {
            self.driver_levels |= Levels::USER | Levels::KERNEL;
        }
        if self.row.flags().contains(PmuFlags::FILTERS_HYPERVISOR) {
            self.driver_levels |= Levels::HYPERVISOR;
        }
        let listed = LayerModifiers::from_bits_retain(self.row.layer.get());
        self.layer_modifiers = if self.row.encoder() == Encoder::Perf {
            // PAPI can count on a RISC-V core that cannot filter only if `u` and `k` are accepted.
            let accepted =
                Levels::from_bits_retain(levels) | if can_filter { Levels::empty() } else { Levels::default() };
            [listed - LayerModifiers::H, (listed | LayerModifiers::PRECISE) - level_modifiers(!accepted)]
        } else {
            let has_extended_pebs = self.row.flags().contains(PmuFlags::EXTENDED_PEBS);
            [
                if has_extended_pebs { listed | LayerModifiers::HW_SMPL } else { listed },
                listed | LayerModifiers::PRECISE,
            ]
        };
    }

    /// Appends the events of one of its own tables.
    pub fn add_table(&mut self, table: u16) {
        self.append(table, false);
    }

    /// Appends the events of a `part` row.
    pub fn add_part(&mut self, table: u16) {
        self.append(table, false);
        if self.row.flags().contains(PmuFlags::COUNTER_PER_EVENT) {
            self.row.fixed_counters = (self.listed as u16).into();
        }
    }

    /// Appends the table that the compiler made of the vendor's names.
    pub fn add_vendors_table(&mut self, table: u16) {
        if table != NONE && self.row.flags().contains(PmuFlags::NAMES_FROM_DEVICE) {
            self.kernel_events = Some(Box::new(KernelEvents::Listed(ListedNames::new(&self.catalog, table, self.cpu))));
        } else {
            self.append(table, true);
        }
    }

    /// Its vendor's names, if it has only those that its device lists.
    pub fn listed_names(&self) -> Option<&ListedNames> {
        if let KernelEvents::Listed(names) = self.kernel_events.as_deref()? { Some(names) } else { None }
    }

    fn append(&mut self, table: u16, is_vendors: bool) {
        if table != NONE {
            let row = &self.catalog.tables[usize::from(table)];
            self.listed += usize::from(row.listed.get());
            let (first_row, start) = (row.events.first.get(), self.end() as u32);
            let end = start + row.events.len() as u32;
            self.segments.reserve_exact(1);
            self.segments.push(Segment { table, first_in_table: 0, first_row, start, end, is_vendors });
        }
    }

    /// Leaves out the events of its tables that are not wanted.
    pub fn retain_events(&mut self, is_wanted: impl Fn(&EventRow) -> bool) {
        for whole in std::mem::take(&mut self.segments) {
            let rows = &self.catalog.events[whole.first_row as usize..][..(whole.end - whole.start) as usize];
            let mut at = 0;
            for run in rows.chunk_by(|a, b| is_wanted(a) == is_wanted(b)) {
                let (start, length) = (self.end() as u32, run.len() as u32);
                if is_wanted(&run[0]) {
                    let (first_in_table, first_row) = (whole.first_in_table + at as u16, whole.first_row + at);
                    self.segments.push(Segment { first_in_table, first_row, start, end: start + length, ..whole });
                } else {
                    self.listed -= run.iter().filter(|row| row.is_listed()).count();
                }
                at += length;
            }
        }
    }

    /// Keeps the architectural events and modifiers that CPUID leaf 0xA offers; without it, those of version 3.
    pub fn follow_cpuid(&mut self, leaf: Option<[u32; 4]>) {
        let [eax, unavailable, _, edx] = leaf.unwrap_or([3, 0, 0, 0]);
        let version = eax & 0xff;
        let is_hidden = |name: &str| match name {
            "t" => !matches!(version, 3 | 4),
            "intx" | "intxcp" => !matches!(version, 4 | 5),
            _ => false,
        };
        self.row.counters = ((eax >> 8 & 0xff) as u16).into();
        self.row.fixed_counters = ((edx & 0x3f) as u16).into();
        let Some(whole) = self.segments.pop() else { return };
        let modifiers = self.catalog.modifiers[self.catalog.tables[usize::from(whole.table)].modifiers.range()].iter();
        self.hidden_modifiers =
            modifiers.rev().fold(0, |bits, row| bits << 1 | u16::from(is_hidden(self.catalog.name(row.name))));
        let offered = if version == 0 { 0 } else { (whole.end - whole.start).min(32) };
        for bit in (0..offered).filter(|bit| unavailable >> bit & 1 == 0) {
            let (first_in_table, first_row, start) = (bit as u16, whole.first_row + bit, self.end() as u32);
            self.segments.push(Segment { first_in_table, first_row, start, end: start + 1, ..whole });
        }
        self.listed = self.end();
    }
}

/// Linux leaves the number off a lone box.
fn device_of_box<'k>(kernel: &'k Kernel, pattern: &str, box_number: u16) -> Option<Device<'k>> {
    let Some((before, after)) = pattern.split_once('#') else { return kernel.device_named(pattern) };
    let lone = before.strip_suffix('_').filter(|_| box_number == 0 && after.is_empty());
    kernel.device_named(&format!("{before}{box_number}{after}")).or_else(|| kernel.device_named(lone?))
}
