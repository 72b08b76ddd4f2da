//! Why a metric, or a file of metrics, cannot be used.

use crate::error::Fault;

/// A metric or a file that cannot be used, with the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{}{subject}: {cause}{}",
    origin.as_ref().map_or_else(String::new, |origin| format!("{origin}: ")),
    lack.map_or_else(String::new, |lack| format!(": {lack}"))
)]
pub struct MetricError {
    subject: String,
    cause: Cause,
    origin: Option<Box<str>>,
    /// Why a built-in metric is not found on this host.
    lack: Option<&'static str>,
}

impl MetricError {
    pub(super) fn new(subject: &str, cause: Cause) -> Self {
        Self { subject: subject.to_owned(), cause, origin: None, lack: None }
    }

    pub(super) fn at(self, origin: Option<&str>) -> Self {
        Self { origin: origin.map(Box::from), ..self }
    }

    pub(super) fn because(self, lack: Option<&'static str>) -> Self {
        Self { lack, ..self }
    }

    /// The file and the row of the metric, as [`Definition::origin`](super::Definition::origin) gives them.
    pub fn origin(&self) -> Option<&str> {
        self.origin.as_deref()
    }

    /// The name of the metric, or the path of the file.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// What is wrong with it.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }
}

/// What is wrong with a metric or a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// Nothing on this host has that name.
    #[error("no such metric on this host")]
    NotFound,
    /// The file, or a part of it, cannot be read.
    #[error("{0}")]
    File(String),
    /// The formula is malformed.
    #[error("the formula does not parse: {0}")]
    Syntax(String),
    /// Brackets, or references to other metrics, go too deep.
    #[error("the formula nests too deep")]
    TooDeep,
    /// The names on the way from a metric back to itself.
    #[error("the formula refers to itself: {}", .0.join(" -> "))]
    Cycle(Vec<String>),
    /// This host cannot count one of its events.
    #[error("needs the event {event}: {reason}")]
    #[non_exhaustive]
    Event {
        /// The event as the formula names it.
        event: String,
        /// Why it cannot be counted.
        reason: String,
    },
    /// The kernel's files cannot be read just now, so a later try may succeed.
    #[error("{0}")]
    Host(String),
    /// Another metric that it uses is at fault.
    #[error("uses {}: {}", .0.subject, .0.cause)]
    Uses(Box<MetricError>),
}

impl Cause {
    pub(super) fn host(error: Fault) -> Self {
        Self::Host(error.to_string())
    }

    pub(super) fn event(event: &str, reason: impl ToString) -> Self {
        Self::Event { event: event.to_owned(), reason: reason.to_string() }
    }
}
