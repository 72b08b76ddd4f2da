//! Finds an event of a table by its name, in any letter case.
//!
//! Each table has a small hash table of its own. A host uses a few tables of the hundreds, so its look-ups stay
//! within a few kilobytes, and those of other processors are never paged in.

use zerocopy::little_endian::U64;
use zerocopy::{FromBytes, IntoBytes};

use crate::rows::*;
use crate::{Catalog, EventFlags};

/// The hash of a name, the same in any letter case and on any machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NameHash(u64);

/// A name with its hash, for several look-ups.
#[derive(Clone, Copy, Debug)]
pub struct Name<'t> {
    pub bytes: &'t [u8],
    pub hash: NameHash,
}

impl<'t> Name<'t> {
    #[inline]
    pub fn new(bytes: &'t [u8]) -> Self {
        Self { bytes, hash: NameHash::of(bytes) }
    }
}

const LOWER_CASE: u64 = 0x2020_2020_2020_2020;
const ODD_CONSTANT: u64 = 0x9e37_79b9_7f4a_7c15;
/// The filter has a byte for each slot.
const SLOTS_PER_WORD: usize = size_of::<u64>();

#[inline]
fn mix(hash: u64, word: u64) -> u64 {
    (hash ^ (word | LOWER_CASE)).wrapping_mul(ODD_CONSTANT).rotate_left(29)
}

/// The last eight bytes, or all of them. Overlapping the words before is cheaper than a loop over the tail.
#[inline]
fn last_word(name: &[u8]) -> u64 {
    match (name.last_chunk(), name.first_chunk().zip(name.last_chunk())) {
        (Some(word), _) => u64::from_le_bytes(*word),
        (_, Some((first, last))) => u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last)),
        _ => name.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// A cheaper hash, for telling the umasks of one event apart.
#[inline]
pub fn tag(name: &[u8]) -> u16 {
    (mix(name.len() as u64, last_word(name)) >> 13) as u16
}

/// Compares without regard to case. Most names are written as their table has them, which is quicker to see.
#[inline]
pub fn same_name(known: &[u8], written: &[u8]) -> bool {
    known == written || same_in_any_case(known, written)
}

#[cold]
fn same_in_any_case(known: &[u8], written: &[u8]) -> bool {
    known.eq_ignore_ascii_case(written)
}

impl NameHash {
    #[inline]
    pub fn of(name: &[u8]) -> Self {
        let (mut hash, mut rest) = (name.len() as u64, name);
        while let Some((word, after)) = rest.split_first_chunk().filter(|(_, after)| !after.is_empty()) {
            (hash, rest) = (mix(hash, u64::from_le_bytes(*word)), after);
        }
        // The last product's best bits are its highest, which the rotation has moved. One more brings them back.
        Self(mix(hash, last_word(name)).wrapping_mul(ODD_CONSTANT))
    }

    /// The slot to look in first. The search goes on from there, round the table, until a slot is empty.
    #[inline]
    fn first_slot(self) -> usize {
        (self.0 >> 32) as usize
    }

    /// Four bits of a filter's word, chosen by parts of the hash that nothing else uses.
    #[inline]
    fn filter_bits(self) -> u64 {
        [58, 52, 26, 20].iter().fold(0, |bits, shift| bits | 1 << (self.0 >> shift & 63))
    }

    #[inline]
    fn check(self) -> u16 {
        self.0 as u16
    }
}

/// Where one table's hash table lies in [`Catalog::indexes`].
///
/// It starts with a Bloom filter: a word for every eight slots, in which the names that belong there have set their
/// bits. Nearly all misses end at that, and never page in the slots that follow.
#[derive(Clone, Copy, Debug)]
pub struct Index {
    start: usize,
    /// One less than the number of slots, which is a power of two.
    mask: usize,
    /// Where the table's events start among the catalogue's.
    first_row: usize,
}

impl Catalog {
    /// The index of one of its tables.
    #[inline]
    pub fn table_index(&self, table: u16) -> Index {
        let TableRow { index, slot_bits, events, .. } = self.tables[usize::from(table)];
        Index { start: index.get() as usize, mask: (1 << slot_bits) - 1, first_row: events.range().start }
    }

