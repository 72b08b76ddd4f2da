//! Puts a record's fields where Linux takes them in `config` and `config1`.

use std::ops::RangeInclusive;

use libpfm_tables::parse_number;

use crate::event::Unit;
use crate::map::X86Model;
use crate::record::Record;

/// Runs of bits, filled from the value's lowest bit up. Bits 64 and above are those of `config1`.
type Bits = &'static [RangeInclusive<u32>];
type Layout = &'static [(&'static str, Bits)];

const SANDY_BRIDGE_SERVER: u16 = 0x2d;
const SKYLAKE_SERVER: u16 = 0x55;

/// What selects an uncore box's fixed counter.
const FIXED_COUNTER: u64 = 0xff;

const CONDITIONS: Layout = &[("EdgeDetect", &[18..=18]), ("Invert", &[23..=23]), ("CounterMask", &[24..=31])];

const INTEL_CORE: Layout = &[
    ("EventCode", &[0..=7]),
    ("UMask", &[8..=15, 40..=47]),
    ("UMaskExt", &[40..=47]),
    ("UMask2", &[40..=47]),
    ("AnyThread", &[21..=21]),
    ("Equal", &[36..=36]),
    ("MSRValue", &[64..=127]),
];

const INTEL_UNCORE: Layout = &[
    ("EventCode", &[0..=7, 21..=21]),
    ("ExtSel", &[21..=21]),
    ("UMask", &[8..=15, 32..=63]),
    ("FILTER_VALUE", &[64..=127]),
];
const EXTENDED_UMASK: Layout = &[("UMaskExt", &[32..=63])];
const PORTS: Layout = &[("PortMask", &[36..=47]), ("FCMask", &[48..=50])];
const SKYLAKE_PORTS: Layout = &[("PortMask", &[36..=43]), ("FCMask", &[44..=46])];

const AMD_CORE: Layout = &[("EventCode", &[0..=7, 32..=35]), ("UMask", &[8..=15])];
const AMD_L3: Layout = &[
    ("EventCode", &[0..=7]),
    ("UMask", &[8..=15]),
    ("EnAllSlices", &[46..=46]),
    ("EnAllCores", &[47..=47]),
    ("SliceId", &[48..=50]),
    ("ThreadMask", &[56..=57]),
];
const AMD_FABRIC: Layout = &[("EventCode", &[0..=7, 32..=37]), ("UMask", &[8..=15, 24..=27])];
const AMD_FABRIC_TO_ZEN3: Layout = &[("EventCode", &[0..=7, 32..=35, 59..=60]), ("UMask", &[8..=15])];
const AMD_MEMORY: Layout = &[("EventCode", &[0..=7]), ("RdWrMask", &[8..=9])];

/// `config` and `config1`.
pub type Configuration = (u64, u64);

/// Elsewhere than on x86, the code is the configuration.
pub fn plain(record: &Record) -> Result<Configuration, String> {
    let code = record.optional_number("ConfigCode")?.or(record.optional_number("EventCode")?);
    Ok((code.ok_or("it has no EventCode")?, 0))
}

pub fn x86(record: &Record, name: &str, unit: &Unit, model: &X86Model) -> Result<Configuration, String> {
    if model.is_intel()
        && let Some(config) = fixed_counter(record, name, unit)
    {
        return Ok((config, 0));
    }
    let mut words = u128::from(record.number("ConfigCode")?);
    for (key, bits) in layouts(record, unit, model).into_iter().chain([CONDITIONS]).flatten() {
        words |= place(key, record.number(key)?, bits)?;
    }
    // Intel's files only name the filter register here; Linux's give terms of perf's syntax.
    for (term, value) in record.text("Filter").unwrap_or("").split(',').filter_map(|term| term.split_once('=')) {
        let bits = filter_bits(term.trim(), model).ok_or_else(|| format!("unknown filter `{term}`"))?;
        let value = parse_number(value.trim()).ok_or_else(|| format!("`{value}` is not a number"))?;
        words |= place(term, value, bits)?;
    }
    Ok((words as u64, (words >> 64) as u64))
}

/// Fixed counters as perf spells them, which every kernel accepts.
fn fixed_counter(record: &Record, name: &str, unit: &Unit) -> Option<u64> {
    if !unit.is_core() {
        return is_fixed(record).then_some(FIXED_COUNTER);
    }
    match name.to_ascii_uppercase().as_str() {
        "INST_RETIRED.ANY" => Some(0xc0),
        "CPU_CLK_UNHALTED.THREAD" | "CPU_CLK_UNHALTED.CORE" => Some(0x3c),
        "CPU_CLK_UNHALTED.THREAD_ANY" => Some(0x20_003c),
        "CPU_CLK_UNHALTED.REF" => Some(0x300),
        _ => None,
    }
}

pub fn is_fixed(record: &Record) -> bool {
    ["Counter", "CounterType"].iter().filter_map(|key| record.text(key)).any(|text| text.eq_ignore_ascii_case("fixed"))
}

fn layouts(record: &Record, unit: &Unit, model: &X86Model) -> [Layout; 2] {
    if !model.is_intel() {
        let is_before_zen4 = matches!((model.family, model.model), (..=0x18, _) | (0x19, 0x00..=0x0f | 0x20..=0x5f));
        let layout = match unit.name() {
            "l3" => AMD_L3,
            "df" if is_before_zen4 => AMD_FABRIC_TO_ZEN3,
            "df" => AMD_FABRIC,
            "umc" => AMD_MEMORY,
            _ => AMD_CORE,
        };
        return [layout, &[]];
    }
    // On an I/O box the extended umask covers the port masks, and only repeats them.
    match (unit.is_core(), record.is_set("PortMask") || record.is_set("FCMask")) {
        (true, _) => [INTEL_CORE, &[]],
        (false, false) => [INTEL_UNCORE, EXTENDED_UMASK],
        (false, true) if (model.family, model.model) == (6, SKYLAKE_SERVER) => [INTEL_UNCORE, SKYLAKE_PORTS],
        (false, true) => [INTEL_UNCORE, PORTS],
    }
}

fn filter_bits(term: &str, model: &X86Model) -> Option<Bits> {
    let is_sandy_bridge = (model.family, model.model) == (6, SANDY_BRIDGE_SERVER);
    Some(match term {
        "config1" => &[64..=127],
        "occ_sel" => &[14..=15],
        "ch_mask" => &[36..=47],
        "filter_tid" => &[64..=73],
        "filter_state" if is_sandy_bridge => &[82..=86],
        "filter_state" => &[81..=90],
        "filter_opc" if is_sandy_bridge => &[87..=95],
        "filter_opc" => &[116..=124],
        "filter_nc" => &[126..=126],
        _ => return None,
    })
}

/// A value that is cut short would count something else, so one that does not fit is refused.
fn place(field: &str, value: u64, bits: Bits) -> Result<u128, String> {
    let (mut words, mut rest) = (0, u128::from(value));
    for run in bits {
        let width = run.end() - run.start() + 1;
        words |= (rest & ((1 << width) - 1)) << run.start();
        rest >>= width;
    }
    if rest == 0 { Ok(words) } else { Err(format!("{field} is {value:#x}, which does not fit its field")) }
}
