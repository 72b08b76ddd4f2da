//! `mapfile.csv`, which says where a processor's events are. Linux's names folders, and Intel's names files.

use std::path::{Path, PathBuf};

use libpfm_tables::{cpuid_vendor, memory, parse_number};
use regex_lite::{Regex, RegexBuilder};
use rustc_hash::FxHashSet;

use crate::files::{ImportError, has_extension, read_text};

const MAP_FILE: &str = "mapfile.csv";
/// Where the architectures' folders are, seen from themselves, from `pmu-events` and from the top of Linux.
const ARCHITECTURE_PARENTS: [&str; 3] = ["", "arch", "tools/perf/pmu-events/arch"];
/// The bits of Arm's `MIDR_EL1` that hold the implementer and the part.
const ARM_CORE: u64 = 0xff00_fff0;
const EVENT_KINDS: [&str; 4] = ["core", "uncore", "uncore experimental", "hybridcore"];
/// Intel's files that have no events.
const OTHER_KINDS: [&str; 4] = ["offcore", "metrics", "retire latency", "fp_arith_inst"];
/// In bytes, when compiled. The vendors' take under a tenth of it.
const LARGEST_PATTERN: usize = 32 << 10;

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
    /// The files and folders that any line names, whatever its type and even if it is wrong.
    named: FxHashSet<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct MapRow {
    pub architecture: Architecture,
    pub line: u32,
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
        Self::read_kinds(file, architecture, &EVENT_KINDS, problems)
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
        let (mut rows, mut named) = (Vec::new(), FxHashSet::default());
        for (number, line) in (1..).zip(text.lines()) {
            let cells = cells(line);
            named.extend(cells.get(2).filter(|path| !path.is_empty()).map(|path| root.join(relative(path))));
            match MapRow::parse(&cells, number, root, architecture, kinds) {
                Ok(row) => rows.extend(row),
                Err(cause) => problems.push(ImportError::new(file, format_args!("line {number}: {cause}"))),
            }
            // A short pattern may compile to much.
            if number % 8 == 0 && memory::ensure(64 * LARGEST_PATTERN + 400 * rows.len()).is_err() {
                rows.clear();
                problems.push(ImportError::new(file, memory::OutOfMemory));
                break;
            }
        }
        Self { rows, named }
    }

    /// Whether a line of the map has this file or folder.
    pub fn names(&self, path: &Path) -> bool {
        self.named.contains(path)
    }

    /// The rows for a processor: the first that names a folder, as in perf, and all that name files.
    pub fn rows_for<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a MapRow> {
        let mut has_folder = false;
        let matching = self.rows.iter().filter(move |row| row.matches(id));
        matching.filter(move |row| row.names_file() || !std::mem::replace(&mut has_folder, true))
    }
}

/// A line's cells. A blank line, a comment and the header have none.
fn cells(line: &str) -> Vec<&str> {
    // Spreadsheets quote cells, and in some countries separate them with semicolons.
    let mut is_quoted = false;
    let outside_quotes = line.chars().filter(|&c| {
        is_quoted ^= c == '"';
        !is_quoted
    });
    let outside_quotes: String = outside_quotes.collect();
    let separator = [',', ';', '\t'].into_iter().find(|&separator| outside_quotes.contains(separator)).unwrap_or(',');
    // The comma of a pattern's `{1,2}` ends no cell either.
    let (mut is_quoted, mut in_braces) = (false, false);
    let ends_cell = |c: char| {
        is_quoted ^= c == '"';
        in_braces = c == '{' || (in_braces && (c == ',' || c.is_ascii_digit()));
        c == separator && !is_quoted && !in_braces
    };
    let cells: Vec<_> = line.split(ends_cell).map(|cell| cell.trim().trim_matches('"').trim()).collect();
    let is_row = cells.iter().any(|cell| !cell.is_empty())
        && !cells[0].starts_with('#')
        && !cells[0].eq_ignore_ascii_case("Family-model");
    if is_row { cells } else { Vec::new() }
}

fn relative(path: &str) -> String {
    path.replace('\\', "/").trim_matches('/').to_owned()
}

