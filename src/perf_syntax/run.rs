//! A run of perf's one-letter modifiers, such as `upp`.

use crate::error::{Cause, Place};
use crate::{Levels, Result};

/// `S`, `W` and `b` steer perf itself, and change nothing in the attr of a counting event.
const LETTERS: &[u8] = b"ukhGHDIePSWb";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Run {
    /// Bit n is the nth of [`LETTERS`].
    letters: u16,
    /// How many times `p` was given.
    pub precise: u8,
}

impl Run {
    /// Adds the letters of a word. As in perf, only `p` may be repeated.
    pub fn read(&mut self, word: &[u8], place: Place) -> Result<()> {
        let mut run = *self;
        for &letter in word {
            match LETTERS.iter().position(|known| *known == letter) {
                Some(bit) if !run.has(letter) => run.letters |= 1 << bit,
                None if letter == b'p' && run.precise < 3 => run.precise += 1,
                _ => return Err(Cause::BadModifierRun.at(place)),
            }
        }
        if word.is_empty() {
            return Err(Cause::BadModifierRun.at(place));
        }
        *self = run;
        Ok(())
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn has(self, letter: u8) -> bool {
        LETTERS.iter().position(|known| *known == letter).is_some_and(|bit| self.letters >> bit & 1 == 1)
    }

    pub fn levels(self) -> Levels {
        let levels = [(b'u', Levels::USER), (b'k', Levels::KERNEL), (b'h', Levels::HYPERVISOR)];
        levels.into_iter().filter(|(letter, _)| self.has(*letter)).map(|(_, level)| level).collect()
    }

    /// Without `D` and `e`, which the kernel takes only from a group's leader.
    pub fn for_member(self) -> Self {
        let leaders_only = (0..).zip(LETTERS).filter(|(_, letter)| b"De".contains(letter));
        Self { letters: leaders_only.fold(self.letters, |letters, (bit, _)| letters & !(1 << bit)), ..self }
    }

    /// Its levels, if it says nothing else.
    pub fn only_levels(self) -> Option<Levels> {
        (self.precise == 0 && self.letters.count_ones() == self.levels().bits().count_ones()).then(|| self.levels())
    }
}
