//! The metric files of intel/perfmon: a `Formula` over aliases of `Events` and `Constants`.

use std::collections::BTreeSet;
use std::path::Path;

use libpfm_import::Record;
use libpfm_tables::parse_number;
use serde_json::Value;

use super::reader::{MEMORY_STEP, PACKAGE_STEP, Reader, energy_in_steps, event, groups, one_line, unknown_latency};
use crate::metrics::counters::TOPDOWN_EVENTS;
use crate::metrics::definition::{Alias, Definition, Source};
use crate::metrics::error::Cause;
use crate::metrics::expr::Expr;
use crate::metrics::parse::{Formula, Term, parse};

/// The fields of `PERF_METRICS`, in the order of [`TOPDOWN_EVENTS`].
const PERF_METRICS: &str = "RETIRING BAD_SPECULATION FRONTEND_BOUND BACKEND_BOUND \
    HEAVY_OPERATIONS BRANCH_MISPREDICTS FETCH_LATENCY MEMORY_BOUND";
const SECONDS: &str = "DURATIONTIMEINSECONDS";
const DEEPEST_LEVEL: usize = 9;

impl Reader<'_> {
    /// The metrics of `file` for the core PMU `pmu`. `latencies` is Intel's file of mean retirement latencies.
    pub(super) fn intel(&mut self, file: &Path, pmu: Option<&str>, latencies: Option<&Path>) -> Vec<Definition> {
        let latencies = latencies.and_then(|file| self.or_report(Record::read_json(file))).unwrap_or_default();
        let mut definitions = Vec::new();
        for (number, record) in (1..).zip(self.or_report(Record::read_list(file, "Metrics")).unwrap_or_default()) {
            let Some(name) = record.text("MetricName") else {
                self.report(file, format_args!("metric number {number} has no MetricName"));
                continue;
            };
            definitions.push(Definition { pmu: pmu.map(str::to_owned), ..metric(name, &record, &latencies) });
        }
        add_level_groups(&mut definitions);
        definitions
    }
}

fn metric(name: &str, record: &Record, latencies: &Value) -> Definition {
    let mut definition = Definition::new(Source::Intel, name, &one_line(record.text("Formula")));
    definition.description = one_line(record.text("BriefDescription"));
    definition.unit = record.text("UnitOfMeasure").unwrap_or("").to_owned();
    if definition.unit.eq_ignore_ascii_case("percent") {
        "%".clone_into(&mut definition.unit);
    }
    definition.parent = record.text("ParentCategory").map(str::to_owned);
    definition.groups = [groups(record.text("Category")), groups(record.text("MetricGroup"))].concat();
    let is_tma = record.text("BaseFormula").is_some();
    let mut bind = |key: &str, meaning: &dyn Fn(&str) -> Result<Formula, Cause>| {
        for item in record.children(key) {
            if let (Some(alias), Some(text)) = (item.text("Alias"), item.text("Name")) {
                let meaning = meaning(&text.to_ascii_uppercase());
                definition.aliases.push(Alias { name: alias.to_owned(), text: text.to_owned(), meaning });
            }
        }
    };
    bind("Events", &|name| counted(name, latencies));
    bind("Constants", &|name| constant(name, is_tma));
    // The formulas use this one without declaring it.
    if definition.text.to_ascii_uppercase().contains(SECONDS) {
        let (name, text) = (SECONDS.to_owned(), "duration_time".to_owned());
        definition.aliases.push(Alias { name, text, meaning: constant(SECONDS, is_tma) });
    }
    definition.require_aliases();
    definition
}

/// Gives the nodes of the top-down tree the groups `TopdownL1` and so on, as Linux's files do.
fn add_level_groups(definitions: &mut [Definition]) {
    let parents: BTreeSet<_> = definitions.iter().filter_map(|metric| metric.parent.as_ref()).collect();
    let roots = definitions.iter().filter(|metric| metric.parent.is_none() && parents.contains(&metric.name));
    let mut level: BTreeSet<_> = roots.map(|metric| metric.name.clone()).collect();
    for depth in 1..=DEEPEST_LEVEL {
        let members = definitions.iter_mut().filter(|metric| level.contains(&metric.name));
        members.for_each(|metric| metric.groups.push(format!("TopdownL{depth}")));
        let children = definitions.iter().filter(|metric| metric.parent.as_ref().is_some_and(|up| level.contains(up)));
        level = children.map(|metric| metric.name.clone()).collect();
    }
}

