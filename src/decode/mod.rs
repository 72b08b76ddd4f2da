//! From a `perf_event_attr` back to the strings that encode to it.
//!
//! Candidates are guessed from the tables and from sysfs, and each is encoded again before it is returned.
//! So a result is right by the same rules as any encoding.

mod decoded;
mod decoder;
mod named;
mod perf;
mod settings;

use libpfm_tables::layout::x86;
use libpfm_tables::{Encoder, PmuFlags};

use crate::attr::PerfAttr;
use crate::pmu::PmuSet;
pub use decoded::{Decoded, Spelling};
use decoder::Decoder;

pub(crate) fn decode<'a>(pmus: &'a PmuSet, attr: &PerfAttr) -> Vec<Decoded<'a>> {
    search(Decoder { pmus, target: *attr, has_settings: true, found: Vec::new() })
}

/// The tables' names for the type and the configuration words of `attr`, whatever its levels.
pub(crate) fn names_of_words<'a>(pmus: &'a PmuSet, attr: &PerfAttr) -> Vec<Decoded<'a>> {
    let mut decoder = Decoder { pmus, target: *attr, has_settings: false, found: Vec::new() };
    pmus.with_tables().filter(|pmu| !pmu.flags().contains(PmuFlags::DEPRECATED)).for_each(|pmu| decoder.in_tables(pmu));
    in_order(decoder.found)
}

/// Decodes a raw `config` on each kind of core.
pub(crate) fn decode_config(pmus: &PmuSet, config: u64, config1: u64) -> Vec<Decoded<'_>> {
    const SET_BY_LINUX: u64 = x86::USER.bits | x86::KERNEL.bits | x86::RUNNING;
    let cores = || pmus.with_tables().filter(|pmu| pmu.is_core());
    let is_x86 = cores().any(|pmu| matches!(pmu.encoder(), Encoder::Intel | Encoder::Amd));
    let config = if is_x86 { config & !SET_BY_LINUX } else { config };
    let mut types: Vec<_> = cores().filter_map(|pmu| pmu.perf_type().ok()).collect();
    types.sort_unstable();
    types.dedup();
    let decode = |type_| {
        let target = PerfAttr { type_, config, config1, ..PerfAttr::default() };
        search(Decoder { pmus, target, has_settings: false, found: Vec::new() })
    };
    types.into_iter().flat_map(decode).collect()
}

fn search(mut decoder: Decoder<'_>) -> Vec<Decoded<'_>> {
    let (deprecated, current): (Vec<_>, Vec<_>) =
        decoder.pmus.all().partition(|pmu| pmu.flags().contains(PmuFlags::DEPRECATED));
    current.into_iter().for_each(|pmu| decoder.in_tables(pmu));
    if decoder.found.iter().all(|decoded| decoded.spelling != Spelling::Libpfm4) {
        deprecated.into_iter().for_each(|pmu| decoder.in_tables(pmu));
    }
    decoder.in_perfs_syntax();
    in_order(decoder.found)
}

fn in_order(mut found: Vec<Decoded<'_>>) -> Vec<Decoded<'_>> {
    found.sort_by_key(|decoded| (decoded.spelling, decoded.text.matches('=').count()));
    found
}
