//! `pfm generate`, for packagers.

use std::fs;
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use clap_complete::Shell;

use crate::output::print_paths;
use crate::{Cli, Failure, Result};

/// Write the manual pages and the shells' completions
#[derive(clap::Args)]
pub struct Args {
    /// A folder that is laid out like /usr/share
    #[arg(value_name = "DIR")]
    share: PathBuf,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        // The completions would offer hidden subcommands too.
        let whole = Cli::command();
        let mut command = clap::Command::new("pfm")
            .version(env!("CARGO_PKG_VERSION"))
            .about(whole.get_about().cloned().unwrap_or_default())
            .after_help(whole.get_after_help().cloned().unwrap_or_default())
            .args(whole.get_arguments())
            .subcommands(whole.get_subcommands().filter(|subcommand| !subcommand.is_hide_set()))
            .subcommand_required(true)
            .disable_help_subcommand(true);
        command.build();

        let mut written = Vec::new();
        for page in [&command].into_iter().chain(command.get_subcommands()) {
            let page = clap_mangen::Man::new(page.clone()).source(concat!("libpfm-rs ", env!("CARGO_PKG_VERSION")));
            // An empty date is written without quotes, which would move the source into its place.
            let page = page.date("\"\"");
            let mut text = Vec::new();
            page.render(&mut text)?;
            written.push(write(&self.share.join("man/man1"), &page.get_filename(), &text)?);
        }
        for (shell, folder, name) in [
            (Shell::Bash, "bash-completion/completions", "pfm"),
            (Shell::Zsh, "zsh/site-functions", "_pfm"),
            (Shell::Fish, "fish/vendor_completions.d", "pfm.fish"),
        ] {
            let mut text = Vec::new();
            clap_complete::generate(shell, &mut command, "pfm", &mut text);
            written.push(write(&self.share.join(folder), name, &text)?);
        }
        print_paths(&written, json)
    }
}

fn write(folder: &Path, name: &str, text: &[u8]) -> Result<PathBuf> {
    let path = folder.join(name);
    fs::create_dir_all(folder).and_then(|()| fs::write(&path, text)).map_err(|error| Failure::in_file(&path, error))?;
    Ok(path)
}
