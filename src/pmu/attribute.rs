//! The umasks and modifiers that an event lists in each layer.

use libpfm_tables::rows::{ModifierRow, UmaskRow};
use libpfm_tables::{EventFlags, LayerModifiers, ModifierFlags, PmuFlags, Text, UmaskFlags, tag};

use super::event::Event;
use super::handle::Texts;
use crate::attr::{Layer, LayerModifier};
use crate::bits::{nth_set_bit, set_bits};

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
        let modifiers = self.own_modifier_bits(layer).count_ones() + self.layer_modifiers(layer).bits().count_ones();
        usize::from(self.row.named_umasks.get()) + modifiers as usize
    }

    /// One of [`Self::attributes`].
    #[inline(always)]
    pub fn attribute(self, layer: Layer, position: usize) -> Option<Attribute<'a>> {
        let item = match position.checked_sub(self.row.named_umasks.get().into()) {
            None => Item::Umask(&self.umask_rows()[position]),
            Some(earlier) => match nth_set_bit(self.own_modifier_bits(layer), earlier) {
                Ok(own) => Item::Own(&self.modifier_rows()[own]),
                Err(earlier) => {
                    Item::Layer(LayerModifier::ALL[nth_set_bit(self.layer_modifiers(layer).bits(), earlier).ok()?])
                }
            },
        };
        Some(Attribute { event: self, item })
    }

    pub(crate) fn umasks(self) -> impl Iterator<Item = Attribute<'a>> {
        self.named_umask_rows().iter().map(move |row| Attribute { event: self, item: Item::Umask(row) })
    }

    /// The smallest umasks whose codes together are `mask`.
    pub(crate) fn umasks_adding_up_to(self, mask: u64) -> Option<Vec<usize>> {
        let fits = |(_, umask): &(usize, Attribute)| umask.code() & !mask == 0 && umask.alias_of().is_none();
        let mut candidates: Vec<_> = self.umasks().enumerate().filter(fits).collect();
        candidates.sort_by_key(|(_, umask)| umask.code().count_ones());
        let mut left = mask;
        candidates.retain(|(_, umask)| {
            let adds = left & umask.code() != 0;
            left &= !umask.code();
            adds
        });
        (left == 0 && mask != 0).then(|| candidates.into_iter().map(|(position, _)| position).collect())
    }

    #[inline]
    fn own_modifier_bits(self, layer: Layer) -> u16 {
        self.row.listed_modifiers[usize::from(layer != Layer::Raw)].get() & !self.pmu.instance.hidden_modifiers
    }

    /// The PMU's modifiers that the layer lists, each with its position among all of the event's.
    #[inline]
    pub(crate) fn own_modifiers(self, layer: Layer) -> impl Iterator<Item = (usize, &'a ModifierRow)> {
        let rows = self.modifier_rows();
        set_bits(self.own_modifier_bits(layer)).map(move |position| (position, &rows[position]))
    }

    /// The one of [`Self::own_modifiers`] that has this name.
    #[inline(always)]
    pub(crate) fn modifier_named(&self, name: &[u8], layer: Layer) -> Option<(usize, &'a ModifierRow)> {
        let tag = tag(name);
        // Not `find`, which the compiler leaves as a call.
        for (position, row) in self.own_modifiers(layer) {
            if row.tag == tag && self.catalog.name_bytes(row.name).eq_ignore_ascii_case(name) {
                return Some((position, row));
            }
        }
        None
    }

    #[inline]
    pub(crate) fn layer_modifiers(self, layer: Layer) -> LayerModifiers {
        self.pmu.instance.layer_modifiers[usize::from(self.flags().contains(EventFlags::PRECISE))] & layer.modifiers()
    }
}

impl<'a> Attribute<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        self.texts().name.as_str()
    }

    /// What it does. Never empty.
    pub fn description(self) -> &'a str {
        self.texts().description.as_str()
    }

    /// For a umask that is an alias, the attributes that it stands for.
    pub fn alias_of(self) -> Option<&'a str> {
        self.texts().alias_of.map(Text::as_str)
    }

    /// Its name, its description and what it is an alias of, for C.
    #[inline]
    pub fn texts(self) -> Texts<'a> {
        let catalog = self.event.catalog;
        let (name, description, alias_of) = match self.item {
            Item::Umask(row) => (catalog.c_name(row.name), catalog.text(row.text), self.event.alias_text(row.detail)),
            Item::Own(row) => (catalog.c_name(row.name), catalog.text(row.text), None),
            Item::Layer(modifier) => (modifier.name(), modifier.description(), None),
        };
        Texts { name, description, alias_of }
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
