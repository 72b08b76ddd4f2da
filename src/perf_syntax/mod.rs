//! What can follow `perf stat -e`: `device/terms/`, symbolic and cache events, `type:config` and breakpoints.

mod run;
mod symbols;
mod terms;

use libpfm_tables::{LayerModifiers, glob, parse_number};

use crate::encode::perf_layer::Settings;
use crate::error::{Cause, Place};
use crate::perf_attr::{TYPE_BREAKPOINT, TYPE_CACHE, TYPE_RAW};
use crate::resolve::Parts;
use crate::resolve::request::{Request, Which};
use crate::sysfs::{Device, Words};
use crate::{Event, Layer, Levels, Pfm, Pmu, Result};
pub(crate) use run::Run;
pub(crate) use symbols::generic_name;
use terms::Terms;
pub(crate) use terms::{find_unquoted, name_term, sysfs_event_words};

/// An event that is given by its configuration, not by a table.
pub(crate) struct Literal<'a> {
    /// The event of that name, or else the nameless one of the PMU that counts it.
    pub event: Event<'a>,
    pub perf_type: u32,
    pub words: Words,
    pub bp_type: Option<u32>,
    pub settings: Settings,
    pub filterable: Levels,
    pub device: Option<&'a Device>,
}

impl<'a> Literal<'a> {
    fn new(pmu: Pmu<'a>, perf_type: u32, config: u64) -> Self {
        let filterable = Levels::from_bits_retain(pmu.instance.row.plm);
        let (event, words, settings) = (pmu.nameless_event(), [config, 0, 0, 0], Settings::default());
        Self { event, perf_type, words, bp_type: None, settings, filterable, device: None }
    }

    fn generic(pfm: &'a Pfm, perf_type: u32, config: u64) -> Result<Self> {
        let perf = pfm.perf().ok_or(Cause::UnknownEvent)?;
        let code = if perf_type == TYPE_CACHE { config & 0xff } else { config };
        let listed = perf.table_events().find(|event| event.detail().number == perf_type && event.code() == code);
        let nameless = Self::new(perf, perf_type, config);
        Ok(Self { event: listed.unwrap_or(nameless.event), ..nameless })
    }

    fn on_device(pfm: &'a Pfm, device: &'a Device) -> Result<Self> {
        let perf_type = device.perf_type(&pfm.host).ok_or(Cause::UnknownDevice)?;
        let is_kernels_own = perf_type <= TYPE_BREAKPOINT && perf_type != TYPE_RAW;
        let literal = match pfm.owner(device) {
            Some(owner) => Self::new(owner, perf_type, 0),
            None if is_kernels_own => Self::new(pfm.perf().ok_or(Cause::UnknownDevice)?, perf_type, 0),
            None if device.is_core(&pfm.host) => Self::new(pfm.perf_raw().ok_or(Cause::UnknownDevice)?, perf_type, 0),
            None => Self {
                filterable: Levels::empty(),
                ..Self::new(pfm.perf_raw().ok_or(Cause::UnknownDevice)?, perf_type, 0)
            },
        };
        Ok(Self { device: Some(device), ..literal })
    }

    /// Reads the modifiers at the end: perf's runs, and after a colon also those of the layer, such as `period=1000`.
    fn read_modifiers(mut self, tail: &[u8], whole: &[u8], layer: Layer) -> Result<Self> {
        let mut run = Run::default();
        let mut words = tail.split(|&byte| byte == b':');
        if let Some(word) = words.next().filter(|word| !word.is_empty()) {
            run.read(word, Place::of(word, whole))?;
        }
        for word in words {
            let (place, name) = (Place::of(word, whole), word.split(|&byte| byte == b'=').next().unwrap_or_default());
            if run.read(word, place).is_ok() {
                continue;
            }
            let offered = if layer == Layer::Raw { LayerModifiers::all() } else { layer.modifiers() };
            let modifier =
                crate::layer::LayerModifier::named(name, offered).ok_or_else(|| Cause::BadModifierRun.at(place))?;
            let value = Request::value_of(word, modifier.is_integer(), place)?;
            self.settings
                .set(modifier, &crate::resolve::request::Item { which: Which::Layer(modifier), value, place })?;
        }
        self.settings = self.settings.with_run(run)?;
        // Whether such a device can filter is for the kernel to say, but only if the user asks for it.
        let is_asked = self.settings.levels.is_some() || self.settings.guest.or(self.settings.host).is_some();
        if self.filterable.is_empty()
            && is_asked
            && self.device.is_some()
            && !self.event.pmu.is_core()
            && self.event.pmu.pfm.machine.can_filter
        {
            self.filterable = Levels::all();
            self.settings.levels.get_or_insert(Levels::all());
            if self.settings.guest.or(self.settings.host).is_none() {
                (self.settings.guest, self.settings.host) = (Some(true), Some(true));
            }
        }
        Ok(self)
    }
}

