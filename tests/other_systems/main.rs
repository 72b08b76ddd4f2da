//! Names on macOS and Windows, and exports for their tools.

mod apple;
mod export;
mod kpep;
mod live;
#[path = "../support/mod.rs"]
mod support;

use libpfm::{ExportFormat, Host, Options, Pfm};

fn model(name: &str) -> Pfm {
    Pfm::with(Host::named(name).unwrap(), &Options::default())
}

#[track_caller]
fn words(pfm: &Pfm, list: &str) -> Vec<u64> {
    pfm.export(ExportFormat::Kpc, list).unwrap().words
}

#[track_caller]
fn assert_refused(pfm: &Pfm, format: ExportFormat, list: &str, reason: &str) {
    let error = pfm.export(format, list).expect_err(list).to_string();
    assert!(error.contains(reason), "{list}: {error}");
}
