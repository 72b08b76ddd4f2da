//! Writes the built-in presets in the format of PAPI's `papi_events.csv`.

use super::metric::Metric;
use super::set::Metrics;
use crate::pfm::Pfm;

/// The built-in presets of the host's biggest kind of core, as a file for `PAPI_CSV_EVENT_FILE`.
///
/// ```
/// # use libpfm::{Host, Options, Pfm};
/// # let zen4 = br#"{"arch": "x86_64", "cpuid": {"vendor": "AuthenticAMD", "family": 25, "model": 97, "stepping": 2}}"#;
/// # let pfm = Pfm::with(Host::from_snapshot(zen4)?, &Options::default());
/// let table = libpfm::metrics::papi_presets(&pfm);
/// assert!(table.contains("\nCPU,amd64_fam19h_zen4\nPRESET,PAPI_TOT_INS,NOT_DERIVED,RETIRED_INSTRUCTIONS\n"));
/// # Ok::<(), libpfm::Error>(())
/// ```
pub fn papi_presets(pfm: &Pfm) -> String {
    let metrics = Metrics::load(pfm, &[]);
    let mut table = "# Presets for PAPI_CSV_EVENT_FILE, written by libpfm-rs.\n".to_owned();
    let Some(core) = metrics.target.cores.first() else { return table };
    table += &format!("CPU,{}\n", core.pmu);
    for preset in metrics.select(&format!("{}::PAPI_*", core.pmu)) {
        if let Ok(metric) = metrics.resolve(preset) {
            table += &format!("PRESET,{},{}\n", preset.name(), row(&metric, &format!("{}::", core.pmu)));
        }
    }
    table
}

/// The form and the events of a preset. Each is a weighted sum, so counting one event once gives its weight.
fn row(metric: &Metric, own_prefix: &str) -> String {
    let events = metric.events();
    let weight = |at| {
        let counts: Vec<_> = (0..events.len()).map(|other| f64::from(u8::from(other == at))).collect();
        metric.value(&counts, 1.0).unwrap_or_default()
    };
    let names = events.iter().map(|event| event.name().trim_start_matches(own_prefix));
    let mut terms: Vec<_> =
        (0..).map(weight).zip(names).take(events.len()).filter(|(weight, _)| *weight != 0.0).collect();
    // PAPI has no sign for the first term.
    terms.sort_by_key(|(weight, _)| *weight < 0.0);
    let (weights, names): (Vec<_>, Vec<_>) = terms.into_iter().unzip();
    let form = match &weights[..] {
        [1.0] => "NOT_DERIVED".to_owned(),
        [1.0, rest @ ..] if rest.iter().all(|&weight| weight == 1.0) => "DERIVED_ADD".to_owned(),
        [1.0, rest @ ..] if rest.iter().all(|&weight| weight == -1.0) => "DERIVED_SUB".to_owned(),
        _ => format!("DERIVED_POSTFIX,{}", weights.iter().enumerate().map(postfix_term).collect::<String>()),
    };
    format!("{form},{}", names.join(","))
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
