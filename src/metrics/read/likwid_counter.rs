//! Turns a LIKWID counter and its event, such as `MBOX3C0 CAS_COUNT_RD`, into an event in perf's syntax.

use libpfm_import::LikwidEvent;
use libpfm_tables::layout::intel_uncore::FIXED_COUNTER;
use libpfm_tables::parse_number;

use super::likwid_box;
use super::reader::event;
use crate::kernel::Device;
use crate::metrics::counters::TOPDOWN_EVENTS;
use crate::metrics::error::Cause;
use crate::metrics::expr::{Expr, Op};
use crate::metrics::parse::Formula;
use crate::metrics::target::Target;
use crate::read;
use crate::syntax::EventSpec;

/// The PMUs on which a CHA's `MATCH0` is the upper part of the umask. On earlier ones it is a filter register.
const WIDE_UMASKS: &str = "icx spr emr gnr srf";
/// In an event's name, before its umask.
const MOST_WORDS: usize = 8;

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
    if let Some(special) = special_register(register, bare_name, core.pmu.starts_with("amd")) {
        return Ok(special);
    }
    let place = if register.starts_with("PMC") {
        let family = core.device.map_or("cpu", Device::name);
        Place { family, devices: vec![family], is_core: true, has_wide_umask: false }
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
    let options = found.options.iter().map(String::as_str).chain(counter_parts).chain(name_parts);
    let terms = in_perf_syntax(found, options, &place, register.ends_with("FIX")).map_err(|why| failed(&why))?;
    // A box that this host lacks counts nothing: LIKWID's groups list as many as the largest part has.
    Ok(Expr::sum(place.devices.iter().map(|device| event(&format!("{device}{terms}")))))
}

/// The library's own event of that name, in which LIKWID writes `_` for the dot before a umask.
fn known_to_library(target: &Target, name: &str) -> Option<Formula> {
    let dotted = name.match_indices('_').map(|(at, _)| format!("{}.{}", &name[..at], &name[at + 1..]));
    let mut spellings = [name.to_owned()].into_iter().chain(dotted.take(MOST_WORDS));
    let encode = |text: &str| read::encode_plainly(target.pmus, &EventSpec::parse(text.as_bytes())?);
    spellings.find(|spelling| encode(spelling).is_ok()).map(|spelling| event(&spelling))
}

/// What follows the device's name.
fn in_perf_syntax<'a>(
    event: &LikwidEvent,
    options: impl Iterator<Item = &'a str>,
    place: &Place,
    is_fixed: bool,
) -> Result<String, String> {
    if is_fixed {
        return Ok(format!("/event={FIXED_COUNTER:#x}/"));
    }
    // The codes of a desktop's memory controller are LIKWID's own, and stand for free-running counters.
    let is_free_running = event.counters.iter().any(|kind| kind.starts_with("MBOX0C"));
    if is_free_running || event.more.iter().any(|&column| column != 0) {
        return Err("it needs registers that are not translated".to_owned());
    }
    let (mut umask, mut terms, mut levels) = (event.umask, String::new(), "");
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
                umask |= value << 8;
                continue;
            }
            "KERNEL" if place.is_core => {
                levels = "uk";
                continue;
            }
            _ => return Err(format!("its option {key} is not translated")),
        };
        terms += &format!(",{field}={value:#x}");
    }
    let umask = if umask == 0 { String::new() } else { format!(",umask={umask:#x}") };
    Ok(format!("/event={:#x}{umask}{terms}/{levels}", event.code))
}

/// Whether `kind`, which is `MBOX`, `MBOX0C1` or `MBOXFIX` for example, includes `register`.
fn fits_counter(register: &str, kind: &str) -> bool {
    let letters = |name: &str| name.replace(|character: char| character.is_ascii_digit(), "");
    letters(register).starts_with(&letters(kind))
}

/// Counters that count one thing, which Linux has a name for.
fn special_register(register: &str, name: &str, is_amd: bool) -> Option<Formula> {
    let nth = |prefix: &str, events: &'static str| events.split(' ').nth(register.strip_prefix(prefix)?.parse().ok()?);
    if let Some(share) = nth("TMA", TOPDOWN_EVENTS) {
        return Some(event(share).then(Op::Divide, event("slots")));
    }
    let fixed = if is_amd { "msr/irperf/ msr/aperf/ msr/mperf/" } else { "instructions cycles ref-cycles slots" };
    let named = match (register, name) {
        ("APERF", _) => "msr/aperf/",
        ("MPERF", _) => "msr/mperf/",
        ("PPERF", _) => "msr/pperf/",
        (_, "PWR_PKG_ENERGY" | "RAPL_PKG_ENERGY") => "power/energy-pkg/",
        (_, "PWR_PP0_ENERGY") => "power/energy-cores/",
        (_, "PWR_PP1_ENERGY") => "power/energy-gpu/",
        (_, "PWR_DRAM_ENERGY") => "power/energy-ram/",
        (_, "PWR_PLATFORM_ENERGY") => "power/energy-psys/",
        (_, "RAPL_CORE_ENERGY") => "power_core/energy-core/",
        _ => nth("FIXC", fixed)?,
    };
    Some(event(named))
}
