//! A metric whose events are known, ready to be worked out from their counts.

use super::expr::Expr;

/// A leaf of a resolved formula.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Slot {
    Count(usize),
    Seconds,
    /// A constant that the host does not tell.
    Unknown,
}

/// One counter that a metric needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MetricEvent {
    pub(super) name: String,
    pub(super) leader: Option<usize>,
}

impl MetricEvent {
    /// A string that [`Pfm::encode`](crate::Pfm::encode) takes. It names one box or one kind of core, in a list too.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The earlier event that must lead its group, as `slots` must for Intel's `topdown-*` events.
    pub fn leader(&self) -> Option<usize> {
        self.leader
    }
}

impl AsRef<str> for MetricEvent {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

/// A formula over events that this host can encode.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metric {
    pub(super) events: Vec<MetricEvent>,
    /// It holds each metric that it uses once, however often it is used.
    pub(super) formula: Expr<Slot>,
    pub(super) uses: Vec<(String, String)>,
    pub(super) unknown_constants: Vec<String>,
    pub(super) has_task_event: bool,
    pub(super) has_system_wide_event: bool,
}

impl Metric {
    /// The events to count. One that several boxes count is there once for each.
    pub fn events(&self) -> &[MetricEvent] {
        &self.events
    }

    /// The name and the formula of each other metric that went into it.
    pub fn uses(&self) -> impl Iterator<Item = (&str, &str)> {
        self.uses.iter().map(|(name, formula)| (name.as_str(), formula.as_str()))
    }

    /// The constants that it needs and the host does not tell, without their `#`.
    /// It has no value until [`Metrics::set_constant`](super::Metrics::set_constant) gives them.
    pub fn unknown_constants(&self) -> &[String] {
        &self.unknown_constants
    }

    /// What to tell a user who counts less than every CPU, if it joins events that follow a task with system-wide ones.
    pub fn caveat(&self) -> Option<&'static str> {
        (self.has_task_event && self.has_system_wide_event).then_some(
            "the cores count the measured work alone, but the boxes count the whole machine's; run nothing else \
             meanwhile, or count every CPU (`pfm stat -a`)",
        )
    }

    /// The value, from a count for each of [`Self::events`] and the seconds that the counting took.
    ///
    /// A count is the kernel's own, summed over CPUs and scaled up for the time that it was multiplexed; NaN stands
    /// for one that is missing. There is no value if a divisor is 0, or if a count or a constant is missing.
    pub fn value(&self, counts: &[f64], seconds: f64) -> Option<f64> {
        if counts.len() != self.events.len() {
            return None;
        }
        self.formula.evaluate(|slot| match *slot {
            Slot::Count(at) => Some(counts[at]),
            Slot::Seconds => Some(seconds),
            Slot::Unknown => None,
        })
    }
}
