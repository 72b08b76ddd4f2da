//! Scratch folders for `LIBPFM_EVENT_PATH`.

use std::fs;
use std::path::{Path, PathBuf};

use libpfm::{Options, Pfm};
use serde_json::Value;

use crate::support::hosts::detect_with;
use crate::support::models::with_devices;

/// A scratch folder with these files.
pub fn folder<T: AsRef<[u8]>>(name: &str, files: &[(&str, T)]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("event_path").join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    for (path, content) in files {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

/// Linux's layout, for one processor.
pub fn linux(name: &str, architecture: &str, pattern: &str, events: Value) -> PathBuf {
    let map = (format!("{architecture}/mapfile.csv"), format!("{pattern},v1,acme,core\n"));
    let list = (format!("{architecture}/acme/events.json"), events.to_string());
    folder(name, &[(&map.0, map.1), (&list.0, list.1)])
}

pub fn options_for(folders: &[&Path]) -> Options {
    let path = std::env::join_paths(folders).unwrap();
    Options::from_variables(|name| (name == "LIBPFM_EVENT_PATH").then(|| path.clone()))
}

pub fn load(snapshot: Value, devices: &[&str], folders: &[&Path]) -> Pfm {
    detect_with(&with_devices(snapshot, devices), &options_for(folders))
}

#[track_caller]
pub fn load_cleanly(snapshot: Value, devices: &[&str], folders: &[&Path]) -> Pfm {
    let pfm = load(snapshot, devices, folders);
    assert!(pfm.warnings().is_empty(), "{:?}", pfm.warnings());
    pfm
}
