//! One kind of core, as the facts that tables match it by.

use libpfm_tables::source::Condition;
use libpfm_tables::{Arch, Fact, glob};

/// More kinds of core than this are not a real machine's.
pub(super) const MOST_KINDS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Processor {
    pub numbers: Vec<(Fact, u16)>,
    pub texts: Vec<(Fact, String)>,
    /// One CPU of this kind, to find its device by.
    pub cpu: u32,
    /// On RISC-V: all its CPUs.
    pub harts: Vec<u32>,
}

impl Processor {
    /// Apple's number among the implementers of Arm's architecture.
    pub(super) const APPLE: u16 = 0x61;

    pub fn is_apples(&self) -> bool {
        self.number(Fact::Implementer) == Some(Self::APPLE)
    }

    pub fn number(&self, fact: Fact) -> Option<u16> {
        self.numbers.iter().find(|(known, _)| *known == fact).map(|(_, value)| *value)
    }

    pub fn text(&self, fact: Fact) -> Option<&str> {
        self.texts.iter().find(|(known, _)| *known == fact).map(|(_, text)| text.as_str())
    }

    pub fn meets(&self, condition: &Condition) -> bool {
        let fits = |(fact, text): &(Fact, String)| *fact == condition.fact && glob::matches(&condition.pattern, text);
        let is_in = |number| condition.ranges.iter().any(|range| range.contains(&number));
        self.texts.iter().any(fits) || self.number(condition.fact).is_some_and(is_in)
    }

    /// What perf calls its CPU id, which the rows of the vendors' maps are matched against.
    pub fn perf_id(&self, arch: Arch) -> Option<String> {
        let number = |fact| self.number(fact).map(u32::from);
        Some(match arch {
            Arch::X86_64 | Arch::I686 => {
                let [family, model, stepping] = [Fact::Family, Fact::Model, Fact::Stepping].map(number);
                format!("{}-{}-{:X}-{:X}", self.text(Fact::Vendor)?, family?, model?, stepping?)
            }
            Arch::Aarch64 | Arch::Arm => {
                format!("{:#018x}", number(Fact::Implementer)? << 24 | number(Fact::Part)? << 4)
            }
            Arch::Power => format!("{:#06x}0000", number(Fact::Pvr)?),
            Arch::S390x => {
                let (first, second) = (number(Fact::FirstVersion)?, number(Fact::SecondVersion)?);
                format!("IBM,{},0,0,{first}.{second},0", number(Fact::Machine)?)
            }
            Arch::Riscv => {
                let [vendor, core, release] =
                    [Fact::Mvendorid, Fact::Marchid, Fact::Mimpid].map(|fact| self.text(fact));
                format!("{}-{}-{}", vendor?, core?, release?)
            }
            _ => return None,
        })
    }

    pub(super) fn set_number(&mut self, fact: Fact, value: Option<u64>) {
        self.numbers.extend(value.and_then(|value| u16::try_from(value).ok()).map(|value| (fact, value)));
    }

    pub(super) fn set_text(&mut self, fact: Fact, value: Option<&str>) {
        self.texts.extend(value.map(|value| (fact, value.to_owned())));
    }
}
