//! One PMU of one host: its row, adjusted to the host, and the tables that its events come from.

use std::ops::Range;
use std::sync::Arc;

use libpfm_tables::rows::{EventRow, NONE, PmuRow};
use libpfm_tables::{Catalog, Encoder, NameHash, PmuFlags, Text, same_name};
use once_cell::race::OnceBox;

/// Consecutive events of a table, and where they stand in the PMU.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub table: u16,
    pub first: usize,
    /// Where that first event stands among all of the catalogue's.
    pub first_row: usize,
    pub count: usize,
    pub start: usize,
    /// Holds a vendor's names.
    pub is_extension: bool,
}

#[derive(Debug)]
pub(crate) struct Instance {
    pub catalog: Arc<Catalog>,
    pub row: PmuRow,
    /// 0 until a PMU of ours is given one.
    pub id: u16,
    pub box_number: u16,
    /// Name and label, each with its NUL, where the catalogue does not have them.
    own_texts: Option<Box<[String; 2]>>,
    pub name_hash: NameHash,
    pub parts: Vec<Part>,
    /// The first part's rows in the catalogue. Most events are there, and this spares them a look at `parts`.
    first_rows: Range<usize>,
    pub listed: usize,
    pub is_present: bool,
    /// A core PMU after the first, which reports the type OS-generic.
    pub is_further_core: bool,
    /// Bit n hides each event's nth modifier.
    pub hidden_modifiers: u16,
    /// The device that one of its names matched.
    pub device: Option<usize>,
    /// On Arm: a CPU of this kind of core, and the device whose `cpus` holds it.
    pub cpu: u32,
    pub device_by_cpu: OnceBox<Option<usize>>,
}

impl Instance {
    /// The PMU at `at` of the catalogue, or one box of that family, with its default table.
    pub fn new(catalog: Arc<Catalog>, at: usize, box_number: Option<u16>) -> Self {
        let mut row = catalog.pmus[at];
        let box_number = box_number.unwrap_or(row.first_box.get());
        let ids = &catalog.box_ids[row.ids.range()];
        let id = ids.get(usize::from(box_number - row.first_box.get())).map_or(0, |id| id.get());
        if id != 0 {
            let known = &catalog.ids[usize::from(id)];
            (row.name, row.label) = (known.name, known.label);
        }
        let mut instance = Self {
            name_hash: NameHash::of(catalog.name_bytes(row.name)),
            catalog,
            row,
            id,
            box_number,
            own_texts: None,
            parts: Vec::new(),
            first_rows: 0..0,
            listed: 0,
            is_present: true,
            is_further_core: false,
            hidden_modifiers: 0,
            device: None,
            cpu: 0,
            device_by_cpu: OnceBox::new(),
        };
        if instance.name().as_str().contains('#') {
            let number = box_number.to_string();
            let [name, label] = [instance.name(), instance.label()].map(|text| text.as_str().replace('#', &number));
            instance.rename(&name, &label);
        }
        instance.set_table(row.table.get());
        instance
    }

    pub fn rename(&mut self, name: &str, label: &str) {
        self.name_hash = NameHash::of(name.as_bytes());
        self.own_texts = Some(Box::new([[name, "\0"].concat(), [label, "\0"].concat()]));
    }