fn text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok()
}

/// Splits before the first colon.
fn until_colon(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(bytes.iter().position(|&byte| byte == b':').unwrap_or(bytes.len()))
}

/// A symbolic or cache event, `type:config` or a breakpoint. `None` if the string is none of them.
#[inline(always)]
pub(crate) fn without_slashes<'a>(pfm: &'a Pfm, parts: &Parts, layer: Layer) -> Option<Result<Literal<'a>>> {
    // Most names have an underscore, and none of these does.
    if parts.has_underscore() { None } else { read_without_slashes(pfm, parts, layer) }
}

fn read_without_slashes<'a>(pfm: &'a Pfm, parts: &Parts, layer: Layer) -> Option<Result<Literal<'a>>> {
    let (head, tail) = parts.body.split_at(parts.head().len());
    let (literal, tail) = if head == b"mem" {
        return Some(breakpoint(pfm, tail.get(1..)?, parts, layer));
    } else if head.first()?.is_ascii_digit() {
        let (config, tail) = until_colon(tail.get(1..)?);
        (numeric(pfm, parse_number(text(head)?)?.try_into().ok()?, parse_number(text(config)?)?), tail)
    } else {
        let (perf_type, config) = symbols::generic_event(head)?;
        // libpfm4's own names have had their second reading, with the modifiers that they list.
        if pfm
            .perf()?
            .event_named(head, libpfm_tables::NameHash::of(head), crate::resolve::lookup::Vocabulary::First)
            .is_some()
        {
            return None;
        }
        (Literal::generic(pfm, perf_type, config), tail)
    };
    Some(literal.and_then(|literal| literal.read_modifiers(tail, parts.whole, layer)))
}

fn numeric(pfm: &Pfm, perf_type: u32, config: u64) -> Result<Literal<'_>> {
    let literal = match pfm.devices.iter().find(|device| device.perf_type(&pfm.host) == Some(perf_type)) {
        _ if perf_type <= TYPE_BREAKPOINT && perf_type != TYPE_RAW => return Literal::generic(pfm, perf_type, config),
        Some(device) => Literal::on_device(pfm, device)?,
        None => Literal::new(pfm.perf_raw().ok_or(Cause::UnknownEvent)?, perf_type, 0),
    };
    Ok(Literal { words: [config, 0, 0, 0], ..literal })
}

/// `ADDRESS[/LENGTH][:rwx][:modifiers]`, and perhaps `/terms/` before the modifiers.
fn breakpoint<'a>(pfm: &'a Pfm, spec: &[u8], parts: &Parts, layer: Layer) -> Result<Literal<'a>> {
    const READ_WRITE: u32 = 3;
    const EXECUTE: u32 = 4;
    let bad = || Cause::BadBreakpoint.at(parts.place(spec));
    let number = |bytes: &mut &[u8]| {
        let digits;
        (digits, *bytes) = bytes.split_at(bytes.iter().position(|byte| b"/:".contains(byte)).unwrap_or(bytes.len()));
        text(digits).and_then(parse_number).ok_or_else(bad)
    };
    let mut rest = spec;
    let address = number(&mut rest)?;
    let mut length = None;
    if let [b'/', b'0'..=b'9', ..] = rest {
        rest = &rest[1..];
        length = Some(number(&mut rest)?).filter(|length| *length != 0);
    }
    let mut access = 0;
    if let [b':', b'r' | b'w' | b'x', ..] = rest {
        rest = &rest[1..];
        while let Some(bit) = rest.first().and_then(|letter| b"rwx".iter().position(|known| known == letter)) {
            if access >> bit & 1 == 1 {
                return Err(bad());
            }
            (access, rest) = (access | 1 << bit, &rest[1..]);
        }
        if rest.first().is_some_and(|byte| !b"/:".contains(byte)) {
            return Err(bad());
        }
    }
    let access = if access == 0 { READ_WRITE } else { access };
    let length = length.unwrap_or(if access == EXECUTE { pfm.machine.instruction_breakpoint_length() } else { 4 });
    let literal =
        Literal { words: [0, address, length, 0], bp_type: Some(access), ..Literal::generic(pfm, TYPE_BREAKPOINT, 0)? };
    match rest {
        [b'/', rest @ ..] => read_terms(literal, rest, true, parts, layer),
        _ => literal.read_modifiers(rest, parts.whole, layer),
    }
}

