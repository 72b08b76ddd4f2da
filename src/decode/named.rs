//! Guesses the names in a PMU's tables that may encode to an attr.

use libpfm_tables::layout::{Words, intel_uncore, x86};
use libpfm_tables::rows::UmaskRow;
use libpfm_tables::{Encoder, EventFlags, ModifierFlags, PmuFlags};

use super::decoded::Spelling;
use super::decoder::Decoder;
use crate::attr::{Layer, PerfAttr, TYPE_TRACEPOINT};
use crate::bits::set_bits;
use crate::error::Cause;
use crate::pmu::{Event, Pmu};

impl<'a> Decoder<'a> {
    pub(super) fn in_tables(&mut self, pmu: Pmu<'a>) {
        let perf_type = self.target.type_;
        let events: Vec<_> = match pmu.encoder() {
            Encoder::PerfRaw => return,
            Encoder::Perf if perf_type == TYPE_TRACEPOINT => return self.in_tracepoints(pmu),
            Encoder::Perf => pmu.events_but_tracepoints().filter(|event| event.detail().number == perf_type).collect(),
            _ if pmu.perf_type() == Ok(perf_type) => pmu.table_events().collect(),
            _ => return,
        };
        let events: Vec<_> = events.into_iter().filter(|event| self.may_be(*event)).collect();
        let before = self.found.len();
        for &event in &events {
            self.try_name(event, None);
            event.named_umask_rows().iter().for_each(|umask| self.try_name(event, Some(umask)));
        }
        if self.found[before..].iter().all(|decoded| decoded.spelling != Spelling::Libpfm4) {
            events
                .iter()
                .filter(|event| event.row.is_listed() && event.alias_of().is_none())
                .for_each(|event| self.try_several_umasks(*event));
        }
    }

    fn in_tracepoints(&mut self, pmu: Pmu<'a>) {
        for (subsystem, name) in pmu.tracepoints_with_id(self.target.config).unwrap_or_default() {
            self.offer(&format!("{}::{}:{name}", pmu.name(), subsystem.name()), Spelling::Libpfm4);
        }
    }

    /// A quick test that spares most events from being encoded.
    fn may_be(&self, event: Event) -> bool {
        let config = self.target.config;
        match event.pmu.encoder() {
            Encoder::Intel | Encoder::IntelUncore | Encoder::Amd => {
                let selects = event.umask_rows().iter().filter_map(|umask| event.catalog.detail(umask.detail).select());
                event.alias_of().is_some()
                    || selects.chain([event.code()]).any(|code| x86::EVENT.read(code) == x86::EVENT.read(config))
            }
            Encoder::Plain | Encoder::Arm | Encoder::Mips if event.umask_rows().is_empty() => {
                event.alias_of().is_some() || event.code() == config
            }
            _ => true,
        }
    }

    fn try_name(&mut self, event: Event<'a>, umask: Option<&UmaskRow>) {
        let (pmu, name) = (event.pmu.name(), event.name());
        if event.row.is_listed() || !event.is_vendors() {
            let umask = umask.map_or_else(String::new, |umask| format!(":{}", event.catalog.name(umask.name)));
            self.offer_libpfm4s(event, &format!("{pmu}::{name}{umask}"));
        }
        if event.has_vendors_name(umask) {
            let name = umask.map_or_else(|| name.to_owned(), |umask| event.dotted_name(umask));
            // The bare name means the first kind of core, and the first box.
            _ = self.offer_with_fields(&name, Spelling::Vendor)
                || self.offer_with_fields(&format!("{pmu}::{name}"), Spelling::Vendor);
        }
    }

    /// Where no one umask has the bits: several that add up to them, or else a number.
    fn try_several_umasks(&mut self, event: Event<'a>) {
        let mask = match event.pmu.encoder() {
            _ if event.flags().intersects(EventFlags::OFFCORE | EventFlags::FRONTEND) => self.target.config1,
            Encoder::Intel | Encoder::IntelUncore | Encoder::Amd => x86::UMASK.read(self.target.config),
            _ => self.target.config & !event.code(),
        };
        let name = format!("{}::{}", event.pmu.name(), event.name());
        let umask_name = |position: usize| format!(":{}", event.catalog.name(event.umask_rows()[position].name));
        let several =
            event.umasks_adding_up_to(mask).map(|positions| positions.into_iter().map(umask_name).collect::<String>());
        _ = several.is_some_and(|umasks| self.offer_libpfm4s(event, &format!("{name}{umasks}")))
            || self.offer_libpfm4s(event, &format!("{name}:{mask:#x}"));
    }

    /// Offers `text`, which may not encode without the modifiers that its event or a umask requires.
    fn offer_libpfm4s(&mut self, event: Event<'a>, text: &str) -> bool {
        let mut text = text.to_owned();
        let of_umasks = event.umask_rows().iter().map(|umask| event.catalog.detail(umask.detail).requires.get());
        let required = of_umasks.fold(event.detail().requires.get(), |all, more| all | more);
        if required != 0 && self.encode(&text).is_err_and(|error| error.cause() == Cause::MissingModifier) {
            let wanted = registers_of(event, &self.target);
            for row in set_bits(required).filter_map(|position| event.modifier_rows().get(position)) {
                text += &format!(":{}={}", event.catalog.name(row.name), row.field.read(&wanted));
            }
        }
        self.offer_with_fields(&text, Spelling::Libpfm4)
    }

    /// Offers `text` with each of the PMU's modifiers whose field is 0 there and not in the target.
    fn offer_with_fields(&mut self, text: &str, spelling: Spelling) -> bool {
        let Ok(plain) = self.encode(text) else { return false };
        let event = plain.event();
        let (mut own, wanted) = (registers_of(event, plain.attr()), registers_of(event, &self.target));
        // A box's default for its second filter gives way as a whole to any modifier.
        if own[2] != wanted[2] && own[2] == event.detail().extra[1].get() {
            own[2] = 0;
        }
        let mut text = text.to_owned();
        for (_, row) in event.own_modifiers(Layer::PerfEventExt) {
            // Such a modifier does something even when it is 0.
            let sets_a_missing_bit = row.sets.read(&own) < row.sets.read(&wanted);
            let (present, value) = if row.flags().contains(ModifierFlags::LATENCY) {
                (if own[1] == wanted[1] { own[1] } else { 0 }, wanted[1])
            } else {
                (row.field.read(&own), row.field.read(&wanted))
            };
            if present == 0 && (value != 0 || sets_a_missing_bit) {
                text += &format!(":{}={value}", event.catalog.name(row.name));
                // Another modifier may have the same bits.
                row.field.write(&mut own, value);
            }
        }
        self.offer(&text, spelling)
    }
}

/// The registers in which modifiers have their fields. Some PMUs pack two into one word of the attr.
fn registers_of(event: Event, attr: &PerfAttr) -> Words {
    let packs_filters = event.pmu.flags().intersects(PmuFlags::CHA_PACKING | PmuFlags::CBOX_PACKING);
    match event.pmu.encoder() {
        Encoder::Netburst => [attr.config >> 32, attr.config & u64::from(u32::MAX), 0, 0],
        _ if packs_filters && attr.config2 == 0 => {
            [attr.config, intel_uncore::FILTER0.read(attr.config1), intel_uncore::FILTER1.read(attr.config1), 0]
        }
        _ => attr.words(),
    }
}
