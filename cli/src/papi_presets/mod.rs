//! `pfm papi-presets`.

mod installed;

use std::path::PathBuf;

use libpfm::Pfm;
use libpfm::metrics::{PapiPreset, PapiTable};
use serde_json::{Value, json};

use crate::Result;
use crate::host::HostArg;
use crate::output::{Page, note, print_json, warn};

const REPLACES: &str = "this file replaces PAPI's whole table";

/// Print this processor's presets, merged with PAPI's own, as a file for PAPI_CSV_EVENT_FILE
#[derive(clap::Args)]
pub struct Args {
    /// Merge with this papi_events.csv, or that of the PAPI in this folder, and not with the installed one
    #[arg(long, value_name = "PATH")]
    merge: Option<PathBuf>,
    /// Print the built-in presets alone. PAPI then loses its own
    #[arg(long, conflicts_with = "merge")]
    no_merge: bool,
    #[command(flatten)]
    host: HostArg,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        let table = self.table(&self.host.detect()?)?;
        table.problems().iter().for_each(warn);
        table.left_out().for_each(|(name, reason)| note(format_args!("{name} is left out: {reason}")));
        if json {
            return print_json(&table.rows().iter().map(|row| to_json(row, table.pmu())).collect());
        }
        let mut page = Page::for_stdout();
        table.to_string().lines().for_each(|line| page.line(line));
        page.print()
    }

    fn table(&self, pfm: &Pfm) -> Result<PapiTable> {
        if let Some(path) = &self.merge {
            return Ok(PapiTable::merged(pfm, &installed::named(path)?)?);
        }
        let file = installed::find(|name| std::env::var_os(name), &installed::SYSTEM_PREFIXES);
        let merged = file.map(|file| PapiTable::merged(pfm, &file));
        if !self.no_merge
            && let Some(merged) = merged
        {
            return Ok(merged?);
        }
        let ours = PapiTable::new(pfm);
        match merged {
            Some(Ok(merged)) => {
                let lost = merged.beyond(&ours);
                if !lost.is_empty() {
                    warn(format_args!("{REPLACES}, so PAPI loses these presets: {}", lost.join(" ")));
                }
            }
            _ if self.no_merge => {}
            _ => warn(format_args!(
                "found no papi_events.csv to merge with, and {REPLACES}: PAPI will have these {} presets, and lose \
                 any others that it has for {}; name its table with --merge, or use --no-merge",
                ours.rows().len(),
                ours.pmu().unwrap_or("this processor"),
            )),
        }
        Ok(ours)
    }
}

fn to_json(row: &PapiPreset, pmu: Option<&str>) -> Value {
    let formula = |form| row.formula.as_ref().filter(|_| row.form == form);
    json!({
        "name": row.name,
        "pmu": pmu,
        "form": row.form,
        "postfix": formula("DERIVED_POSTFIX"),
        "infix": formula("DERIVED_INFIX"),
        "events": row.events,
        "source": row.source.to_string(),
        "remark": row.remark,
    })
}