    #[inline]
    pub fn name(&self) -> Text<'_> {
        self.own_texts
            .as_ref()
            .map_or_else(|| self.catalog.c_name(self.row.name), |texts| Text::from_terminated(&texts[0]))
    }

    #[inline(always)]
    pub fn name_bytes(&self) -> &[u8] {
        match &self.own_texts {
            None => self.catalog.name_bytes(self.row.name),
            Some(_) => self.name().as_str().as_bytes(),
        }
    }

    pub fn label(&self) -> Text<'_> {
        self.own_texts
            .as_ref()
            .map_or_else(|| self.catalog.text(self.row.label), |texts| Text::from_terminated(&texts[1]))
    }

    #[inline]
    pub fn is_named(&self, name: &[u8], hash: NameHash) -> bool {
        self.name_hash == hash && same_name(self.name_bytes(), name)
    }

    /// Whether libpfm4 has this PMU, or other boxes of its family.
    #[inline]
    pub fn is_libpfm4s(&self) -> bool {
        !self.row.ids.is_empty()
    }

    pub fn is_generic(&self) -> bool {
        matches!(self.row.encoder(), Encoder::Perf | Encoder::PerfRaw)
    }

    pub fn device_patterns(&self) -> impl Iterator<Item = &str> {
        self.catalog.name(self.row.devices).split(',').filter(|pattern| !pattern.is_empty())
    }

    /// Whether the first reading of a string sees this part: libpfm4's events, and all that a PMU of ours has.
    #[inline]
    pub fn is_read_first(&self, part: &Part) -> bool {
        !part.is_extension || !self.is_libpfm4s()
    }

    /// The position after the last event of its tables.
    #[inline]
    pub fn end(&self) -> usize {
        self.parts.last().map_or(0, |part| part.start + part.count)
    }

    #[inline(always)]
    pub fn row_at(&self, position: usize) -> Option<&EventRow> {
        if position < self.first_rows.len() {
            return self.catalog.events.get(self.first_rows.start + position);
        }
        let part = self.parts.iter().find(|part| position < part.start + part.count)?;
        self.catalog.events.get(part.first_row + position - part.start)
    }

    /// The part that holds the event at `at` of a table.
    #[inline]
    pub fn part_with(&self, table: u16, at: usize) -> Option<&Part> {
        self.parts.iter().find(|part| part.table == table && (part.first..part.first + part.count).contains(&at))
    }

    pub fn set_table(&mut self, table: u16) {
        self.parts.clear();
        self.listed = 0;
        self.append(table, false);
        self.first_rows = self.parts.first().map_or(0..0, |part| part.first_row..part.first_row + part.count);
    }

    pub fn append_part(&mut self, table: u16) {
        self.append(table, false);
        if self.row.flags().contains(PmuFlags::COUNTER_PER_EVENT) {
            self.row.fixed_counters = (self.listed as u16).into();
        }
    }

    pub fn extend(&mut self, table: u16) {
        self.append(table, true);
    }

    fn append(&mut self, table: u16, is_extension: bool) {
        if table != NONE {
            let row = &self.catalog.tables[usize::from(table)];
            self.listed += usize::from(row.listed.get());
            self.parts.push(Part {
                table,
                first: 0,
                first_row: row.events.range().start,
                count: row.events.len(),
                start: self.end(),
                is_extension,
            });
        }
    }

    /// Keeps the architectural events and modifiers that CPUID leaf 0xA offers; without it, those of version 3.
    pub fn follow_cpuid(&mut self, leaf: Option<[u32; 4]>) {
        let [eax, unavailable, _, edx] = leaf.unwrap_or([3, 0, 0, 0]);
        let is_hidden = |name: &str| match name {
            "t" => !matches!(eax & 0xff, 3 | 4),
            "intx" | "intxcp" => !matches!(eax & 0xff, 4 | 5),
            _ => false,
        };
        self.row.counters = ((eax >> 8 & 0xff) as u16).into();
        self.row.fixed_counters = ((edx & 0x3f) as u16).into();
        let Some(whole) = self.parts.pop() else { return };
        self.first_rows = 0..0;
        let modifiers = self.catalog.modifiers[self.catalog.tables[usize::from(whole.table)].modifiers.range()].iter();
        self.hidden_modifiers =
            modifiers.rev().fold(0, |bits, row| bits << 1 | u16::from(is_hidden(self.catalog.name(row.name))));
        let offered = if eax & 0xff == 0 { 0 } else { whole.count.min(32) };
        for first in (0..offered).filter(|bit| unavailable >> bit & 1 == 0) {
            self.parts.push(Part { first, first_row: whole.first_row + first, count: 1, start: self.end(), ..whole });
        }
        self.listed = self.end();
    }
}
