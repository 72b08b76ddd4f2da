//! Turns a LIKWID counter and its event, such as `MBOX3C0 CAS_COUNT_RD`, into an event in perf's syntax.

use libpfm_import::LikwidEvent;
use libpfm_tables::layout::intel_uncore::FIXED_COUNTER;
use libpfm_tables::parse_number;

use super::likwid_box;
use super::reader::event;
use crate::kernel::Device;
use crate::metrics::counters::TOPDOWN_EVENTS;
use crate::metrics::error::Cause;
use crate::metrics::expr::{Expr, Node, Op};
use crate::metrics::parse::{Formula, Term};
use crate::metrics::target::Target;
use crate::read;
use crate::syntax::EventSpec;
use crate::topology::without_digits;

/// The PMUs on which a CHA's `MATCH0` is the upper part of the umask. On earlier ones it is a filter register.
const WIDE_UMASKS: &str = "icx spr emr gnr srf";
/// In an event's name, before its umask.
const MOST_WORDS: usize = 8;

/// The events of `TMA0` and on.
const TOPDOWN_NAMES: &str =
    "RETIRING BAD_SPECULATION FRONTEND_BOUND BACKEND_BOUND HEAVY_OPS BR_MISPREDICT FETCH_LATENCY MEM_BOUND";

/// LIKWID's names for the events of `PWR0` and on, and Linux's.
const ENERGY: [(&str, &str); 6] = [
    ("PWR_PKG_ENERGY RAPL_PKG_ENERGY", "power/energy-pkg/"),
    ("PWR_PP0_ENERGY", "power/energy-cores/"),
    ("PWR_PP1_ENERGY", "power/energy-gpu/"),
    ("PWR_DRAM_ENERGY", "power/energy-ram/"),
    ("PWR_PLATFORM_ENERGY", "power/energy-psys/"),
    ("RAPL_CORE_ENERGY", "power_core/energy-core/"),
];

/// A counter that counts one thing.
#[derive(Clone, Copy)]
struct Fixed {
    /// LIKWID's names for that thing.
    names: &'static str,
    in_linux: &'static str,
    /// The code and the umask of the core's event, if it takes options.
    codes: Option<(u64, u64)>,
}

/// `FIXC0` and on.
const INTEL_FIXED: [Fixed; 4] = [
    Fixed { names: "INSTR_RETIRED_ANY INST_RETIRED_ANY", in_linux: "instructions", codes: Some((0xc0, 0)) },
    Fixed { names: "CPU_CLK_UNHALTED_CORE", in_linux: "cycles", codes: Some((0x3c, 0)) },
    Fixed { names: "CPU_CLK_UNHALTED_REF", in_linux: "ref-cycles", codes: Some((0, 3)) },
    Fixed { names: "TOPDOWN_SLOTS", in_linux: "slots", codes: Some((0, 4)) },
];
const AMD_FIXED: [Fixed; 3] = [
    Fixed { names: "INSTR_RETIRED_ANY INST_RETIRED_ANY", in_linux: "msr/irperf/", codes: None },
    Fixed { names: "ACTUAL_CPU_CLOCK APERF", in_linux: "msr/aperf/", codes: None },
    Fixed { names: "MAX_CPU_CLOCK MPERF", in_linux: "msr/mperf/", codes: None },
];

struct Place<'a> {
    /// Without the number of a box.
    family: &'a str,
    /// The devices whose counts add up to the counter's. There are none for a box that this host lacks.
    devices: Vec<&'a str>,
    is_core: bool,
    has_wide_umask: bool,
}

