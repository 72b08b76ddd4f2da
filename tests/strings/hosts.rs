//! The simulated hosts, and what the tests ask of them.

use std::fs;
use std::path::PathBuf;

use libpfm::{ErrorKind, Host, Options, Pfm};
use serde_json::Value;

fn folder() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "compat-tests", "hosts"].iter().collect()
}

pub fn host_names() -> Vec<String> {
    let paths = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned()).collect()
}

pub fn host(name: &str) -> Pfm {
    changed_host(name, |_| {})
}

pub fn changed_host(name: &str, change: impl FnOnce(&mut Value)) -> Pfm {
    let mut snapshot = serde_json::from_slice(&fs::read(folder().join(format!("{name}.json"))).unwrap()).unwrap();
    change(&mut snapshot);
    Pfm::with(Host::from_snapshot(snapshot.to_string().as_bytes()).unwrap(), &Options::default())
}

/// The type, and `config` to `config3`.
#[track_caller]
pub fn words(pfm: &Pfm, text: &str) -> (u32, [u64; 4]) {
    let attr = *pfm.encode(text).unwrap().attr();
    (attr.type_, [attr.config, attr.config1, attr.config2, attr.config3])
}

#[track_caller]
pub fn refusal(pfm: &Pfm, text: &str) -> ErrorKind {
    pfm.encode(text).expect_err(text).kind()
}