    /// Whether a table may have a name. It is wrong for fewer than one name in a hundred.
    #[inline]
    fn may_have(&self, Index { start, mask, .. }: Index, hash: NameHash) -> bool {
        let word = self.indexes[start + (hash.first_slot() & mask & !(SLOTS_PER_WORD - 1))..].first_chunk();
        word.is_some_and(|word| hash.filter_bits() & !u64::from_le_bytes(*word) == 0)
    }

    /// The first event of that name in a table, and its position there.
    #[inline(always)]
    pub fn find(&self, index: Index, name: Name) -> Option<(&EventRow, usize)> {
        if !self.may_have(index, name.hash) {
            return None;
        }
        let (Index { start, mask, first_row }, mut at) = (index, name.hash.first_slot());
        let slots = &self.indexes[start + mask + 1..];
        loop {
            let (slot, _) = SlotRow::ref_from_prefix(&slots[(at & mask) * size_of::<SlotRow>()..]).ok()?;
            let position = usize::from(Some(slot.position.get()).filter(|position| *position != NONE)?);
            if slot.check == name.hash.check()
                && let row = &self.events[first_row + position]
                && same_name(self.name_bytes(row.name), name.bytes)
            {
                return Some((row, position));
            }
            at = (at & mask) + 1;
        }
    }

    pub(crate) fn build_indexes(&mut self) {
        let (mut tables, mut indexes) = (self.tables.to_vec(), Vec::new());
        for at in 0..tables.len() {
            let events = tables[at].events;
            // Tables with the same events share their index.
            (tables[at].index, tables[at].slot_bits) = match tables[..at]
                .iter()
                .find(|earlier| earlier.events == events)
            {
                Some(twin) => (twin.index, twin.slot_bits),
                None => ((indexes.len() as u32).into(), self.append_index(&self.events[events.range()], &mut indexes)),
            };
        }
        (self.tables, self.indexes) = (tables.into(), indexes.into());
    }

    /// Returns the logarithm of its number of slots.
    fn append_index(&self, events: &[EventRow], indexes: &mut Vec<u8>) -> u8 {
        const EMPTY: SlotRow = SlotRow { check: U16::ZERO, position: U16::new(NONE) };
        // At most half full, so that a search soon meets an empty slot.
        let count = (2 * events.len()).next_power_of_two().max(SLOTS_PER_WORD);
        let (mut filter, mut slots) = (vec![U64::ZERO; count / SLOTS_PER_WORD], vec![EMPTY; count]);
        for (position, event) in (0..).zip(events).filter(|(_, event)| !event.flags().contains(EventFlags::HOLE)) {
            let hash = NameHash::of(self.name_bytes(event.name));
            let mut at = hash.first_slot() % count;
            filter[at / SLOTS_PER_WORD] |= hash.filter_bits();
            while slots[at] != EMPTY {
                at = (at + 1) % count;
            }
            slots[at] = SlotRow { check: hash.check().into(), position: U16::new(position) };
        }
        indexes.extend(filter.as_bytes().iter().chain(slots.as_bytes()));
        count.ilog2() as u8
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile_table;
    use crate::source::{Event, Table};

    fn table_of(count: usize) -> Box<Catalog> {
        let event = |number| Event { name: format!("EVENT_{number}"), ..Event::default() };
        compile_table(&Table { events: (0..count).map(event).collect(), ..Table::default() }).unwrap()
    }

    #[test]
    fn the_filter_passes_every_name_and_few_others() {
        // A power of two fills the filter most.
        for count in [0, 1, 3, 4, 5, 100, 512, 1024] {
            let catalog = table_of(count);
            let index = catalog.table_index(0);
            let passes = |name: &String| catalog.may_have(index, NameHash::of(name.as_bytes()));
            for number in 0..count {
                let name = format!("event_{number}");
                assert!(passes(&name), "{name} of {count}");
                assert_eq!(catalog.find(index, Name::new(name.as_bytes())), Some((&catalog.events[number], number)));
            }
            let wrong = (count..count + 10_000).map(|number| format!("EVENT_{number}")).filter(passes).count();
            assert!(wrong < 100, "{wrong} of 10,000 other names pass a table of {count}");
        }
    }
}
