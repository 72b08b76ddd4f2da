//! The options that say where metrics come from, and their choice by patterns, which `pfm metrics`, `plan` and `stat` share.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::path::PathBuf;

use libpfm::Pfm;
use libpfm::metrics::{Definition, Metrics};

use crate::{Failure, Result, output};

#[derive(clap::Args)]
pub struct Sources {
    /// Read metrics from a file or a checkout of Linux, intel/perfmon, Arm, LIKWID or PAPI. May be repeated
    #[arg(long = "metric-file", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Give a formula's #NAME this value, in place of the host's. May be repeated
    #[arg(long = "constant", value_name = "NAME=VALUE", value_parser = constant)]
    constants: Vec<(String, f64)>,
}

impl Sources {
    /// Some formulas ask whether whole CPUs are counted, or only a command.
    pub fn load<'a>(&self, pfm: &'a Pfm, is_for_cpus: bool) -> Result<Metrics<'a>> {
        for path in &self.paths {
            path.metadata().map_err(|error| Failure::in_file(path, error))?;
        }
        let mut metrics = Metrics::with_files(pfm, &self.paths);
        // The library has warned of what it met on the event path.
        let known: BTreeSet<_> = pfm.warnings().iter().collect();
        let is_new = |problem: &String| !known.contains(problem);
        metrics.problems().iter().map(ToString::to_string).filter(is_new).for_each(output::warn);
        metrics.set_whole_cpus(is_for_cpus);
        self.constants.iter().for_each(|(name, value)| metrics.set_constant(name, *value));
        Ok(metrics)
    }

    /// The options again, for another command line.
    pub fn arguments(&self) -> Vec<OsString> {
        let paths = self.paths.iter().map(|path| ("--metric-file", path.into()));
        let constants = self.constants.iter().map(|(name, value)| ("--constant", format!("{name}={value}").into()));
        let words = |(option, value): (&str, OsString)| match value.as_encoded_bytes() {
            [b'-', ..] => vec![OsString::from_iter([option.into(), "=".into(), value])],
            _ => vec![option.into(), value],
        };
        paths.chain(constants).flat_map(words).collect()
    }
}

/// What some names, groups and patterns choose.
pub struct Selection<'a> {
    /// Each once, in the order of the patterns.
    pub found: Vec<&'a Definition>,
    /// The patterns that match nothing.
    pub unmatched: Vec<String>,
    /// What the host lacks of the others.
    pub lacks: Vec<String>,
    /// Whether each of the others is a metric's own name.
    pub is_by_name: bool,
}

impl<'a> Selection<'a> {
    pub fn new(metrics: &'a Metrics, patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let (mut selection, mut seen) =
            (Self { found: Vec::new(), unmatched: Vec::new(), lacks: Vec::new(), is_by_name: true }, HashSet::new());
        let mut told = HashSet::new();
        for pattern in patterns {
            let pattern = pattern.as_ref().trim();
            let (found, name) = (metrics.select(pattern), pattern.rsplit("::").next().unwrap_or(pattern));
            if found.is_empty() {
                selection.unmatched.push(pattern.to_owned());
            } else {
                selection.lacks.extend(metrics.lacks(pattern).into_iter().filter(|lack| told.insert(lack.clone())));
            }
            selection.is_by_name &= found.iter().all(|definition| definition.name().eq_ignore_ascii_case(name));
            selection.found.extend(found.into_iter().filter(|definition| seen.insert(std::ptr::from_ref(*definition))));
        }
        selection
    }
}

fn constant(text: &str) -> std::result::Result<(String, f64), &'static str> {
    let parsed =
        text.split_once('=').and_then(|(name, value)| Some((name.trim().to_owned(), value.trim().parse().ok()?)));
    parsed.filter(|(_, value): &(_, f64)| value.is_finite()).ok_or("expected a name and a number, such as slots=8")
}

pub fn not_found(metrics: &Metrics, pattern: &str) -> Failure {
    Failure::new(no_match(metrics, pattern))
}

pub fn no_match(metrics: &Metrics, pattern: &str) -> String {
    if !metrics.lacks(pattern).is_empty() {
        return metrics.why_none(pattern);
    }
    format!("no metric or group matches \"{pattern}\" here; `pfm metrics` lists them, and --metric-file adds more")
}

/// What to say of constants that the host does not tell.
pub fn unknown_constants(names: &[String]) -> String {
    let names: Vec<_> = names.iter().map(|name| format!("#{name}")).collect();
    format!("this host does not tell {}; use --constant NAME=VALUE", names.join(", "))
}
