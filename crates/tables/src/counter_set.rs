//! Sets of a PMU's counters, written as `0-3,fixed1`.

use std::fmt;
use std::ops::{BitAnd, BitOr};
use std::str::FromStr;

use crate::line::range;

/// The bit of the first fixed counter. The general ones lie below it.
const FIRST_FIXED: u32 = 48;

/// Some of a PMU's general and fixed counters, numbered as their vendor numbers them. It prints as `0-3,fixed1`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct CounterSet(u64);

impl CounterSet {
    /// No counter.
    pub const NONE: Self = Self(0);
    /// Every general counter that a PMU may have.
    pub const GENERAL: Self = Self((1 << FIRST_FIXED) - 1);

    /// From a mask of general counters and one of fixed counters. Those beyond 47 and fixed 15 are left out.
    pub fn new(general: u64, fixed: u64) -> Self {
        Self(general & Self::GENERAL.0 | fixed << FIRST_FIXED)
    }

    /// Bit n stands for general counter n.
    pub fn general(self) -> u64 {
        self.0 & Self::GENERAL.0
    }

    /// Bit n stands for fixed counter n.
    pub fn fixed(self) -> u64 {
        self.0 >> FIRST_FIXED
    }

    /// How many counters it has.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether it has none.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Each counter as a set of its own: the general ones from the lowest, and then the fixed ones.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Self> {
        (0..u64::BITS).map(move |bit| Self(self.0 & 1 << bit)).filter(|one| !one.is_empty())
    }

    /// Those that are not in `other`.
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitAnd for CounterSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for CounterSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromStr for CounterSet {
    type Err = String;

    /// `any` stands for every general counter, and `none` for no counter.
    fn from_str(list: &str) -> Result<Self, String> {
        let part = |text: &str| {
            let (numbers, first, limit) = match (text, text.strip_prefix("fixed")) {
                ("any", _) => return Ok(Self::GENERAL),
                ("none", _) => return Ok(Self::NONE),
                (_, Some(numbers)) => (numbers, FIRST_FIXED, u64::BITS - FIRST_FIXED),
                (_, None) => (text, 0, FIRST_FIXED),
            };
            match range::<u32>(numbers)? {
                numbers if *numbers.end() < limit => Ok(Self(numbers.map(|number| 1 << (first + number)).sum())),
                _ => Err(format!("there is no counter `{text}`")),
            }
        };
        list.split(',').try_fold(Self::NONE, |set, text| Ok(set | part(text)?))
    }
}

impl fmt::Display for CounterSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut runs = Vec::new();
        for (prefix, mut mask) in [("", self.general()), ("fixed", self.fixed())] {
            while mask != 0 {
                let first = mask.trailing_zeros();
                let last = first + (mask >> first).trailing_ones() - 1;
                runs.push(if first == last { format!("{prefix}{first}") } else { format!("{prefix}{first}-{last}") });
                mask &= u64::MAX << (last + 1);
            }
        }
        f.pad(&if runs.is_empty() { "none".to_owned() } else { runs.join(",") })
    }
}

impl fmt::Debug for CounterSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::CounterSet;

    #[test]
    fn a_set_prints_as_it_is_written() {
        for text in ["none", "0", "0-3,6,fixed1", "0-47,fixed0-15"] {
            assert_eq!(text.parse::<CounterSet>().unwrap().to_string(), text);
        }
        assert_eq!("2,any,fixed3".parse(), Ok(CounterSet::new(u64::MAX, 8)));
        assert!("48".parse::<CounterSet>().is_err() && "fixed16".parse::<CounterSet>().is_err());
    }
}
