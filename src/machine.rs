//! What the host says about its processors.

use libpfm_tables::source::Condition;
use libpfm_tables::{Arch, Fact, glob, parse_number};
use raw_cpuid::{CpuId, CpuIdResult};

use crate::error::Result;
use crate::host::{Entries, Host};
use crate::options::Options;

/// More kinds of core than this are not a real machine's.
const MOST_KINDS: usize = 16;

const RISCV_IDS: [Fact; 3] = [Fact::Mvendorid, Fact::Marchid, Fact::Mimpid];
/// Those by which Linux knows T-Head's own way to raise an overflow interrupt.
const THEAD_ERRATUM_IDS: [u64; 3] = [0x5b7, 0, 0];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Machine {
    pub arch: Arch,
    /// One for each kind of core. Only Arm tells several apart.
    pub processors: Vec<Processor>,
    /// On Arm: each CPU that is of another kind than the one before it, with the `cpu` of its kind's [`Processor`].
    changes_of_kind: Vec<(u32, u32)>,
    /// CPUID leaf 0xA, on Intel.
    pub perfmon_leaf: [u32; 4],
    /// False on RISC-V cores that cannot count user code and the kernel apart. Linux refuses every `exclude_` bit there.
    pub can_filter: bool,
    /// The exception: a kernel built with T-Head's erratum takes the bits, although the firmware ignores them.
    pub has_thead_erratum: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Processor {
    pub numbers: Vec<(Fact, u16)>,
    pub texts: Vec<(Fact, String)>,
    /// One CPU of this kind, to find its device by.
    pub cpu: u32,
}

impl Processor {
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

    fn set_number(&mut self, fact: Fact, value: Option<u64>) {
        self.numbers.extend(value.and_then(|value| u16::try_from(value).ok()).map(|value| (fact, value)));
    }

    fn set_text(&mut self, fact: Fact, value: Option<&str>) {
        self.texts.extend(value.map(|value| (fact, value.to_owned())));
    }
}

impl Machine {
    /// The only length that the kernel takes for a breakpoint on an instruction.
    pub fn instruction_breakpoint_length(&self) -> u64 {
        match self.arch {
            Arch::I686 | Arch::Arm | Arch::Aarch64 => 4,
            _ => 8,
        }
    }

    /// The CPU that stands for this one's kind of core, as in [`Processor::cpu`].
    pub fn kind_of(&self, cpu: u32) -> Option<u32> {
        self.changes_of_kind.iter().rfind(|(first, _)| *first <= cpu).map(|(_, kind)| *kind)
    }

    /// A machine of which only the architecture is known.
    pub fn unknown(arch: Arch) -> Self {
        Self {
            arch,
            processors: vec![Processor::default()],
            changes_of_kind: Vec::new(),
            perfmon_leaf: [0; 4],
            can_filter: true,
            has_thead_erratum: false,
        }
    }

    pub fn identify(host: &Host, options: &Options) -> Result<Self> {
        let mut machine = Self::unknown(host.arch());
        let processor = &mut machine.processors[0];
        let cpuinfo = || host.read("/proc/cpuinfo").map(Option::unwrap_or_default);
        match machine.arch {
            Arch::X86_64 | Arch::I686 => machine.perfmon_leaf = identify_x86(host, processor),
            Arch::Aarch64 | Arch::Arm => {
                let (kinds, changes) = arm_kinds(&match &options.cpuinfo {
                    Some(replacement) => Host::read_replacement(replacement)?.unwrap_or_default(),
                    None => cpuinfo()?,
                });
                if !kinds.is_empty() {
                    (machine.processors, machine.changes_of_kind) = (kinds, changes);
                }
            }
            Arch::Power => identify_power(host, &cpuinfo()?, processor)?,
            Arch::S390x => identify_s390(host, processor)?,
            Arch::Sparc => {
                // QEMU's user mode answers the plain path with a text of its own.
                let text = host.read("/proc/./cpuinfo")?.map_or_else(cpuinfo, Ok)?;
                processor.set_text(Fact::CpuinfoPmu, value_of(&text, "pmu"));
            }
            Arch::Mips => processor.set_text(Fact::CpuModel, value_of(&cpuinfo()?, "cpu model")),
            Arch::Riscv => {
                machine.can_filter = identify_riscv(&cpuinfo()?, processor);
                let ids = RISCV_IDS.map(|fact| processor.text(fact).and_then(parse_number));
                machine.has_thead_erratum = !machine.can_filter && ids == THEAD_ERRATUM_IDS.map(Some);
            }
            Arch::Other => {}
        }
        Ok(machine)
    }
}

/// Whether the cores run several threads each, if the host tells.
pub(crate) fn has_smt(host: &Host) -> Result<Option<bool>> {
    if let Some(active) = host.read_value("/sys/devices/system/cpu/smt/active")?.and_then(|text| parse_number(&text)) {
        return Ok(Some(active != 0));
    }
    let cpuinfo = host.read("/proc/cpuinfo")?.unwrap_or_default();
    let [threads, cores] = ["siblings", "cpu cores"].map(|key| value_of(&cpuinfo, key).and_then(parse_number));
    Ok(threads.zip(cores).map(|(threads, cores)| threads > cores))
}

/// The `key : value` lines of a file.
pub(crate) fn fields(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| line.split_once(':')).map(|(key, value)| (key.trim(), value.trim()))
}

pub(crate) fn value_of<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    fields(text).find(|(other, _)| *other == key).map(|(_, value)| value)
}

