//! `pfm list`.

use libpfm::metrics::{Definition, Metrics};
use libpfm::search::{Hit, Query, Relevance, Search, Topic};
use libpfm::{Pfm, Pmu};
use serde_json::{Value, json};

use crate::boxes::Family;
use crate::host::HostArg;
use crate::names::{topics, with_aliases};
use crate::output::Column::{Name, Text};
use crate::output::{Page, Table, print_json};
use crate::{Failure, Result, pmus};

/// A vendor's file may have a hundred for one word, which would bury the events.
const MOST_METRICS: usize = 20;

/// List the events, or search them by name, description or purpose
#[derive(clap::Args)]
pub struct Args {
    /// Words that must all hold: parts of a name or description, or a topic such as "memory bandwidth", "flops" or
    /// "tlb misses". One with * or ? must match a whole name
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,
    /// Only the events of this PMU
    #[arg(short, long)]
    pmu: Option<String>,
    /// List each umask and each other name too, as a search does
    #[arg(short, long)]
    all: bool,
    #[command(flatten)]
    host: HostArg,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        let pfm = self.host.detect()?;
        let text = self.patterns.join(" ");
        let query = self.pmu.iter().fold(Query::new(&text).with_all_names(self.all), |query, pmu| query.on_pmu(pmu));
        query.pmu().map(|name| pmus::named(&pfm, name)).transpose()?;

        let search = Search::new(&pfm);
        let hits = search.events(&query)?;
        let metrics = (!query.is_empty() && (!json || hits.is_empty())).then(|| Metrics::new(&pfm));
        let usable = metrics.as_ref().map_or_else(Vec::new, |metrics| {
            search.metrics(metrics, &query).into_iter().filter(|it| metrics.resolve(it).is_ok()).collect()
        });
        if json {
            print_json(&hits.iter().map(|hit| to_json(&search, hit)).collect())?;
        } else {
            let mut page = Page::for_stdout();
            // The metrics follow the events that answer the question, or else all of them.
            let best = hits.partition_point(|hit| hit.relevance <= Relevance::Key);
            let (before, after) = hits.split_at(if best == 0 { hits.len() } else { best });
            let meant = search.topics_in(&query);
            if !meant.is_empty() && hits.first().is_some_and(|hit| hit.relevance >= Relevance::Topic) {
                page.line(format_args!("No key event for {} was found; these come closest.", names_of(meant)));
            }
            print_events(&mut page, before);
            metrics.iter().for_each(|metrics| print_metrics(&mut page, metrics, &usable));
            print_events(&mut page, after);
            page.print()?;
        }
        if query.is_empty() || !hits.is_empty() || !(json || usable.is_empty()) {
            return Ok(());
        }
        let hint = if usable.is_empty() {
            what_to_try(&pfm, &search, &query, &text)?
        } else {
            "a metric does, which `pfm metrics` shows".to_owned()
        };
        Err(Failure::new(format_args!("no event matches \"{text}\"")).with_hint(&hint))
    }
}

fn what_to_try(pfm: &Pfm, search: &Search, query: &Query, text: &str) -> Result<String> {
    let meant = search.topics_in(query);
    let explanation = pfm.find(text).err().filter(|_| meant.is_empty()).map(|error| pfm.explain(text, &error));
    if let Some(pmu) = explanation.as_ref().and_then(|explanation| explanation.other_pmus.first()) {
        return Ok(format!("it is an event of another processor, such as {pmu}"));
    }
    let suggestions: Vec<_> = search.suggestions(query)?.iter().map(|words| format!("\"{words}\"")).collect();
    Ok(match meant {
        _ if !suggestions.is_empty() => format!("try {}", suggestions.join(" or ")),
        meant if meant.is_empty() => format!("try part of a name, or a topic: {}", names_of(search.topics().collect())),
        meant => format!("no PMU here has such an event for {}; `pfm doctor` says what was detected", names_of(meant)),
    })
}

fn names_of(topics: Vec<&Topic>) -> String {
    Vec::from_iter(topics.into_iter().map(Topic::name)).join(", ")
}

fn print_events(page: &mut Page, hits: &[Hit]) {
    let is_key = |hit: &Hit| hit.relevance == Relevance::Key;
    for section in hits.chunk_by(|a, b| a.entry.pmu.id() == b.entry.pmu.id() && is_key(a) == is_key(b)) {
        let family = Family(section[0].boxes.to_vec());
        let note = if is_key(&section[0]) { " (key events)" } else { "" };
        page.heading(format_args!("{}: {}{note}", family.range(Pmu::name), family.description()));
        let mut table = Table::new([Name, Text]).indented();
        for Hit { entry, .. } in section {
            table.row([&entry.name, &with_aliases(&entry.description, &entry.aliases)]);
        }
        page.table(&table);
    }
}

fn print_metrics(page: &mut Page, metrics: &Metrics, definitions: &[&Definition]) {
    let mut table = Table::new([Name, Text, Text]).indented();
    for definition in definitions.iter().take(MOST_METRICS) {
        table.row([&metrics.label(definition), definition.unit(), definition.description()]);
    }
    page.section("Metrics, for `pfm stat -M`", &table);
    if definitions.len() > MOST_METRICS {
        page.paragraph(&format!("and {} more, which `pfm metrics` finds", definitions.len() - MOST_METRICS));
    }
}

fn to_json(search: &Search, Hit { entry, boxes, relevance, .. }: &Hit) -> Value {
    json!({
        "pmu": entry.pmu.name(),
        "boxes": boxes.len(),
        "name": entry.name,
        "aliases": entry.aliases,
        "description": entry.description,
        "topics": topics(search, entry),
        "key": *relevance == Relevance::Key,
    })
}
