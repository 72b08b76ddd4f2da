//! Collects the guesses that really encode to the attr.

use super::decoded::{Decoded, Spelling};
use super::settings::with_settings;
use crate::attr::{Levels, PerfAttr};
use crate::encode::Encoding;
use crate::error::Result;
use crate::pmu::PmuSet;
use crate::read;
use crate::syntax::EventSpec;

pub(super) struct Decoder<'a> {
    pub pmus: &'a PmuSet,
    pub target: PerfAttr,
    /// False for a bare configuration, which says nothing about privilege levels or sampling.
    pub has_settings: bool,
    pub found: Vec<Decoded<'a>>,
}

impl<'a> Decoder<'a> {
    /// Encodes a guess as it would be for a user who typed it.
    pub fn encode(&self, text: &str) -> Result<Encoding<'a>> {
        read::encode_plainly(self.pmus, &EventSpec::parse(text.as_bytes())?)
    }

    /// Keeps `text`, with whatever modifiers it needs, if it encodes to the target.
    pub fn offer(&mut self, text: &str, spelling: Spelling) -> bool {
        let Ok(plain) = self.encode(text) else { return false };
        let (mut target, attr, event) = (self.target, *plain.attr(), plain.event());
        if (attr.type_, attr.words()) != (target.type_, target.words()) {
            return false;
        }
        let reaching = |target: &PerfAttr| {
            let is_exact = |text: &String| self.encode(text).is_ok_and(|encoding| encoding.attr() == target);
            let from =
                |plain: &PerfAttr| with_settings(text, spelling, event, target, plain).into_iter().find(is_exact);
            // Precise sampling on AMD drops these two, unless the string asks for them.
            let as_sampled = PerfAttr { exclude_guest: false, exclude_hv: false, ..attr };
            let starts = [Some(attr), (target.precise_ip != 0).then_some(as_sampled)];
            starts.iter().flatten().filter_map(from).min_by_key(String::len)
        };
        let complete = if self.has_settings { reaching(&target) } else { Some(text.to_owned()) };
        let complete = complete.or_else(|| {
            let pmu = event.pmu;
            let filterable = if pmu.follows_driver() { pmu.driver_levels(attr.type_) } else { pmu.filterable_levels() };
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
