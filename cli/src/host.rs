//! The `--host` option.

use std::path::PathBuf;

use libpfm::{Host, Options, Pfm};

use crate::{Result, output};

#[derive(clap::Args, Default)]
pub struct HostArg {
    /// Answer for the machine in this file, which `pfm snapshot` wrote there
    #[arg(long, value_name = "SNAPSHOT", display_order = 99)]
    host: Option<PathBuf>,
}

impl HostArg {
    /// The snapshot that the option or `LIBPFM_HOST` names, or else this machine.
    pub fn detect(&self) -> Result<Pfm> {
        let pfm = self.detect_quietly()?;
        pfm.warnings().iter().for_each(output::warn);
        Ok(pfm)
    }

    pub fn detect_quietly(&self) -> Result<Pfm> {
        Ok(match &self.host {
            Some(path) => Pfm::try_with(Host::from_snapshot_file(path)?, &Options::from_env())?,
            None => Pfm::from_env()?,
        })
    }
}
