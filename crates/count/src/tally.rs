//! Adds up one event's counters, scaling those that had to take turns.

use crate::count::{Absence, Count};
use crate::kernel::Reading;

/// Above this share of the time, the difference is that between two clocks.
const ALL_THE_TIME: f64 = 0.9995;

#[derive(Default)]
pub(crate) struct Tally {
    value: f64,
    estimate: f64,
    raw: u64,
    enabled: u64,
    running: u64,
    parts: usize,
    /// Parts that had time to count in and never got a counter.
    starved: usize,
}

impl Tally {
    pub fn add(&mut self, Reading { count, enabled, running }: Reading, scale: f64) {
        let share = running as f64 / enabled as f64;
        let is_estimate = running != 0 && share < ALL_THE_TIME;
        let estimate = count as f64 / if is_estimate { share } else { 1.0 };
        self.estimate += estimate;
        self.value += estimate * scale;
        self.raw = self.raw.saturating_add(count);
        self.running = self.running.saturating_add(running);
        self.enabled = self.enabled.saturating_add(if is_estimate || running == 0 { enabled } else { running });
        self.starved += usize::from(running == 0 && enabled != 0);
        self.parts += 1;
    }

    /// Fills in a count that has its name.
    pub fn total(self, blank: Count) -> Count {
        let (absence, reason) = match self {
            Self { parts: 0, .. } => (Absence::Elsewhere, "it is not counted on these CPUs".to_owned()),
            Self { enabled: 0, .. } => (Absence::NoTime, "it never ran".to_owned()),
            Self { running: 0, .. } => {
                (Absence::NoCounter, "it never ran: no counter was free, or none can count it".to_owned())
            }
            Self { starved: starved @ 1.., parts, .. } => {
                (Absence::NoCounter, format!("{starved} of its {parts} counters never ran"))
            }
            _ => return Count { value: Some(self.value), estimate: Some(self.estimate), ..self.as_read(blank) },
        };
        Count { absence: Some(absence), reason: Some(reason), ..self.as_read(blank) }
    }

    fn as_read(&self, blank: Count) -> Count {
        Count { raw: self.raw, time_enabled: self.enabled, time_running: self.running, ..blank }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn total(readings: &[[u64; 3]], scale: f64) -> Count {
        let mut tally = Tally::default();
        readings.iter().for_each(|&[count, enabled, running]| tally.add(Reading { count, enabled, running }, scale));
        tally.total(Count::default())
    }

    #[test]
    fn each_counter_is_scaled_by_its_own_time() {
        let count = total(&[[100, 1000, 250], [30, 1000, 1000]], 0.5);
        assert_eq!((count.value, count.raw, count.share()), (Some(215.0), 130, 0.625));
    }

    #[test]
    fn a_kind_of_core_that_the_task_never_visited_adds_nothing() {
        let count = total(&[[100, 1000, 1000], [0, 0, 0]], 1.0);
        assert_eq!((count.value, count.share()), (Some(100.0), 1.0));
    }

    #[test]
    fn a_true_zero_is_a_value_and_a_missing_part_is_not() {
        assert_eq!(total(&[[0, 1000, 1000]], 1.0).value, Some(0.0));
        assert_eq!(total(&[[0, 1000, 0]], 1.0).absence, Some(Absence::NoCounter));
        assert_eq!(total(&[[0, 0, 0]], 1.0).absence, Some(Absence::NoTime));
        let partial = total(&[[5, 1000, 1000], [0, 1000, 0]], 1.0);
        assert_eq!((partial.value, partial.reason.as_deref()), (None, Some("1 of its 2 counters never ran")));
    }
}
