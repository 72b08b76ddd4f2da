//! A metric as its source defines it, before its events are looked up.

use std::fmt;

use super::error::Cause;
use super::parse::{Formula, Term, parse};

/// Where a definition comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::BuiltIn => "built-in",
            Self::Linux => "linux",
            Self::Intel => "intel",
            Self::Likwid => "likwid",
            Self::Papi => "papi",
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
    pub(super) aliases: Vec<Alias>,
    /// Turns the formula's value into `unit`. Metrics that refer to this one get it unscaled, as in perf.
    pub(super) scale: f64,
    /// Whether its events of energy are in joules. All other counts are raw, whatever scale sysfs has for them.
    pub(super) takes_joules: bool,
    /// The set of definitions that its references are looked up in.
    pub(super) scope: usize,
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
        Self {
            name: name.to_owned(),
            source,
            description: String::new(),
            unit: String::new(),
            groups: Vec::new(),
            parent: None,
            pmu: None,
            text: formula.to_owned(),
            formula: parse(formula),
            aliases: Vec::new(),
            scale: 1.0,
            takes_joules: matches!(source, Source::Intel | Source::Likwid),
            scope: 0,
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

    pub(super) fn alias(&self, name: &str) -> Option<&Alias> {
        let mut aliases = self.aliases.iter();
        aliases.clone().find(|alias| alias.name == name).or_else(|| aliases.find(|a| a.name.eq_ignore_ascii_case(name)))
    }

    /// For formats whose formulas name nothing but aliases: any other name is a mistake, and not an event.
    pub(super) fn require_aliases(&mut self) {
        let mut stranger = None;
        if let Ok(formula) = &self.formula {
            formula.visit(&mut |term| match term {
                Term::Name(name) | Term::Box(name, _) if self.alias(name).is_none() => stranger = Some(name.clone()),
                _ => {}
            });
        }
        if let Some(name) = stranger {
            self.formula = Err(Cause::Syntax(format!("`{name}` is not one of the events that it lists")));
        }
    }

    /// Whether both are for the same kind of core, or one of them is for any.
    pub(super) fn shares_core(&self, other: &Self) -> bool {
        self.pmu.is_none() || other.pmu.is_none() || self.pmu == other.pmu
    }
}
