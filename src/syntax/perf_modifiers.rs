//! perf's one-letter modifiers, which it writes together: `upp`.

use super::word::Word;
use crate::attr::Levels;
use crate::error::{Cause, Result};

const LETTERS: &[u8] = b"ukhGHDIePSWb";
/// These steer perf, and change nothing in the attr of a counting event.
const FOR_PERF_ITSELF: &[u8] = b"SWb";

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PerfModifiers {
    /// Bit n is the nth of [`LETTERS`].
    letters: u16,
    /// How many times `p` was given.
    pub precise: u8,
}

impl PerfModifiers {
    /// With the letters of a word added. As in perf, only `p` may be repeated.
    pub fn with(mut self, word: Word) -> Result<Self> {
        for &letter in word.bytes {
            match LETTERS.iter().position(|known| *known == letter) {
                Some(bit) if !self.has(letter) => self.letters |= 1 << bit,
                None if letter == b'p' && self.precise < 3 => self.precise += 1,
                _ => return Err(Cause::BadPerfModifiers.at(word.span())),
            }
        }
        if word.is_empty() { Err(Cause::BadPerfModifiers.at(word.span())) } else { Ok(self) }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.letters | u16::from(self.precise) == 0
    }

    pub fn has(self, letter: u8) -> bool {
        LETTERS.iter().position(|known| *known == letter).is_some_and(|bit| self.letters >> bit & 1 == 1)
    }

    pub fn change_the_attr(self) -> bool {
        self.precise != 0 || LETTERS.iter().any(|letter| self.has(*letter) && !FOR_PERF_ITSELF.contains(letter))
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
