//! Words for why a group's events do not fit together.

use std::fmt;

use super::placement::Misfit;

/// It prints as the cause, and then the remedy.
#[derive(Clone)]
pub(crate) struct Obstacle {
    pub cause: String,
    /// None if the cause is a rule's own text, which has one.
    remedy: Option<&'static str>,
}

impl Obstacle {
    pub(super) fn of(misfit: Misfit, device: &str) -> Self {
        let split = |cause| Self { cause, remedy: Some("split it") };
        match misfit {
            Misfit::Counters { needed, among } => split(format!(
                "the group needs {needed} counters among {among} of {device}, and so more than there are"
            )),
            Misfit::Halved { most } => {
                split(format!("with SMT, an erratum leaves only {most} general counters to a group with these events"))
            }
            Misfit::Order => Self {
                cause: format!("{device} never moves an event to make room"),
                remedy: Some("put those with the fewest counters first"),
            },
            Misfit::Shared { name, values } => {
                let name = name.replace('_', " ");
                split(format!(
                    "the group needs {values} different values for the {name} of {device}, which holds fewer"
                ))
            }
            Misfit::Exhausted { pool, needed } => split(format!(
                "the group needs {needed} {}, and {device} has {}",
                pool.name.replace('_', " "),
                pool.size
            )),
            Misfit::Unmet { reason } => Self { cause: reason.to_owned(), remedy: None },
        }
    }

    pub(super) fn watchdog(is_known_to_be_on: bool) -> Self {
        let when = if is_known_to_be_on { "while" } else { "if" };
        Self {
            cause: format!("the group never runs {when} the NMI watchdog holds a counter"),
            remedy: Some("leave out an event, or set kernel.nmi_watchdog to 0"),
        }
    }

    pub(super) fn unknown_counters(device: &str, needed: usize) -> Self {
        Self {
            cause: format!("we cannot tell whether {device} has {needed} counters for the group"),
            remedy: Some("split it"),
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.cause)?;
        self.remedy.map_or(Ok(()), |remedy| write!(f, "; {remedy}"))
    }
}
