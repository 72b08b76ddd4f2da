//! Tells RISC-V's kinds of core apart: by their ids or, where the kernel prints none, by the device tree's names.

use libpfm_tables::{Fact, parse_number};

use super::cpuinfo::{fields, value_of};
use super::processor::{MOST_KINDS, Processor};
use crate::error::Result;
use crate::host::{DEVICES, Entries, Host};

/// A link to [`DEVICE_TREE_IN_SYSFS`].
pub(crate) const DEVICE_TREE: &str = "/proc/device-tree";
const DEVICE_TREE_IN_SYSFS: &str = "/sys/firmware/devicetree/base";

const IDS: [Fact; 3] = [Fact::Mvendorid, Fact::Marchid, Fact::Mimpid];
/// Those by which Linux knows T-Head's own way to raise an overflow interrupt.
const THEAD_ERRATUM_IDS: [u64; 3] = [0x5b7, 0, 0];

/// The blocks of `/proc/cpuinfo` that describe a hart.
fn harts(cpuinfo: &str) -> impl Iterator<Item = &str> {
    let is_fact = |key| matches!(key, "isa" | "uarch") || IDS.iter().any(|id| id.word() == key);
    cpuinfo.split("\n\n").filter(move |block| fields(block).any(|(key, _)| is_fact(key)))
}

/// In the order of their first harts. Never empty.
pub(super) fn kinds(host: &Host, cpuinfo: &str) -> Result<Vec<Processor>> {
    let (mut kinds, mut board) = (Vec::<Processor>::new(), None);
    for (place, block) in (0..).zip(harts(cpuinfo)) {
        let number = |key| value_of(block, key).and_then(|value| value.parse().ok());
        let cpu = number("processor").unwrap_or(place);
        let mut kind = Processor { cpu, harts: vec![cpu], ..Processor::default() };
        IDS.into_iter().for_each(|fact| kind.set_text(fact, value_of(block, fact.word())));
        let has_ids = !kind.texts.is_empty();
        let mut core = value_of(block, "uarch").filter(|name| is_model(name)).map(str::to_owned);
        if !has_ids && core.is_none() {
            core = core_name(host, number("hart").unwrap_or(cpu))?.map(|(_, name)| name);
        }
        kind.set_text(Fact::Uarch, core.as_deref());
        // Trees are copied from board to board, so their names count only where there are no ids.
        if !has_ids {
            if core.is_none() && board.is_none() {
                board = Some(compatible(host, "")?);
            }
            let names = if core.is_some() { core.as_slice() } else { board.as_deref().unwrap_or_default() };
            names.iter().for_each(|name| kind.set_text(Fact::Compatible, Some(name)));
        }
        match kinds.iter().position(|known| known.texts == kind.texts) {
            Some(known) => kinds[known].harts.push(cpu),
            None if kinds.len() < MOST_KINDS => kinds.push(kind),
            None => {}
        }
    }
    kinds.extend(kinds.is_empty().then(Processor::default));
    Ok(kinds)
}

/// A name in a device tree is `maker,model`. The plain `riscv` that every core has tells nothing.
fn is_model(name: &str) -> bool {
    name.contains(',')
}

/// The path of a hart's node from the root of the device tree, and the name that it gives the core.
pub(crate) fn core_name(host: &Host, hart: u32) -> Result<Option<(String, String)>> {
    let node = format!("/cpus/cpu@{hart:x}");
    Ok(compatible(host, &node)?.into_iter().next().map(|name| (node, name)))
}

/// The names of a node of the device tree, the most exact first.
fn compatible(host: &Host, node: &str) -> Result<Vec<String>> {
    let read = |root| host.read_value(&format!("{root}{node}/compatible"));
    let names = read(DEVICE_TREE)?.map_or_else(|| read(DEVICE_TREE_IN_SYSFS), |names| Ok(Some(names)))?;
    Ok(names.iter().flat_map(|names| names.split('\0')).filter(|name| is_model(name)).map(str::to_owned).collect())
}

/// Whether Linux can filter by privilege level, for which every hart needs the extension.
pub(super) fn can_filter(cpuinfo: &str) -> bool {
    let has_extension = |isa: &str| isa.split('_').any(|extension| matches!(extension, "sscofpmf" | "xandespmu"));
    harts(cpuinfo).map(|block| value_of(block, "isa").is_some_and(has_extension)).min() == Some(true)
}

pub(super) fn has_thead_ids(processor: &Processor) -> bool {
    IDS.map(|fact| processor.text(fact).and_then(parse_number)) == THEAD_ERRATUM_IDS.map(Some)
}

/// That driver's device has no `format` folder.
pub(super) fn has_legacy_driver(host: &Host) -> Result<bool> {
    Ok(host.list(&format!("{DEVICES}/cpu/format"), Entries::All)?.is_empty()
        && host.exists(&format!("{DEVICES}/cpu/type"))?)
}

/// Whether the firmware counts the event with this raw config, and not the core.
pub(crate) fn is_firmware_event(config: u64) -> bool {
    config >> 63 == 1
}
