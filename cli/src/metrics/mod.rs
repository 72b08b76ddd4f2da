//! `pfm metrics`.

pub mod sources;

use std::collections::BTreeSet;

use libpfm::Pfm;
use libpfm::metrics::{Cause, Definition, Metric, MetricError, MetricEvent};
use libpfm::search::{Query, Search};
use serde_json::{Value, json};

use crate::host::HostArg;
use crate::output::Column::{Name, Text};
use crate::output::{Page, Table, hex, print_json};
use crate::{Failure, Result};
use sources::{Labels, Sources, not_found, unknown_constants};

/// List the presets and metrics, or show one's formula and events
#[derive(clap::Args)]
pub struct Args {
    /// A metric to show; or a group, a pattern with * and ?, or words or a topic to look for
    pattern: Option<String>,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    host: HostArg,
}

struct Row<'a> {
    label: String,
    definition: &'a Definition,
    metric: std::result::Result<Metric, MetricError>,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        let pfm = self.host.detect()?;
        let metrics = self.sources.load(&pfm, &[])?;
        let pattern = self.pattern.as_deref().unwrap_or("*").trim();
        let mut found = metrics.select(pattern);
        let name = pattern.rsplit("::").next().unwrap_or(pattern);
        let is_named = !found.is_empty() && found.iter().all(|definition| definition.name().eq_ignore_ascii_case(name));
        if found.is_empty() {
            found = Search::new(&pfm).metrics(&metrics, &Query::new(pattern));
            found.sort_by_key(|definition| definition.source().to_string());
        }
        let labels = Labels::new(&metrics);
        let row = |definition| Row { label: labels.of(definition), definition, metric: metrics.resolve(definition) };
        let rows: Vec<_> = found.into_iter().map(row).collect();

        if json {
            print_json(&rows.iter().map(|row| to_json(&pfm, row)).collect())?;
        } else {
            let mut page = Page::for_stdout();
            if is_named {
                rows.iter().for_each(|row| show(&mut page, &pfm, row));
            } else {
                list(&mut page, &rows);
            }
            page.print()?;
        }
        match rows.first().map(|row| &row.metric) {
            None if self.pattern.is_some() => Err(not_found(pattern)),
            Some(Err(error)) if is_named && rows.iter().all(|row| row.metric.is_err()) => Err(Failure::new(error)),
            _ => Ok(()),
        }
    }
}

fn list(page: &mut Page, rows: &[Row]) {
    for section in rows.chunk_by(|a, b| a.definition.source() == b.definition.source()) {
        let usable = section.iter().filter(|row| row.metric.is_ok()).count();
        page.heading(format_args!("{}: {usable} of {} encode here", section[0].definition.source(), section.len()));
        let mut table = Table::with_titles([("METRIC", Name), ("UNIT", Text), ("DESCRIPTION", Text)]).indented();
        for Row { label, definition, metric } in section {
            let text =
                metric.as_ref().map_or_else(unavailable, |_| first_sentence(definition.description()).to_owned());
            table.row([label, definition.unit(), &text]);
        }
        page.table(&table);
        let groups: BTreeSet<_> = section.iter().flat_map(|row| row.definition.groups()).map(String::as_str).collect();
        if !groups.is_empty() {
            let mut summary = Table::new([Text, Text]).indented();
            summary.row(["groups:", &Vec::from_iter(groups).join(", ")]);
            page.gap();
            page.table(&summary);
        }
    }
}

/// A fault of the file comes with its row. What the host lacks is no fault of the file.
fn unavailable(error: &MetricError) -> String {
    match (error.cause(), error.origin()) {
        (cause @ (Cause::Event { .. } | Cause::Host(_) | Cause::Uses(_)), _) | (cause, None) => {
            format!("unavailable: {cause}")
        }
        (cause, Some(origin)) => format!("unavailable: {cause} ({origin})"),
    }
}

fn first_sentence(text: &str) -> &str {
    let is_end = |(at, _): &(usize, &str)| text[at + 2..].starts_with(char::is_uppercase);
    text.match_indices(". ").find(is_end).map_or(text, |(at, _)| &text[..at])
}

fn show(page: &mut Page, pfm: &Pfm, Row { label, definition, metric }: &Row) {
    page.heading(label);
    let mut facts = Table::new([Text, Text]).indented();
    let mut fact = |title: &str, text: &str| {
        if !text.is_empty() {
            facts.row([title, text]);
        }
    };
    fact("description", definition.description());
    fact("source", &definition.source().to_string());
    fact("unit", definition.unit());
    fact("groups", &definition.groups().join(", "));
    fact("below", definition.parent().unwrap_or(""));
    fact("formula", definition.formula());
    let parts = definition.aliases().chain(metric.iter().flat_map(Metric::uses));
    for (at, (name, meaning)) in parts.enumerate() {
        fact(if at == 0 { "where" } else { "" }, &format!("{name} = {meaning}"));
    }
    match metric {
        Ok(metric) if metric.unknown_constants().is_empty() => {}
        Ok(metric) => fact("no value", &unknown_constants(metric.unknown_constants())),
        Err(error) => fact("unavailable", &error.cause().to_string()),
    }
    page.table(&facts);

    let Some(metric) = metric.as_ref().ok().filter(|metric| !metric.events().is_empty()) else { return };
    let mut events = Table::with_titles([("TYPE", Text), ("CONFIG", Text), ("EVENT", Name)]).indented();
    for event in metric.events() {
        let Ok(encoding) = pfm.encode(event.name()) else { continue };
        let attr = encoding.attr();
        let further = if attr.config1 == 0 { String::new() } else { format!(" config1={}", hex(attr.config1)) };
        events.row([&attr.type_.to_string(), &(hex(attr.config) + &further), event.name()]);
    }
    page.gap();
    page.table(&events);
}

fn to_json(pfm: &Pfm, Row { definition, metric, .. }: &Row) -> Value {
    let event = |event: &MetricEvent| {
        let attr = pfm.encode(event.name()).map(|encoding| *encoding.attr()).unwrap_or_default();
        json!({
            "name": event.name(),
            "type": attr.type_,
            "config": hex(attr.config),
            "config1": hex(attr.config1),
            "config2": hex(attr.config2),
            "leader": event.leader(),
        })
    };
    let parts = definition.aliases().chain(metric.iter().flat_map(Metric::uses));
    json!({
        "name": definition.name(),
        "pmu": definition.pmu(),
        "source": definition.source().to_string(),
        "origin": definition.origin(),
        "description": definition.description(),
        "unit": definition.unit(),
        "groups": definition.groups(),
        "parent": definition.parent(),
        "formula": definition.formula(),
        "where": parts.collect::<Value>(),
        "events": metric.iter().flat_map(Metric::events).map(event).collect::<Value>(),
        "unknown_constants": metric.as_ref().map_or(&[][..], Metric::unknown_constants),
        "error": metric.as_ref().err().map(|error| error.cause().to_string()),
    })
}
