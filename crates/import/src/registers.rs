//! Puts a row's fields where Linux takes them in `config` and `config1`.

use libpfm_tables::layout::{Format, Words, amd, intel, intel_uncore, x86};
use libpfm_tables::parse_number;

use crate::event::Unit;
use crate::event_row::EventRow;
use crate::map::X86Model;

/// A row's keys, each with the field that takes its value.
type Layout = &'static [(&'static str, Format)];

const SANDY_BRIDGE_SERVER: u16 = 0x2d;
const SKYLAKE_SERVER: u16 = 0x55;
const KNIGHTS: [u16; 2] = [0x57, 0x85];

/// The two offcore events of Knights Landing and Mill, each with the bits that Linux accepts in its register.
const KNIGHTS_OFFCORE: [(u64, u64); 2] = [(0x1b7, 0x79_9ffb_b6e7), (0x2b7, 0x39_9ffb_ffe7)];

/// The pseudo-codes of Skymont's top-down counters, each with the event that Linux puts on the same counter.
const TOP_DOWN_COUNTERS: [(u64, u64); 3] = [(0x500, 0x73), (0x600, 0x19c), (0x700, 0x2c2)];

const CONDITIONS: Layout = &[("EdgeDetect", x86::EDGE), ("Invert", x86::INVERT), ("CounterMask", x86::COUNTER_MASK)];

const INTEL_CORE: Layout = &[
    ("EventCode", x86::EVENT),
    ("UMask", intel::UMASK),
    ("UMaskExt", intel::UMASK_EXTENSION),
    ("UMask2", intel::UMASK_EXTENSION),
    ("AnyThread", intel::ANY_THREAD),
    ("Equal", intel::EQUAL),
    ("MSRValue", intel::EXTRA_REGISTER),
];

const INTEL_UNCORE: Layout = &[
    ("EventCode", intel_uncore::EVENT),
    ("ExtSel", intel_uncore::EVENT_EXTENSION),
    ("UMask", intel_uncore::UMASK),
    ("FILTER_VALUE", intel_uncore::FILTERS),
];
const EXTENDED_UMASK: Layout = &[("UMaskExt", intel_uncore::UMASK_EXTENSION)];
const PORTS: Layout = &[("PortMask", intel_uncore::PORT_MASK), ("FCMask", intel_uncore::FLOW_CLASS_MASK)];
const SKYLAKE_PORTS: Layout =
    &[("PortMask", intel_uncore::SKYLAKE_PORT_MASK), ("FCMask", intel_uncore::SKYLAKE_FLOW_CLASS_MASK)];

const AMD_CORE: Layout = &[("EventCode", amd::EVENT), ("UMask", x86::UMASK)];
const AMD_L3: Layout = &[
    ("EventCode", x86::EVENT),
    ("UMask", x86::UMASK),
    ("EnAllSlices", amd::L3_ALL_SLICES),
    ("EnAllCores", amd::L3_ALL_CORES),
    ("SliceId", amd::L3_SLICE),
    ("ThreadMask", amd::L3_THREADS),
];
const AMD_FABRIC: Layout = &[("EventCode", amd::FABRIC_EVENT), ("UMask", amd::FABRIC_UMASK)];
const AMD_FABRIC_TO_ZEN3: Layout = &[("EventCode", amd::FABRIC_EVENT_TO_ZEN3), ("UMask", x86::UMASK)];
const AMD_MEMORY: Layout = &[("EventCode", x86::EVENT), ("RdWrMask", amd::MEMORY_READ_WRITE)];

/// `config` and `config1`.
pub type Configuration = (u64, u64);

/// Elsewhere than on x86, the code is the configuration.
pub fn plain(row: &EventRow) -> Result<Configuration, String> {
    refuse_other_fields(row, |key| key == "EventCode")?;
    if !row.filter.is_empty() {
        return Err(format!("unknown filter `{}`", row.filter));
    }
    Ok((row.code().unwrap_or(0), 0))
}

/// Without a field that the register lacks, the event would count something else.
fn refuse_other_fields(row: &EventRow, is_field: impl Fn(&str) -> bool) -> Result<(), String> {
    match row.fields.iter().find(|(key, value)| *value != 0 && *key != "ConfigCode" && !is_field(key)) {
        Some((key, value)) => Err(format!("{key} is {value:#x}, but this unit has no such field")),
        None => Ok(()),
    }
}