/// `counter` and `name` are in upper case, and each may end in `:OPTION`s. `list` is this processor's events.
pub(super) fn meaning(
    target: &Target,
    counter: &str,
    name: &str,
    list: Option<&[LikwidEvent]>,
) -> Result<Formula, Cause> {
    let (mut counter_parts, mut name_parts) = (counter.split(':'), name.split(':'));
    let (register, bare_name) = (counter_parts.next().unwrap_or(counter), name_parts.next().unwrap_or(name));
    let failed = |reason: &str| Cause::event(&format!("{name} on {register}"), reason);
    let core = target.cores.first().ok_or_else(|| failed("this host has no core PMU"))?;
    let options: Vec<_> = counter_parts.chain(name_parts).collect();
    let family = core.device.map_or("cpu", Device::name);
    let on_core = Place { family, devices: vec![family], is_core: true, has_wide_umask: false };
    if let Some(fixed) = fixed_counter(register, bare_name, core.pmu.starts_with("amd")) {
        return counted_by(&fixed, register, bare_name, &options, &on_core).map_err(|why| failed(&why));
    }
    let place = if register.starts_with("PMC") {
        on_core
    } else {
        let (family, devices) = likwid_box::devices_of(target, core.pmu, register).map_err(|why| failed(&why))?;
        let has_wide_umask = family == "uncore_cha" && WIDE_UMASKS.split(' ').any(|wide| wide == core.pmu);
        Place { family, devices, is_core: false, has_wide_umask }
    };
    let fits = |event: &&LikwidEvent| event.counters.iter().any(|kind| fits_counter(register, kind));
    let Some(found) = list.unwrap_or_default().iter().filter(|event| event.name == bare_name).find(fits) else {
        let known = (place.is_core && register == counter).then(|| known_to_library(target, name)).flatten();
        return known.ok_or_else(|| match list {
            Some(_) => failed("LIKWID's list has no such event for that counter"),
            None => failed("LIKWID's list of events for this processor was not found"),
        });
    };
    let options = found.options.iter().map(String::as_str).chain(options);
    // Grace's fabric has an event code of its own for its clock.
    let is_clock = register.ends_with("FIX") && !register.starts_with("SCF");
    let terms = if is_clock { box_clock(found, options) } else { in_perf_syntax(found, options, &place) };
    let terms = terms.map_err(|why| failed(&why))?;
    // A box that this host lacks counts nothing: LIKWID's groups list as many as the largest part has.
    Ok(Expr::sum(place.devices.iter().map(|device| Term::Name(format!("{device}{terms}")))))
}

/// The library's own event of that name, in which LIKWID writes `_` for the dot before a umask.
fn known_to_library(target: &Target, name: &str) -> Option<Formula> {
    let dotted = name.match_indices('_').map(|(at, _)| format!("{}.{}", &name[..at], &name[at + 1..]));
    let mut spellings = [name.to_owned()].into_iter().chain(dotted.take(MOST_WORDS));
    let encode = |text: &str| read::encode_plainly(target.pmus, &EventSpec::parse(text.as_bytes())?);
    spellings.find(|spelling| encode(spelling).is_ok()).map(|spelling| event(&spelling))
}

/// What follows the device's name, for a box's fixed counter. Linux has one, which counts the box's clock.
fn box_clock<'a>(event: &LikwidEvent, mut options: impl Iterator<Item = &'a str>) -> Result<String, String> {
    match options.next() {
        _ if !event.name.contains("CLOCK") => Err("it needs registers that are not translated".to_owned()),
        Some(option) => Err(format!("that counter has no option {option}")),
        None => Ok(format!("/event={FIXED_COUNTER:#x}/")),
    }
}

