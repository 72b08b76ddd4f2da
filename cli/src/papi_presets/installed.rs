//! Finds the table of the PAPI that the user runs.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use libpfm::metrics::PapiTable;

use crate::{Failure, Result};

pub const SYSTEM_PREFIXES: [&str; 2] = ["/usr/local", "/usr"];
const TABLE: &str = "papi_events.csv";

/// The table that PAPI reads now, or else the copy that is installed with it of the one that it has compiled in.
pub fn find(variable: impl Fn(&str) -> Option<OsString>, system_prefixes: &[&str]) -> Option<PathBuf> {
    let path_in = |name| variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let folders = variable("PATH").unwrap_or_default();
    let tool = std::env::split_paths(&folders).map(|folder| folder.join("papi_avail")).find(|tool| tool.is_file());
    let of_tool = tool.and_then(|tool| Some(tool.canonicalize().ok()?.parent()?.parent()?.to_owned()));
    let mut prefixes = path_in("PAPI_DIR").into_iter().chain(of_tool).chain(system_prefixes.iter().map(PathBuf::from));
    let in_use = path_in("PAPI_CSV_EVENT_FILE").filter(|file| file.is_file() && !is_our_output(file));
    in_use.or_else(|| prefixes.find_map(|prefix| below(&prefix)))
}

/// The file that the user has named, or the table in that folder.
pub fn named(path: &Path) -> Result<PathBuf> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    below(path).ok_or_else(|| Failure::in_file(path, format_args!("no {TABLE} in it, in src or in share/papi")))
}

/// An empty file is one that the shell has just opened for our output.
fn is_our_output(file: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(file).and_then(|file| file.take(PapiTable::HEADING.len() as u64).read_to_end(&mut start));
    read.is_ok() && (start.is_empty() || start == PapiTable::HEADING.as_bytes())
}

/// The table of an installation or of a source tree. Debian has a folder for each version, and the newest wins.
fn below(prefix: &Path) -> Option<PathBuf> {
    let shared = prefix.join("share/papi");
    let mut versions: Vec<_> = fs::read_dir(&shared).into_iter().flatten().flatten().collect();
    versions.sort_by_cached_key(|entry| {
        entry.file_name().to_string_lossy().split('.').map(|part| part.parse::<u32>().ok()).collect::<Vec<_>>()
    });
    let versions = versions.iter().rev().map(fs::DirEntry::path);
    let folders = [shared].into_iter().chain(versions).chain([prefix.join("src"), prefix.to_owned()]);
    folders.map(|folder| folder.join(TABLE)).find(|file| file.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_of_the_papi_in_use_comes_first() {
        let root = std::env::temp_dir().canonicalize().unwrap().join(format!("pfm-papi-{}", std::process::id()));
        let write = |path: &str, text: &str| {
            let path = root.join(path);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, text)).unwrap();
            Some(path)
        };
        let system = root.join("usr");
        let found = || {
            let variable = |name: &str| Some(root.join(if name == "PATH" { "opt/bin" } else { name }).into());
            find(variable, &[system.to_str().unwrap()])
        };
        assert_eq!(found(), None);
        // Each outranks those before it.
        write("opt/bin/papi_avail", "");
        for folder in ["usr/share/papi/7.2", "usr/share/papi/7.10", "opt/share/papi", "PAPI_DIR/src"] {
            assert_eq!(write(&format!("{folder}/{TABLE}"), "CPU,skx"), found());
        }
        let installed = found();
        assert_eq!(write("PAPI_CSV_EVENT_FILE", "CPU,skx"), found());
        for ours in ["", &format!("{}\nCPU,skx", PapiTable::HEADING)] {
            write("PAPI_CSV_EVENT_FILE", ours);
            assert_eq!(found(), installed);
        }
        fs::remove_dir_all(root).unwrap();
    }
}
