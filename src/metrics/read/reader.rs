//! What the readers of all formats share.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use libpfm_import::{ImportError, LikwidEvent};

use crate::metrics::error::Cause;
use crate::metrics::expr::{Expr, Node, Op};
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

/// The lines that are not blank, trimmed and numbered.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

/// The origin of a definition on that line of a file.
pub(super) fn at_line(file: &Path, number: usize) -> Option<String> {
    Some(format!("{}: line {number}", file.display()))
}

pub(super) fn event(name: &str) -> Formula {
    Expr::leaf(Term::Name(name.to_owned()))
}

/// An event of energy, in steps of this many microjoules. Its definition must take joules.
pub(super) fn energy_in_steps(name: &str, microjoules: f64) -> Formula {
    event(name).then(Op::Multiply, Node::Number(1e6 / microjoules))
}

pub(super) fn unknown_latency(event: &str) -> Cause {
    Cause::event(event, "it is a retirement latency, which only sampling measures, and the files give no mean")
}
