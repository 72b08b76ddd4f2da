//! Finds the metrics for this host in a user's file or folder, whatever its format.

mod arm;
mod intel;
mod json_row;
mod likwid;
mod likwid_box;
mod likwid_counter;
mod likwid_group;
mod linux;
mod papi;
mod papi_file;
mod papi_rows;
mod reader;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use libpfm_import::{
    ArmFile, ImportError, Map, MapRow, entries, files_below, has_extension, is_data_file, json_files, read_text,
};
use libpfm_tables::Arch;

use super::definition::Scope;
use super::error::{Cause, MetricError};
use super::target::Target;
use crate::catalog::map_id;
pub(super) use papi_file::{PapiFile, read_papi_table};
use reader::{Reader, lines};

/// Where Linux keeps the metrics of every architecture, seen from an architecture's folder.
const COMMON_METRICS: &str = "../common/common/metrics.json";
const PAPI_TABLE: &str = "src/papi_events.csv";

/// The definitions in these files and folders, and what could not be read.
pub(super) fn read_files(target: &Target, paths: &[PathBuf]) -> (Vec<Scope>, Vec<MetricError>) {
    let mut reader = Reader { target, named: paths, likwid_list: None, problems: Vec::new() };
    let scopes = paths.iter().flat_map(|path| reader.read(path)).collect();
    // A map is read once for each kind of row.
    let mut seen = BTreeSet::new();
    let problems = reader.problems.into_iter().filter(|problem| seen.insert(problem.to_string()));
    let converted = |ImportError { file, cause }| MetricError::new(&file.display().to_string(), Cause::File(cause));
    (scopes, problems.map(converted).collect())
}

