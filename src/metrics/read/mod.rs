//! Finds the metrics for this host in a user's file or folder, whatever its format.

mod intel;
mod likwid;
mod likwid_counter;
mod linux;
mod papi;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use libpfm_import::{ImportError, LikwidEvent, Map, MapRow, entries, has_extension, json_files, read_text};

use super::definition::Definition;
use super::error::Cause;
use super::expr::Expr;
use super::parse::{Formula, Term};
use super::target::Target;

/// Where Linux keeps the metrics of every architecture, seen from an architecture's folder.
const COMMON_METRICS: &str = "../common/common/metrics.json";
const PAPI_TABLE: &str = "src/papi_events.csv";

/// Definitions that may refer to each other.
pub(super) type Scope = Vec<Definition>;

pub(super) struct Reader<'a> {
    target: &'a Target<'a>,
    /// Every file and folder that the user named: a LIKWID group may be in one, and its events in another.
    named: &'a [PathBuf],
    likwid_list: Option<Vec<LikwidEvent>>,
    pub(super) problems: Vec<ImportError>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(target: &'a Target<'a>, named: &'a [PathBuf]) -> Self {
        Self { target, named, likwid_list: None, problems: Vec::new() }
    }

    pub(super) fn read(&mut self, path: &Path) -> Vec<Scope> {
        if path.is_dir() {
            return self.folder(path);
        }
        let Some(text) = self.or_report(read_text(path)) else { return Vec::new() };
        let earlier_problems = self.problems.len();
        let scope = self.file(path, &text).unwrap_or_else(|| {
            if !is_json_list(&text) {
                self.report(path, "neither JSON metrics, nor a LIKWID group with an EVENTSET, nor PAPI's PRESET rows");
                return Vec::new();
            }
            self.linux(&[path.to_owned()])
        });
        if scope.is_empty() && self.problems.len() == earlier_problems {
            self.report(path, "it holds no metrics for this host");
        }
        vec![scope]
    }

    /// The metrics of a file that stands alone. Linux's do not: one file's may refer to another's.
    fn file(&mut self, file: &Path, text: &str) -> Option<Scope> {
        if is_json_list(text) {
            None
        } else if text.trim_start().starts_with('{') {
            let pmu = self.target.cores.first().filter(|_| self.target.cores.len() > 1);
            Some(self.intel(file, pmu.map(|core| core.pmu.as_str()), None))
        } else if lines(text).any(|(_, line)| likwid::is_group_line(line)) {
            Some(self.likwid_group(file, text))
        } else {
            lines(text).any(|(_, line)| papi::is_preset_row(line)).then(|| self.papi(file, text))
        }
    }

    fn folder(&mut self, folder: &Path) -> Vec<Scope> {
        let mut scopes = vec![self.likwid_checkout(folder)];
        let mut files = vec![folder.join(PAPI_TABLE)];
        match self.mapped(folder) {
            Some(mapped) => scopes.extend(mapped),
            None => files.extend(self.or_report(entries(folder)).unwrap_or_default()),
        }
        files.retain(|file| ["json", "csv", "txt"].iter().any(|kind| has_extension(file, kind)) && file.is_file());
        let mut lists = Vec::new();
        for file in files {
            let Some(text) = self.or_report(read_text(&file)) else { continue };
            scopes.extend(self.file(&file, &text));
            if has_extension(&file, "json") && !text.trim_start().starts_with('{') {
                lists.push(file);
            }
        }
        scopes.push(self.linux(&lists));
        scopes
    }

    /// What the folder's `mapfile.csv` gives for this host's processors, if it has one.
    fn mapped(&mut self, folder: &Path) -> Option<Vec<Scope>> {
        let target = self.target;
        let architecture = target.processors.first()?.architecture;
        let file = Map::locate(folder, architecture)?;
        let folders = Map::read(&file, architecture, &mut self.problems);
        let files = Map::read_kinds(&file, architecture, &["metrics"], &mut self.problems);
        let latencies = Map::read_kinds(&file, architecture, &["retire latency"], &mut self.problems);
        let path = |row: &MapRow| row.root.join(&row.path);
        let mut scopes = Vec::new();
        for processor in &target.processors {
            let id = &processor.id;
            let latencies = latencies.rows_for(id).next().map(path);
            for row in files.rows_for(id) {
                let pmu = (target.cores.len() > 1).then(|| target.pmu_of_device(&format!("cpu_{}", row.unit)));
                scopes.push(self.intel(&path(row), pmu.as_deref(), latencies.as_deref()));
            }
            for row in folders.rows_for(id).filter(|row| !row.names_file()) {
                let lists = self.or_report(json_files(&path(row))).unwrap_or_default();
                let mut scope = self.linux(&lists);
                // On Arm, each kind of core has a folder of its own.
                if let Some(pmu) = target.pmu_of_processor(processor) {
                    scope.iter_mut().for_each(|definition| definition.pmu = Some(pmu.to_owned()));
                }
                scopes.push(scope);
            }
        }
        let common = file.with_file_name(COMMON_METRICS);
        scopes.extend(common.exists().then(|| self.linux(&[common])));
        Some(scopes)
    }

    fn report(&mut self, file: &Path, cause: impl Display) {
        self.problems.push(ImportError::new(file, cause));
    }

    fn or_report<T>(&mut self, result: Result<T, ImportError>) -> Option<T> {
        result.map_err(|error| self.problems.push(error)).ok()
    }
}

fn is_json_list(text: &str) -> bool {
    text.trim_start().starts_with('[')
}

/// The lines that are not blank, trimmed and numbered, whichever system ended them.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let all = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(all.map(str::trim)).filter(|(_, line)| !line.is_empty())
}

fn one_line(text: Option<&str>) -> String {
    let words = text.unwrap_or("").split(|character: char| character.is_whitespace() || character.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn groups(list: Option<&str>) -> Vec<String> {
    list.unwrap_or("").split([';', ',']).map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

fn event(name: &str) -> Formula {
    Expr::Leaf(Term::Name(name.to_owned()))
}

fn unknown_latency(event: &str) -> Cause {
    Cause::event(event, "it is a retirement latency, which only sampling measures, and the files give no mean")
}
