//! What is known of the very string that was given: its device, terms, unit and attr, and the tables' names for it.

use libpfm::search::{Form, Named};
use serde_json::{Value, json};

use crate::boxes::range;
use crate::encode::{attr_fields, attr_text};

/// A string that names it. Only names take a PMU before them.
pub fn title(Named { entry, form, .. }: &Named) -> String {
    match form {
        Form::Raw | Form::Breakpoint | Form::Tracepoint => entry.name.clone(),
        _ => format!("{}::{}", entry.pmu.name(), entry.name),
    }
}

fn devices<'a>(named: &Named<'a>) -> Vec<&'a str> {
    named.counters.iter().filter_map(|counter| counter.device).collect()
}

fn same_as<'n>(named: &'n Named) -> Vec<&'n str> {
    named.same_as.iter().map(|decoded| decoded.text.as_str()).collect()
}

/// Titles and texts. A text is empty where it does not apply.
pub fn rows(named: &Named) -> Vec<(&'static str, String)> {
    let Some(counter) = named.counters.first() else { return Vec::new() };
    let devices = match devices(named)[..] {
        [first, .., last] if !named.row.pmu().is_core() && first.trim_end_matches(char::is_numeric) != first => {
            range(first, last)
        }
        ref few => few.join(", "),
    };
    vec![
        ("same as", same_as(named).join(", ")),
        ("device", devices),
        ("terms", named.terms.unwrap_or_default().to_owned()),
        ("scale", if counter.scale == 1.0 { String::new() } else { format!("{:e}", counter.scale) }),
        ("unit", counter.unit.clone().unwrap_or_default()),
        ("attr", attr_text(counter.encoding.attr())),
    ]
}

pub fn keys(named: &Named) -> [(&'static str, Value); 7] {
    let form = match named.form {
        Form::Table => "table",
        Form::Sysfs => "sysfs",
        Form::Generic => "generic",
        Form::Tracepoint => "tracepoint",
        Form::Breakpoint => "breakpoint",
        _ => "raw",
    };
    let counter = named.counters.first();
    [
        ("named", json!({"name": named.entry.name, "description": named.entry.description, "form": form})),
        ("same_as", json!(same_as(named))),
        ("devices", json!(devices(named))),
        ("terms", json!(named.terms)),
        ("scale", json!(counter.map(|counter| counter.scale))),
        ("unit", json!(counter.and_then(|counter| counter.unit.as_deref()))),
        ("attr", counter.map_or(Value::Null, |it| attr_fields(it.encoding.attr()).into_iter().collect())),
    ]
}