impl Reader<'_> {
    fn read(&mut self, path: &Path) -> Vec<Scope> {
        let earlier_problems = self.problems.len();
        let scopes = if path.is_dir() { self.folder(path) } else { vec![self.named_file(path)] };
        // A folder may be named for its events alone, be they the library's or LIKWID's.
        let is_for_events = path.is_dir()
            && (self.target.pmus.options().event_path.iter().any(|folder| folder == path)
                || self.likwid_list_in(path).is_some());
        if scopes.iter().all(Vec::is_empty) && self.problems.len() == earlier_problems && !is_for_events {
            self.report(path, "it holds no metrics for this host");
        }
        scopes
    }

    fn named_file(&mut self, path: &Path) -> Scope {
        let Some(text) = self.or_report(read_text(path)) else { return Vec::new() };
        let of_arm = ArmFile::is_text_of_one(&text).then(|| self.arm(&[path.to_owned()]));
        of_arm.or_else(|| self.file(path, &text)).unwrap_or_else(|| {
            if !is_json_list(&text) {
                self.report(path, "neither JSON metrics, nor a LIKWID group with an EVENTSET, nor PAPI's PRESET rows");
                return Vec::new();
            }
            self.linux(&[path.to_owned()])
        })
    }

    /// The metrics of a file that stands alone. Linux's do not: one file's may refer to another's.
    fn file(&mut self, file: &Path, text: &str) -> Option<Scope> {
        if is_json_list(text) {
            None
        } else if text.trim_start().starts_with('{') {
            let pmu = self.target.cores.first().filter(|_| self.target.cores.len() > 1);
            let earlier_problems = self.problems.len();
            let scope = self.intel(file, pmu.map(|core| core.pmu), None);
            if scope.is_empty() && self.problems.len() == earlier_problems && names_a_metric(text) {
                self.report(file, "it holds no metrics: a MetricName belongs in a list, alone or under `Metrics`");
            }
            Some(scope)
        } else if lines(text).any(|(_, line)| likwid_group::is_group_line(line)) {
            Some(self.likwid_group(file, text))
        } else {
            lines(text).any(|(_, line)| papi_rows::is_preset_row(line)).then(|| self.papi(file, text))
        }
    }

    fn folder(&mut self, folder: &Path) -> Vec<Scope> {
        let mut scopes = vec![self.likwid_checkout(folder)];
        let mut files = vec![folder.join(PAPI_TABLE)];
        let mapped = self.mapped(folder);
        let has_map = mapped.is_some();
        match mapped {
            Some(mapped) => {
                self.report_beside_map(folder, &mapped);
                scopes.extend(mapped);
            }
            None => files.extend(self.or_report(entries(folder)).unwrap_or_default()),
        }
        files.retain(|file| is_data_file(file) && file.is_file());
        let mut lists = Vec::new();
        for file in files {
            let Some(text) = self.or_report(read_text(&file)) else { continue };
            scopes.extend((!ArmFile::is_text_of_one(&text)).then(|| self.file(&file, &text)).flatten());
            let is_json = has_extension(&file, "json") || (is_json_list(&text) && names_a_metric(&text));
            if is_json && !text.trim_start().starts_with('{') {
                lists.push(file);
            }
        }
        scopes.push(self.linux(&lists));
        // Arm keeps its files in a folder for each family. Linux's and Intel's trees, which have a map, are far larger.
        if !has_map && matches!(self.target.pmus.machine().arch, Arch::Aarch64 | Arch::Arm) {
            let mut files = files_below(folder, "json", &mut Vec::new());
            files.retain(|file| ArmFile::is_one(file));
            scopes.push(self.arm(&files));
        }
        scopes
    }

    /// Reports the files of metrics that lie beside a map, which did not lead to them.
    fn report_beside_map(&mut self, folder: &Path, mapped: &[Scope]) {
        let is_read = |file: &Path| {
            let mut origins = mapped.iter().flatten().filter_map(|definition| definition.origin());
            origins.any(|origin| origin.starts_with(&*file.to_string_lossy()))
        };
        // Beside Arm's map, JSON files hold the architecture's standard rows.
        let has_standard_rows = matches!(self.target.pmus.machine().arch, Arch::Aarch64 | Arch::Arm);
        let files = if folder.join("mapfile.csv").exists() { entries(folder).unwrap_or_default() } else { Vec::new() };
        for file in files.iter().filter(|file| is_data_file(file)) {
            let Ok(text) = read_text(file) else { continue };
            let is_row = |(_, line)| likwid_group::is_group_line(line) || papi_rows::is_preset_row(line);
            let has_metrics = match has_extension(file, "json") {
                true => !has_standard_rows && names_a_metric(&text),
                false => lines(&text).any(is_row),
            };
            if has_metrics && !is_read(file) {
                self.report(
                    file,
                    "its metrics are not read: mapfile.csv does not name it for this host; move it elsewhere",
                );
            }
        }
    }

    /// What the folder's `mapfile.csv` gives for this host's processors, if it has one.
    fn mapped(&mut self, folder: &Path) -> Option<Vec<Scope>> {
        let (target, machine) = (self.target, self.target.pmus.machine());
        let processors: Vec<_> =
            machine.processors.iter().filter_map(|it| Some((map_id(machine.arch, it)?, it.cpu))).collect();
        let ((architecture, _), _) = *processors.first()?;
        let file = Map::locate(folder, architecture)?;
        let folders = Map::read(&file, architecture, &mut self.problems);
        let files = Map::read_kinds(&file, architecture, &["metrics"], &mut self.problems);
        let latencies = Map::read_kinds(&file, architecture, &["retire latency"], &mut self.problems);
        let path = |row: &MapRow| row.root.join(&row.path);
        let mut scopes = Vec::new();
        for ((_, id), cpu) in &processors {
            let latencies = latencies.rows_for(id).next().map(path);
            for row in files.rows_for(id) {
                let pmu = (target.cores.len() > 1).then(|| target.pmu_of_device(&format!("cpu_{}", row.unit)));
                scopes.push(self.intel(&path(row), pmu.as_deref(), latencies.as_deref()));
            }
            for row in folders.rows_for(id).filter(|row| !row.names_file()) {
                let lists = self.or_report(json_files(&path(row))).unwrap_or_default();
                let mut scope = self.linux(&lists);
                // On Arm, each kind of core has a folder of its own.
                if let Some(core) = target.cores.iter().find(|core| core.cpu == *cpu && processors.len() > 1) {
                    scope.iter_mut().for_each(|definition| definition.pmu = Some(core.pmu.to_owned()));
                }
                scopes.push(scope);
            }
        }
        let common = file.with_file_name(COMMON_METRICS);
        scopes.extend(common.exists().then(|| self.linux(&[common])));
        Some(scopes)
    }
}

fn is_json_list(text: &str) -> bool {
    text.trim_start().starts_with('[')
}

fn names_a_metric(json: &str) -> bool {
    json.split('"').any(|word| word.eq_ignore_ascii_case("MetricName"))
}
