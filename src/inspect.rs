//! What the `pfm` command shows beyond the public API. None of it is promised.

use libpfm_tables::{Arch, Encoder, Fact};

use crate::detect::Processor;
use crate::sysfs::cpu_list;
use crate::{Encoding, Host, Pfm, Pmu};

/// Bits of one of an encoding's codes that have a meaning together.
#[derive(Clone, Copy, Debug)]
pub struct RegisterField<'a> {
    /// The position in [`Encoding::codes`].
    pub code: usize,
    /// A modifier's name, or that of a format in sysfs.
    pub name: &'a str,
    /// The mask, which may have gaps.
    pub bits: u64,
}

/// What was found out about the processor.
#[derive(Clone, Debug)]
pub struct Detection {
    /// The family of architectures.
    pub arch: &'static str,
    /// Where the facts are read from.
    pub source: String,
    /// The facts about each kind of core, under the names that tables test them by.
    pub processors: Vec<Vec<(&'static str, String)>>,
    /// Whether CPUID admits to a hypervisor.
    pub is_guest: bool,
    /// False on RISC-V cores for which Linux refuses every `exclude_` bit.
    pub can_filter: bool,
    /// Whether a device of sysfs counts in the cores.
    pub has_core_device: bool,
}

impl Pfm {
    #[doc(hidden)]
    pub fn detection(&self) -> Detection {
        let arch = self.machine.arch;
        let source = match (arch, &self.options.cpuinfo) {
            (Arch::X86_64 | Arch::I686, _) => "CPUID".to_owned(),
            (Arch::S390x, _) => "/proc/sysinfo and /proc/service_levels".to_owned(),
            (Arch::Aarch64 | Arch::Arm, Some(replacement)) => replacement.display().to_string(),
            _ => "/proc/cpuinfo".to_owned(),
        };
        let mut cores = self.pmus().filter(|pmu| pmu.is_core() || pmu.name().starts_with("cpum_"));
        Detection {
            arch: arch.word(),
            source,
            processors: self.machine.processors.iter().map(facts).collect(),
            is_guest: self.host.is_guest(),
            can_filter: self.machine.can_filter,
            has_core_device: self.device_named("cpu").is_some()
                || self.core_devices().next().is_some()
                || cores.any(|pmu| pmu.device().is_some()),
        }
    }
}

fn facts(processor: &Processor) -> Vec<(&'static str, String)> {
    let texts = processor.texts.iter().filter(|(fact, _)| *fact != Fact::DeviceTree);
    let numbers =
        processor.numbers.iter().filter(|known| **known != (Fact::Perfmon, 0)).map(|&(fact, number)| match fact {
            Fact::Implementer | Fact::Part | Fact::Pvr => (fact.word(), format!("{number:#x}")),
            _ => (fact.word(), number.to_string()),
        });
    texts.map(|(fact, text)| (fact.word(), text.clone())).chain(numbers).collect()
}

impl Host {
    /// A short file of `/proc/sys` or sysfs, trimmed.
    #[doc(hidden)]
    pub fn setting(&self, path: &str) -> Option<String> {
        self.read_value(path)
    }

    #[doc(hidden)]
    pub fn online_cpus(&self) -> Option<Vec<u32>> {
        cpu_list(&self.read_value("/sys/devices/system/cpu/online")?)
    }

    pub(crate) fn is_guest(&self) -> bool {
        self.cpuid(1)[2] >> 31 == 1
    }
}

impl<'a> Pmu<'a> {
    /// The names in its vendor's list, as the vendor writes them, each with its description.
    #[doc(hidden)]
    pub fn vendor_names(self) -> Vec<(String, &'a str)> {
        let mut names = Vec::new();
        for event in self.table_events().filter(|event| event.is_vendors()) {
            if event.umask_rows().last().is_none_or(|umask| umask.name.is_empty()) {
                names.push((event.name().to_owned(), event.description()));
            }
            for umask in event.named_umask_rows() {
                let name = format!("{}.{}", event.name(), event.catalog.vendor_spelling(umask));
                names.push((name, event.catalog.text(umask.text).as_str()));
            }
        }
        // A name may be both an alias and a umask.
        let mut seen = std::collections::HashSet::new();
        names.retain(|(name, _)| seen.insert(name.clone()));
        names
    }
}

impl<'a> Encoding<'a> {
    /// The known fields of a raw encoding's codes. They do not overlap.
    #[doc(hidden)]
    pub fn register_fields(&self) -> Vec<RegisterField<'a>> {
        let (event, pmu) = (self.event(), self.event().pmu);
        let fixed: &[_] = match pmu.encoder() {
            Encoder::Intel => &[("event", 0xff), ("umask", 0xff00), ("int", 1 << 20), ("en", 1 << 22)],
            Encoder::Amd => &[("event", 0xf_0000_00ff), ("umask", 0xff00), ("int", 1 << 20), ("en", 1 << 22)],
            Encoder::IntelUncore => &[("event", 0xff), ("umask", 0xff00)],
            Encoder::Arm => &[("event", 0xffff)],
            Encoder::Mips => &[("event", 0x7f << 5)],
            _ => &[],
        };
        let fixed = fixed.iter().map(|&(name, bits)| RegisterField { code: 0, name, bits });
        let modifiers = event.modifier_rows().iter().map(|row| {
            let mut words = [0; 4];
            row.field.write(&mut words, u64::MAX);
            let code = usize::from(row.field.word);
            RegisterField { code, name: event.catalog.name(row.name), bits: words[code] }
        });
        // Sysfs describes `perf_event_attr`, whose words only some encoders' codes are laid out like.
        let words_alike = match pmu.encoder() {
            Encoder::Plain => 4,
            Encoder::Intel | Encoder::Amd | Encoder::IntelUncore => 1,
            _ => 0,
        };
        let formats = pmu.device().into_iter().flat_map(|device| device.formats(&pmu.pfm.host));
        let mut formats: Vec<_> = formats
            .filter(|(_, format)| format.word < words_alike)
            .map(|(name, format)| RegisterField { code: format.word, name, bits: format.bits })
            .collect();
        // The narrowest first: on POWER, `event` spans all the others.
        formats.sort_by_key(|field| field.bits.count_ones());

        let mut taken = [0; 4];
        let all = fixed.chain(modifiers).chain(formats).filter(|field| field.code < self.codes().len());
        all.filter_map(|field| {
            let bits = field.bits & !taken[field.code];
            taken[field.code] |= bits;
            (bits != 0).then_some(RegisterField { bits, ..field })
        })
        .collect()
    }
}
