//! A row of Linux's or Intel's JSON, whose fields have the right type or are named as wrong.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use libpfm_import::{Record, one_line};
use serde_json::Value;

use super::reader::Reader;
use crate::metrics::definition::{Definition, Source};
use crate::metrics::error::Cause;
use crate::metrics::parse::leading_number;

#[derive(Clone, Copy)]
pub(super) struct JsonRow<'a> {
    pub file: &'a Path,
    /// Counted from 1 in the file's list.
    pub number: usize,
    pub record: &'a Record,
    /// The architecture's row, which gives the fields that this one lacks.
    pub standard: Option<&'a Record>,
}

impl<'a> JsonRow<'a> {
    pub fn get(self, key: &str) -> Option<&'a Value> {
        self.record.get(key).or_else(|| self.standard?.get(key)).filter(|value| !value.is_null())
    }

    pub fn text(self, key: &str) -> Result<Option<String>, String> {
        text(key, self.get(key))
    }
}

/// A field's text on one line, unless it is empty. A number counts as its digits.
pub(super) fn text(key: &str, value: Option<&Value>) -> Result<Option<String>, String> {
    match value {
        None | Some(Value::Null) => Ok(None),
        Some(Value::Number(number)) => Ok(Some(number.to_string())),
        Some(Value::String(text)) => Ok(one_line(text)),
        Some(_) => Err(format!("{key} is neither text nor a number")),
    }
}

impl Reader<'_> {
    pub(super) fn report_row(&mut self, row: JsonRow, cause: impl Display) {
        self.report(row.file, format_args!("row {}: {cause}", row.number));
    }

    /// A field that does not change the metric's value, so that the metric works without it.
    pub(super) fn label(&mut self, row: JsonRow, key: &str) -> Option<String> {
        let is_nothing = |text: &str| ["na", "null", "tbd"].iter().any(|word| text.eq_ignore_ascii_case(word));
        row.text(key).map_err(|cause| self.report_row(row, cause)).ok()?.filter(|text| !is_nothing(text))
    }

    pub(super) fn groups(&mut self, row: JsonRow, key: &str) -> Vec<String> {
        let list = self.label(row, key).unwrap_or_default();
        list.split([';', ',']).map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
    }

    /// A metric with the fields that both formats have. Its formula is under `key`.
    pub(super) fn json_metric(&mut self, row: JsonRow, source: Source, name: &str, key: &str) -> Definition {
        let field = row.record.check_keys(&["MetricName", key, "ScaleUnit", "Unit"]);
        let field = field.and_then(|()| row.get(key).ok_or_else(|| format!("{name} has no {key}")));
        let formula = field.and_then(|_| row.text(key)).map(Option::unwrap_or_default);
        let mut definition = Definition::new(source, name, formula.as_deref().unwrap_or(""));
        definition.origin = Some(format!("{}: row {}", row.file.display(), row.number));
        definition.description = self.label(row, "BriefDescription").unwrap_or_default();
        definition.groups = self.groups(row, "MetricGroup");
        match row.text("ScaleUnit").and_then(|text| text.as_deref().map(scale_and_unit).transpose()) {
            Ok(Some(scale_unit)) => (definition.scale, definition.unit) = scale_unit,
            Ok(None) => {}
            Err(cause) => definition.formula = Err(Cause::Syntax(cause)),
        }
        // It stays in the list, so that no other metric of that name passes for it.
        if let Err(cause) = formula {
            self.report_row(row, &cause);
            definition.formula = Err(Cause::File(cause));
        }
        definition
    }

    /// Reports each metric that a later row of the same files replaces with something else.
    pub(super) fn report_replaced(&mut self, definitions: &[Definition], files: &[&Path]) {
        let mut latest: BTreeMap<&str, Vec<&Definition>> = BTreeMap::new();
        for (definition, file) in definitions.iter().zip(files).rev() {
            let namesakes = latest.entry(&definition.name).or_default();
            let Some(later) = namesakes.iter().find(|later| later.shares_core(definition)) else {
                namesakes.push(definition);
                continue;
            };
            let is_same =
                (&later.text, later.scale, &later.pmu) == (&definition.text, definition.scale, &definition.pmu);
            if !(is_same && later.aliases().eq(definition.aliases())) {
                let row = definition.origin().and_then(|origin| origin.rsplit(": ").next()).unwrap_or_default();
                let (name, origin) = (&definition.name, later.origin().unwrap_or_default());
                self.report(file, format_args!("{row}: {name} is replaced by its namesake in {origin}"));
            }
        }
    }
}

fn scale_and_unit(text: &str) -> Result<(f64, String), String> {
    // The rest of a number is no unit: `0,5MB` would scale by 0, and `1/1024KB` or `1 000ms` by 1.
    let is_unit = |unit: &str| {
        let after_sign = unit.trim_start_matches(['/', 'x', 'e', 'E', ' ']);
        !after_sign.starts_with(|first: char| first.is_ascii_digit() || ",.'_*^+-×".contains(first))
    };
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let parts = leading_number(text.strip_prefix(['+', '-']).unwrap_or(text)).filter(|(_, unit)| is_unit(unit));
    let (scale, unit) = parts.ok_or_else(|| format!("ScaleUnit `{text}` is not a number and a unit"))?;
    Ok((sign * scale, unit.trim().to_owned()))
}
