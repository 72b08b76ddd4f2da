//! A processor as the vendors' maps spell it.

use libpfm_import::{Architecture, X86Model};
use libpfm_tables::{Arch, Fact};

use crate::detect::Processor;

/// Its architecture, and what the rows of that architecture's map are matched against.
pub(crate) fn map_id(arch: Arch, processor: &Processor) -> Option<(Architecture, String)> {
    let number = |fact| processor.number(fact).map(u32::from);
    Some(match arch {
        Arch::X86_64 | Arch::I686 => (Architecture::X86, x86_model(processor)?.id()),
        Arch::Aarch64 | Arch::Arm => {
            (Architecture::Arm, format!("{:#018x}", number(Fact::Implementer)? << 24 | number(Fact::Part)? << 4))
        }
        Arch::Power => (Architecture::Power, format!("{:#06x}0000", number(Fact::Pvr)?)),
        Arch::S390x => {
            let (first, second) = (number(Fact::FirstVersion)?, number(Fact::SecondVersion)?);
            (Architecture::S390, format!("IBM,{},0,0,{first}.{second},0", number(Fact::Machine)?))
        }
        Arch::Riscv => {
            let [vendor, core, release] =
                [Fact::Mvendorid, Fact::Marchid, Fact::Mimpid].map(|fact| text(processor, fact));
            (Architecture::Riscv, format!("{}-{}-{}", vendor?, core?, release?))
        }
        _ => return None,
    })
}

pub(crate) fn x86_model(processor: &Processor) -> Option<X86Model> {
    Some(X86Model {
        vendor: text(processor, Fact::Vendor)?.to_owned(),
        family: processor.number(Fact::Family)?,
        model: processor.number(Fact::Model)?,
        stepping: processor.number(Fact::Stepping)?,
    })
}

fn text(processor: &Processor, fact: Fact) -> Option<&str> {
    processor.texts.iter().find(|(known, _)| *known == fact).map(|(_, text)| text.as_str())
}
