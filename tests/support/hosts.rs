//! The simulated hosts of `compat-tests/hosts`, and the way from any snapshot to a `Pfm`.

use std::fs;
use std::path::{Path, PathBuf};

use libpfm::{Host, Options, Pfm};
use serde_json::Value;

pub const ZEN4: &str = "amd-zen4-genoa";
pub const SPR: &str = "intel-spr";

const FOLDER: &str = "compat-tests/hosts";

/// The top of the repository, whichever of its packages is being tested.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().find(|folder| folder.join(FOLDER).is_dir()).unwrap()
}

pub fn host_file(name: &str) -> PathBuf {
    root().join(FOLDER).join(format!("{name}.json"))
}

/// Sorted.
pub fn host_names() -> Vec<String> {
    let files = fs::read_dir(root().join(FOLDER)).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = files.filter_map(|file| Some(file.to_str()?.strip_suffix(".json")?.to_owned())).collect();
    // A test that loops over too few would pass without showing much.
    assert!(names.len() >= 179, "only {} hosts", names.len());
    names.sort();
    names
}

pub fn snapshot(name: &str) -> Value {
    serde_json::from_slice(&fs::read(host_file(name)).unwrap()).unwrap()
}

pub fn detect_with(snapshot: &Value, options: &Options) -> Pfm {
    Pfm::with(Host::from_snapshot(snapshot.to_string().as_bytes()).unwrap(), options)
}

pub fn detect(snapshot: &Value) -> Pfm {
    detect_with(snapshot, &Options::default())
}

pub fn host(name: &str) -> Pfm {
    Pfm::with(Host::from_snapshot_file(host_file(name)).unwrap(), &Options::default())
}

/// A host whose snapshot `change` has edited.
pub fn changed_host(name: &str, change: impl FnOnce(&mut Value)) -> Pfm {
    let mut snapshot = snapshot(name);
    change(&mut snapshot);
    detect(&snapshot)
}
