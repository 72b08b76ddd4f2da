//! Identifies an IBM Z machine and the versions of its counter facility.

use libpfm_tables::{Fact, parse_number};

use super::cpuinfo::value_of;
use super::processor::Processor;
use crate::error::Result;
use crate::host::Host;

pub(super) fn identify(host: &Host, processor: &mut Processor) -> Result<()> {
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
