//! The rows of a compiled catalogue. They hold little-endian offsets and no pointers, so the same bytes
//! serve every target and loading them costs nothing.

use std::ops::Range;

use zerocopy::little_endian::U64;
pub use zerocopy::little_endian::{U16, U32};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::layout::Format;
use crate::vocabulary::*;

macro_rules! rows {
    ($($item:item)+) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
        #[repr(C)]
        $item
    )+};
}

/// Stands for "no table" and "no PMU" in a 16-bit reference.
pub const NONE: u16 = u16::MAX;

rows! {
    /// Consecutive rows of a section, or the bytes of a string without its NUL.
    pub struct Span {
        pub first: U32,
        pub count: U16,
    }

    /// Bits of one of an encoding's registers. A width of 0 means no field.
    pub struct Field {
        pub word: u8,
        pub shift: u8,
        pub width: u8,
    }

    pub struct PmuRow {
        pub name: Span,
        pub label: Span,
        pub devices: Span,
        /// Where the events of the fixed counter go, if that is another device.
        pub fixed_devices: Span,
        pub ids: Span,
        pub rules: Span,
        pub first_box: U16,
        pub order: U16,
        pub arches: U16,
        pub table: U16,
        pub flags: U32,
        pub layer: U16,
        pub counters: U16,
        pub fixed_counters: U16,
        pub pmu_type: u8,
        pub encoder: u8,
        pub without_device: u8,
        pub plm: u8,
        pub max_codes: u8,
        pub offcore_bits: u8,
        /// Whether one of its rules has another table than `table`.
        pub has_variants: u8,
    }

    /// Places in `driver_text`. Each part ends where the next starts.
    pub struct DriverRow {
        pub name: U32,
        /// The patterns of the devices that it may serve, each on a line.
        pub devices: U32,
        /// Its section.
        pub text: U32,
        pub end: U32,
    }

    /// What one of libpfm4's ids stands for.
    pub struct IdRow {
        pub name: Span,
        pub label: Span,
        pub pmu: U16,
        pub box_number: U16,
    }

    pub struct RuleRow {
        pub conditions: Span,
        pub devices: Span,
        pub table: U16,
        /// The table that was made of the rule's vendor names.
        pub extension: U16,
        pub is_part: u8,
        pub needs_device: u8,
        pub no_filter: u8,
        pub counters: u8,
    }

    pub struct ConditionRow {
        /// A pattern for a text, ranges for a number.
        pub accepted: Span,
        pub fact: u8,
    }

    pub struct RangeRow {
        pub low: U16,
        pub high: U16,
    }

    pub struct TableRow {
        pub name: Span,
        pub variant: Span,
        pub events: Span,
        pub modifiers: Span,
        /// How many of the events a listing shows.
        pub listed: U16,
        /// The position of the first of them.
        pub first_listed: U16,
        /// Where its hash table starts, which has `1 << slot_bits` slots.
        pub index: U32,
        pub slot_bits: u8,
    }

    pub struct EventRow {
        pub name: Span,
        pub text: Span,
        pub umasks: Span,
        pub modifiers: Span,
        /// The positions of its default umasks.
        pub defaults: Span,
        pub code: U64,
        pub detail: U32,
        pub flags: U16,
        /// The umasks that can be named. One more may follow, for a vendor's bare event name.
        pub named_umasks: U16,
        /// Bit n is set when its nth modifier is listed: in the raw layer, and in the perf layers.
        pub listed_modifiers: [U16; 2],
        /// Bit n is set when a umask belongs to group n.
        pub groups: u8,
    }

    pub struct UmaskRow {
        /// The name's [`tag`](crate::tag), to reject most rows without reading their names.
        pub tag: U16,
        pub name: Span,
        pub text: Span,
        pub code: U64,
        pub detail: U32,
        pub flags: U16,
        /// Bit n is set when the vendor writes the name's nth underscore as a dot.
        pub dots: U16,
        pub group: u8,
    }

    /// Row 0 is the empty detail that most events and umasks share.
    pub struct DetailRow {
        pub alias: Span,
        pub extra: [U64; 3],
        pub number: U32,
        /// Bit n is the event's nth modifier.
        pub locks: U16,
        pub requires: U16,
        /// One more than the event number that replaces the event's own, or 0.
        pub select: U16,
        /// Bit n is group n.
        pub needs_groups: u8,
    }

    pub struct ModifierRow {
        /// The name's [`tag`](crate::tag).
        pub tag: U16,
        pub name: Span,
        pub key: Span,
        pub text: Span,
        pub field: Field,
        pub sets: Field,
        pub shown: Field,
        pub min: U32,
        pub max: U32,
        pub code: u8,
        pub flags: u8,
        pub level: u8,
    }

    /// The general counters that a vendor's list allows an event, as a mask.
    pub struct CounterListRow {
        /// The table that was made of the list.
        pub table: U16,
        pub selector: U64,
        pub general: U64,
    }

    pub struct GlossaryRow {
        pub word: Span,
        pub meaning: Span,
    }

    /// A slot of a table's hash table. An empty one has the position [`NONE`].
    pub struct SlotRow {
        /// 16 bits of the name's hash, to reject most names without reading them.
        pub check: U16,
        pub position: U16,
    }
}

impl Span {
    #[inline]
    pub fn range(self) -> Range<usize> {
        let first = self.first.get() as usize;
        first..first + self.len()
    }

    #[inline]
    pub fn len(self) -> usize {
        self.count.get().into()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.count == 0
    }
}

impl Field {
    #[inline]
    fn mask(self) -> u64 {
        ((1 << self.width) - 1) << self.shift
    }

    pub fn format(self) -> Format {
        Format { word: self.word.into(), bits: self.mask() }
    }

    #[inline]
    pub fn read(self, words: &[u64; 4]) -> u64 {
        words[usize::from(self.word & 3)] >> self.shift & ((1 << self.width) - 1)
    }

    /// Overwrites the field with as much of `value` as fits.
    #[inline]
    pub fn write(self, words: &mut [u64; 4], value: u64) {
        let word = &mut words[usize::from(self.word & 3)];
        *word = *word & !self.mask() | value << self.shift & self.mask();
    }
}

impl PmuRow {
    #[inline]
    pub fn flags(&self) -> PmuFlags {
        PmuFlags::from_bits_retain(self.flags.get())
    }

    #[inline]
    pub fn encoder(&self) -> Encoder {
        Encoder::from_byte(self.encoder)
    }

    #[inline]
    pub fn pmu_type(&self) -> PmuType {
        PmuType::from_byte(self.pmu_type)
    }

    #[inline]
    pub fn runs_on(&self, arch: Arch) -> bool {
        self.arches.get() & arch.bit() != 0
    }
}

impl EventRow {
    #[inline]
    pub fn flags(&self) -> EventFlags {
        EventFlags::from_bits_retain(self.flags.get())
    }

    #[inline]
    pub fn is_listed(&self) -> bool {
        !self.flags().intersects(EventFlags::UNLISTED | EventFlags::HOLE)
    }
}

impl UmaskRow {
    #[inline]
    pub fn flags(&self) -> UmaskFlags {
        UmaskFlags::from_bits_retain(self.flags.get())
    }
}

impl DetailRow {
    #[inline]
    pub fn select(&self) -> Option<u64> {
        (self.select != 0).then(|| u64::from(self.select.get() - 1))
    }
}

impl ModifierRow {
    #[inline]
    pub fn flags(&self) -> ModifierFlags {
        ModifierFlags::from_bits_retain(self.flags)
    }
}
