//! Turns the libraries' errors into the package's exceptions.

use libpfm::metrics::{Cause, MetricError, Metrics};
use libpfm::{ErrorKind, Pfm};
use pyo3::prelude::*;

const MOST_NEAREST: usize = 3;
/// Of Jaro and Winkler's similarity, from 0 to 1.
const NEAR_ENOUGH: f64 = 0.85;

pub type Result<T> = std::result::Result<T, Failure>;

/// An exception that needs no GIL yet.
pub struct Failure {
    kind: ErrorKind,
    message: String,
    nearest: Vec<String>,
    errno: Option<i32>,
}

impl Failure {
    pub fn new(kind: ErrorKind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string(), nearest: Vec::new(), errno: None }
    }

    /// For the error that `text` gave.
    pub fn in_text(pfm: &Pfm, text: &str, error: &libpfm::Error) -> Self {
        let explanation = pfm.explain(text, error);
        Self { nearest: explanation.nearest, ..Self::new(error.kind(), explanation.message) }
    }

    /// For a name or pattern that selects no metric.
    pub fn no_metric(metrics: &Metrics, name: &str) -> Self {
        let known = metrics.definitions().flat_map(|it| it.groups().iter().map(String::as_str).chain([it.name()]));
        let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
        let mut near: Vec<_> = known.map(|other| (likeness(other), other)).filter(|it| it.0 >= NEAR_ENOUGH).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        near.dedup();
        let nearest = near.iter().take(MOST_NEAREST).map(|it| it.1.to_owned()).collect();
        Self { nearest, ..Self::new(ErrorKind::NotFound, metrics.why_none(name)) }
    }

    pub fn in_counting(pfm: &Pfm, error: libpfm_count::Error) -> Self {
        let in_list = error.mistake().and_then(|(list, _)| {
            Some(pfm.explain(list, &pfm.event_list(list, libpfm::Levels::default()).err()?).nearest)
        });
        Self { nearest: in_list.unwrap_or_default(), ..error.into() }
    }
}

impl From<libpfm::Error> for Failure {
    fn from(error: libpfm::Error) -> Self {
        Self::new(error.kind(), error)
    }
}

impl From<libpfm_count::Error> for Failure {
    fn from(error: libpfm_count::Error) -> Self {
        Self { errno: error.os_error(), ..Self::new(error.kind(), error) }
    }
}

impl From<MetricError> for Failure {
    fn from(error: MetricError) -> Self {
        let mut cause = error.cause();
        while let Cause::Uses(inner) = cause {
            cause = inner.cause();
        }
        let kind = match cause {
            Cause::NotFound => ErrorKind::NotFound,
            Cause::Event { .. } | Cause::Host(_) => ErrorKind::NotSupported,
            _ => ErrorKind::Invalid,
        };
        Self::new(kind, error)
    }
}

impl From<Failure> for PyErr {
    fn from(Failure { kind, message, nearest, errno }: Failure) -> Self {
        Python::attach(|python| {
            let errors = python.import("libpfm._errors");
            let made = errors.and_then(|it| it.call_method1("exception", (kind.code(), message, nearest, errno)));
            made.map_or_else(|error| error, PyErr::from_value)
        })
    }
}
