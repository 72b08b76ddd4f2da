//! Whether events fit a PMU at the same time, and on which counters.

use libpfm_tables::CounterSet;
use libpfm_tables::driver::Order;

/// More combinations of substitutes than any real PMU's group has.
const MOST_TRIES: usize = 4096;

/// What an event takes while it counts.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Needs<'a> {
    /// One of these. Empty if it takes none.
    pub counters: CounterSet,
    /// It takes the counter after its own too.
    pub is_paired: bool,
    /// How many general counters may be in use while it counts, if not all.
    pub most_general: Option<usize>,
    pub shares: Vec<Share<'a>>,
    /// It takes one member of each.
    pub pools: Vec<Pool<'a>>,
    pub provides: Vec<&'a str>,
    /// What it or an earlier event must provide, each with the reason.
    pub requires: Vec<(&'a str, &'a str)>,
    /// Why the driver cannot always count the event in this way.
    pub caveat: Option<&'a str>,
}

/// Interchangeable things beside the PMU's counters, such as the firmware's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pool<'a> {
    pub name: &'a str,
    pub size: usize,
    /// There may be more.
    pub is_least: bool,
}

/// A value in one of some registers. Events with the same value use the same register.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Share<'a> {
    pub name: &'a str,
    pub value: u64,
    pub registers: CounterSet,
}

/// How a driver looks for counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Search {
    /// It finds a place for all, if there is one.
    Full,
    /// Each event takes the first counter that is free, and stays there.
    InOrder(Order),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Misfit<'a> {
    /// `needed` counters are asked of a smaller set.
    Counters { needed: usize, among: CounterSet },
    /// More general counters than one of the events allows beside it.
    Halved { most: usize },
    /// They would fit in another order.
    Order,
    /// More values than the registers of this name can hold.
    Shared { name: &'a str, values: usize },
    /// More events than the pool has members.
    Exhausted { pool: Pool<'a>, needed: usize },
    /// Nothing provides what an event requires.
    Unmet { reason: &'a str },
}

/// A counter for each event, of which each may be counted in any of several ways. The misfit is that of their
/// first, or of the fewest events that crowd some counters.
pub(super) fn place<'a>(events: &[&[Needs<'a>]], search: Search) -> Result<Vec<CounterSet>, Misfit<'a>> {
    let combinations = events.iter().fold(1, |count: usize, ways| count.saturating_mul(ways.len()));
    let attempt = |mut number: usize| {
        let choose = |ways: &&'_ [Needs<'a>]| {
            let way = ways[number % ways.len()].clone();
            number /= ways.len();
            way
        };
        place_as(&events.iter().map(choose).collect::<Vec<_>>(), search)
    };
    let crowd = |misfit: &Misfit| if let Misfit::Counters { needed, .. } = misfit { *needed } else { 0 };
    (1..combinations.min(MOST_TRIES)).fold(attempt(0), |best, number| {
        best.or_else(|misfit| {
            attempt(number).map_err(|other| if (1..crowd(&misfit)).contains(&crowd(&other)) { other } else { misfit })
        })
    })
}

fn place_as<'a>(events: &[Needs<'a>], search: Search) -> Result<Vec<CounterSet>, Misfit<'a>> {
    let placed = on_counters(events, search).map_err(|misfit| {
        match search {
            Search::Full => misfit,
            // The full search tells better which counters are too few.
            Search::InOrder(_) => on_counters(events, Search::Full).err().unwrap_or(Misfit::Order),
        }
    })?;
    let general = placed.iter().filter(|counter| counter.general() != 0).count();
    if let Some(most) = events.iter().filter_map(|needs| needs.most_general).find(|most| general > *most) {
        return Err(Misfit::Halved { most });
    }
    let mut shares: Vec<_> = events.iter().flat_map(|needs| &needs.shares).collect();
    shares.sort_by_key(|share| (share.name, share.value));
    shares.dedup_by_key(|share| (share.name, share.value));
    for pool in shares.chunk_by(|a, b| a.name == b.name) {
        let registers: Vec<_> = pool.iter().map(|share| share.registers).collect();
        matching(&registers).map_err(|_| Misfit::Shared { name: pool[0].name, values: pool.len() })?;
    }
    for (at, needs) in events.iter().enumerate() {
        for &pool in &needs.pools {
            let needed = events.iter().filter(|other| other.pools.iter().any(|it| it.name == pool.name)).count();
            if needed > pool.size {
                return Err(Misfit::Exhausted { pool, needed });
            }
        }
        // Linux judges the group anew as each member is opened, so a later one cannot help.
        let is_provided = |name| events[..=at].iter().any(|earlier| earlier.provides.contains(name));
        if let Some((_, reason)) = needs.requires.iter().find(|(name, _)| !is_provided(name)) {
            return Err(Misfit::Unmet { reason });
        }
    }
    Ok(placed)
}