fn constant(name: &str, is_tma: bool) -> Result<Formula, Cause> {
    parse(match name {
        "HYPERTHREADING_ON" => "#smt_on",
        "THREADS_PER_CORE" => "#num_cpus_online / #num_cores",
        "SOCKET_COUNT" => "#num_packages",
        "CORES_PER_SOCKET" => "#num_cores / #num_packages",
        "CHAS_PER_SOCKET" => {
            "source_count(UNC_CHA_CLOCKTICKS) if has_event(UNC_CHA_CLOCKTICKS) else source_count(UNC_C_CLOCKTICKS)"
        }
        "SYSTEM.SOCKETS[0].CPUS.COUNT * SYSTEM.SOCKET_COUNT" => "#num_cpus_online",
        SECONDS => "duration_time",
        "DURATIONTIMEINMILLISECONDS" => "1000 * duration_time",
        // The top-down formulas take it for the ticks of the whole interval.
        "SYSTEM_TSC_FREQ" if is_tma => "#system_tsc_freq * duration_time",
        _ => return Ok(name.parse().map_or_else(|_| Expr::Leaf(Term::Constant(name.to_owned())), Expr::Number)),
    })
}

/// An event with Intel's suffixes, such as `UOPS_RETIRED.MS:c1:e1`, in perf's syntax.
fn counted(written: &str, latencies: &Value) -> Result<Formula, Cause> {
    let mut parts = written.split(':').map(str::trim);
    let name = parts.next().unwrap_or(written);
    let field = name.strip_prefix("PERF_METRICS.").and_then(|field| PERF_METRICS.split(' ').position(|f| f == field));
    if let Some(topdown) = field.and_then(|field| TOPDOWN_EVENTS.split(' ').nth(field)) {
        return Ok(event(topdown));
    }
    match name {
        "TSC" => return Ok(event("msr/tsc/")),
        "FREERUN_PKG_ENERGY_STATUS" | "UNC_PKG_ENERGY_STATUS" => {
            return Ok(energy_in_steps("power/energy-pkg/", PACKAGE_STEP));
        }
        "FREERUN_DRAM_ENERGY_STATUS" => return Ok(energy_in_steps("power/energy-ram/", MEMORY_STEP)),
        _ => {}
    }
    let (mut terms, mut level, mut one_box) = (Vec::new(), "", false);
    for suffix in parts {
        match suffix {
            "PERF_METRICS" => return Ok(event("slots")),
            "RETIRE_LATENCY" => {
                let cycles = latencies["Data"][name]["MEAN"].as_f64();
                return cycles.map(Expr::Number).ok_or_else(|| unknown_latency(written));
            }
            "PERCORE" => return Err(Cause::event(written, "it is a sum over the threads of each core")),
            "SUP" => level = "k",
            "USER" => level = "u",
            "ONE_UNIT" => one_box = true,
            _ => terms.push(term(suffix, name).ok_or_else(|| Cause::event(written, format!("unknown `:{suffix}`")))?),
        }
    }
    let translated = match (terms.is_empty(), level) {
        (true, "") => name.to_owned(),
        (true, _) => format!("{name}:{level}"),
        (false, _) => format!("{name}/{}/{level}", terms.join(",")),
    };
    Ok(if one_box { Expr::Leaf(Term::Box(translated, 0)) } else { event(&translated) })
}

fn term(suffix: &str, event: &str) -> Option<String> {
    let (key, value) = suffix.split_once('=').or_else(|| suffix.split_at_checked(suffix.find(char::is_numeric)?))?;
    let value = parse_number(value)?;
    let field = match key {
        "C" if event.starts_with("UNC_") => "thresh",
        "C" => "cmask",
        "E" => "edge",
        "I" => "inv",
        "U" => "umask",
        "EQ" => "eq",
        "OCR_MSR_VAL" => "offcore_rsp",
        "OPC" => "filter_opc",
        "TID" => "tid_en=1,filter_tid",
        "FILTER1" => return Some(format!("config1={:#x}", value.checked_mul(1 << 32)?)),
        _ => return None,
    };
    Some(format!("{field}={value:#x}"))
}
