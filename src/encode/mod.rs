//! Turns a request into the PMU's registers, and those into a `perf_event_attr`.

mod amd;
mod full_name;
mod intel;
mod intel_uncore;
mod netburst;
pub(crate) mod perf_layer;
mod registers;
mod shortcut;
mod simple;

use libpfm_tables::Encoder;

use crate::error::Cause;
use crate::perf_syntax::{Literal, Run};
use crate::resolve::Goal;
use crate::resolve::request::Request;
use crate::{Event, Layer, Levels, PerfAttr, Result};
use perf_layer::Settings;
use registers::Registers;

/// An event string, encoded for one layer. It prints as the event's full name, with every default spelled out.
#[derive(Clone, Debug)]
pub struct Encoding<'a> {
    event: Event<'a>,
    layer: Layer,
    registers: Registers,
    attr: PerfAttr,
    cpu: Option<u32>,
    has_settings: bool,
    /// The string itself, where it was in perf's syntax and has no other name.
    written: Option<Box<str>>,
}

impl<'a> Encoding<'a> {
    /// The event that the string named.
    #[inline]
    pub fn event(&self) -> Event<'a> {
        self.event
    }

    /// The values of the PMU's registers, from an encoding for [`Layer::Raw`].
    #[inline]
    pub fn codes(&self) -> &[u64] {
        &self.registers.codes[..self.registers.count]
    }

    /// What to pass to `perf_event_open`, from an encoding for a perf_event layer.
    #[inline]
    pub fn attr(&self) -> &PerfAttr {
        &self.attr
    }

    /// The CPU that `cpu=` named.
    #[inline]
    pub fn cpu(&self) -> Option<u32> {
        self.cpu
    }

    /// The size in bytes that a `perf_event_attr` needs to hold it. 0 for libpfm4's events, whose further
    /// words libpfm4 drops in silence.
    #[doc(hidden)]
    #[inline]
    pub fn required_attr_size(&self) -> usize {
        let is_ours = self.written.is_some() || !self.event.pmu.instance.is_libpfm4s();
        match self.registers.count {
            4 if is_ours => 136,
            3 if is_ours => 72,
            _ => 0,
        }
    }

    /// Whether the string said anything beside the event's configuration, which would be lost with that alone.
    pub(crate) fn has_settings(&self) -> bool {
        self.has_settings
    }

    /// The same event on another box or kind of core.
    pub(crate) fn retargeted(&self, type_: u32, config: u64) -> Self {
        Self { attr: PerfAttr { type_, config, ..self.attr }, ..self.clone() }
    }
}

/// The goal of encoding a string.
#[derive(Clone, Copy)]
pub(crate) struct Encode<'s> {
    pub layer: Layer,
    pub levels: Levels,
    pub start: &'s PerfAttr,
    /// The modifiers of the group that the event stands in.
    pub group: Run,
}

/// The goal of encoding a string, and lending the result.
#[derive(Clone, Copy)]
pub(crate) struct Deliver<'s> {
    pub encode: &'s Encode<'s>,
    pub deliver: &'s dyn Fn(&Encoding),
}

impl<'a> Goal<'a> for Deliver<'_> {
    type Output = ();

    #[inline]
    fn layer(self) -> Layer {
        self.encode.layer
    }

    #[inline(always)]
    fn named(self, request: &Request<'a>, raw_code: u64) -> Result<()> {
        let mut encoding = self.encode.blank(request.event);
        self.encode.fill(&mut encoding, request, raw_code)?;
        (self.deliver)(&encoding);
        Ok(())
    }

    fn literal(self, literal: &Literal<'a>, text: &[u8]) -> Result<()> {
        self.encode.literal(literal, text).map(|encoding| (self.deliver)(&encoding))
    }
}

impl Encode<'_> {
    #[inline(always)]
    fn blank<'a>(&self, event: Event<'a>) -> Encoding<'a> {
        Encoding {
            event,
            layer: self.layer,
            registers: Registers::new(event),
            attr: *self.start,
            cpu: None,
            has_settings: false,
            written: None,
        }
    }

    #[inline(always)]
    fn fill(&self, encoding: &mut Encoding, request: &Request, raw_code: u64) -> Result<()> {
        let event = request.event;
        let Encoding { registers, attr, has_settings, .. } = encoding;
        registers.read(request)?;
        match event.pmu.encoder() {
            Encoder::Intel => intel::encode(request, self.levels, registers, attr),
            Encoder::IntelUncore => intel_uncore::encode(request, registers, attr),
            Encoder::Amd => amd::encode(request, self.levels, registers, attr),
            Encoder::Netburst => netburst::encode(request, self.levels, registers, attr),
            Encoder::Arm => simple::arm(request, self.levels, registers, attr),
            Encoder::Mips => simple::mips(request, self.levels, registers, attr),
            Encoder::Sparc => simple::sparc(request, registers, attr),
            Encoder::Torrent => simple::torrent(request, registers, attr),
            Encoder::Plain | Encoder::Perf => simple::plain(request, registers, attr),
            Encoder::PerfRaw => simple::perf_raw(raw_code, registers, attr),
        }?;
        if self.layer == Layer::Raw {
            return Ok(());
        }
        attr.type_ = event.perf_type()?;
        let settings = Settings::of(request, registers.takes_no_modifiers())?.with_run(self.group)?;
        *has_settings = settings != Settings::default();
        encoding.cpu =
            settings.apply(event.pmu, Levels::from_bits_retain(event.pmu.instance.row.plm), self.levels, attr)?;
        Ok(())
    }
}

impl<'a> Goal<'a> for Encode<'_> {
    type Output = Encoding<'a>;

    #[inline]
    fn layer(self) -> Layer {
        self.layer
    }

    fn named(self, request: &Request<'a>, raw_code: u64) -> Result<Encoding<'a>> {
        let mut encoding = self.blank(request.event);
        self.fill(&mut encoding, request, raw_code).map(|()| encoding)
    }

    fn literal(self, literal: &Literal<'a>, text: &[u8]) -> Result<Encoding<'a>> {
        let mut registers = Registers::new(literal.event);
        registers.set_codes(literal.words);
        let mut attr = PerfAttr { type_: literal.perf_type, ..*self.start };
        attr.set_words(literal.words);
        attr.bp_type = literal.bp_type.unwrap_or(attr.bp_type);
        let cpu = match self.layer {
            Layer::Raw if literal.settings != Settings::default() => return Err(Cause::NeedsPerfLayer.into()),
            Layer::Raw => None,
            _ => literal.settings.with_run(self.group)?.apply(
                literal.event.pmu,
                literal.filterable,
                self.levels,
                &mut attr,
            )?,
        };
        Ok(Encoding {
            event: literal.event,
            layer: self.layer,
            registers,
            attr,
            cpu,
            has_settings: literal.settings != Settings::default(),
            written: Some(String::from_utf8_lossy(text).into()),
        })
    }
}
