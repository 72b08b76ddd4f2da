//! One comparison of a count with what it must be.

use serde_json::{Value, json};

pub struct Row {
    /// The loop's name.
    pub work: &'static str,
    pub event: String,
    pub is_hardware: bool,
    pub expected: u64,
    /// As a share of what is expected.
    pub tolerance: f64,
    /// Or why it cannot be counted here.
    pub counted: Result<u64, String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
    Unavailable,
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Unavailable => "unavailable",
        }
    }
}

impl Row {
    pub fn outcome(&self) -> Outcome {
        match self.counted {
            Ok(counted) if counted.abs_diff(self.expected) as f64 <= self.tolerance * self.expected as f64 => {
                Outcome::Passed
            }
            Ok(_) => Outcome::Failed,
            Err(_) => Outcome::Unavailable,
        }
    }

    pub fn reason(&self) -> Option<String> {
        match self.outcome() {
            Outcome::Failed if self.tolerance == 0.0 => Some("they must be equal".to_owned()),
            Outcome::Failed => Some(format!("they may differ by {}%", self.tolerance * 100.0)),
            _ => self.counted.as_ref().err().cloned(),
        }
    }

    pub fn to_json(&self) -> Value {
        json!({
            "name": format!("{}={}", self.work, self.event),
            "loop": self.work,
            "event": self.event,
            "kind": if self.is_hardware { "hardware" } else { "software" },
            "expected": self.expected,
            "counted": self.counted.as_ref().ok(),
            "tolerance": self.tolerance,
            "result": self.outcome().as_str(),
            "reason": self.reason(),
        })
    }
}
