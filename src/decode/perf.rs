//! Spells an attr as `perf stat -e` takes it with no table.

use libpfm_tables::layout::Format;

use super::decoded::{Decoded, Spelling};
use super::decoder::Decoder;
use crate::attr::{TYPE_BREAKPOINT, TYPE_RAW, TYPE_TRACEPOINT};
use crate::kernel::Device;
use crate::syntax::generic_name;

impl Decoder<'_> {
    pub(super) fn in_perfs_syntax(&mut self) {
        let target = self.target;
        let device = self.pmus.kernel().device_of_type(target.type_).unwrap_or_default();
        let named = match target.type_ {
            TYPE_BREAKPOINT => {
                let access: String = "rwx"
                    .char_indices()
                    .filter(|(bit, _)| target.bp_type >> bit & 1 == 1)
                    .map(|(_, letter)| letter)
                    .collect();
                Some(format!("mem:{:#x}/{}:{access}", target.config1, target.config2))
            }
            TYPE_TRACEPOINT => self.found.first().and_then(|Decoded { event, .. }| {
                let tracepoints = event.pmu.tracepoints_with_id(target.config).ok()?;
                let (_, name) = tracepoints.iter().find(|(subsystem, _)| subsystem.index() == event.index())?;
                Some(format!("{}:{name}", event.name()))
            }),
            _ => generic_name(target.type_, target.config),
        };
        let further_words: Vec<_> = (1..4)
            .filter(|&word| target.words()[word] != 0)
            .map(|word| format!("config{word}={:#x}", target.words()[word]))
            .chain(self.config4_term())
            .collect();
        let further_words =
            if further_words.is_empty() { String::new() } else { format!("/{}/", further_words.join(",")) };
        let raw = (target.type_ == TYPE_RAW).then(|| format!("r{:x}{further_words}", target.config));
        let numeric = format!("{}:{:#x}{further_words}", target.type_, target.config);
        let spellings = [named, device.map(|device| self.terms(device)), raw, Some(numeric)];
        spellings.into_iter().flatten().any(|text| self.offer(&text, Spelling::Perf));
    }

    fn config4_term(&self) -> Option<String> {
        (self.target.config4 != 0).then(|| format!("config4={:#x}", self.target.config4))
    }

    /// `device/event=…,umask=…/`. Bits that no format has, or that several share, are given as a whole word.
    fn terms(&self, device: Device) -> String {
        let mut left = self.target.words();
        let formats = device.formats().unwrap_or_default();
        let overlaps = |a: &Format, b: &Format| a.word == b.word && a.bits & b.bits != 0;
        let is_clear = |(name, format): &&(&str, Format)| {
            *name == "event"
                || *name == "umask"
                || formats.iter().filter(|(_, other)| overlaps(format, other)).count() == 1
        };
        let mut clear: Vec<_> = formats.iter().filter(is_clear).collect();
        clear.sort_by_key(|(name, format)| (*name != "event", format.word, format.bits.trailing_zeros()));
        let mut terms = Vec::new();
        for (name, format) in clear {
            let value = format.read(left[format.word]);
            if value != 0 || *name == "event" {
                terms.push(format!("{name}={value:#x}"));
                left[format.word] &= !format.bits;
            }
        }
        // perf assigns a whole word, so it must come before the terms that add to it.
        let words = ["config", "config1", "config2", "config3"].into_iter().zip(left).filter(|(_, bits)| *bits != 0);
        let (first, later): (Vec<_>, Vec<_>) =
            words.map(|(word, bits)| format!("{word}={bits:#x}")).partition(|term| term.starts_with("config="));
        format!("{}/{}/", device.name(), [first, terms, later, Vec::from_iter(self.config4_term())].concat().join(","))
    }
}
