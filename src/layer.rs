//! The layers that an event can be encoded for, and the modifiers that the perf layers add.

use bitflags::bitflags;
use libpfm_tables::rows::Label;
use libpfm_tables::{LayerModifiers, Text};

/// What an event is encoded for. The values are those of `pfm_os_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layer {
    /// The PMU's own registers.
    Raw = 0,
    /// `perf_event_attr`, with the modifiers for privilege levels, host and guest.
    PerfEvent = 1,
    /// `perf_event_attr`, with the modifiers for sampling and scheduling too.
    PerfEventExt = 2,
}

bitflags! {
    /// The privilege levels to count at when the event string names none: libpfm4's `plm`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Levels: u8 {
        /// The kernel.
        const KERNEL = 1;
        /// Supervisor mode, on MIPS.
        const SUPERVISOR = 1 << 1;
        /// Exception handlers, on MIPS.
        const EXCEPTION = 1 << 2;
        /// User code.
        const USER = 1 << 3;
        /// The hypervisor.
        const HYPERVISOR = 1 << 4;
    }
}

impl Default for Levels {
    /// User code and the kernel.
    fn default() -> Self {
        Self::USER | Self::KERNEL
    }
}

impl Layer {
    #[inline]
    pub(crate) fn modifiers(self) -> LayerModifiers {
        match self {
            Self::Raw => LayerModifiers::empty(),
            Self::PerfEvent => modifiers_of(Levels::all()) | LayerModifiers::MG | LayerModifiers::MH,
            Self::PerfEventExt => LayerModifiers::all(),
        }
    }
}

/// The modifiers `u`, `k` and `h` that stand for these levels.
#[inline]
pub(crate) fn modifiers_of(levels: Levels) -> LayerModifiers {
    let mut modifiers = LayerModifiers::empty();
    modifiers.set(LayerModifiers::U, levels.contains(Levels::USER));
    modifiers.set(LayerModifiers::K, levels.contains(Levels::KERNEL));
    modifiers.set(LayerModifiers::H, levels.contains(Levels::HYPERVISOR));
    modifiers
}

/// The positions of the bits that are set, from the lowest.
#[inline]
pub(crate) fn set_bits(mut bits: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}

macro_rules! layer_modifiers {
    ($($modifier:ident $name:literal $text:literal,)+) => {
        /// In the order of their attribute codes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum LayerModifier { $($modifier,)+ }

        /// Unrolled, so that each call of `visit` is compiled for its own modifier.
        #[inline(always)]
        pub(crate) fn each_with_label(mut visit: impl FnMut(LayerModifier, &Label)) {
            $(visit(LayerModifier::$modifier, &const { Label::new($name) });)+
        }

        impl LayerModifier {
            const TEXTS: &[[Text<'static>; 2]] =
                &[$([Text::from_terminated(concat!($name, "\0")), Text::from_terminated(concat!($text, "\0"))],)+];

            #[inline]
            pub fn with_code(code: usize) -> Option<Self> {
                $(if code == Self::$modifier as usize { return Some(Self::$modifier); })+
                None
            }

            #[inline]
            pub fn name(self) -> Text<'static> {
                Self::TEXTS[self as usize][0]
            }

            #[inline]
            pub fn text(self) -> Text<'static> {
                Self::TEXTS[self as usize][1]
            }
        }
    };
}

layer_modifiers! {
    User "u" "Count in user code",
    Kernel "k" "Count in the kernel",
    Hypervisor "h" "Count in the hypervisor",
    Period "period" "Take a sample each time that this many events have passed",
    Frequency "freq" "Take about this many samples a second",
    Precise "precise" "How exactly a sample must name the instruction (0 to 3)",
    Exclusive "excl" "Keep other groups off the PMU while this one counts",
    Guest "mg" "Count in guests",
    Host "mh" "Count in the host",
    Cpu "cpu" "The CPU to count on",
    Pinned "pinned" "Keep the event on a counter at all times",
    HardwareSampling "hw_smpl" "Let the hardware write the samples",
}

impl LayerModifier {
    #[inline]
    pub fn code(self) -> u8 {
        self as u8
    }

    #[inline]
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Period | Self::Frequency | Self::Precise | Self::Cpu)
    }

    #[inline]
    pub fn is_in(self, modifiers: LayerModifiers) -> bool {
        modifiers.bits() >> self.code() & 1 == 1
    }

    /// The one of `offered` that has this name.
    #[inline]
    pub fn named(name: &[u8], offered: LayerModifiers) -> Option<Self> {
        set_bits(offered.bits())
            .filter_map(Self::with_code)
            .find(|modifier| modifier.name().as_str().as_bytes().eq_ignore_ascii_case(name))
    }
}
