//! Identifies RISC-V cores.

use libpfm_tables::{Fact, parse_number};

use super::cpuinfo::{fields, value_of};
use super::processor::Processor;

const RISCV_IDS: [Fact; 3] = [Fact::Mvendorid, Fact::Marchid, Fact::Mimpid];
/// Those by which Linux knows T-Head's own way to raise an overflow interrupt.
const THEAD_ERRATUM_IDS: [u64; 3] = [0x5b7, 0, 0];

/// Goes by the first hart, as perf does. Returns whether Linux can filter by privilege level.
pub(super) fn identify(cpuinfo: &str, processor: &mut Processor) -> bool {
    let is_hart =
        |text: &&str| fields(text).any(|(key, _)| key == "isa" || RISCV_IDS.iter().any(|id| id.word() == key));
    let first_hart = cpuinfo.split("\n\n").find(is_hart).unwrap_or_default();
    for fact in RISCV_IDS {
        processor.set_text(fact, value_of(first_hart, fact.word()));
    }
    value_of(first_hart, "isa")
        .is_some_and(|isa| isa.split('_').any(|extension| matches!(extension, "sscofpmf" | "xandespmu")))
}

pub(super) fn has_thead_ids(processor: &Processor) -> bool {
    RISCV_IDS.map(|fact| processor.text(fact).and_then(parse_number)) == THEAD_ERRATUM_IDS.map(Some)
}
