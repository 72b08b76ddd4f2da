//! The metric files of intel/perfmon: a `Formula` over aliases of `Events` and `Constants`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use libpfm_import::Record;
use libpfm_tables::parse_number;
use serde_json::Value;

use super::json_row::{JsonRow, text};
use super::reader::{MEMORY_STEP, PACKAGE_STEP, Reader, energy_in_steps, event, unknown_latency};
use crate::metrics::counters::TOPDOWN_EVENTS;
use crate::metrics::definition::{Alias, Definition, Source};
use crate::metrics::error::Cause;
use crate::metrics::expr::Expr;
use crate::metrics::parse::{Dialect, Formula, Term, parse};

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
        for (number, record) in (1..).zip(&self.or_report(Record::read_list(file, "Metrics")).unwrap_or_default()) {
            let row = JsonRow { file, number, record, standard: None };
            match row.text("MetricName") {
                Ok(Some(name)) => definitions.push(self.intel_metric(&name, row, &latencies)),
                Ok(None) => self.report_row(row, "it has no MetricName"),
                Err(cause) => self.report_row(row, cause),
            }
        }
        definitions.iter_mut().for_each(|definition| definition.pmu = pmu.map(str::to_owned));
        self.report_replaced(&definitions, &vec![file; definitions.len()]);
        add_level_groups(&mut definitions);
        definitions
    }

    fn intel_metric(&mut self, name: &str, row: JsonRow, latencies: &Value) -> Definition {
        let mut definition = self.json_metric(row, Source::Intel, name, "Formula");
        if let Some(unit) = self.label(row, "UnitOfMeasure") {
            definition.unit = if unit.eq_ignore_ascii_case("percent") { "%".to_owned() } else { unit };
        }
        definition.parent = self.label(row, "ParentCategory");
        definition.groups.splice(..0, self.groups(row, "Category"));
        let is_tma = self.label(row, "BaseFormula").is_some();
        let mut bind = |key: &str, meaning: &dyn Fn(&str) -> Result<Formula, Cause>| match bindings(row, key) {
            Ok(list) => {
                for (name, text) in list {
                    definition.add_alias(Alias { meaning: meaning(&text), name, text });
                }
            }
            Err(cause) => definition.formula = Err(Cause::File(cause)),
        };
        bind("Events", &|name| counted(name, latencies));
        bind("Constants", &|name| constant(&name.to_ascii_uppercase(), is_tma));
        // The formulas use this one without declaring it.
        if definition.text.to_ascii_uppercase().contains(SECONDS) && definition.alias(SECONDS).is_none() {
            let (name, text) = (SECONDS.to_owned(), "duration_time".to_owned());
            definition.add_alias(Alias { name, text, meaning: constant(SECONDS, is_tma) });
        }
        definition.require_aliases();
        definition
    }
}

/// The `Alias` and the `Name` of each item in a list of events or constants.
fn bindings(row: JsonRow, key: &str) -> Result<Vec<(String, String)>, String> {
    let Some(list) = row.get(key) else { return Ok(Vec::new()) };
    let binding = |(number, item): (usize, &Value)| {
        let field = |wanted: &str| {
            let found = item.as_object().into_iter().flatten().find(|(key, _)| key.trim().eq_ignore_ascii_case(wanted));
            text(wanted, found.map(|(_, value)| value))?
                .ok_or_else(|| format!("item {number} of {key} has no {wanted}"))
        };
        Ok((field("Alias")?, field("Name")?))
    };
    (1..).zip(list.as_array().ok_or_else(|| format!("{key} is not a list"))?).map(binding).collect()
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
    let formula = match name {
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
        _ => {
            let number = name.parse().ok().filter(|number: &f64| number.is_finite());
            return Ok(number.map_or_else(|| Expr::leaf(Term::Constant(name.to_owned())), Expr::number));
        }
    };
    parse(formula, Dialect::Perf)
}

