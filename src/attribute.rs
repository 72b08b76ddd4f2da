//! The umasks and modifiers that an event lists in each layer.

use libpfm_tables::rows::{ModifierRow, UmaskRow};
use libpfm_tables::{Encoder, EventFlags, LayerModifiers, ModifierFlags, PmuFlags, Text, UmaskFlags};

use crate::layer::{self, LayerModifier};
use crate::perf_attr::{TYPE_CACHE, TYPE_HARDWARE};
use crate::{Event, Layer, Levels};

/// What follows an attribute's name. The values are those of `pfm_attr_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AttributeKind {
    /// Nothing: it selects part of the event.
    Umask = 1,
    /// A modifier that is on or off.
    Boolean = 2,
    /// A modifier that takes a number.
    Integer = 3,
}

/// A umask or a modifier of an event.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    event: Event<'a>,
    item: Item<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Item<'a> {
    Umask(&'a UmaskRow),
    Own(&'a ModifierRow),
    Layer(LayerModifier),
}

impl<'a> Event<'a> {
    /// Its umasks, then the PMU's modifiers, then those of the layer. A string may use exactly these.
    pub fn attributes(self, layer: Layer) -> impl Iterator<Item = Attribute<'a>> {
        (0..).map_while(move |position| self.attribute(layer, position))
    }

    /// How many [`Self::attributes`] gives.
    #[inline]
    pub fn attribute_count(self, layer: Layer) -> usize {
        usize::from(self.row.named_umasks.get()) + self.listed_modifiers(layer).count_ones() as usize
    }

    /// One of [`Self::attributes`].
    #[inline(always)]
    pub fn attribute(self, layer: Layer, position: usize) -> Option<Attribute<'a>> {
        let item = match position.checked_sub(self.row.named_umasks.get().into()) {
            None => Item::Umask(&self.umask_rows()[position]),
            Some(earlier) => {
                let left =
                    (0..earlier.min(32)).fold(self.listed_modifiers(layer), |bits, _| bits & bits.wrapping_sub(1));
                match left.trailing_zeros() as usize {
                    own @ ..16 => Item::Own(&self.modifier_rows()[own]),
                    bit => Item::Layer(LayerModifier::with_code(bit - 16)?),
                }
            }
        };
        Some(Attribute { event: self, item })
    }

    /// A bit for each: the PMU's modifiers in the lower half, and the layer's in the upper.
    #[inline]
    fn listed_modifiers(self, layer: Layer) -> u32 {
        u32::from(self.own_modifier_bits(layer)) | u32::from(self.layer_modifiers(layer).bits()) << 16
    }

    #[inline]
    fn own_modifier_bits(self, layer: Layer) -> u16 {
        self.row.listed_modifiers[usize::from(layer != Layer::Raw)].get() & !self.pmu.instance.hidden_modifiers
    }

    /// The PMU's modifiers that the layer lists, each with its position among all of the event's.
    #[inline]
    pub(crate) fn own_modifiers(self, layer: Layer) -> impl Iterator<Item = (usize, &'a ModifierRow)> {
        let rows = self.modifier_rows();
        layer::set_bits(self.own_modifier_bits(layer)).map(move |position| (position, &rows[position]))
    }

    #[inline]
    pub(crate) fn layer_modifiers(self, layer: Layer) -> LayerModifiers {
        let pmu = self.pmu;
        let mut offered = LayerModifiers::from_bits_retain(pmu.instance.row.layer.get());
        if pmu.encoder() == Encoder::Perf {
            if matches!(self.detail().number.get(), TYPE_HARDWARE | TYPE_CACHE) {
                offered |= LayerModifiers::PRECISE;
                // PAPI can count on a RISC-V core that cannot filter only if `u` and `k` are accepted.
                let always = if pmu.pfm.machine.can_filter { Levels::empty() } else { Levels::USER | Levels::KERNEL };
                offered -= layer::modifiers_of(!(Levels::from_bits_retain(pmu.instance.row.plm) | always));
            } else {
                offered -= LayerModifiers::H;
            }
        } else if self.flags().contains(EventFlags::SOME_PEBS) {
            offered |= LayerModifiers::PRECISE;
        } else if pmu.flags().contains(PmuFlags::EXTENDED_PEBS) {
            offered |= LayerModifiers::HW_SMPL;
        }
        offered & layer.modifiers()
    }
}

