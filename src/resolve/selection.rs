//! What a string selects: all that the encoder needs, with nothing left to parse.

use arrayvec::ArrayVec;
use libpfm_tables::layout::Words;

use super::settings::Settings;
use crate::attr::{Layer, LayerModifier, Levels};
use crate::error::Span;
use crate::kernel::SysfsName;
use crate::pmu::Event;
use crate::syntax::PerfModifiers;

pub(super) const MOST_ATTRIBUTES: usize = 64;

#[derive(Clone, Copy)]
pub(crate) enum Selection<'s, 'a> {
    Named(&'s Named<'a>),
    Literal(&'s Literal<'a>),
}

/// An event of a table and its attributes, with aliases replaced and repeats dropped.
pub(crate) struct Named<'a> {
    pub event: Event<'a>,
    pub layer: Layer,
    /// The number in a name such as `r1a8`.
    pub raw_code: u64,
    /// In the order in which they were written.
    pub attributes: ArrayVec<AttributeValue, MOST_ATTRIBUTES>,
    pub perf_modifiers: PerfModifiers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AttributeId {
    /// By position among the event's umasks.
    Umask(u16),
    /// A number in the place of the umasks.
    RawUmask,
    /// By position among the event's modifiers.
    Modifier(u8),
    Layer(LayerModifier),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct AttributeValue {
    pub id: AttributeId,
    pub value: u64,
    pub span: Span,
}

/// An event that is given by its configuration, not by a table.
pub(crate) struct Literal<'a> {
    /// The event of that name, or else the nameless one of the PMU that counts it.
    pub event: Event<'a>,
    /// The event in sysfs that the string named. Only that name has the scale and unit beside it.
    pub sysfs_name: Option<SysfsName<'a>>,
    pub perf_type: u32,
    pub words: Words,
    pub config4: u64,
    pub bp_type: Option<u32>,
    pub settings: Settings,
    pub filterable: Levels,
    /// The string itself, for it has no other full name.
    pub full_name: String,
}

impl<'a> Selection<'_, 'a> {
    pub fn event(self) -> Event<'a> {
        match self {
            Self::Named(named) => named.event,
            Self::Literal(literal) => literal.event,
        }
    }
}

impl Named<'_> {
    /// The positions of its umasks.
    pub fn umasks(&self) -> impl Iterator<Item = usize> {
        let position = |id| if let AttributeId::Umask(position) = id { Some(usize::from(position)) } else { None };
        self.attributes.iter().filter_map(move |attribute| position(attribute.id))
    }
}
