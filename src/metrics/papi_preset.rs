//! One row of PAPI's `papi_events.csv`.

use std::fmt;

use super::definition::Source;

/// A preset as PAPI's table has it. It prints as its row.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PapiPreset {
    /// Such as `PAPI_TOT_INS`.
    pub name: String,
    /// `NOT_DERIVED`, `DERIVED_ADD` and so on.
    pub form: String,
    /// The formula of `DERIVED_POSTFIX` or `DERIVED_INFIX`.
    pub formula: Option<String>,
    /// Native events, or presets of earlier rows.
    pub events: Vec<String>,
    /// Whether the row is built in or PAPI's own.
    pub source: Source,
    /// Why it replaces PAPI's row, or what is wrong with a row of PAPI's that stays.
    pub remark: Option<String>,
    /// The cells after the events: `NOTE`, `LDESC` or `SDESC`, each with its text.
    pub(super) notes: Vec<String>,
    /// What is wrong with its form or its formula.
    pub(super) mistake: Option<String>,
}

pub(super) fn is_note_keyword(cell: &str) -> bool {
    ["LDESC", "SDESC", "NOTE"].iter().any(|keyword| cell.eq_ignore_ascii_case(keyword))
}

impl fmt::Display for PapiPreset {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "PRESET,{},{}", self.name, self.form)?;
        self.formula.iter().chain(&self.events).try_for_each(|cell| write!(f, ",{cell}"))?;
        self.notes.iter().try_for_each(|cell| match cell {
            keyword if is_note_keyword(keyword) => write!(f, ",{keyword}"),
            text if text.contains('"') => write!(f, ",'{text}'"),
            text => write!(f, ",\"{text}\""),
        })
    }
}
