//! The `--host` option.

use std::ffi::OsString;

use libpfm::{Host, Model, Options, Pfm, System};

use crate::{Result, output};

#[derive(clap::Args, Default)]
pub struct HostArg {
    /// Answer for another machine: a name from `pfm hosts`, a file from `pfm snapshot`, or a Mac's kpep database
    #[arg(long, global = true, value_name = "NAME|FILE", display_order = 99)]
    host: Option<OsString>,
}

impl HostArg {
    /// Keeps the option out of the help of a subcommand that refuses it.
    pub fn hide(subcommand: clap::Command) -> clap::Command {
        <Self as clap::Args>::augment_args(subcommand).mut_arg("host", |option| option.hide(true))
    }

    pub fn is_given(&self) -> bool {
        self.host.is_some()
    }

    /// The snapshot or model that the option or `LIBPFM_HOST` names, or else this machine.
    pub fn detect(&self) -> Result<Pfm> {
        let pfm = self.detect_quietly()?;
        pfm.warnings().iter().for_each(output::warn);
        Ok(pfm)
    }

    pub fn detect_quietly(&self) -> Result<Pfm> {
        let pfm = match &self.host {
            Some(host) => Pfm::try_with(Host::from_file_or_name(host)?, &Options::from_env())?,
            None => Pfm::from_env()?,
        };
        if let Some(name) = pfm.host().model_name() {
            let model = Model::all().into_iter().find(|model| model.name() == name);
            let system = model.map_or_else(String::new, |model| format!(": {}", model.description()));
            output::note(format_args!("{name} is a model of a typical system{system}"));
        }
        Ok(pfm)
    }
}

/// Whether the host is this machine, and has a kernel on which events can be tried.
pub fn is_live_linux(pfm: &Pfm) -> bool {
    pfm.host().is_live() && pfm.host().system() == System::Linux
}
