//! `pfm list`.

use libpfm::Pmu;
use libpfm_tables::glob;
use serde_json::{Value, json};

use crate::boxes::{Family, families};
use crate::host::HostArg;
use crate::names::{Entry, entries, folded, with_aliases};
use crate::output::Column::{Name, Text};
use crate::output::{Page, Table, print_json};
use crate::{Failure, Result, pmus};

/// List the events, or search their names, aliases and descriptions
#[derive(clap::Args)]
pub struct Args {
    /// Words that must all occur, in any case. One with * or ? must match a whole name
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,
    /// Only the events of this PMU
    #[arg(short, long)]
    pmu: Option<String>,
    /// List each umask and each vendor's name too, as a search does
    #[arg(short, long)]
    all: bool,
    #[command(flatten)]
    host: HostArg,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        let pfm = self.host.detect()?;
        let mut words: Vec<_> = self.patterns.iter().flat_map(|pattern| pattern.split_whitespace()).collect();
        let mut pmu = self.pmu.as_deref();
        for word in &mut words {
            if let Some((prefix, rest)) = word.split_once("::") {
                (pmu, *word) = (Some(prefix), rest);
            }
        }
        let words: Vec<_> = words.into_iter().filter(|word| !word.is_empty()).map(folded).collect();
        let families = match pmu {
            Some(name) => vec![Family(vec![pmus::named(&pfm, name)?])],
            None => families(pfm.pmus()),
        };
        let mut sections = Vec::new();
        for family in families {
            let mut found = entries(&pfm, family.first());
            let others: Vec<_> = words.iter().filter(|word| !family.answers_to(word)).collect();
            found.retain(|entry| match &others[..] {
                [] => self.all || entry.is_event,
                words => words.iter().all(|word| matches(entry, word)),
            });
            if !found.is_empty() {
                sections.push((family, found));
            }
        }
        if json {
            let rows = sections.iter().flat_map(|(family, found)| found.iter().map(|entry| to_json(family, entry)));
            print_json(&rows.collect())?;
        } else {
            print(&sections)?;
        }
        if sections.is_empty() && !words.is_empty() {
            return Err(Failure::new(format_args!("no event matches \"{}\"", self.patterns.join(" "))));
        }
        Ok(())
    }
}

fn matches(entry: &Entry, word: &str) -> bool {
    let mut names = entry.aliases.iter().chain([&entry.name]).map(|name| folded(name));
    if word.contains(['*', '?']) {
        names.any(|name| glob::matches(word, &name))
    } else {
        names.any(|name| name.contains(word)) || folded(entry.description).contains(word)
    }
}

fn print(sections: &[(Family, Vec<Entry>)]) -> Result<()> {
    let mut page = Page::for_stdout();
    for (family, found) in sections {
        page.heading(format_args!("{}: {}", family.range(Pmu::name), family.description()));
        let mut table = Table::new([Name, Text]).indented();
        for Entry { name, description, aliases, .. } in found {
            table.row([name, &with_aliases(description, aliases)]);
        }
        page.table(&table);
    }
    page.print()
}

fn to_json(family: &Family, entry: &Entry) -> Value {
    json!({
        "pmu": family.first().name(),
        "boxes": family.0.len(),
        "name": entry.name,
        "aliases": entry.aliases,
        "description": entry.description,
    })
}
