//! `pfm import`.

use std::path::PathBuf;

use crate::output::print_paths;
use crate::{Failure, Result};

/// Regenerate the source tree's lists of vendors' names from their checkouts
#[derive(clap::Args)]
pub struct Args {
    /// Linux (or its tools/perf/pmu-events), intel/perfmon, ARM-software/data, Arm's Telemetry Solution or LIKWID, in any order
    #[arg(value_name = "CHECKOUT", required = true)]
    checkouts: Vec<PathBuf>,
    /// The source tree's folder of tables
    #[arg(long, value_name = "DIR", default_value = "tables")]
    tables: PathBuf,
    /// Leave the tables alone, and write the vendors' own descriptions into this folder
    #[arg(long, value_name = "OUT")]
    descriptions: Option<PathBuf>,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        if !self.tables.is_dir() {
            return Err(Failure::in_file(
                &self.tables,
                "no such folder; run this in the source tree, or give --tables",
            ));
        }
        let written = match &self.descriptions {
            Some(out) => libpfm_import::write_descriptions(&self.checkouts, &self.tables, out),
            None => libpfm_import::regenerate(&self.checkouts, &self.tables),
        };
        print_paths(&written?, json)
    }
}
