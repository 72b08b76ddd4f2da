//! Adds up one event's counters, scaling those that had to take turns.

use super::Reading;

/// Above this share of the time, the difference is that between two clocks.
const ALL_THE_TIME: f64 = 0.9995;

/// One event of a list, summed over its boxes, kinds of core and CPUs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Count {
    pub name: String,
    /// Scaled to the whole time and to its unit. None unless every part of it was counted: a partial sum would
    /// pass for the whole.
    pub value: Option<f64>,
    pub unit: Option<String>,
    /// The value before it is scaled to its unit.
    pub estimate: Option<f64>,
    /// Why there is no value.
    pub reason: Option<String>,
    /// Whether that is because the kernel refused it.
    pub is_refused: bool,
    /// Whether that is because the command spent no time where it counts.
    pub had_no_time: bool,
    /// The sum of what the counters read.
    pub raw: u64,
    /// The nanoseconds for which its counters ran, all added up.
    pub time_running: u64,
    /// Where the value is a mean of repeats: its standard error, as a share of it.
    pub spread: Option<f64>,
    /// The share of the time for which it was on a counter. Below 1, the value is an estimate.
    pub share: f64,
    /// Whether it was without a counter for some of the time, or for all of it.
    pub is_multiplexed: bool,
    /// The run of the command that counted it, from 0. None if no run did.
    pub run: Option<usize>,
    pub devices: Vec<String>,
    pub is_system_wide: bool,
    /// The kernel's part was asked for too, but not permitted.
    pub is_user_only: bool,
}

#[derive(Default)]
pub(super) struct Tally {
    value: f64,
    estimate: f64,
    raw: u64,
    enabled: u64,
    running: u64,
    parts: usize,
    /// Parts that had time to count in and never got a counter.
    starved: usize,
    refusals: Vec<String>,
}

impl Tally {
    pub fn add(&mut self, Reading { count, enabled, running }: Reading, scale: f64) {
        let share = running as f64 / enabled as f64;
        let is_estimate = running != 0 && share < ALL_THE_TIME;
        let estimate = count as f64 / if is_estimate { share } else { 1.0 };
        self.estimate += estimate;
        self.value += estimate * scale;
        self.raw = self.raw.saturating_add(count);
        self.running += running;
        self.enabled += if is_estimate || running == 0 { enabled } else { running };
        self.starved += usize::from(running == 0 && enabled != 0);
        self.parts += 1;
    }

    pub fn add_refusal(&mut self, reason: &str) {
        self.refusals.push(reason.to_owned());
        self.parts += 1;
    }

    pub fn total(self) -> Count {
        let of_all = |some: usize| format!("{some} of its {} counters", self.parts);
        let reason = match &self.refusals[..] {
            [first, ..] if self.refusals.len() == self.parts => Some(first.clone()),
            [first, ..] => Some(format!("{first} ({})", of_all(self.refusals.len()))),
            [] if self.enabled == 0 => Some("it never ran".to_owned()),
            [] if self.running == 0 => Some("it never ran: no counter was free, or none can count it".to_owned()),
            [] if self.starved != 0 => Some(format!("{} never ran", of_all(self.starved))),
            [] => None,
        };
        let share = self.running as f64 / self.enabled.max(1) as f64;
        let [value, estimate] = [self.value, self.estimate].map(|sum| reason.is_none().then_some(sum));
        let had_no_time = self.enabled == 0 && self.refusals.is_empty();
        let is_multiplexed = self.running < self.enabled;
        let (is_refused, raw, time_running) = (!self.refusals.is_empty(), self.raw, self.running);
        Count {
            value,
            estimate,
            reason,
            is_refused,
            had_no_time,
            is_multiplexed,
            raw,
            time_running,
            share,
            ..Count::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn total(readings: &[[u64; 3]], scale: f64) -> Count {
        let mut tally = Tally::default();
        readings.iter().for_each(|&[count, enabled, running]| tally.add(Reading { count, enabled, running }, scale));
        tally.total()
    }

    #[test]
    fn each_counter_is_scaled_by_its_own_time() {
        let count = total(&[[100, 1000, 250], [30, 1000, 1000]], 0.5);
        assert_eq!((count.value, count.raw, count.share), (Some(215.0), 130, 0.625));
    }

    #[test]
    fn a_kind_of_core_that_the_command_never_visited_adds_nothing() {
        let count = total(&[[100, 1000, 1000], [0, 0, 0]], 1.0);
        assert_eq!((count.value, count.share), (Some(100.0), 1.0));
    }

    #[test]
    fn a_true_zero_is_a_value_and_a_missing_part_is_not() {
        assert_eq!(total(&[[0, 1000, 1000]], 1.0).value, Some(0.0));
        assert_eq!(total(&[[0, 1000, 0]], 1.0).value, None);
        assert_eq!(total(&[[0, 0, 0]], 1.0).value, None);
        let partial = total(&[[5, 1000, 1000], [0, 1000, 0]], 1.0);
        assert_eq!((partial.value, partial.reason.as_deref()), (None, Some("1 of its 2 counters never ran")));
    }
}
