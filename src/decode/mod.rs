//! From a `perf_event_attr` back to the strings that encode to it.
//!
//! Candidates are guessed from the tables and from sysfs, and each is encoded again before it is returned.
//! So a result is right by the same rules as any encoding.

mod named;
mod perf;
mod settings;

use libpfm_tables::{Encoder, PmuFlags};

use crate::{Event, Levels, PerfAttr, Pfm};
use settings::with_settings;

/// Whose way of writing an event a string follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Spelling {
    /// `pmu::EVENT:UMASK`.
    Libpfm4,
    /// The name in the vendor's tables, such as `EVENT.UMASK`.
    Vendor,
    /// What `perf stat -e` takes with no table, such as `cpu/event=0xc0/`.
    Perf,
}

/// A string that encodes to the attr that was decoded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decoded<'a> {
    /// The string.
    pub text: String,
    /// Whose spelling it is.
    pub spelling: Spelling,
    /// The event that it names.
    pub event: Event<'a>,
}

struct Decoder<'a> {
    pfm: &'a Pfm,
    target: PerfAttr,
    /// False for a bare configuration, which says nothing about privilege levels or sampling.
    has_settings: bool,
    found: Vec<Decoded<'a>>,
}

impl Pfm {
    /// The strings for which [`Self::encode`] gives `attr`, by spelling and then with the fewest modifiers first.
    ///
    /// An `exclude_` bit for a level that the event's PMU cannot filter is ignored.
    pub fn decode(&self, attr: &PerfAttr) -> Vec<Decoded<'_>> {
        Decoder { pfm: self, target: *attr, has_settings: true, found: Vec::new() }.run()
    }

    /// As [`Self::decode`], for a raw `config` on each kind of core. On x86 it may be the register's whole value.
    pub fn decode_config(&self, config: u64, config1: u64) -> Vec<Decoded<'_>> {
        /// The bits for user, kernel, interrupt and enable.
        const SET_BY_LINUX: u64 = 0x53_0000;
        let cores = || self.present.iter().map(|instance| self.view(instance)).filter(|pmu| pmu.is_core());
        let is_x86 = cores().any(|pmu| matches!(pmu.encoder(), Encoder::Intel | Encoder::Amd));
        let config = if is_x86 { config & !SET_BY_LINUX } else { config };
        let mut types: Vec<_> = cores().filter_map(|pmu| pmu.perf_type().ok()).collect();
        types.sort_unstable();
        types.dedup();
        let decode = |type_| {
            let target = PerfAttr { type_, config, config1, ..PerfAttr::default() };
            Decoder { pfm: self, target, has_settings: false, found: Vec::new() }.run()
        };
        types.into_iter().flat_map(decode).collect()
    }
}

impl<'a> Decoder<'a> {
    fn run(mut self) -> Vec<Decoded<'a>> {
        let pfm = self.pfm;
        let (deprecated, current): (Vec<_>, Vec<_>) =
            pfm.pmus().partition(|pmu| pmu.flags().contains(PmuFlags::DEPRECATED));
        current.into_iter().for_each(|pmu| self.in_tables(pmu));
        if self.found.iter().all(|decoded| decoded.spelling != Spelling::Libpfm4) {
            deprecated.into_iter().for_each(|pmu| self.in_tables(pmu));
        }
        self.in_perfs_syntax();
        self.found.sort_by_key(|decoded| (decoded.spelling, decoded.text.matches('=').count()));
        self.found
    }

    /// Keeps `text`, with whatever modifiers it needs, if it encodes to the target.
    fn offer(&mut self, text: &str, spelling: Spelling) -> bool {
        let Ok(plain) = self.pfm.encode(text) else { return false };
        let (target, attr) = (&self.target, *plain.attr());
        if (attr.type_, attr.words()) != (target.type_, target.words()) {
            return false;
        }
        let event = plain.event();
        let mut target = *target;
        let filterable = Levels::from_bits_retain(event.pmu.instance.row.plm);
        let is_exact =
            |text: &String, target: &PerfAttr| self.pfm.encode(text).is_ok_and(|encoding| encoding.attr() == target);
        let reaching = |target: &PerfAttr| {
            with_settings(text, spelling, event, target, &attr).into_iter().find(|text| is_exact(text, target))
        };
        let complete = if self.has_settings { reaching(&target) } else { Some(text.to_owned()) };
        let complete = complete.or_else(|| {
            target.exclude_hv &= filterable.contains(Levels::HYPERVISOR);
            target.exclude_guest &= filterable.contains(Levels::USER);
            reaching(&target)
        });
        let Some(text) = complete else { return false };
        if self.found.iter().all(|earlier| earlier.text != text) {
            self.found.push(Decoded { text, spelling, event });
        }
        true
    }
}
