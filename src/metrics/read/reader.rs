//! What the readers of all formats share.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use libpfm_import::{ImportError, LikwidEvent};

use crate::metrics::error::Cause;
use crate::metrics::expr::Expr;
use crate::metrics::parse::{Formula, Term};
use crate::metrics::target::Target;

/// The microjoules that Intel's formulas assume in one step of the package's energy register, and of the memory's.
pub(super) const PACKAGE_STEP: f64 = 61.0;
pub(super) const MEMORY_STEP: f64 = 15.6;

pub(super) struct Reader<'a> {
    pub target: &'a Target<'a>,
    /// Every file and folder that the user named: a LIKWID group may be in one, and its events in another.
    pub named: &'a [PathBuf],
    pub likwid_list: Option<Vec<LikwidEvent>>,
    pub problems: Vec<ImportError>,
}

impl Reader<'_> {
    pub fn report(&mut self, file: &Path, cause: impl Display) {
        self.problems.push(ImportError::new(file, cause));
    }

    pub fn or_report<T>(&mut self, result: Result<T, ImportError>) -> Option<T> {
        result.map_err(|error| self.problems.push(error)).ok()
    }
}

/// The lines that are not blank, trimmed and numbered, whichever system ended them.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let all = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(all.map(str::trim)).filter(|(_, line)| !line.is_empty())
}

pub(super) fn one_line(text: Option<&str>) -> String {
    let words = text.unwrap_or("").split(|character: char| character.is_whitespace() || character.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

pub(super) fn groups(list: Option<&str>) -> Vec<String> {
    list.unwrap_or("").split([';', ',']).map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

pub(super) fn event(name: &str) -> Formula {
    Expr::Leaf(Term::Name(name.to_owned()))
}

/// An event of energy, in steps of this many microjoules. Its definition must take joules.
pub(super) fn energy_in_steps(name: &str, microjoules: f64) -> Formula {
    event(name).scaled(1e6 / microjoules)
}

pub(super) fn unknown_latency(event: &str) -> Cause {
    Cause::event(event, "it is a retirement latency, which only sampling measures, and the files give no mean")
}
