//! Loading metrics from files, and a way to give counts by what an event encodes to.

use std::fs;
use std::path::{Path, PathBuf};

use libpfm::Pfm;
use libpfm::metrics::Metrics;

pub fn sample(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/metrics/files").join(path)
}

/// Writes a file. Each test uses names of its own.
pub fn scratch(name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("metrics").join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path
}

pub struct Loaded<'a> {
    pfm: &'a Pfm,
    pub metrics: Metrics<'a>,
}

/// The built-in metrics and those of `paths`, which must have no problem.
#[track_caller]
pub fn load<'a>(pfm: &'a Pfm, paths: &[PathBuf]) -> Loaded<'a> {
    let metrics = Metrics::with_files(pfm, paths);
    assert_eq!(metrics.problems(), []);
    Loaded { pfm, metrics }
}

/// The metrics of one new file, with our lists of LIKWID's events.
pub fn written<'a>(pfm: &'a Pfm, name: &str, content: &str) -> Loaded<'a> {
    Loaded { pfm, metrics: Metrics::with_files(pfm, &[scratch(name, content), sample("likwid/src/includes")]) }
}

impl Loaded<'_> {
    pub fn problems(&self) -> Vec<String> {
        self.metrics.problems().iter().map(|problem| problem.cause().to_string()).collect()
    }

    pub fn attrs(&self, name: &str) -> Vec<libpfm::PerfAttr> {
        let metric = self.metrics.get(name).unwrap();
        metric.events().iter().map(|event| *self.pfm.encode(event.name()).unwrap().attr()).collect()
    }

    /// The type and the config of each event.
    pub fn events(&self, name: &str) -> Vec<(u32, u64)> {
        self.attrs(name).iter().map(|attr| (attr.type_, attr.config)).collect()
    }

    /// The value after two seconds in which each config counted what `counts` says, in every box.
    #[track_caller]
    pub fn value(&self, name: &str, counts: &[(u64, f64)]) -> Option<f64> {
        let count = |(_, config): (u32, u64)| match counts.iter().find(|(known, _)| *known == config) {
            Some((_, count)) => *count,
            None => panic!("{name} counts {config:#x}"),
        };
        let counts: Vec<_> = self.events(name).into_iter().map(count).collect();
        // Rounded, so that it can be compared.
        self.metrics.get(name).unwrap().value(&counts, 2.0).map(|value| (value * 1e6).round() / 1e6)
    }

    /// Without the file and the row.
    #[track_caller]
    pub fn error(&self, name: &str) -> String {
        let error = self.metrics.get(name).unwrap_err();
        format!("{}: {}", error.subject(), error.cause())
    }

    pub fn names(&self, pattern: &str) -> Vec<&str> {
        self.metrics.select(pattern).into_iter().map(|definition| definition.name()).collect()
    }
}
