//! Names the fields of a raw encoding's registers, for a picture of them.

use libpfm_tables::Encoder;
use libpfm_tables::layout::{Format, amd, arm, mips, x86};

use super::encoding::Encoding;

/// Bits of one of an encoding's codes that have a meaning together.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RegisterField<'a> {
    /// The position in [`Encoding::codes`].
    pub code: usize,
    /// A modifier's name, or that of a format in sysfs.
    pub name: &'a str,
    /// The mask, which may have gaps.
    pub bits: u64,
}

/// The fields that no modifier writes.
fn fixed_fields(encoder: Encoder) -> Vec<(&'static str, Format)> {
    let x86_core = |event| vec![("event", event), ("umask", x86::UMASK), ("int", x86::INTERRUPT), ("en", x86::ENABLE)];
    match encoder {
        Encoder::Intel => x86_core(x86::EVENT),
        Encoder::Amd => x86_core(amd::EVENT),
        Encoder::IntelUncore => vec![("event", x86::EVENT), ("umask", x86::UMASK)],
        Encoder::Arm => vec![("event", arm::EVENT)],
        Encoder::Mips => vec![("event", mips::EVENT)],
        _ => Vec::new(),
    }
}

impl<'a> Encoding<'a> {
    /// The known fields of [`Self::codes`]. They do not overlap.
    pub fn register_fields(&self) -> Vec<RegisterField<'a>> {
        let (event, pmu) = (self.event, self.event.pmu);
        let modifiers = event.modifier_rows().iter().map(|row| (event.catalog.name(row.name), row.field.format()));
        // Sysfs describes `perf_event_attr`, whose words only some encoders' codes are laid out like.
        let words_alike = match pmu.encoder() {
            Encoder::Plain => 4,
            Encoder::Intel | Encoder::Amd | Encoder::IntelUncore => 1,
            _ => 0,
        };
        let mut formats = pmu.device().ok().flatten().and_then(|device| device.formats().ok()).unwrap_or_default();
        formats.retain(|(_, format)| format.word < words_alike);
        // The narrowest first: on POWER, `event` spans all the others.
        formats.sort_by_key(|(_, format)| format.bits.count_ones());

        let mut taken = [0; 4];
        let all = fixed_fields(pmu.encoder()).into_iter().chain(modifiers).chain(formats);
        all.filter(|(_, format)| format.word < self.codes().len())
            .filter_map(|(name, Format { word, bits })| {
                let bits = bits & !taken[word];
                taken[word] |= bits;
                (bits != 0).then_some(RegisterField { code: word, name, bits })
            })
            .collect()
    }
}
