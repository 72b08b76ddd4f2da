//! What a plan is asked for.

use crate::attr::Levels;

/// The events and metrics to [plan](crate::Pfm::plan) for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlanRequest {
    pub(super) lists: Vec<Vec<u8>>,
    /// Each name with its events.
    pub(super) metrics: Vec<(String, Vec<String>)>,
    pub(super) levels: Levels,
    pub(super) watchdog: Option<bool>,
}

impl PlanRequest {
    /// Asks for nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a [list of events](crate::Pfm::event_list). Its `{groups}` stay whole.
    pub fn events(&mut self, list: impl AsRef<[u8]>) -> &mut Self {
        self.lists.push(list.as_ref().to_vec());
        self
    }

    /// Adds a metric by [its events](crate::metrics::Metric::events), which stay in one run where they can.
    pub fn metric(&mut self, name: impl Into<String>, events: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        self.metrics.push((name.into(), events.into_iter().map(|event| event.as_ref().to_owned()).collect()));
        self
    }

    /// The levels of the events that name none. By default, user code and the kernel.
    pub fn levels(&mut self, levels: Levels) -> &mut Self {
        self.levels = levels;
        self
    }

    /// Whether to leave a counter to the NMI watchdog. By default the host tells; where it does not, none is left.
    pub fn watchdog(&mut self, is_on: bool) -> &mut Self {
        self.watchdog = Some(is_on);
        self
    }
}
