//! Finds events by name in the tables of the present PMUs.

use arrayvec::ArrayVec;
use libpfm_tables::rows::{NONE, PlaceRow};
use libpfm_tables::{NameHash, same_name};

use crate::{Event, Pfm, Pmu};

/// Which of a PMU's tables to look in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Vocabulary {
    /// What libpfm4 has, and all that a PMU of ours lists.
    First,
    Vendor,
}

/// No host has one vendor's name on more kinds of PMU.
pub(crate) type Candidates<'a> = ArrayVec<Event<'a>, 16>;

impl<'a> Pmu<'a> {
    #[inline(always)]
    fn event_in(self, place: &PlaceRow, name: &[u8], vocabulary: Vocabulary) -> Option<Event<'a>> {
        let (table, at) = (place.table.get(), usize::from(place.position.get()));
        let part = self.instance.part_with(table, at)?;
        let is_wanted = match vocabulary {
            Vocabulary::First => self.instance.is_read_first(part),
            Vocabulary::Vendor => part.is_extension,
        };
        let catalog = &*self.instance.catalog;
        let row = &catalog.events[part.first_row + at - part.first];
        (is_wanted && same_name(catalog.name_bytes(row.name), name)).then_some(Event {
            pmu: self,
            catalog,
            row,
            position: part.start + at - part.first,
        })
    }

    #[inline(always)]
    pub(crate) fn event_named(self, name: &[u8], hash: NameHash, vocabulary: Vocabulary) -> Option<Event<'a>> {
        // A loop, because `find_map` is not inlined here, and its result would pass through memory.
        for place in self.instance.catalog.places(hash) {
            if let Some(event) = self.event_in(place, name, vocabulary) {
                return Some(event);
            }
        }
        None
    }
}

impl Pfm {
    /// Calls `found` with each event of that name and the rank of its PMU. Of identical boxes, only the first is seen.
    #[inline]
    fn each_named<'a>(
        &'a self,
        name: &[u8],
        hash: NameHash,
        vocabulary: Vocabulary,
        mut found: impl FnMut(u16, Event<'a>),
    ) {
        for (catalog, first_users) in self.catalogs.iter().zip(&self.first_users) {
            for place in catalog.places(hash) {
                let rank = first_users[usize::from(place.table.get())];
                if let Some(instance) = self.present.get(usize::from(rank))
                    && let Some(event) = self.view(instance).event_in(place, name, vocabulary)
                {
                    found(rank, event);
                }
            }
        }
    }

    /// The first event of that name in search order, if it is where it nearly always is: in the first PMU that has a
    /// built-in table with the name.
    #[inline(always)]
    pub(crate) fn first_named_at_once(&self, name: &[u8], hash: NameHash) -> Option<Event<'_>> {
        let [first_users] = &self.first_users[..] else { return None };
        let places = self.builtin.places(hash);
        let rank_of = |place: &PlaceRow| first_users[usize::from(place.table.get())];
        let place = match self.ranks_follow_tables {
            true => places.iter().find(|place| rank_of(place) != NONE),
            false => places.iter().min_by_key(|place| rank_of(place)),
        }?;
        self.view(self.present.get(usize::from(rank_of(place)))?).event_in(place, name, Vocabulary::First)
    }

    /// The first event of that name in search order.
    #[inline(always)]
    pub(crate) fn first_named(&self, name: &[u8], hash: NameHash) -> Option<Event<'_>> {
        self.first_named_at_once(name, hash).or_else(|| self.first_of_all_named(name, hash))
    }

    #[inline(never)]
    fn first_of_all_named(&self, name: &[u8], hash: NameHash) -> Option<Event<'_>> {
        let mut best: Option<(u16, Event)> = None;
        self.each_named(name, hash, Vocabulary::First, |rank, event| {
            if best.is_none_or(|(best_rank, best)| (rank, event.position) < (best_rank, best.position)) {
                best = Some((rank, event));
            }
        });
        best.map(|(_, event)| event)
    }

    /// Every vendor's event of that name.
    #[inline]
    pub(crate) fn vendors_named<'a>(
        &'a self,
        pmu: Option<Pmu<'a>>,
        name: &[u8],
        hash: NameHash,
        events: &mut Candidates<'a>,
    ) {
        match pmu {
            Some(pmu) => events.extend(pmu.event_named(name, hash, Vocabulary::Vendor)),
            None => self.each_named(name, hash, Vocabulary::Vendor, |_, event| _ = events.try_push(event)),
        }
    }
}
