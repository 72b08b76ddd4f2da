//! A file of a device's `format/` folder: the bits of the configuration that one term fills.

/// `config` and `config1` to `config3`.
pub(crate) type Words = [u64; 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    pub word: usize,
    pub bits: u64,
}

impl Format {
    /// The whole word that a name such as `config1` stands for.
    pub fn whole_word(name: &str) -> Option<Self> {
        let word = match name.strip_prefix("config")?.as_bytes() {
            [] => 0,
            [digit @ b'1'..=b'3'] => usize::from(digit - b'0'),
            _ => return None,
        };
        Some(Self { word, bits: u64::MAX })
    }

    /// Reads `config1:1,6-10,44`.
    pub fn parse(text: &str) -> Option<Self> {
        let (word, ranges) = text.split_once(':')?;
        let mut bits = 0;
        for range in ranges.split(',') {
            let (low, high) = range.split_once('-').unwrap_or((range, range));
            let (low, high) = (low.trim().parse::<u32>().ok()?, high.trim().parse::<u32>().ok()?);
            if low > high || high > 63 {
                return None;
            }
            bits |= u64::MAX >> (63 - high) & u64::MAX << low;
        }
        Some(Self { bits, ..Self::whole_word(word)? })
    }

    fn positions(self) -> impl Iterator<Item = u32> {
        (0..64).filter(move |bit| self.bits >> bit & 1 == 1)
    }

    /// The value's bits spread over the format's, from the lowest up. `None` if it is too wide.
    pub fn scatter(self, value: u64) -> Option<u64> {
        let fits = 64 - value.leading_zeros() <= self.bits.count_ones();
        fits.then(|| self.positions().enumerate().fold(0, |word, (from, to)| word | (value >> from & 1) << to))
    }

    pub fn gather(self, words: &Words) -> u64 {
        self.positions().enumerate().fold(0, |value, (to, from)| value | (words[self.word] >> from & 1) << to)
    }
}

#[cfg(test)]
mod tests {
    use super::Format;

    #[test]
    fn bits_are_scattered_from_the_lowest_up() {
        let format = Format::parse("config1:1,6-10,44").unwrap();
        assert_eq!(format.word, 1);
        assert_eq!(format.scatter(0b100_0011), Some(1 << 44 | 1 << 6 | 1 << 1));
        assert_eq!(format.scatter(0x80), None);
        assert_eq!(format.gather(&[0, 1 << 44 | 1 << 6 | 1, 0, 0]), 0b100_0010);
    }

    #[test]
    fn garbled_formats_are_refused() {
        for text in ["", "config", "config:", "config4:0", "config:64", "config:7-0", "config:0-", "event:0-7"] {
            assert_eq!(Format::parse(text), None, "{text}");
        }
    }
}
