//! Identifies a POWER processor by its version register.

use libpfm_tables::Fact;

use super::cpuinfo::value_of;
use super::processor::Processor;
use crate::error::Result;
use crate::host::{Entries, Host};

pub(super) fn identify(host: &Host, cpuinfo: &str, processor: &mut Processor) -> Result<()> {
    // "revision : 2.2 (pvr 004e 1202)". The `cpu` line would name the compatibility mode instead.
    let version = value_of(cpuinfo, "revision").and_then(|line| line.split_once("(pvr ")?.1.split(' ').next());
    processor.set_number(Fact::Pvr, version.and_then(|version| u64::from_str_radix(version, 16).ok()));
    processor
        .texts
        .extend(host.list("/proc/device-tree", Entries::All)?.into_iter().map(|entry| (Fact::DeviceTree, entry)));
    Ok(())
}
