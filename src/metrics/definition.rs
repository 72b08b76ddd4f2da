//! A metric as its source defines it, before its events are looked up.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::error::{Cause, MetricError};
use super::parse::{Dialect, Formula, parse};

/// Where a definition comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Source {
    /// The library's own presets and metrics.
    BuiltIn,
    /// A file in the format of Linux's `pmu-events`.
    Linux,
    /// A metric file of intel/perfmon.
    Intel,
    /// A LIKWID performance group.
    Likwid,
    /// A table in the format of PAPI's `papi_events.csv`.
    Papi,
    /// A specification of Arm's Telemetry Solution.
    Arm,
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::BuiltIn => "built-in",
            Self::Linux => "linux",
            Self::Intel => "intel",
            Self::Likwid => "likwid",
            Self::Papi => "papi",
            Self::Arm => "arm",
        })
    }
}

/// A metric's name, formula and description. [`Metrics::resolve`](super::Metrics::resolve) finds its events.
#[derive(Clone, Debug)]
pub struct Definition {
    pub(super) name: String,
    pub(super) source: Source,
    pub(super) description: String,
    pub(super) unit: String,
    pub(super) groups: Vec<String>,
    pub(super) parent: Option<String>,
    pub(super) pmu: Option<String>,
    pub(super) text: String,
    pub(super) formula: Result<Formula, Cause>,
    aliases: Vec<Alias>,
    /// The places in `aliases` of each name, in lower case.
    alias_places: BTreeMap<String, Vec<usize>>,
    pub(super) origin: Option<String>,
    /// Turns the formula's value into `unit`. Metrics that refer to this one get it unscaled, as in perf.
    pub(super) scale: f64,
    /// Whether its events of energy are in joules. All other counts are raw, whatever scale sysfs has for them.
    pub(super) takes_joules: bool,
    /// The set of definitions that its references are looked up in.
    pub(super) scope: usize,
    /// Its place in that set.
    pub(super) place: usize,
}

/// Definitions that may refer to each other.
pub(super) type Scope = Vec<Definition>;

/// A short name in a formula, such as Intel's `a`, LIKWID's `PMC0` or PAPI's `N0`.
#[derive(Clone, Debug)]
pub(super) struct Alias {
    pub(super) name: String,
    /// What it stands for, as the file has it.
    pub(super) text: String,
    /// An error counts only if the formula needs the alias.
    pub(super) meaning: Result<Formula, Cause>,
}

impl Definition {
    pub(super) fn new(source: Source, name: &str, formula: &str) -> Self {
        let dialect = match source {
            Source::Likwid => Dialect::Likwid,
            Source::Papi => Dialect::Papi,
            _ => Dialect::Perf,
        };
        Self {
            name: name.to_owned(),
            source,
            description: String::new(),
            unit: String::new(),
            groups: Vec::new(),
            parent: None,
            pmu: None,
            text: formula.to_owned(),
            formula: parse(formula, dialect),
            aliases: Vec::new(),
            alias_places: BTreeMap::new(),
            origin: None,
            scale: 1.0,
            takes_joules: matches!(source, Source::BuiltIn | Source::Intel | Source::Likwid),
            scope: 0,
            place: 0,
        }
    }

    /// Its name. On a host with several kinds of core, each kind may have a definition of that name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The format that it was read from.
    pub fn source(&self) -> Source {
        self.source
    }

    /// The file and the row that it was read from, such as `MEM.txt: line 12`, unless it is built in.
    pub fn origin(&self) -> Option<&str> {
        self.origin.as_deref()
    }

    /// What it measures, in its source's words. May be empty.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The unit of its value, such as `%` or `MB/s`. May be empty.
    pub fn unit(&self) -> &str {
        &self.unit
    }

    /// The groups that it belongs to.
    pub fn groups(&self) -> &[String] {
        &self.groups
    }

    /// The metric above it in a top-down tree.
    pub fn parent(&self) -> Option<&str> {
        self.parent.as_deref()
    }

    /// The core PMU that it is for, if it is for one alone.
    pub fn pmu(&self) -> Option<&str> {
        self.pmu.as_deref()
    }

    /// The formula as its source writes it.
    pub fn formula(&self) -> &str {
        &self.text
    }

    /// The short names that the formula uses, each with what it stands for.
    pub fn aliases(&self) -> impl Iterator<Item = (&str, &str)> {
        self.aliases.iter().map(|alias| (alias.name.as_str(), alias.text.as_str()))
    }

    /// The alias of exactly that name, or else in any letter case.
    pub(super) fn alias(&self, name: &str) -> Option<&Alias> {
        let mut namesakes = self.alias_places.get(&name.to_ascii_lowercase())?.iter().map(|&at| &self.aliases[at]);
        namesakes.clone().find(|alias| alias.name == name).or_else(|| namesakes.next())
    }

    /// Adds an alias. It is a mistake to give one name two meanings.
    pub(super) fn add_alias(&mut self, alias: Alias) {
        let places = self.alias_places.entry(alias.name.to_ascii_lowercase()).or_default();
        match places.iter().map(|&at| &self.aliases[at]).find(|known| known.name == alias.name) {
            Some(known) if known.text.eq_ignore_ascii_case(&alias.text) => {}
            Some(Alias { name, text, .. }) => {
                self.formula = Err(Cause::Syntax(format!("`{name}` stands for both {text} and {}", alias.text)));
            }
            None => {
                places.push(self.aliases.len());
                self.aliases.push(alias);
            }
        }
    }

    /// Adds the aliases that `alias_for` gives for the names in its formula.
    pub(super) fn bind_names(&mut self, alias_for: impl Fn(&str) -> Option<Alias>) {
        let mut seen = BTreeSet::new();
        let names = self.formula.iter().flat_map(Formula::names).filter(|name| seen.insert(*name));
        let aliases: Vec<_> = names.filter_map(alias_for).collect();
        aliases.into_iter().for_each(|alias| self.add_alias(alias));
    }

    /// For formats whose formulas name nothing but aliases: any other name is a mistake, and not an event.
    pub(super) fn require_aliases(&mut self) {
        let stranger = self.formula.iter().flat_map(Formula::names).find(|name| self.alias(name).is_none());
        if let Some(name) = stranger {
            self.formula = Err(Cause::Syntax(format!("`{name}` is not one of the events that it lists")));
        }
    }

    pub(super) fn error(&self, cause: Cause) -> MetricError {
        MetricError::new(&self.name, cause).at(self.origin())
    }

    /// Whether both are for the same kind of core, or one of them is for any.
    pub(super) fn shares_core(&self, other: &Self) -> bool {
        self.pmu.is_none() || other.pmu.is_none() || self.pmu == other.pmu
    }
}
