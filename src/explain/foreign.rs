//! Strings that mean something to perf, bpftrace, PAPI, LIKWID or Intel's tools, and are no event here.
//!
//! They are looked at only after every reading has failed, so an event of the same name always wins.

use super::nearest::{is_known, with_dot};
use super::wording::quoted;
use crate::error::{Cause, Fault};
use crate::pmu::PmuSet;

/// It declares the built-in metrics. The module that reads it comes later, and only their names are needed here.
const PRESETS: &str = include_str!("../../tables/presets/common.txt");

const TOOL_TIMES: &str = "duration_time user_time system_time";
const TOOL_CONSTANTS: &str =
    "core_wide has_pmem num_cores num_cpus num_cpus_online num_dies num_packages smt_on system_tsc_freq target_cpu";
const SENSORS: &str = "temp fan in curr power energy humidity pwm";
/// Terms that say how `perf record` samples.
const RECORDING_TERMS: &str = "call-graph stack-size max-stack nr time branch_type inherit no-inherit overwrite \
    no-overwrite aux-output aux-action aux-sample-size ratio-to-prev";

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// What `text` is and what to do instead. `part` of it is where `fault` lies.
pub(super) fn reason(pmus: &PmuSet, text: &str, part: &str, fault: Fault) -> Option<String> {
    use Cause::*;
    match fault.cause() {
        UnknownEvent | UnknownDevice | UnknownPmu | Malformed if fault.event_index().is_none() => (papi(pmus, text))
            .or_else(|| probe(pmus, text))
            .or_else(|| perfs_own(text))
            .or_else(|| metric(text))
            .or_else(|| likwid(pmus, text))
            .or_else(|| other_spelling(pmus, text)),
        UnknownAttribute | BadPerfModifiers => likwid(pmus, text).or_else(|| modifier(text, part)),
        UnknownTerm | UnknownDevice if is_among(part.split('=').next()?.trim(), RECORDING_TERMS) => Some(format!(
            "{} says how `perf record` samples, and is no part of an event; leave it out, and set the attr yourself",
            quoted(part.as_bytes())
        )),
        _ => None,
    }
}

/// "write `other`", if that is an event here.
fn write(pmus: &PmuSet, other: &str) -> Option<String> {
    is_known(pmus, other).then(|| format!("write {}", quoted(other.as_bytes())))
}

/// `component:::event`.
fn papi(pmus: &PmuSet, text: &str) -> Option<String> {
    let (component, event) = text.split_once(":::")?;
    let advice = match component.to_ascii_lowercase().as_str() {
        "perf" | "perf_event" | "perf_event_uncore" => format!("write {}", quoted(event.as_bytes())),
        "rapl" | "powercap" => {
            let domains = [("DRAM", "DRAM"), ("PP0", "CORES"), ("PP1", "GPU"), ("PSYS", "PSYS")];
            let domain = domains.iter().find(|(papis, _)| event.contains(papis)).map_or("PKG", |(_, own)| own);
            let same = event.contains("ENERGY").then(|| write(pmus, &format!("RAPL_ENERGY_{domain}"))).flatten();
            same.unwrap_or_else(|| "`pfm list energy` shows what Linux counts here".to_owned())
        }
        _ => write(pmus, &text.replacen(":::", "::", 1)).unwrap_or_else(|| "only PAPI can read it".to_owned()),
    };
    Some(format!("`:::` names a component of PAPI, not a PMU; {advice}"))
}

