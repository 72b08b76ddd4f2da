//! What the host says about its processors.

mod arm;
mod cpuinfo;
mod loongarch;
mod power;
mod processor;
mod riscv;
mod s390;
mod x86;

use libpfm_tables::{Arch, Fact};

use crate::error::Result;
use crate::host::{Host, System};
use crate::options::Options;
pub(crate) use cpuinfo::{fields, has_smt, value_of};
pub(crate) use processor::Processor;
pub(crate) use riscv::{DEVICE_TREE, core_name, is_firmware_event};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Machine {
    pub system: System,
    pub arch: Arch,
    /// One for each kind of core. Only Arm and RISC-V tell several apart.
    pub processors: Vec<Processor>,
    /// On Arm: each CPU that is of another kind than the one before it, with the `cpu` of its kind's [`Processor`].
    changes_of_kind: Vec<(u32, u32)>,
    /// CPUID leaf 0xA, on Intel.
    pub perfmon_leaf: [u32; 4],
    /// Whether CPUID tells of several kinds of core. It is not asked on Linux, whose devices tell which.
    pub is_hybrid: bool,
    /// False on RISC-V cores that cannot count user code and the kernel apart. Linux refuses every `exclude_` bit there.
    pub can_filter: bool,
    /// The exception: a kernel built with T-Head's erratum takes the bits, although the firmware ignores them.
    pub has_thead_erratum: bool,
    /// Whether RISC-V's legacy driver counts in the cores. It has two generic events, and refuses every `exclude_` bit.
    pub has_legacy_driver: bool,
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

    /// A machine of which only the system and the architecture are known.
    pub fn unknown(host: &Host) -> Self {
        Self {
            system: host.system(),
            arch: host.arch(),
            is_hybrid: false,
            processors: vec![Processor::default()],
            changes_of_kind: Vec::new(),
            perfmon_leaf: [0; 4],
            can_filter: true,
            has_thead_erratum: false,
            has_legacy_driver: false,
        }
    }

    pub fn identify(host: &Host, options: &Options) -> Result<Self> {
        let mut machine = Self::unknown(host);
        if matches!(machine.arch, Arch::X86_64 | Arch::I686) {
            machine.perfmon_leaf = x86::identify(host, &mut machine.processors[0]);
            machine.is_hybrid = machine.system != System::Linux && x86::is_hybrid(host);
        } else {
            machine.identify_by_files(host, options)?;
        }
        Ok(machine)
    }

    /// Without CPUID, the system's files tell.
    #[inline(never)]
    fn identify_by_files(&mut self, host: &Host, options: &Options) -> Result<()> {
        let processor = &mut self.processors[0];
        let cpuinfo = || host.read("/proc/cpuinfo").map(Option::unwrap_or_default);
        match self.arch {
            Arch::Aarch64 if self.system == System::MacOs => arm::identify_mac(host, processor)?,
            Arch::Aarch64 | Arch::Arm => {
                let (kinds, changes) = arm::kinds(&match &options.cpuinfo {
                    Some(replacement) => Host::read_replacement(replacement)?.unwrap_or_default(),
                    None => cpuinfo()?,
                });
                if !kinds.is_empty() {
                    (self.processors, self.changes_of_kind) = (kinds, changes);
                }
            }
            Arch::Power => power::identify(host, &cpuinfo()?, processor)?,
            Arch::S390x => s390::identify(host, processor)?,
            Arch::Sparc => {
                // QEMU's user mode answers the plain path with a text of its own.
                let text = host.read("/proc/./cpuinfo")?.map_or_else(cpuinfo, Ok)?;
                processor.set_text(Fact::CpuinfoPmu, value_of(&text, "pmu"));
            }
            Arch::Mips => processor.set_text(Fact::CpuModel, value_of(&cpuinfo()?, "cpu model")),
            Arch::Riscv => {
                let cpuinfo = cpuinfo()?;
                self.processors = riscv::kinds(host, &cpuinfo)?;
                self.can_filter = riscv::can_filter(&cpuinfo);
                self.has_thead_erratum = !self.can_filter && riscv::has_thead_ids(&self.processors[0]);
                self.has_legacy_driver = riscv::has_legacy_driver(host)?;
            }
            // A snapshot may give LoongArch as `other`.
            Arch::Other if loongarch::is_named_in(&cpuinfo()?) => self.arch = Arch::Loongarch,
            Arch::X86_64 | Arch::I686 | Arch::Loongarch | Arch::Other => {}
        }
        Ok(())
    }
}
