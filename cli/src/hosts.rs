//! `pfm hosts`.

use libpfm::{Model, Options, Pfm};
use serde_json::{Value, json};

use crate::output::Column::{Name, Text};
use crate::output::{Page, Table, print_json};
use crate::{Failure, Result};

/// List the processors and boards that --host knows by name
///
/// Each is a model of a typical system. `pfm snapshot` copies a real one.
#[derive(clap::Args)]
pub struct Args {
    /// Keep to those whose names, description or architecture hold each word
    words: Vec<String>,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        let words = self.words.join(" ");
        let models = Model::search(&words);
        if models.is_empty() {
            return Err(Failure::new(format_args!("no model matches \"{words}\"; `pfm hosts` lists them all")));
        }
        if json {
            return print_json(&models.iter().map(to_json).collect::<Result<_>>()?);
        }
        let mut table = Table::with_titles([("NAME", Name), ("ARCH", Text), ("MODEL OF", Text)]);
        for model in models {
            let aliases = model.aliases().collect::<Vec<_>>().join(", ");
            let also = if aliases.is_empty() { aliases } else { format!("; also {aliases}") };
            table.row([model.name(), model.arch(), &format!("{}{also}", model.description())]);
        }
        let mut page = Page::for_stdout();
        page.table(&table);
        page.print()
    }
}

fn to_json(model: &Model) -> Result<Value> {
    let pfm = Pfm::try_with(model.host()?, &Options::default())?;
    let cores = pfm.pmus().filter(|pmu| pmu.is_core());
    Ok(json!({
        "name": model.name(),
        "aliases": model.aliases().collect::<Vec<_>>(),
        "arch": model.arch(),
        "description": model.description(),
        "core_pmus": cores.map(|pmu| pmu.name()).collect::<Vec<_>>(),
    }))
}
