//! Tells Arm's kinds of core apart by their implementer and part.

use libpfm_tables::{Fact, parse_number};

use super::cpuinfo::fields;
use super::processor::{MOST_KINDS, Processor};
use crate::error::Result;
use crate::host::{Host, SYSCTLS};

/// macOS has one list of events for all kinds of core, and tells only the chip's family.
pub(super) fn identify_mac(host: &Host, processor: &mut Processor) -> Result<()> {
    let [.., family] = SYSCTLS;
    let family = host.read_value(family)?.and_then(|text| parse_number(&text)).unwrap_or(0);
    processor.set_number(Fact::Implementer, Some(Processor::APPLE.into()));
    processor.set_text(Fact::Cpufamily, Some(&format!("{family:#x}")));
    Ok(())
}

/// Also returns where the kind changes.
pub(super) fn kinds(cpuinfo: &str) -> (Vec<Processor>, Vec<(u32, u32)>) {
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
