//! One perfect hash from a case-folded event name to every table that has it.

use std::collections::BTreeMap;

use crate::Catalog;
use crate::rows::*;
use crate::source::{Origin, TableError};

/// The hash of a name, the same in any letter case and on any machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NameHash(u64);

const LOWER_CASE: u64 = 0x2020_2020_2020_2020;
const ODD_CONSTANT: u64 = 0x9e37_79b9_7f4a_7c15;

#[inline]
fn mix(hash: u64, word: u64) -> u64 {
    (hash ^ (word | LOWER_CASE)).wrapping_mul(ODD_CONSTANT).rotate_left(29)
}

/// The last eight bytes, or all of them. Overlapping the words before is cheaper than a loop over the tail.
#[inline]
fn last_word(name: &[u8]) -> u64 {
    match name.last_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => name.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// A cheaper hash, for telling the umasks of one event apart.
#[inline]
pub fn tag(name: &[u8]) -> u16 {
    (mix(name.len() as u64, last_word(name)) >> 13) as u16
}

/// Compares without regard to case. Most names are written as their table has them, which is quicker to see.
#[inline(always)]
pub fn same_name(known: &[u8], written: &[u8]) -> bool {
    known == written || known.eq_ignore_ascii_case(written)
}

impl NameHash {
    #[inline]
    pub fn of(name: &[u8]) -> Self {
        let words = name.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word));
        Self(mix(words.fold(name.len() as u64, mix), last_word(name)))
    }

    /// A number below `limit`, which is a power of two.
    #[inline]
    pub fn below(self, limit: usize) -> usize {
        (self.0.wrapping_mul(ODD_CONSTANT) >> (64 - limit.ilog2())) as usize
    }

    /// The three numbers that `phf` places a key by. Its own SipHash would take longer than the rest of a look-up.
    #[inline]
    fn spread(self, seed: u64) -> [u32; 3] {
        let first = (self.0 ^ seed).wrapping_mul(ODD_CONSTANT);
        let second = (first ^ first >> 32).wrapping_mul(ODD_CONSTANT);
        [(first >> 32) as u32, (second >> 32) as u32, (second >> 8) as u32]
    }
}

fn reciprocal(divisor: usize) -> u64 {
    (u64::MAX / divisor as u64).wrapping_add(1)
}

/// `number % divisor` by two multiplications (Lemire, Kaser and Kurz, 2019).
#[inline]
fn remainder(number: u32, divisor: usize, reciprocal: u64) -> usize {
    ((u128::from(reciprocal.wrapping_mul(number.into())) * divisor as u128) >> 64) as usize
}

impl Catalog {
    /// Where events with this hash stand, in table order. The caller compares the name.
    #[inline(always)]
    pub fn places(&self, hash: NameHash) -> &[PlaceRow] {
        let [seed, per_bucket, per_slot] = self.hash_keys[..] else { return &[] };
        let [bucket, f1, f2] = hash.spread(seed.get());
        let displacement = &self.displacements[remainder(bucket, self.displacements.len(), per_bucket.get())];
        let at = phf_shared::displace(f1, f2, displacement.first.get().into(), displacement.second.get().into());
        let slot = remainder(at, self.checks.len(), per_slot.get());
        if self.checks[slot] == hash.0 as u16 { &self.places[self.slots[slot].range()] } else { &[] }
    }

    /// The position of the first event of that name in a table.
    #[inline]
    pub fn position_in(&self, table: u16, name: &[u8], hash: NameHash) -> Option<usize> {
        let here = self.places(hash).iter().filter(|place| place.table == table);
        here.map(|place| usize::from(place.position.get()))
            .find(|&position| self.name_bytes(self.events_of(table)[position].name).eq_ignore_ascii_case(name))
    }

    pub(crate) fn build_index(&mut self) -> Result<(), TableError> {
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
            return Ok(());
        }
        // A displacement is below the number of names.
        if by_hash.len() > usize::from(u16::MAX) {
            return Err(Origin::default().error(format_args!("the tables have more than {} event names", u16::MAX)));
        }
        let names: Vec<_> = by_hash.into_iter().collect();
        let state = phf_generator::generate_hash_with_hash_fn(&names, |(hash, _), seed| {
            // `Hashes` has no constructor.
            let mut hashes = phf_shared::hash(&0u8, seed);
            [hashes.g, hashes.f1, hashes.f2] = hash.spread(*seed);
            hashes
        });
        self.hash_keys =
            [state.key, reciprocal(state.disps.len()), reciprocal(names.len())].map(Into::into).to_vec().into();
        let displacement = |&(first, second): &(u32, u32)| DisplacementRow {
            first: (first as u16).into(),
            second: (second as u16).into(),
        };
        self.displacements = state.disps.iter().map(displacement).collect();
        for (hash, places) in state.map.iter().map(|&at| &names[at]) {
            let span = Span { first: (self.places.len() as u32).into(), count: (places.len() as u16).into() };
            self.places.to_mut().extend(places);
            self.slots.to_mut().push(span);
            self.checks.to_mut().push((hash.0 as u16).into());
        }
        Ok(())
    }
}
