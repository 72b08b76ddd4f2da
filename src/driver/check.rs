//! The answer of a check.

use std::fmt;

use libpfm_tables::CounterSet;
use libpfm_tables::driver::Severity;

/// What Linux would do with an event. A worse verdict compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// It opens, and counts what was asked for.
    Ok,
    /// We have no rule that tells.
    Unknown,
    /// It opens, but something that was asked for is dropped, or something else is counted.
    Miscounts,
    /// The string does not encode, or the kernel rejects the attr or its group, or can never schedule it.
    Refused,
}

impl Verdict {
    /// `ok`, `unknown`, `miscounts` or `refused`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Unknown => "unknown",
            Self::Miscounts => "miscounts",
            Self::Refused => "refused",
        }
    }

    /// Whether the event is known to be refused or to miscount.
    pub fn is_bad(self) -> bool {
        self >= Self::Miscounts
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// The verdict on one counter, by the rules of Linux's driver.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Check {
    /// The worst that any rule says.
    pub verdict: Verdict,
    /// That rule, and the remedy where there is one. Never empty.
    pub reason: String,
    /// What may still stand in the way, such as the privilege needed.
    pub warnings: Vec<String>,
    /// The device in sysfs whose driver gets the event.
    pub device: Option<String>,
    /// The counters that the event may use, if they are known. Empty if it needs none.
    pub counters: Option<CounterSet>,
}

impl Check {
    /// Its reason or one of its warnings without the device's name, so that those of two boxes can be compared.
    pub fn on_any_box(&self, text: &str) -> String {
        self.device.as_ref().map_or_else(|| text.to_owned(), |device| text.replace(device, ""))
    }

    pub(crate) fn new(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self { verdict, reason: reason.into(), warnings: Vec::new(), device: None, counters: None }
    }

    /// Of two equally bad findings, the first stands.
    pub(crate) fn find(&mut self, verdict: Verdict, reason: impl Into<String>) {
        if verdict > self.verdict {
            (self.verdict, self.reason) = (verdict, reason.into());
        }
    }

    pub(super) fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub(super) fn note(&mut self, severity: Severity, text: &str) {
        match severity {
            Severity::Warns => self.warn(text),
            Severity::Unknown => self.find(Verdict::Unknown, text),
            Severity::Miscounts => self.find(Verdict::Miscounts, text),
            Severity::Refuses => self.find(Verdict::Refused, text),
        }
    }
}
