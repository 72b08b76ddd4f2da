//! `mapfile.csv`, which says where a processor's events are. Linux's names folders, and Intel's names files.

use std::path::{Path, PathBuf};

use libpfm_tables::parse_number;
use regex_lite::{Regex, RegexBuilder};

use crate::files::{ImportError, has_extension, read_text};

const MAP_FILE: &str = "mapfile.csv";
/// Where the architectures' folders are, seen from themselves, from `pmu-events` and from the top of Linux.
const ARCHITECTURE_PARENTS: [&str; 3] = ["", "arch", "tools/perf/pmu-events/arch"];
/// The bits of Arm's `MIDR_EL1` that hold the implementer and the part.
const ARM_CORE: u64 = 0xff00_fff0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    X86,
    Arm,
    Power,
    S390,
    Riscv,
}

impl Architecture {
    pub const ALL: [Self; 5] = [Self::X86, Self::Arm, Self::Power, Self::S390, Self::Riscv];

    /// Its folder in Linux's `pmu-events/arch`.
    pub fn folder(self) -> &'static str {
        match self {
            Self::X86 => "x86",
            Self::Arm => "arm64",
            Self::Power => "powerpc",
            Self::S390 => "s390",
            Self::Riscv => "riscv",
        }
    }
}

/// What CPUID says of an x86 processor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct X86Model {
    pub vendor: String,
    pub family: u16,
    pub model: u16,
    pub stepping: u16,
}

impl X86Model {
    /// As the maps spell it: `GenuineIntel-6-55-4`.
    pub fn id(&self) -> String {
        format!("{}-{}-{:X}-{:X}", self.vendor, self.family, self.model, self.stepping)
    }

    pub fn is_intel(&self) -> bool {
        self.vendor == "GenuineIntel"
    }
}

pub struct Map {
    pub rows: Vec<MapRow>,
}

#[derive(Clone, Debug)]
pub struct MapRow {
    pub architecture: Architecture,
    pub pattern: String,
    regex: Regex,
    /// The folder of the map.
    pub root: PathBuf,
    /// A folder or a file below `root`.
    pub path: String,
    /// The unit of events that name none.
    pub unit: &'static str,
}

impl Map {
    /// The architecture's map in a checkout, or in a part of one.
    pub fn locate(folder: &Path, architecture: Architecture) -> Option<PathBuf> {
        let nested = ARCHITECTURE_PARENTS.iter().map(|parent| folder.join(parent).join(architecture.folder()));
        nested.chain([folder.to_owned()]).map(|folder| folder.join(MAP_FILE)).find(|file| file.exists())
    }

    /// Reads the rows that name events. One that cannot be read is added to `problems`.
    pub fn read(file: &Path, architecture: Architecture, problems: &mut Vec<ImportError>) -> Self {
        Self::read_kinds(file, architecture, &["core", "uncore", "uncore experimental", "hybridcore"], problems)
    }

    /// Reads the rows of some types, such as Intel's `metrics`.
    pub fn read_kinds(
        file: &Path,
        architecture: Architecture,
        kinds: &[&str],
        problems: &mut Vec<ImportError>,
    ) -> Self {
        let text = read_text(file).map_err(|error| problems.push(error)).unwrap_or_default();
        let root = file.parent().unwrap_or(file);
        let mut rows = Vec::new();
        for (number, line) in (1..).zip(text.lines()) {
            match MapRow::parse(line, root, architecture, kinds) {
                Ok(row) => rows.extend(row),
                Err(cause) => problems.push(ImportError::new(file, format_args!("line {number}: {cause}"))),
            }
        }
        Self { rows }
    }

    /// The rows for a processor: the first that names a folder, as in perf, and all that name files.
    pub fn rows_for<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a MapRow> {
        let mut has_folder = false;
        let matching = self.rows.iter().filter(move |row| row.matches(id));
        matching.filter(move |row| row.names_file() || !std::mem::replace(&mut has_folder, true))
    }
}

impl MapRow {
    fn parse(line: &str, root: &Path, architecture: Architecture, kinds: &[&str]) -> Result<Option<Self>, String> {
        // Spreadsheets quote cells, and in some countries separate them with semicolons.
        let separator = [',', ';', '\t'].into_iter().find(|&separator| line.contains(separator)).unwrap_or(',');
        let cells: Vec<_> = line.split(separator).map(|cell| cell.trim().trim_matches('"').trim()).collect();
        if cells.iter().all(|cell| cell.is_empty())
            || cells[0].starts_with('#')
            || cells[0].eq_ignore_ascii_case("Family-model")
        {
            return Ok(None);
        }
        let [pattern, _version, path, kind, more @ ..] = &cells[..] else {
            return Err("expected a processor, a version, a path and a type".to_owned());
        };
        if !kinds.iter().any(|wanted| kind.eq_ignore_ascii_case(wanted)) {
            return Ok(None);
        }
        let unit = match more.get(2).unwrap_or(&"").to_ascii_lowercase().as_str() {
            "core" => "core",
            "atom" => "atom",
            "lowpower_atom" => "lowpower",
            role if kind.eq_ignore_ascii_case("hybridcore") => return Err(format!("unknown kind of core `{role}`")),
            _ => "core",
        };
        let regex = RegexBuilder::new(&format!("^(?:{pattern})$")).case_insensitive(true).build();
        Ok(Some(Self {
            architecture,
            pattern: (*pattern).to_owned(),
            regex: regex.map_err(|error| format!("`{pattern}`: {error}"))?,
            root: root.to_owned(),
            path: path.replace('\\', "/").trim_matches('/').to_owned(),
            unit,
        }))
    }

    /// Intel's layout.
    pub fn names_file(&self) -> bool {
        has_extension(Path::new(&self.path), "json")
    }

    /// `id` is the processor as perf spells it on this architecture.
    pub fn matches(&self, id: &str) -> bool {
        match self.architecture {
            Architecture::Arm => {
                let core = |midr| parse_number(midr).map(|midr| midr & ARM_CORE);
                core(id).is_some_and(|wanted| core(&self.pattern) == Some(wanted))
            }
            // Most rows leave out the stepping.
            Architecture::X86 => {
                self.regex.is_match(id) || id.rsplit_once('-').is_some_and(|(model, _)| self.regex.is_match(model))
            }
            _ => self.regex.is_match(id),
        }
    }

    /// The x86 processors that the row matches: each model once, or with each stepping that the row names.
    pub fn x86_models(&self) -> Vec<X86Model> {
        let mut parts = self.pattern.splitn(3, '-');
        let (Some(vendor), Some(Ok(family))) = (parts.next(), parts.next().map(str::parse)) else { return Vec::new() };
        let names_steppings = parts.next().is_some_and(|rest| rest.contains("-[") || rest.contains("-("));
        let steppings = if names_steppings { 0..16 } else { 0..1 };
        let all = (0..256).flat_map(|model| steppings.clone().map(move |stepping| (model, stepping)));
        all.map(|(model, stepping)| X86Model { vendor: vendor.to_owned(), family, model, stepping })
            .filter(|model| self.matches(&model.id()))
            .collect()
    }
}
