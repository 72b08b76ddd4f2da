//! What a string says about the fields of `perf_event_attr` beside the event's configuration.

use std::num::NonZero;

use crate::attr::{LayerModifier, Levels};
use crate::error::{Cause, Result, Span};
use crate::syntax::PerfModifiers;

/// `None` and `false` stand for what the string did not mention.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
    /// Whether any of the others differs from its default.
    pub is_given: bool,
    /// The bits of the levels that the string set to 1, and of those that it set to 0.
    levels_on: u8,
    levels_off: u8,
    pub guest: Option<bool>,
    pub host: Option<bool>,
    pub period: Option<NonZero<u64>>,
    pub frequency: Option<NonZero<u64>>,
    pub precise: Option<u8>,
    pub most_precise: bool,
    pub exclusive: bool,
    pub pinned: bool,
    pub exclude_idle: bool,
    pub cpu: Option<u32>,
}

impl Settings {
    /// The highest `precise_ip`.
    pub const MOST_PRECISE: u8 = 3;

    /// The levels to count at, if the string named any.
    #[inline]
    pub fn levels(&self) -> Option<Levels> {
        (self.levels_on | self.levels_off != 0).then_some(Levels::from_bits_retain(self.levels_on))
    }

    /// Acts as if the string had named these levels, unless it named some itself.
    pub fn name_levels_if_none(&mut self, levels: Levels) {
        self.levels_on = self.levels().unwrap_or(levels).bits();
    }

    /// Takes one modifier in libpfm4's spelling.
    #[inline]
    pub fn set(&mut self, modifier: LayerModifier, value: u64, span: Span) -> Result<()> {
        let is_on = value != 0;
        self.is_given |= is_on || !matches!(modifier, LayerModifier::Exclusive | LayerModifier::Pinned);
        let mut set_level = |level: Levels| {
            if is_on {
                self.levels_on |= level.bits();
            } else {
                self.levels_on &= !level.bits();
                self.levels_off |= level.bits();
            }
        };
        match modifier {
            LayerModifier::User => set_level(Levels::USER),
            LayerModifier::Kernel => set_level(Levels::KERNEL),
            LayerModifier::Hypervisor => set_level(Levels::HYPERVISOR),
            LayerModifier::Period | LayerModifier::Frequency if !is_on => {
                return Err(Cause::PeriodAndFrequency.at(span));
            }
            LayerModifier::Period => self.period = NonZero::new(value),
            LayerModifier::Frequency => self.frequency = NonZero::new(value),
            LayerModifier::Precise if value > Self::MOST_PRECISE.into() => return Err(Cause::OutOfRange.at(span)),
            LayerModifier::Precise | LayerModifier::HardwareSampling => self.precise = Some(value as u8),
            LayerModifier::Exclusive => self.exclusive = is_on,
            LayerModifier::Guest => self.guest = Some(is_on),
            LayerModifier::Host => self.host = Some(is_on),
            LayerModifier::Cpu if value >= i32::MAX as u64 => return Err(Cause::OutOfRange.at(span)),
            LayerModifier::Cpu => self.cpu = Some(value as u32),
            LayerModifier::Pinned => self.pinned = is_on,
        }
        Ok(())
    }

    /// Takes perf's modifiers, which must not contradict what is already set.
    #[inline]
    pub fn add(&mut self, modifiers: PerfModifiers) -> Result<()> {
        if modifiers.is_empty() { Ok(()) } else { self.add_letters(modifiers) }
    }

    fn add_letters(&mut self, modifiers: PerfModifiers) -> Result<()> {
        let (levels, precise) = (modifiers.levels(), Some(modifiers.precise).filter(|precise| *precise != 0));
        if levels.bits() & self.levels_off != 0
            || (modifiers.has(b'G') && self.guest == Some(false))
            || (modifiers.has(b'H') && self.host == Some(false))
            || precise.zip(self.precise).is_some_and(|(new, old)| new != old)
        {
            return Err(Cause::Contradiction.into());
        }
        self.levels_on |= levels.bits();
        self.guest = modifiers.has(b'G').then_some(true).or(self.guest);
        self.host = modifiers.has(b'H').then_some(true).or(self.host);
        self.precise = precise.or(self.precise);
        self.most_precise |= modifiers.has(b'P');
        self.exclusive |= modifiers.has(b'e');
        self.pinned |= modifiers.has(b'D');
        self.exclude_idle |= modifiers.has(b'I');
        self.is_given |= modifiers.change_the_attr();
        Ok(())
    }
}