/// A string with a slash: `device/terms/modifiers`, `event/terms/modifiers`, or a breakpoint with a length.
pub(crate) fn with_slashes<'a>(pfm: &'a Pfm, parts: &Parts, layer: Layer) -> Result<Literal<'a>> {
    if let Some(spec) = parts
        .body
        .strip_prefix(b"mem:")
        .filter(|_| parts.prefix.is_none_or(|prefix| prefix.eq_ignore_ascii_case(b"perf")))
    {
        return breakpoint(pfm, spec, parts, layer);
    }
    let (head, rest) = parts.whole.split_at(parts.whole.iter().position(|&byte| byte == b'/').unwrap_or_default());
    let unknown = || Cause::UnknownDevice.at(parts.place(head));
    if let Some(device) = text(head).and_then(|name| pfm.devices_matching(name).next()) {
        return read_terms(Literal::on_device(pfm, device).map_err(|_| unknown())?, &rest[1..], false, parts, layer);
    }
    let named = pfm.encode(head).map_err(|_| unknown())?;
    let (event, attr) = (named.event(), named.attr());
    if named.has_settings() {
        return Err(Cause::Malformed.at(parts.place(head)));
    }
    let device = event.pmu.device().or_else(|| pfm.core_devices().next().filter(|_| attr.type_ == TYPE_RAW));
    read_terms(
        Literal { event, words: attr.words(), device, ..Literal::new(event.pmu, attr.type_, 0) },
        &rest[1..],
        true,
        parts,
        layer,
    )
}

/// Reads `terms/modifiers`.
fn read_terms<'a>(
    mut literal: Literal<'a>,
    rest: &[u8],
    has_event: bool,
    parts: &Parts,
    layer: Layer,
) -> Result<Literal<'a>> {
    let malformed = || Cause::Malformed.at(parts.place(rest));
    let (terms, tail) = rest.split_at(find_unquoted(rest, b'/').ok_or_else(malformed)?);
    let (pfm, device) = (literal.event.pmu.pfm, literal.device);
    Terms {
        pfm,
        device,
        text: text(terms).ok_or_else(malformed)?,
        whole: parts.whole,
        has_event,
        added: Words::default(),
    }
    .read(&mut literal)?;
    literal.read_modifiers(&tail[1..], parts.whole, layer)
}

/// An event of a device that is named without the device, such as `mem-loads`.
pub(crate) fn bare_sysfs_event<'a>(
    pfm: &'a Pfm,
    device: &'a Device,
    name: &[u8],
    parts: &Parts,
    layer: Layer,
) -> Result<Literal<'a>> {
    let unknown = || Cause::UnknownEvent.at(parts.place(name));
    let event = text(name).and_then(|name| device.event(&pfm.host, name)).ok_or_else(unknown)?;
    let words = sysfs_event_words(&pfm.host, device, event).ok_or_else(unknown)?;
    let literal = Literal { words, ..Literal::on_device(pfm, device)? };
    literal.read_modifiers(&parts.body[name.len()..], parts.whole, layer)
}

impl Pfm {
    /// The device of that name; or else, as in perf, all that it fits as a pattern, or without `uncore_` and their numbers.
    pub(crate) fn devices_matching<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Device> {
        let exact = self.device_named(name);
        let fits = move |own: &str| {
            let number = own.strip_prefix(name).and_then(|rest| rest.strip_prefix('_'));
            glob::matches(name, own)
                || number.is_some_and(|number| {
                    number.starts_with(|c: char| c.is_ascii_digit()) && number.chars().all(|c| c.is_ascii_hexdigit())
                })
        };
        let others = self.devices.iter().filter(move |device| {
            exact.is_none() && (fits(&device.name) || device.name.strip_prefix("uncore_").is_some_and(fits))
        });
        exact.into_iter().chain(others.filter(|device| device.perf_type(&self.host).is_some()))
    }

    /// One device for each kind of core, in search order.
    pub(crate) fn core_devices(&self) -> impl Iterator<Item = &Device> {
        let cores = self.present.iter().enumerate().filter(|(_, instance)| self.view(instance).is_core());
        cores.filter_map(|(rank, instance)| {
            self.view(instance)
                .device()
                .filter(|device| self.owner_rank(device) == Some(rank) && !device.name.starts_with("cpum_sf"))
        })
    }
}
