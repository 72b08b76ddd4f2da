//! Turns a selection into the PMU's registers, and those into a `perf_event_attr`. There is a file for each register
//! layout, and nothing here parses.

mod amd;
mod arm;
mod encoding;
mod fields;
mod full_name;
mod ibs;
mod intel;
mod intel_uncore;
mod intel_uncore_driver;
mod mips;
mod netburst;
mod perf_layer;
mod plain;
mod registers;
mod sparc;
mod torrent;

use libpfm_tables::Encoder;

use crate::attr::{Layer, Levels, PerfAttr};
use crate::error::{Cause, Result};
use crate::resolve::{Literal, Named, Selection, Settings};
use crate::syntax::PerfModifiers;
pub use encoding::Encoding;
use encoding::LiteralNames;
pub use fields::RegisterField;

/// What a string is encoded for.
#[derive(Clone, Copy)]
pub(crate) struct Target<'s> {
    pub layer: Layer,
    /// The levels to count at if the string names none.
    pub levels: Levels,
    /// The fields that the event does not decide are kept from this.
    pub start: &'s PerfAttr,
    /// The modifiers of the group that the event stands in. Only a list has groups.
    pub group: PerfModifiers,
    /// An event of a list gets the levels that Linux can filter, and not those that libpfm4 knows of.
    pub is_in_list: bool,
}

impl<'s> Target<'s> {
    #[inline]
    pub fn new(layer: Layer, levels: Levels, start: &'s PerfAttr) -> Self {
        Self { layer, levels, start, group: PerfModifiers::default(), is_in_list: false }
    }
}

pub(crate) fn encode<'a>(selection: Selection<'_, 'a>, target: &Target) -> Result<Encoding<'a>> {
    let mut encoding = Encoding::blank(selection.event(), target.layer, target.start);
    fill(&mut encoding, selection, target).map(|()| encoding)
}

/// Fills in a blank encoding of the selection's event.
#[inline]
pub(crate) fn fill<'a>(encoding: &mut Encoding<'a>, selection: Selection<'_, 'a>, target: &Target) -> Result<()> {
    match selection {
        Selection::Named(named) => encode_named(named, target, encoding),
        Selection::Literal(literal) => encode_literal(literal, target, encoding),
    }
}

fn encode_named(named: &Named, target: &Target, encoding: &mut Encoding) -> Result<()> {
    let (event, mut levels) = (named.event, target.levels);
    let Encoding { registers, attr, .. } = encoding;
    registers.take_attributes(named)?;
    match event.pmu.encoder() {
        Encoder::Intel => intel::encode(named, &mut levels, registers, attr),
        Encoder::IntelUncore => intel_uncore::encode(named, registers, attr),
        Encoder::Amd => amd::encode(named, levels, registers, attr),
        Encoder::Netburst => netburst::encode(named, levels, registers, attr),
        Encoder::Arm => arm::encode(named, levels, registers, attr),
        Encoder::Mips => mips::encode(named, levels, registers, attr),
        Encoder::Sparc => sparc::encode(named, registers, attr),
        Encoder::Torrent => torrent::encode(named, attr),
        Encoder::Plain | Encoder::Perf => plain::encode(named, registers, attr),
        Encoder::PerfRaw => plain::encode_raw_code(named, registers, attr),
    }?;
    if target.layer == Layer::Raw {
        return Ok(());
    }
    attr.type_ = event.perf_type()?;
    let settings = perf_layer::settings_of(named, registers.takes_no_modifiers())?;
    if target.is_in_list | event.pmu.follows_driver() {
        let mut settings = settings.unwrap_or_default();
        settings.add(target.group)?;
        return perf_layer::apply_for_driver(settings, event.pmu.driver_levels(attr.type_), levels, encoding);
    }
    // Most strings have no settings, and the compiler makes short work of the defaults.
    match settings {
        None => perf_layer::apply(&Settings::default(), event.pmu.filterable_levels(), levels, encoding),
        Some(settings) => perf_layer::apply(&settings, event.pmu.filterable_levels(), levels, encoding),
    }
}

fn encode_literal<'a>(literal: &Literal<'a>, target: &Target, encoding: &mut Encoding<'a>) -> Result<()> {
    let names = LiteralNames { full_name: literal.full_name.clone(), sysfs_name: literal.sysfs_name };
    encoding.literal = Some(Box::new(names));
    let Encoding { registers, attr, .. } = encoding;
    registers.set_codes(literal.words);
    attr.set_words(literal.words);
    attr.config4 = literal.config4;
    (attr.type_, attr.bp_type) = (literal.perf_type, literal.bp_type.unwrap_or(attr.bp_type));
    let mut settings = literal.settings;
    if target.layer == Layer::Raw {
        return if settings.is_given || literal.config4 != 0 { Err(Cause::NeedsPerfLayer.into()) } else { Ok(()) };
    }
    settings.add(target.group)?;
    perf_layer::apply_for_driver(settings, literal.filterable, target.levels, encoding)
}