fn on_counters<'a>(events: &[Needs<'a>], search: Search) -> Result<Vec<CounterSet>, Misfit<'a>> {
    let all = events.iter().fold(CounterSet::NONE, |all, needs| all | with_neighbours(needs, needs.counters));
    let width = |needs: &Needs| if needs.counters.is_empty() { 0 } else { 1 + usize::from(needs.is_paired) };
    let too_many = Misfit::Counters { needed: events.iter().map(width).sum(), among: all };
    // Pairs are placed first, from the lowest. Every PMU that has them lets any event use any of them.
    let (mut taken, mut placed) = (CounterSet::NONE, vec![CounterSet::NONE; events.len()]);
    let is_greedy = |needs: &Needs| !needs.counters.is_empty() && (needs.is_paired || search != Search::Full);
    for (place, needs) in placed.iter_mut().zip(events).filter(|(_, needs)| is_greedy(needs)) {
        let mut free = needs.counters.iter().filter(|one| (with_neighbours(needs, *one) & taken).is_empty());
        *place = match search {
            Search::InOrder(Order::Downward) => free.next_back(),
            Search::InOrder(Order::FixedFirst) => free.min_by_key(|one| one.fixed() == 0),
            _ => free.next(),
        }
        .ok_or(too_many)?;
        taken = taken | with_neighbours(needs, *place);
    }
    let rest: Vec<_> =
        (0..events.len()).filter(|&at| !events[at].counters.is_empty() && placed[at].is_empty()).collect();
    let sets: Vec<_> = rest.iter().map(|&at| events[at].counters.without(taken)).collect();
    let crowded = |among: CounterSet| {
        let needed = sets.iter().filter(|set| set.without(among).is_empty()).count();
        if taken.is_empty() { Misfit::Counters { needed, among } } else { too_many }
    };
    rest.into_iter().zip(matching(&sets).map_err(crowded)?).for_each(|(at, counter)| placed[at] = counter);
    Ok(placed)
}

fn with_neighbours(needs: &Needs, counters: CounterSet) -> CounterSet {
    if needs.is_paired { counters | CounterSet::new(counters.general() << 1, 0) } else { counters }
}

/// A different member for each set. If there is none, gives members that more sets want than there are of them.
pub(crate) fn matching(sets: &[CounterSet]) -> Result<Vec<CounterSet>, CounterSet> {
    let mut chosen = Vec::new();
    for new in 0..sets.len() {
        let mut seen = CounterSet::NONE;
        chosen.push(CounterSet::NONE);
        if !make_room(new, sets, &mut chosen, &mut seen) {
            return Err(seen);
        }
    }
    Ok(chosen)
}

/// Finds the set at `at` a member, moving others on where they can go. Fixed counters are tried first.
fn make_room(at: usize, sets: &[CounterSet], chosen: &mut [CounterSet], seen: &mut CounterSet) -> bool {
    let (fixed, general) = (sets[at].without(CounterSet::GENERAL), sets[at] & CounterSet::GENERAL);
    let members = || fixed.iter().chain(general.iter());
    if let Some(free) = members().find(|member| !chosen.contains(member)) {
        chosen[at] = free;
        return true;
    }
    for member in members() {
        let holder = chosen.iter().position(|held| *held == member).filter(|_| (*seen & member).is_empty());
        *seen = *seen | member;
        if holder.is_some_and(|holder| make_room(holder, sets, chosen, seen)) {
            chosen[at] = member;
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place_all(lists: &[&str], search: Search) -> Result<String, Misfit<'static>> {
        let needs = |list: &&str| {
            let counters = list.trim_end_matches('+').parse().unwrap();
            [Needs { counters, is_paired: list.ends_with('+'), ..Needs::default() }]
        };
        let ways: Vec<_> = lists.iter().map(needs).collect();
        let placed = place(&ways.iter().map(|ways| &ways[..]).collect::<Vec<_>>(), search)?;
        Ok(placed.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn an_earlier_event_makes_room_unless_the_driver_never_moves_one() {
        assert_eq!(place_all(&["0-2", "0-1", "0", "none"], Search::Full).unwrap(), "2 1 0 none");
        assert_eq!(place_all(&["0-2", "0-1", "0"], Search::InOrder(Order::Upward)), Err(Misfit::Order));
        assert_eq!(place_all(&["0-2", "0-1", "0"], Search::InOrder(Order::Downward)).unwrap(), "2 1 0");
    }

    #[test]
    fn a_misfit_names_the_counters_that_are_too_few() {
        let misfit = place_all(&["0-7", "0-1", "0-1", "0", "1"], Search::Full);
        assert_eq!(misfit, Err(Misfit::Counters { needed: 4, among: "0-1".parse().unwrap() }));
    }

    #[test]
    fn a_pair_takes_two_counters() {
        assert_eq!(place_all(&["0-3", "0,2+", "0-3"], Search::Full).unwrap(), "2 0 3");
        let misfit = place_all(&["0-3", "0,2+", "0,2+"], Search::Full);
        assert_eq!(misfit, Err(Misfit::Counters { needed: 5, among: "0-3".parse().unwrap() }));
    }
}