pub fn x86(row: &EventRow, name: &str, unit: &Unit, model: &X86Model) -> Result<Configuration, String> {
    if let Some(config) = fixed_counter(row, name, unit, model) {
        return Ok((config, 0));
    }
    let layouts = layouts(row, unit, model);
    let fields = || layouts.into_iter().chain([CONDITIONS]).flatten();
    let is_repeat = |key: &str| key == "UMaskExt" && model.is_intel();
    refuse_other_fields(row, |key| is_repeat(key) || fields().any(|(own, _)| *own == key))?;
    let mut words = [row.field("ConfigCode").unwrap_or(0), 0, 0, 0];
    for &(key, format) in fields() {
        place(key, row.field(key).unwrap_or(0), format, &mut words)?;
    }
    for term in row.filter.split(',').map(str::trim) {
        let (key, value) = term.split_once('=').unwrap_or((term, "1"));
        let format = match filter_format(&key.trim().to_ascii_lowercase(), model) {
            Some(format) => format,
            // Intel's files only name the filter register here; Linux's give terms of perf's syntax.
            None if !term.contains('=') => continue,
            None => return Err(format!("unknown filter `{key}`")),
        };
        let value = parse_number(value.trim()).ok_or_else(|| format!("`{value}` is not a number"))?;
        place(key, value, format, &mut words)?;
    }
    if is_bare_filter1(&words, unit, model) {
        words[1] = intel_uncore::FILTER1.place(words[1]);
    }
    let config = if model.is_intel() && unit.is_core() { as_linux_takes(words[0], words[1], model) } else { words[0] };
    Ok((config, words[1]))
}

/// Another code for the same core event, where Linux would refuse Intel's or count something else.
fn as_linux_takes(config: u64, config1: u64, model: &X86Model) -> u64 {
    // Later families need a kernel that knows their pseudo-codes anyway.
    if model.family != 6 {
        return config;
    }
    // Linux checks the value against the register that the code names, before it would try the other.
    if KNIGHTS.contains(&model.model) && config == KNIGHTS_OFFCORE[0].0 {
        return KNIGHTS_OFFCORE.iter().find(|(_, accepted)| config1 & !accepted == 0).map_or(config, |(code, _)| *code);
    }
    // Kernels before May 2026 program these pseudo-codes as event 0.
    TOP_DOWN_COUNTERS.iter().find(|(pseudo_code, _)| *pseudo_code == config).map_or(config, |(_, code)| *code)
}

/// For the table of requests of Skylake's CHA, both Intel's and Linux's files give the value of the second filter
/// register as if it were all of `config1`. The driver takes that register from the upper half.
fn is_bare_filter1(words: &Words, unit: &Unit, model: &X86Model) -> bool {
    (model.family, model.model, unit.name()) == (6, SKYLAKE_SERVER, "cha")
        && intel_uncore::TOR_EVENTS.contains(&x86::EVENT.read(words[0]))
        && intel_uncore::FILTER1.read(words[1]) == 0
}

/// Fixed counters as perf spells them, which every kernel accepts.
pub fn fixed_counter(row: &EventRow, name: &str, unit: &Unit, model: &X86Model) -> Option<u64> {
    if !model.is_intel() {
        return None;
    }
    if !unit.is_core() {
        return row.is_fixed.then_some(intel_uncore::FIXED_COUNTER);
    }
    match name.to_ascii_uppercase().as_str() {
        "INST_RETIRED.ANY" => Some(0xc0),
        "CPU_CLK_UNHALTED.THREAD" | "CPU_CLK_UNHALTED.CORE" => Some(0x3c),
        "CPU_CLK_UNHALTED.THREAD_ANY" => Some(0x3c | intel::ANY_THREAD.bits),
        "CPU_CLK_UNHALTED.REF" => Some(0x300),
        _ => None,
    }
}

fn layouts(row: &EventRow, unit: &Unit, model: &X86Model) -> [Layout; 2] {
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
    match (unit.is_core(), row.is_set("PortMask") || row.is_set("FCMask")) {
        (true, _) => [INTEL_CORE, &[]],
        (false, false) => [INTEL_UNCORE, EXTENDED_UMASK],
        (false, true) if (model.family, model.model) == (6, SKYLAKE_SERVER) => [INTEL_UNCORE, SKYLAKE_PORTS],
        (false, true) => [INTEL_UNCORE, PORTS],
    }
}

fn filter_format(term: &str, model: &X86Model) -> Option<Format> {
    let is_sandy_bridge = (model.family, model.model) == (6, SANDY_BRIDGE_SERVER);
    Some(match term {
        "config1" => intel_uncore::FILTERS,
        "occ_sel" => intel_uncore::OCCUPANCY_SELECT,
        "ch_mask" => intel_uncore::PORT_MASK,
        "filter_tid" => intel_uncore::FILTER_THREAD,
        "filter_state" if is_sandy_bridge => intel_uncore::SANDY_BRIDGE_FILTER_STATE,
        "filter_state" => intel_uncore::FILTER_STATE,
        "filter_opc" if is_sandy_bridge => intel_uncore::SANDY_BRIDGE_FILTER_OPCODE,
        "filter_opc" => intel_uncore::FILTER_OPCODE,
        "filter_nc" => intel_uncore::FILTER_NON_COHERENT,
        _ => return None,
    })
}

fn place(key: &str, value: u64, format: Format, words: &mut Words) -> Result<(), String> {
    let bits = format.place_whole(value).ok_or_else(|| format!("{key} is {value:#x}, which does not fit its field"))?;
    words[format.word] |= bits;
    Ok(())
}
