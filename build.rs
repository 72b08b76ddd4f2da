//! Compiles the text under `tables/` into the catalogue that the library embeds.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use libpfm_tables::{Source, UnknownKeys, compile};

/// Names a further folder of table files, such as the vendors' descriptions that a packager imported.
const EXTRA_TABLES: &str = "LIBPFM_EXTRA_TABLES";

fn parse_folder(folder: &Path, source: &mut Source) -> Result<(), Box<dyn Error>> {
    let entries = fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut paths = entries.map(|entry| entry.map(|entry| entry.path())).collect::<Result<Vec<_>, _>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() {
            parse_folder(&path, source)?;
        } else if path.extension().is_some_and(|extension| extension == "pfm") {
            let name = path.display().to_string();
            let text = fs::read_to_string(&path).map_err(|error| format!("{name}: {error}"))?;
            source.parse(&name, &text, UnknownKeys::Refuse)?;
        }
    }
    Ok(())
}

fn build() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed={EXTRA_TABLES}");
    let extra = env::var_os(EXTRA_TABLES).filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let mut source = Source::default();
    for folder in [PathBuf::from("tables")].into_iter().chain(extra) {
        println!("cargo::rerun-if-changed={}", folder.display());
        parse_folder(&folder, &mut source)?;
    }
    let catalog = compile(&source)?;
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    fs::write(out.join("rows"), catalog.row_bytes())?;
    fs::write(out.join("names"), catalog.names.as_bytes())?;
    fs::write(out.join("texts"), catalog.texts.as_bytes())?;
    Ok(())
}

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