/// What follows the device's name. A later option replaces an earlier one, such as the list's default.
fn in_perf_syntax<'a>(
    event: &LikwidEvent,
    options: impl Iterator<Item = &'a str>,
    place: &Place,
) -> Result<String, String> {
    // The codes of a desktop's memory controller are LIKWID's own, and stand for free-running counters.
    let is_free_running = event.counters.iter().any(|kind| kind.starts_with("MBOX0C"));
    if is_free_running || event.more.iter().any(|&column| column != 0) {
        return Err("it needs registers that are not translated".to_owned());
    }
    let (mut umask, mut terms, mut levels) = (event.umask, Vec::new(), "");
    for option in options {
        let (key, value) = option.split_once('=').unwrap_or((option, "1"));
        let value = parse_number(value).ok_or_else(|| format!("`{option}` has no number"))?;
        let field = match key {
            "THRESHOLD" if place.is_core => "cmask",
            "THRESHOLD" => "thresh",
            "EDGE" | "EDGEDETECT" => "edge",
            "INVERT" => "inv",
            "ANYTHREAD" => "any",
            "MASK0" if place.family == "amd_umc" => "rdwrmask",
            "STATE" if !place.has_wide_umask => "filter_state",
            "OPCODE" if place.family == "uncore_cbox" => "filter_opc",
            "MATCH0" if place.has_wide_umask => {
                umask = event.umask | value.checked_mul(1 << 8).ok_or_else(|| format!("`{option}` is too large"))?;
                continue;
            }
            "KERNEL" if place.is_core => {
                levels = if value == 0 { "u" } else { "uk" };
                continue;
            }
            _ => return Err(format!("its option {key} is not translated")),
        };
        terms.retain(|(earlier, _)| *earlier != field);
        terms.push((field, value));
    }
    let terms: String = terms.iter().map(|(field, value)| format!(",{field}={value:#x}")).collect();
    let umask = if umask == 0 { String::new() } else { format!(",umask={umask:#x}") };
    Ok(format!("/event={:#x}{umask}{terms}/{levels}", event.code))
}

/// Whether `kind`, which is `MBOX`, `MBOX0C1` or `MBOXFIX` for example, includes `register`.
fn fits_counter(register: &str, kind: &str) -> bool {
    let is_fixed = |name: &str| name.ends_with("FIX");
    without_digits(register).starts_with(&without_digits(kind)) && (is_fixed(kind) || !is_fixed(register))
}

/// The counter `register` with the event `name`, if it counts one thing that Linux has a name for.
fn fixed_counter(register: &str, name: &str, is_amd: bool) -> Option<Fixed> {
    let plain = |names, in_linux| Some(Fixed { names, in_linux, codes: None });
    let number = |prefix: &str| register.strip_prefix(prefix)?.parse::<usize>().ok();
    if let Some(number) = number("TMA") {
        return plain(TOPDOWN_NAMES.split(' ').nth(number)?, TOPDOWN_EVENTS.split(' ').nth(number)?);
    }
    if number("PWR").is_some() {
        let (names, in_linux) = ENERGY.into_iter().find(|(names, _)| names.split(' ').any(|known| known == name))?;
        return plain(names, in_linux);
    }
    match register {
        "APERF" => plain("APERF", "msr/aperf/"),
        "MPERF" => plain("MPERF", "msr/mperf/"),
        "PPERF" => plain("PPERF", "msr/pperf/"),
        _ => if is_amd { &AMD_FIXED[..] } else { &INTEL_FIXED }.get(number("FIXC")?).copied(),
    }
}

/// What a fixed counter gives. One that the group does not list has its register as its event's name.
fn counted_by(fixed: &Fixed, register: &str, name: &str, options: &[&str], core: &Place) -> Result<Formula, String> {
    if name != register && fixed.names.split(' ').all(|known| known != name) {
        return Err(format!("that counter counts only {}", fixed.names.replace(' ', " or ")));
    }
    // The kernel is counted in any case.
    let options: Vec<_> = options.iter().copied().filter(|option| *option != "KERNEL").collect();
    let is_known = |option: &&str| matches!(option.split('=').next(), Some("ANYTHREAD" | "KERNEL"));
    match (options.iter().copied().find(|option| fixed.codes.is_none() || !is_known(option)), fixed.codes) {
        (Some(option), _) => Err(format!("that counter has no option {option}")),
        (None, Some((code, umask))) if !options.is_empty() => {
            let terms =
                in_perf_syntax(&LikwidEvent { code, umask, ..LikwidEvent::default() }, options.into_iter(), core)?;
            Ok(event(&format!("{}{terms}", core.family)))
        }
        _ if register.starts_with("TMA") => {
            Ok(event(fixed.in_linux).then(Op::Divide, Node::Leaf(Term::Name("slots".to_owned()))))
        }
        _ => Ok(event(fixed.in_linux)),
    }
}
