//! The layers that an event can be encoded for, and the modifiers that the perf layers add.

use libpfm_tables::{LayerModifiers, Text};

use super::levels::Levels;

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

impl Layer {
    #[inline]
    pub(crate) fn modifiers(self) -> LayerModifiers {
        use LayerModifiers as M;
        const OF_PERF_EVENT: M = M::U.union(M::K).union(M::H).union(M::MG).union(M::MH);
        const BY_LAYER: &[M; 3] = &[M::empty(), OF_PERF_EVENT, M::all()];
        BY_LAYER[self as usize]
    }
}

/// The modifiers `u`, `k` and `h` that stand for these levels.
#[inline]
pub(crate) fn level_modifiers(levels: Levels) -> LayerModifiers {
    let mut modifiers = LayerModifiers::empty();
    modifiers.set(LayerModifiers::U, levels.contains(Levels::USER));
    modifiers.set(LayerModifiers::K, levels.contains(Levels::KERNEL));
    modifiers.set(LayerModifiers::H, levels.contains(Levels::HYPERVISOR));
    modifiers
}

macro_rules! layer_modifiers {
    ($($modifier:ident $name:literal $description:literal,)+) => {
        /// A modifier that sets a field of `perf_event_attr`. Its number is libpfm4's attribute code.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum LayerModifier { $($modifier,)+ }

        impl LayerModifier {
            pub const ALL: [Self; 12] = [$(Self::$modifier,)+];

            const TEXTS: &[[Text<'static>; 2]; 12] =
                &[$([Text::from_terminated(concat!($name, "\0")), Text::from_terminated(concat!($description, "\0"))],)+];

            #[inline]
            pub fn name(self) -> Text<'static> {
                Self::TEXTS[self as usize][0]
            }

            #[inline]
            pub fn description(self) -> Text<'static> {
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
        let named = match name {
            // Tools add these to nearly every event.
            b"u" => Some(Self::User),
            b"k" => Some(Self::Kernel),
            _ => Self::ALL.into_iter().find(|modifier| modifier.name().as_bytes().eq_ignore_ascii_case(name)),
        };
        named.filter(|modifier| modifier.is_in(offered))
    }
}
