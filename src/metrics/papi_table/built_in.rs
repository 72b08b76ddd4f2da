//! Turns the built-in presets into rows of PAPI's table.

use crate::metrics::definition::Source;
use crate::metrics::metric::Metric;
use crate::metrics::papi_preset::PapiPreset;
use crate::metrics::set::Metrics;

/// The presets of this core PMU. PAPI takes a name without a prefix for one of `default_pmu`.
pub(super) fn presets(metrics: &Metrics, pmu: &str, default_pmu: &str) -> Vec<PapiPreset> {
    let (definitions, prefix) = (metrics.select(&format!("{pmu}::PAPI_*")), format!("{default_pmu}::"));
    definitions.into_iter().filter_map(|it| Some(preset(it.name(), &metrics.resolve(it).ok()?, &prefix))).collect()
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