impl<'a> Attribute<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        self.c_texts().0.as_str()
    }

    /// What it does. Never empty.
    pub fn description(self) -> &'a str {
        self.c_texts().1.as_str()
    }

    /// For a umask that is an alias, the attributes that it stands for.
    pub fn alias_of(self) -> Option<&'a str> {
        self.c_texts().2.map(Text::as_str)
    }

    /// The name, the description and what it is an alias of, for C.
    #[doc(hidden)]
    #[inline]
    pub fn c_texts(self) -> (Text<'a>, Text<'a>, Option<Text<'a>>) {
        let catalog = self.event.catalog;
        match self.item {
            Item::Umask(row) => (catalog.c_name(row.name), catalog.text(row.text), self.event.alias_text(row.detail)),
            Item::Own(row) => (catalog.c_name(row.name), catalog.text(row.text), None),
            Item::Layer(modifier) => (modifier.name(), modifier.text(), None),
        }
    }

    /// Whether it is a umask, and if not, what value it takes.
    #[inline]
    pub fn kind(self) -> AttributeKind {
        match self.item {
            Item::Umask(_) => AttributeKind::Umask,
            Item::Own(row) if row.flags().contains(ModifierFlags::INTEGER) => AttributeKind::Integer,
            Item::Layer(modifier) if modifier.is_integer() => AttributeKind::Integer,
            _ => AttributeKind::Boolean,
        }
    }

    /// Whether it sets a field of `perf_event_attr`, and not bits of the PMU's register.
    #[inline]
    pub fn belongs_to_layer(self) -> bool {
        matches!(self.item, Item::Layer(_))
    }

    /// A umask's value, or the number by which libpfm4 knows a modifier.
    #[inline]
    pub fn code(self) -> u64 {
        match self.item {
            Item::Umask(row) => {
                let detail = self.event.catalog.detail(row.detail);
                match detail.select() {
                    Some(select) => row.code.get() << 8 | select,
                    None if row.code == 0 && self.event.pmu.flags().contains(PmuFlags::LISTS_FILTER0) => {
                        detail.extra[0].get()
                    }
                    None => row.code.get(),
                }
            }
            Item::Own(row) => row.code.into(),
            Item::Layer(modifier) => modifier.code().into(),
        }
    }

    /// Whether it is a umask that is used when none of its group is named.
    #[inline]
    pub fn is_default(self) -> bool {
        self.umask_flags().contains(UmaskFlags::DEFAULT)
    }

    /// Whether it is a umask that can be sampled precisely.
    #[inline]
    pub fn is_precise(self) -> bool {
        self.umask_flags().contains(UmaskFlags::PEBS) && !self.takes_no_modifiers()
    }

    /// For a umask, whether its event counts work on a wrong path too, where that is known.
    #[inline]
    pub fn is_speculative(self) -> Option<bool> {
        self.event.is_speculative().filter(|_| self.kind() == AttributeKind::Umask)
    }

    /// Whether it is a umask whose samples the hardware can write by itself.
    #[inline]
    pub fn supports_hardware_sampling(self) -> bool {
        let is_usual_umask = self.kind() == AttributeKind::Umask && !self.takes_no_modifiers();
        self.is_precise() || (is_usual_umask && self.event.pmu_samples_everything())
    }

    /// Whether it is a umask beside which the perf layers' modifiers are refused.
    #[inline]
    pub fn takes_no_modifiers(self) -> bool {
        self.umask_flags().contains(UmaskFlags::NO_MODIFIERS)
    }

    #[inline]
    fn umask_flags(self) -> UmaskFlags {
        if let Item::Umask(row) = self.item { row.flags() } else { UmaskFlags::empty() }
    }
}
