//! A processor as the vendors' maps spell it.

use libpfm_import::{Architecture, ArmCore, X86Model};
use libpfm_tables::{Arch, Fact};

use crate::machine::Processor;

/// Its architecture, and what the rows of that architecture's map are matched against.
pub(crate) fn map_id(arch: Arch, processor: &Processor) -> Option<(Architecture, String)> {
    let architecture = match arch {
        Arch::X86_64 | Arch::I686 => Architecture::X86,
        Arch::Aarch64 | Arch::Arm => Architecture::Arm,
        Arch::Power => Architecture::Power,
        Arch::S390x => Architecture::S390,
        Arch::Riscv => Architecture::Riscv,
        _ => return None,
    };
    Some((architecture, processor.perf_id(arch)?))
}

pub(crate) fn x86_model(processor: &Processor) -> Option<X86Model> {
    Some(X86Model {
        vendor: processor.text(Fact::Vendor)?.to_owned(),
        family: processor.number(Fact::Family)?,
        model: processor.number(Fact::Model)?,
        stepping: processor.number(Fact::Stepping)?,
    })
}

pub(crate) fn arm_core(processor: &Processor) -> Option<ArmCore> {
    Some(ArmCore { implementer: processor.number(Fact::Implementer)?, part: processor.number(Fact::Part)? })
}