/// Returns leaf 0xA.
fn identify_x86(host: &Host, processor: &mut Processor) -> [u32; 4] {
    // In a guest each CPUID is a trap, so each leaf that is needed is asked for once, and no other.
    let leaves = [host.cpuid(0, 0), host.cpuid(1, 0)];
    let cpuid = CpuId::with_cpuid_reader(|leaf: u32, _| {
        let [eax, ebx, ecx, edx] = leaves.get(leaf as usize).copied().unwrap_or_default();
        // raw-cpuid reads the vendor from the registers' memory, and a big-endian machine may load an x86 snapshot.
        let [ebx, ecx, edx] = [ebx, ecx, edx].map(|register| if leaf == 0 { register.to_le() } else { register });
        CpuIdResult { eax, ebx, ecx, edx }
    });
    let (Some(vendor), Some(info)) = (cpuid.get_vendor_info(), cpuid.get_feature_info()) else { return [0; 4] };
    let is_intel = vendor.as_str() == "GenuineIntel";
    let base = info.base_family_id();
    let family = u64::from(base) + if base == 15 { info.extended_family_id().into() } else { 0 };
    let has_extended_model = base == 15 || (base >= 6 && vendor.as_str() != "AuthenticAMD");
    let model = info.base_model_id() | if has_extended_model { info.extended_model_id() << 4 } else { 0 };
    let leaf = if is_intel && leaves[0][0] >= 0xa { host.cpuid(0xa, 0) } else { [0; 4] };
    processor.set_text(Fact::Vendor, Some(vendor.as_str()));
    processor.set_number(Fact::Family, Some(family));
    processor.set_number(Fact::Model, Some(model.into()));
    processor.set_number(Fact::Stepping, Some(info.stepping_id().into()));
    processor.set_number(Fact::Perfmon, Some((leaf[0] & 0xff).into()));
    leaf
}

/// Also returns where the kind changes.
fn arm_kinds(cpuinfo: &str) -> (Vec<Processor>, Vec<(u32, u32)>) {
    let mut kinds: Vec<Processor> = Vec::new();
    let mut changes: Vec<(u32, u32)> = Vec::new();
    let (mut cpu, mut implementer) = (0, None);
    for (key, value) in fields(cpuinfo) {
        match key {
            "processor" => cpu = value.parse().unwrap_or(cpu),
            "CPU implementer" => implementer = parse_number(value),
            "CPU part" => {
                let mut kind = Processor { cpu, ..Processor::default() };
                kind.set_number(Fact::Implementer, implementer);
                kind.set_number(Fact::Part, parse_number(value));
                let known = kinds.iter().find(|known| known.numbers == kind.numbers).map(|known| known.cpu);
                if known.is_none() || changes.last().map(|(_, kind)| *kind) != known {
                    changes.push((cpu, known.unwrap_or(cpu)));
                }
                if kinds.len() < MOST_KINDS && known.is_none() {
                    kinds.push(kind);
                }
            }
            _ => {}
        }
    }
    (kinds, changes)
}

fn identify_power(host: &Host, cpuinfo: &str, processor: &mut Processor) -> Result<()> {
    // "revision : 2.2 (pvr 004e 1202)". The `cpu` line would name the compatibility mode instead.
    let version = value_of(cpuinfo, "revision").and_then(|line| line.split_once("(pvr ")?.1.split(' ').next());
    processor.set_number(Fact::Pvr, version.and_then(|version| u64::from_str_radix(version, 16).ok()));
    processor
        .texts
        .extend(host.list("/proc/device-tree", Entries::All)?.into_iter().map(|entry| (Fact::DeviceTree, entry)));
    Ok(())
}

fn identify_s390(host: &Host, processor: &mut Processor) -> Result<()> {
    let sysinfo = host.read("/proc/sysinfo")?.unwrap_or_default();
    // "processor 0: version = FF,  identification = 012345,  machine = 8562"
    let in_cpuinfo = |text: String| parse_number(text.split_once("machine = ")?.1.split_whitespace().next()?);
    let machine = match value_of(&sysinfo, "Type").and_then(parse_number) {
        None => host.read("/proc/cpuinfo")?.and_then(in_cpuinfo),
        known => known,
    };
    processor.set_number(Fact::Machine, machine);
    let levels = host.read("/proc/service_levels")?.unwrap_or_default();
    let versions = levels.lines().find_map(|line| line.strip_prefix("CPU-MF: Counter facility: version="));
    let mut versions = versions.unwrap_or_default().split(['.', ' ']).map(parse_number);
    processor.set_number(Fact::FirstVersion, versions.next().flatten().or(Some(0)));
    processor.set_number(Fact::SecondVersion, versions.next().flatten());
    Ok(())
}

/// Goes by the first hart, as perf does. Returns whether Linux can filter by privilege level.
fn identify_riscv(cpuinfo: &str, processor: &mut Processor) -> bool {
    let is_hart =
        |text: &&str| fields(text).any(|(key, _)| key == "isa" || RISCV_IDS.iter().any(|id| id.word() == key));
    let first_hart = cpuinfo.split("\n\n").find(is_hart).unwrap_or_default();
    for fact in RISCV_IDS {
        processor.set_text(fact, value_of(first_hart, fact.word()));
    }
    value_of(first_hart, "isa")
        .is_some_and(|isa| isa.split('_').any(|extension| matches!(extension, "sscofpmf" | "xandespmu")))
}
