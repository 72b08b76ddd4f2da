//! `pfm metrics`.

mod fit;
pub mod sources;

use std::collections::BTreeSet;

use libpfm::Pfm;
use libpfm::metrics::{Cause, Definition, Metric, MetricError, MetricEvent, Source};
use libpfm::search::{Query, Search};
use serde_json::{Value, json};

use crate::host::HostArg;
use crate::output::Column::{Name, Text};
use crate::output::{Page, Table, hex, print_json};
use crate::{Failure, Result, output};
use fit::Fit;
use sources::{Selection, Sources, not_found, unknown_constants};

/// List the presets and metrics, or show one's formula and events
#[derive(clap::Args)]
pub struct Args {
    /// Metrics to show, groups or patterns with * and ?, separated by commas; or words or a topic to look for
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
    /// None for a metric that does not resolve.
    fit: Option<Fit>,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        let pfm = self.host.detect()?;
        let metrics = self.sources.load(&pfm, false)?;
        let pattern = self.pattern.as_deref().unwrap_or("*").trim();
        let Selection { mut found, mut unmatched, mut lacks, is_by_name } =
            Selection::new(&metrics, pattern.split(','));
        let is_named = is_by_name && !found.is_empty();
        // Where this host lacks a built-in metric or group, only a file can offer something in its place.
        let is_lacking = !metrics.lacks(pattern).is_empty();
        if found.is_empty() {
            found = Search::new(&pfm).metrics(&metrics, &Query::new(pattern));
            found.retain(|definition| !is_lacking || definition.source() != Source::BuiltIn);
            lacks.extend(metrics.lacks(pattern).into_iter().filter(|_| !found.is_empty()));
            unmatched.retain(|_| found.is_empty() && self.pattern.is_some());
            found.sort_by_key(|definition| definition.source().to_string());
        }
        let mut rows = Vec::new();
        for definition in found {
            let metric = metrics.resolve(definition);
            let fit = metric.as_ref().ok().map(|metric| Fit::of(&pfm, metric)).transpose()?;
            rows.push(Row { label: metrics.label(definition), definition, metric, fit });
        }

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
        lacks.into_iter().for_each(output::warn);
        if let Some(last) = unmatched.pop() {
            unmatched.iter().for_each(|pattern| _ = not_found(&metrics, pattern).report());
            return Err(not_found(&metrics, &last));
        }
        match rows.first().map(|row| &row.metric) {
            Some(Err(error)) if is_named && rows.iter().all(|row| row.metric.is_err()) => Err(Failure::new(error)),
            _ => Ok(()),
        }
    }
}

fn list(page: &mut Page, rows: &[Row]) {
    for section in rows.chunk_by(|a, b| a.definition.source() == b.definition.source()) {
        let usable = section.iter().filter(|row| row.metric.is_ok()).count();
        page.heading(format_args!("{}: {usable} of {} encode here", section[0].definition.source(), section.len()));
        let mut table =
            Table::with_titles([("METRIC", Name), ("UNIT", Text), ("FITS", Text), ("DESCRIPTION", Text)]).indented();
        for Row { label, definition, metric, fit } in section {
            let text =
                metric.as_ref().map_or_else(unavailable, |_| first_sentence(definition.description()).to_owned());
            table.row([label, definition.unit(), fit.as_ref().map_or("", Fit::word), &text]);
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

fn show(page: &mut Page, pfm: &Pfm, Row { label, definition, metric, fit }: &Row) {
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
    fact("fits", &fit.as_ref().map(Fit::sentence).unwrap_or_default());
    fact("caveat", metric.as_ref().ok().and_then(Metric::caveat).unwrap_or_default());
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

fn to_json(pfm: &Pfm, Row { definition, metric, fit, .. }: &Row) -> Value {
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
        "caveat": metric.as_ref().ok().and_then(Metric::caveat),
        "fits": fit.as_ref().map(|fit| fit.reason().is_none()),
        "runs": fit.as_ref().and_then(Fit::runs),
        "fit_reason": fit.as_ref().and_then(Fit::reason),
        "error": metric.as_ref().err().map(|error| error.cause().to_string()),
    })
}