/// The probes of bpftrace and of `perf probe`, and BPF programs.
fn probe(pmus: &PmuSet, text: &str) -> Option<String> {
    if is_bpf_file(text) {
        return Some("a BPF program is not an event, and loading one is not supported; use bpftool or bpftrace".into());
    }
    let (kind, rest) = text.split_once(':').filter(|(_, rest)| !rest.starts_with(':')).unwrap_or((text, ""));
    let not_made = |what: &str, command: &str, tracepoint: &str| {
        format!("{what} are not supported; make one with `{command}`, and name its tracepoint, `{tracepoint}`")
    };
    let in_bpftrace = |what: &str, own: &str| {
        let advice = write(pmus, own).unwrap_or_else(|| format!("here that would be {}", quoted(own.as_bytes())));
        format!("this is bpftrace's form of {what}; {advice}")
    };
    let (first, second) = rest.split_once(':').unwrap_or((rest, ""));
    Some(match kind {
        _ if kind.starts_with('%') || (kind.starts_with("sdt_") && !rest.is_empty()) => {
            not_made("SDT markers", "perf buildid-cache --add FILE; perf probe sdt_PROVIDER:NAME", "sdt_PROVIDER:NAME")
        }
        _ if rest.is_empty() => return None,
        "uprobe" | "u" => not_made("uprobes", "perf probe -x FILE FUNCTION", "probe_FILE:FUNCTION"),
        "uretprobe" | "ur" => {
            not_made("uretprobes", "perf probe -x FILE FUNCTION%return", "probe_FILE:FUNCTION__return")
        }
        "kprobe" | "k" => not_made("kprobes", "perf probe FUNCTION", "probe:FUNCTION"),
        "kretprobe" | "kr" => not_made("kretprobes", "perf probe FUNCTION%return", "probe:FUNCTION__return"),
        "usdt" | "U" | "sdt" => not_made("USDT probes", "perf probe -x FILE sdt_PROVIDER:NAME", "sdt_PROVIDER:NAME"),
        "fentry" | "fexit" | "kfunc" | "kretfunc" | "f" | "fr" | "rawtracepoint" | "rt" | "iter" | "lsm" => {
            "this is a place for a BPF program, which is not supported; name a tracepoint, or use bpftrace".to_owned()
        }
        "profile" | "interval" => {
            "bpftrace's timers are not supported; sample the clock instead, as in `cpu-clock:freq=99`".to_owned()
        }
        "tracepoint" | "t" => in_bpftrace("a tracepoint", rest),
        "hardware" | "software" | "h" | "s" if second.is_empty() => in_bpftrace("an event", first),
        "hardware" | "software" | "h" | "s" => {
            let own = quoted(format!("{first}:period={second}").as_bytes());
            format!("this is bpftrace's form of an event; write {own}")
        }
        "watchpoint" | "w" => in_bpftrace("a breakpoint", &format!("mem:{first}/{second}")),
        _ if kind == "probe" || kind.starts_with("probe_") => {
            "no such probe is in tracefs, or that cannot be read; `perf probe` makes one, and libpfm does not"
                .to_owned()
        }
        _ => return None,
    })
}

/// `x.o`, or `x.c/terms/`. In `UOPS_ISUED.c`, the letter is meant as a modifier.
fn is_bpf_file(text: &str) -> bool {
    let is_file = |end: &str| text.ends_with(end) || (text.ends_with('/') && text.contains(&format!("{end}/")));
    let stem = text.rsplit_once('.').map_or("", |(stem, _)| stem);
    [".o", ".c", ".bt"].into_iter().any(is_file) && !text.contains(':') && stem.contains(char::is_lowercase)
}

/// What perf lists as events but reads by itself, without `perf_event_open`.
fn perfs_own(text: &str) -> Option<String> {
    let mut words = text.split(['/', ':', ',']);
    let (head, term) = (words.next()?, words.next().unwrap_or_default());
    let name = if head == "tool" { term } else { head };
    let is_sensor = |name: &str| {
        let kind = name.trim_end_matches(|c: char| c.is_ascii_digit());
        (kind != name && is_among(kind, SENSORS)) || name.starts_with("temp_") || name.starts_with("fan_")
    };
    let (what, advice) = match head {
        _ if is_among(name, TOOL_TIMES) => {
            ("a time that perf takes by itself", "use `pfm stat`, `task-clock`, clock_gettime or getrusage")
        }
        _ if is_among(name, TOOL_CONSTANTS) || (head == "tool" && text.contains('/')) => {
            ("a value that perf works out by itself", "a metric's formula can use constants such as #num_cpus")
        }
        _ if head.starts_with("hwmon") || is_sensor(head) => {
            ("a sensor that perf reads from files", "read /sys/class/hwmon, or run `sensors`")
        }
        _ if head.starts_with("drm_") || head.starts_with("drm-") || (head == "drm" && text.contains('/')) => {
            ("a GPU's usage, which perf reads from files", "read /proc/PID/fdinfo")
        }
        _ => return None,
    };
    Some(format!("this is {what}; it has no perf_event_attr and is not supported, so {advice}"))
}

