//! The result for one event.

use serde_json::{Value, json};

/// One event of a list, summed over its boxes, kinds of core, threads and CPUs.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Count {
    /// The event as it was written, or the label that its `name=` gave.
    pub name: String,
    /// Scaled to the whole time and to its unit. None unless every part of it was counted: a partial sum would
    /// pass for the whole.
    pub value: Option<f64>,
    /// None for a number of events.
    pub unit: Option<String>,
    /// The value before it is scaled to its unit, as a metric takes it.
    pub estimate: Option<f64>,
    /// Why there is no value, for a program.
    pub absence: Option<Absence>,
    /// The same for a person.
    pub reason: Option<String>,
    /// The sum of what the counters read.
    pub raw: u64,
    /// The nanoseconds for which its counters could have run, all added up.
    pub time_enabled: u64,
    /// Those for which they did. If they are fewer, the value is an estimate.
    pub time_running: u64,
    /// Its devices in sysfs. The kernel's own events have none.
    pub devices: Vec<String>,
    /// Whether it counts every task, as an uncore event does.
    pub is_system_wide: bool,
    /// Whether the kernel's part was asked for too, but not permitted.
    pub is_user_only: bool,
}

/// Why an event has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Absence {
    /// The kernel refused it with this `errno`.
    Refused(i32),
    /// It was not started, or the target spent no time where it counts.
    NoTime,
    /// It had time to count in, and never got a counter.
    NoCounter,
    /// It is counted in another run, or on other CPUs.
    Elsewhere,
}

impl Count {
    /// The share of the time for which it was on a counter, from 0 to 1.
    pub fn share(&self) -> f64 {
        self.time_running as f64 / self.time_enabled.max(1) as f64
    }

    /// Whether it was without a counter for some of the time, or for all of it.
    pub fn is_multiplexed(&self) -> bool {
        self.time_running < self.time_enabled
    }

    /// The value as a whole number, unless it was scaled to a unit. It is exact beyond the 53 bits of `value`.
    pub fn whole(&self) -> Option<u64> {
        let estimate = self.estimate.filter(|_| self.estimate == self.value)?;
        Some(if self.is_multiplexed() { (estimate + 0.5) as u64 } else { self.raw })
    }

    /// An object with the keys that `pfm stat --json` has for an event.
    pub fn to_json(&self) -> Value {
        json!({
            "event": self.name,
            "value": self.whole().map_or_else(|| json!(self.value), Value::from),
            "unit": self.unit,
            "reason": self.reason,
            "raw": self.value.map(|_| self.raw),
            "running": self.share(),
            "time_enabled": self.time_enabled,
            "time_running": self.time_running,
            "multiplexed": self.is_multiplexed(),
            "devices": self.devices,
            "system_wide": self.is_system_wide,
            "user_only": self.is_user_only,
        })
    }

    /// The same event without a value.
    pub fn absent(&self, absence: Absence, reason: impl Into<String>) -> Self {
        let (name, unit, devices) = (self.name.clone(), self.unit.clone(), self.devices.clone());
        Self { name, unit, devices, absence: Some(absence), reason: Some(reason.into()), ..Self::default() }
    }
}
