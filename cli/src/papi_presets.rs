//! `pfm papi-presets`.

use libpfm::metrics::papi_presets;
use serde_json::{Value, json};

use crate::Result;
use crate::host::HostArg;
use crate::output::{Page, print_json};

/// Print this processor's presets as a file for PAPI_CSV_EVENT_FILE
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    host: HostArg,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        let table = papi_presets(&self.host.detect()?);
        if json {
            let pmu = table.lines().find_map(|line| line.strip_prefix("CPU,"));
            return print_json(&table.lines().filter_map(|line| to_json(line, pmu)).collect());
        }
        let mut page = Page::for_stdout();
        table.lines().for_each(|line| page.line(line));
        page.print()
    }
}

fn to_json(line: &str, pmu: Option<&str>) -> Option<Value> {
    let mut cells = line.strip_prefix("PRESET,")?.split(',');
    let (name, form) = (cells.next()?, cells.next()?);
    let postfix = if form == "DERIVED_POSTFIX" { cells.next() } else { None };
    Some(json!({"name": name, "pmu": pmu, "form": form, "postfix": postfix, "events": cells.collect::<Vec<_>>()}))
}
