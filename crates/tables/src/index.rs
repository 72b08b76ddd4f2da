//! One perfect hash from a case-folded event name to every table that has it.

use std::collections::BTreeMap;

use crate::Catalog;
use crate::rows::*;

/// The hash of a name, the same in any letter case and on any machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NameHash(u64);

impl NameHash {
    #[inline]
    pub fn of(name: &[u8]) -> Self {
        const LOWER_CASE: u64 = 0x2020_2020_2020_2020;
        let mix =
            |hash: u64, word: u64| (hash ^ (word | LOWER_CASE)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
        let (words, tail) = name.as_chunks();
        let hash = words.iter().fold(name.len() as u64, |hash, word| mix(hash, u64::from_le_bytes(*word)));
        // The last eight bytes overlap the words before them, which is cheaper than a loop over the tail.
        let last = match name.last_chunk() {
            Some(word) => u64::from_le_bytes(*word),
            None => tail.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        Self(mix(hash, last))
    }

    #[inline]
    pub fn tag(self) -> u16 {
        (self.0 >> 13) as u16
    }

    fn key(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }
}

impl Catalog {
    /// Where events with this hash stand, in table order. The caller compares the name.
    #[inline]
    pub fn places(&self, hash: NameHash) -> &[PlaceRow] {
        let Some(seed) = self.seed.first() else { return &[] };
        let hashes = phf_shared::hash(&hash.key(), &seed.get());
        let displacement = &self.displacements[(hashes.g % self.displacements.len() as u32) as usize];
        let at = phf_shared::displace(hashes.f1, hashes.f2, displacement.first.get(), displacement.second.get());
        let slot = &self.slots[(at % self.slots.len() as u32) as usize];
        if slot.check == hash.0 as u32 { &self.places[slot.places.range()] } else { &[] }
    }

    /// The position of the first event of that name in a table.
    #[inline]
    pub fn position_in(&self, table: u16, name: &[u8], hash: NameHash) -> Option<usize> {
        let here = self.places(hash).iter().filter(|place| place.table == table);
        here.map(|place| usize::from(place.position.get()))
            .find(|&position| self.name_bytes(self.events_of(table)[position].name).eq_ignore_ascii_case(name))
    }

    pub(crate) fn build_index(&mut self) {
        let mut by_hash: BTreeMap<NameHash, Vec<PlaceRow>> = BTreeMap::new();
        for table in 0..self.tables.len() as u16 {
            for (position, event) in (0..).zip(self.events_of(table)) {
                if !event.flags().contains(crate::EventFlags::HOLE) {
                    let place = PlaceRow { table: table.into(), position: u16::into(position) };
                    by_hash.entry(NameHash::of(self.name_bytes(event.name))).or_default().push(place);
                }
            }
        }
        if by_hash.is_empty() {
            return;
        }
        let names: Vec<_> = by_hash.into_iter().collect();
        let keys: Vec<_> = names.iter().map(|(hash, _)| hash.key()).collect();
        let state = phf_generator::generate_hash(&keys);
        self.seed = vec![state.key.into()].into();
        let displacement =
            |&(first, second): &(u32, u32)| DisplacementRow { first: first.into(), second: second.into() };
        self.displacements = state.disps.iter().map(displacement).collect();
        for (hash, places) in state.map.iter().map(|&at| &names[at]) {
            let span = Span { first: (self.places.len() as u32).into(), count: (places.len() as u16).into() };
            self.places.to_mut().extend(places);
            self.slots.to_mut().push(SlotRow { check: (hash.0 as u32).into(), places: span });
        }
    }
}
