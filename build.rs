//! Compiles the text under `tables/` into the catalogue that the library embeds.

#[path = "mk/bindings.rs"]
mod bindings;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use libpfm_tables::{Source, compile};

/// Names a further folder of table files, such as the vendors' descriptions that a packager imported.
const EXTRA_TABLES: &str = "LIBPFM_EXTRA_TABLES";

fn build() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed={EXTRA_TABLES}");
    let extra = env::var_os(EXTRA_TABLES).filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let mut source = Source::default();
    for folder in [PathBuf::from("tables")].into_iter().chain(extra) {
        println!("cargo::rerun-if-changed={}", folder.display());
        source.parse_folder(&folder)?;
    }
    // A user's driver may be like a built-in one, so the compiler cannot check this.
    libpfm_tables::driver::check_bases(&source.drivers, source.drivers.len())?;
    let catalog = compile(&source)?;
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let [head, body] = catalog.row_bytes();
    fs::write(out.join("head"), head)?;
    fs::write(out.join("body"), body)?;
    fs::write(out.join("names"), catalog.names.as_bytes())?;
    fs::write(out.join("texts"), catalog.texts.as_bytes())?;
    Ok(())
}

fn main() -> ExitCode {
    bindings::declare();
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