/// An event with Intel's suffixes, such as `UOPS_RETIRED.MS:c1:e1`, in perf's syntax.
fn counted(written: &str, latencies: &Value) -> Result<Formula, Cause> {
    let refused = |reason: &str| Cause::event(written, reason);
    let mut parts = written.split(':').map(str::trim);
    // Sysfs minds the letter case of a name such as `msr/tsc/`.
    let name = parts.next().unwrap_or(written);
    let (upper, suffixes) = (name.to_ascii_uppercase(), Vec::from_iter(parts.map(str::to_ascii_uppercase)));
    match (special_event(&upper), &suffixes[..]) {
        (Some(special), []) => return Ok(special),
        (Some(_), _) => return Err(refused("it takes no suffix")),
        (None, [only]) if only == "PERF_METRICS" && upper.starts_with("TOPDOWN.SLOTS") => return Ok(event("slots")),
        (None, [only]) if only == "RETIRE_LATENCY" => {
            let cycles = latencies["Data"][&upper]["MEAN"].as_f64();
            return cycles.map(Expr::number).ok_or_else(|| unknown_latency(written));
        }
        _ => {}
    }
    let (mut terms, mut fields) = (Vec::new(), BTreeMap::new());
    for suffix in &suffixes {
        match suffix.as_str() {
            "SUP" | "USER" | "ONE_UNIT" => {}
            "PERF_METRICS" => return Err(refused("`:perf_metrics` stands alone, after TOPDOWN.SLOTS")),
            "RETIRE_LATENCY" => return Err(refused("`:retire_latency` stands alone")),
            "PERCORE" => return Err(refused("it is a sum over the threads of each core")),
            _ => {
                let (field, value) = term(suffix, &upper).ok_or_else(|| refused(&format!("unknown `:{suffix}`")))?;
                match fields.insert(field, value) {
                    None => terms.push(format!("{field}={value:#x}")),
                    Some(earlier) if earlier == value => {}
                    Some(_) => return Err(refused(&format!("`:{suffix}` contradicts an earlier suffix"))),
                }
            }
        }
    }
    let has = |wanted: &str| suffixes.iter().any(|suffix| suffix == wanted);
    let levels = [("USER", "u"), ("SUP", "k")].map(|(suffix, letter)| if has(suffix) { letter } else { "" });
    let translated = match (terms.is_empty(), name.rsplit_once('/')) {
        (true, Some(_)) => format!("{name}{}", levels.concat()),
        (false, Some((start, letters))) => format!("{start},{}/{letters}{}", terms.join(","), levels.concat()),
        (true, None) => levels.iter().filter(|it| !it.is_empty()).fold(name.to_owned(), |all, it| all + ":" + it),
        (false, None) => format!("{name}/{}/{}", terms.join(","), levels.concat()),
    };
    Ok(if has("ONE_UNIT") { Expr::leaf(Term::Box(translated, 0)) } else { event(&translated) })
}

/// An event that Linux has another name for.
fn special_event(name: &str) -> Option<Formula> {
    Some(match name {
        "TSC" => event("msr/tsc/"),
        "FREERUN_PKG_ENERGY_STATUS" | "UNC_PKG_ENERGY_STATUS" => energy_in_steps("power/energy-pkg/", PACKAGE_STEP),
        "FREERUN_DRAM_ENERGY_STATUS" => energy_in_steps("power/energy-ram/", MEMORY_STEP),
        _ => {
            let field = name.strip_prefix("PERF_METRICS.")?;
            event(PERF_METRICS.split(' ').zip(TOPDOWN_EVENTS.split(' ')).find(|(own, _)| *own == field)?.1)
        }
    })
}

/// The field that a suffix sets, and its value.
fn term(suffix: &str, event: &str) -> Option<(&'static str, u64)> {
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
        "FILTER1" => return Some(("config1", value.checked_mul(1 << 32)?)),
        _ => return None,
    };
    Some((field, value))
}