/// Refuses a pattern without wildcards that is not spelt as any processor is, such as one with a decimal model.
fn check_literal(pattern: &str, architecture: Architecture) -> Result<(), String> {
    let is_plain = |text: &str, radix, most| {
        u32::from_str_radix(text, radix).is_ok_and(|number| number <= most) && (text == "0" || !text.starts_with('0'))
    };
    let (is_sound, example) = match architecture {
        Architecture::Arm => (parse_number(pattern).is_some_and(|midr| midr >> 24 != 0), "0x00000000410fd4f0"),
        Architecture::X86 if pattern.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') => {
            let is_sound = match pattern.split('-').collect::<Vec<_>>()[..] {
                [vendor, family, model, ref stepping @ ..] => {
                    vendor.len() == 12
                        && is_plain(family, 10, 270)
                        && is_plain(model, 16, 255)
                        && stepping.len() <= 1
                        && stepping.iter().all(|stepping| is_plain(stepping, 16, 15))
                }
                _ => false,
            };
            // A map at the top of a folder may be for another architecture, whose processors start with a number.
            (
                is_sound || pattern.starts_with("0x"),
                "GenuineIntel-6-8F, with the family in decimal and the model in hexadecimal",
            )
        }
        _ => return Ok(()),
    };
    if is_sound { Ok(()) } else { Err(format!("`{pattern}` matches no processor; write it as {example}")) }
}

impl MapRow {
    fn parse(
        cells: &[&str],
        line: u32,
        root: &Path,
        architecture: Architecture,
        kinds: &[&str],
    ) -> Result<Option<Self>, String> {
        if cells.is_empty() {
            return Ok(None);
        }
        let [pattern, _version, path, kind, more @ ..] = cells else {
            return Err("expected a processor, a version, a path and a type".to_owned());
        };
        let is_among = |kinds: &[&str]| kinds.iter().any(|wanted| kind.eq_ignore_ascii_case(wanted));
        let path = relative(path);
        if !is_among(kinds) {
            // A title or a header names no file.
            let is_lost =
                kinds == EVENT_KINDS && !is_among(&OTHER_KINDS) && !path.is_empty() && root.join(&path).exists();
            return if is_lost { Err(format!("unknown type `{kind}`, so `{path}` is not read")) } else { Ok(None) };
        }
        // Intel's map is for x86, and is read on any host.
        let is_for_x86 = pattern.starts_with(|c: char| c.is_ascii_alphabetic()) && pattern.contains('-');
        if architecture == Architecture::X86 || !is_for_x86 {
            check_literal(pattern, architecture)?;
        }
        let unit = match more.get(2).unwrap_or(&"").to_ascii_lowercase().as_str() {
            "core" => "core",
            "atom" => "atom",
            "lowpower_atom" => "lowpower",
            role if kind.eq_ignore_ascii_case("hybridcore") => return Err(format!("unknown kind of core `{role}`")),
            _ => "core",
        };
        let regex =
            RegexBuilder::new(&format!("^(?:{pattern})$")).case_insensitive(true).size_limit(LARGEST_PATTERN).build();
        Ok(Some(Self {
            architecture,
            line,
            pattern: (*pattern).to_owned(),
            regex: regex.map_err(|error| format!("`{pattern}`: {error}"))?,
            root: root.to_owned(),
            path,
            unit,
        }))
    }

    /// Intel's layout.
    pub fn names_file(&self) -> bool {
        has_extension(Path::new(&self.path), "json")
    }

    /// `id` is the processor as perf spells it on this architecture.
    pub fn matches(&self, id: &str) -> bool {
        // A copy shares the program and drops its scratch space, which each row would else keep.
        let regex = self.regex.clone();
        match self.architecture {
            Architecture::Arm => {
                let core = |midr| parse_number(midr).map(|midr| midr & ARM_CORE);
                core(id).is_some_and(|wanted| core(&self.pattern) == Some(wanted))
            }
            // Most rows leave out the stepping.
            Architecture::X86 => {
                regex.is_match(id) || id.rsplit_once('-').is_some_and(|(model, _)| regex.is_match(model))
            }
            _ => regex.is_match(id),
        }
    }

    /// The x86 processors that the row matches: each model once, or with each stepping that the row names.
    pub fn x86_models(&self) -> Vec<X86Model> {
        let mut parts = self.pattern.splitn(3, '-');
        let (Some(vendor), Some(Ok(family))) = (parts.next(), parts.next().map(str::parse)) else { return Vec::new() };
        let vendor = cpuid_vendor(vendor).unwrap_or(vendor);
        let names_steppings = parts.next().is_some_and(|rest| {
            rest.split(['[', '(']).next().is_some_and(|model| model.contains('-'))
                || rest.contains("-[")
                || rest.contains("-(")
        });
        let steppings = if names_steppings { 0..16 } else { 0..1 };
        let all = (0..256).flat_map(|model| steppings.clone().map(move |stepping| (model, stepping)));
        all.map(|(model, stepping)| X86Model { vendor: vendor.to_owned(), family, model, stepping })
            .filter(|model| self.matches(&model.id()))
            .collect()
    }
}
