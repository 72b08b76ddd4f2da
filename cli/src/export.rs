//! `pfm export`.

use clap::ValueEnum;
use libpfm::{Export, ExportFormat, ExportedEvent};
use serde_json::{Value, json};

use crate::host::HostArg;
use crate::output::{Page, hex, note, print_json};
use crate::{Failure, Result};

/// Write events for the tools of macOS, Windows and FreeBSD
///
/// If the format cannot express one of them, nothing is written and the status is 1.
#[derive(clap::Args)]
pub struct Args {
    #[arg(ignore_case = true)]
    format: Format,
    /// The cores' events, separated by commas
    #[arg(value_name = "EVENTS", required = true)]
    lists: Vec<String>,
    #[command(flatten)]
    host: HostArg,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// macOS's config words, one for each configurable counter
    Kpc,
    /// A profile of the Windows Performance Recorder
    Wprp,
    /// The list for WindowsPerf's `wperf stat -e`
    Wperf,
    /// The names for FreeBSD's pmcstat, one on each line
    Pmcstat,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        let format = match self.format {
            Format::Kpc => ExportFormat::Kpc,
            Format::Wprp => ExportFormat::Wprp,
            Format::Wperf => ExportFormat::Wperf,
            Format::Pmcstat => ExportFormat::Pmcstat,
        };
        let (pfm, list) = (self.host.detect()?, self.lists.join(","));
        let export = pfm.export(format, &list).map_err(|error| Failure::in_list(&list, &error))?;
        if json {
            return print_json(&to_json(&export));
        }
        export.notes.iter().for_each(note);
        let mut page = Page::for_stdout();
        export.text.lines().for_each(|line| page.line(line));
        page.print()
    }
}

fn to_json(export: &Export) -> Value {
    let event = |ExportedEvent { name, spelling, counter, .. }: &ExportedEvent| json!({"event": name, "spelling": spelling, "counter": counter.map(|counter| counter.to_string())});
    json!({
        "text": export.text,
        "words": export.words.iter().copied().map(hex).collect::<Value>(),
        "events": export.events.iter().map(event).collect::<Value>(),
        "notes": export.notes,
    })
}