fn metric(text: &str) -> Option<String> {
    let name = text.rsplit("::").next()?.split(':').next()?;
    let declared = PRESETS.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let is_built_in = declared.filter(|own| !own.starts_with(['_', '#'])).any(|own| own.eq_ignore_ascii_case(name));
    let starts_with = |start: &str| name.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    let (what, advice) = match () {
        _ if name.is_empty() => return None,
        _ if starts_with("PAPI_") => ("a preset of PAPI", "`pfm metrics` lists those that this host has"),
        _ if is_built_in => ("a metric", "`pfm metrics` lists those that this host has"),
        _ if starts_with("tma_") || starts_with("TopdownL") => {
            ("a metric of perf", "`--metric-file` reads perf's files")
        }
        _ => return None,
    };
    Some(format!("this is {what}, not an event; count it with `pfm stat -M` or pfm_open_metric; {advice}"))
}

/// `EVENT:COUNTER`, as in `INSTR_RETIRED_ANY:FIXC0` and `CAS_COUNT_RD:MBOX0C0`.
fn likwid(pmus: &PmuSet, text: &str) -> Option<String> {
    let mut words = text.split(':');
    let (event, counter) = (words.next()?, words.next()?);
    let kind = counter.replace(|c: char| c.is_ascii_digit(), "");
    let is_box = ["BOXC", "BOXFIX", "DEVC", "BOXFIXC"].iter().any(|end| kind.ends_with(end));
    let is_numbered = kind != counter && is_among(&kind, "PMC FIXC TMA PWR TMP UPMC CPMC DFC UMCC UPIC HBMC");
    (is_box || is_numbered || kind == "PMC").then(|| {
        let own = write(pmus, event).or_else(|| write(pmus, &with_dot(pmus, event)?));
        let advice = own.unwrap_or_else(|| "leave it out, and look for the event with `pfm list`".to_owned());
        format!("{} is a counter of LIKWID, but here Linux chooses the counter; {advice}", quoted(counter.as_bytes()))
    })
}

/// Forms of an event that only a formula or another command takes.
fn other_spelling(pmus: &PmuSet, text: &str) -> Option<String> {
    if let Some(digits) = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        return Some(format!("a raw code starts with r; {}", write(pmus, &format!("r{digits}"))?));
    }
    let with_slashes = text.contains('@').then(|| text.replace('@', "/").replace('\\', ""))?;
    Some(format!("`@` stands for `/` only in the formulas of perf's metrics; {}", write(pmus, &with_slashes)?))
}

/// The modifiers of Intel's metric files and of VTune, and perf's that steer perf alone.
fn modifier(text: &str, part: &str) -> Option<String> {
    let (letters, number) = part.split_at(part.find(|c: char| c.is_ascii_digit()).unwrap_or(part.len()));
    let is_number = !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
    let own = match letters {
        "c" | "e" | "i" if is_number => format!("{letters}={number}"),
        "sa=" if is_number => format!("period={number}"),
        "SUP" if number.is_empty() => "k".to_owned(),
        "USER" if number.is_empty() => "u".to_owned(),
        "R" | "X" if number.is_empty() && text.ends_with(part) => {
            return Some(format!("perf's modifier {part} steers perf itself, and is not supported; leave it out"));
        }
        _ => return None,
    };
    Some(format!("{} is how Intel's tools write a modifier; here it is `{own}`", quoted(part.as_bytes())))
}
