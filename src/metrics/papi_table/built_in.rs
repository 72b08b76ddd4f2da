//! Turns the built-in presets into rows of PAPI's table.

use crate::metrics::definition::Source;
use crate::metrics::metric::Metric;
use crate::metrics::papi_preset::PapiPreset;
use crate::metrics::set::Metrics;
use crate::pfm::Pfm;
use crate::plan::PlanRequest;

/// The presets of this core PMU, each with the reason why PAPI could not count it, if there is one.
/// PAPI takes a name without a prefix for one of `default_pmu`.
pub(super) fn presets(pfm: &Pfm, metrics: &Metrics, pmu: &str, default_pmu: &str) -> Vec<(PapiPreset, Option<String>)> {
    let (definitions, prefix) = (metrics.select(&format!("{pmu}::PAPI_*")), format!("{default_pmu}::"));
    // Where the cores have no device, Linux refuses every event, which says nothing about one preset.
    let has_device = pfm.detection().has_core_device;
    let resolved = definitions.into_iter().filter_map(|it| Some((it.name(), metrics.resolve(it).ok()?)));
    let judged = resolved.map(|(name, metric)| {
        let row = preset(name, &metric, &prefix);
        let is_used = |event: &&str| row.events.iter().any(|own| own == event.trim_start_matches(&prefix));
        let events = metric.events().iter().map(|event| event.name()).filter(is_used);
        let obstacle = has_device.then(|| obstacle(pfm, events)).flatten();
        (row, obstacle)
    });
    judged.collect()
}

/// Why these events cannot be scheduled as one group, which is how PAPI opens them.
fn obstacle<'e>(pfm: &Pfm, events: impl Iterator<Item = &'e str>) -> Option<String> {
    let planned = pfm.plan(PlanRequest::new().metric("", events)).ok()?.metrics.pop()?;
    planned.split.or(planned.problem)
}

/// Each preset is a weighted sum, so counting one event once gives its weight.
fn preset(name: &str, metric: &Metric, needless_prefix: &str) -> PapiPreset {
    let events = metric.events();
    let weight = |at| {
        let counts: Vec<_> = (0..events.len()).map(|other| f64::from(u8::from(other == at))).collect();
        metric.value(&counts, 1.0).unwrap_or_default()
    };
    let names = events.iter().map(|event| event.name().trim_start_matches(needless_prefix).to_owned());
    let mut terms: Vec<_> =
        (0..).map(weight).zip(names).take(events.len()).filter(|(weight, _)| *weight != 0.0).collect();
    // PAPI has no sign for the first term.
    terms.sort_by_key(|(weight, _)| *weight < 0.0);
    let (weights, events): (Vec<_>, Vec<_>) = terms.into_iter().unzip();
    let (form, formula) = match &weights[..] {
        [1.0] => ("NOT_DERIVED", None),
        [1.0, rest @ ..] if rest.iter().all(|&weight| weight == 1.0) => ("DERIVED_ADD", None),
        [1.0, rest @ ..] if rest.iter().all(|&weight| weight == -1.0) => ("DERIVED_SUB", None),
        _ => ("DERIVED_POSTFIX", Some(weights.iter().enumerate().map(postfix_term).collect())),
    };
    let (name, form) = (name.to_owned(), form.to_owned());
    PapiPreset { name, form, formula, events, source: Source::BuiltIn, remark: None, notes: Vec::new(), mistake: None }
}

fn postfix_term((at, weight): (usize, &f64)) -> String {
    let factor = if weight.abs() == 1.0 { String::new() } else { format!("{}|*|", weight.abs()) };
    let operator = match at {
        0 => "",
        _ if *weight < 0.0 => "-|",
        _ => "+|",
    };
    format!("N{at}|{factor}{operator}")
}
