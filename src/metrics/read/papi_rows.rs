//! Cuts PAPI's `papi_events.csv` into sections: `CPU` rows that name PMUs, then rows of `PRESET,NAME,FORM,EVENT...`.

use super::reader::lines;
use crate::metrics::definition::Source;
use crate::metrics::papi_preset::{PapiPreset, is_note_keyword};

const EXPECTED: &str = "expected CPU, PRESET or EVENT and a name";

enum Row<'a> {
    Comment,
    Cpu {
        name: &'a str,
        rest: &'a [String],
    },
    /// The rows that follow are for a GPU.
    OtherComponent,
    Preset {
        name: &'a str,
        rest: &'a [String],
    },
    FaultyPreset,
    /// It may have been meant to name a processor.
    Unreadable,
}

impl<'a> Row<'a> {
    fn new(cells: &'a [String]) -> Self {
        let Some((keyword, rest)) = cells.split_first().filter(|(first, _)| !first.starts_with('#')) else {
            return Self::Comment;
        };
        match (keyword.to_ascii_uppercase().as_str(), rest) {
            ("CPU", [name, rest @ ..]) => Self::Cpu { name, rest },
            ("CUDA" | "ROCM" | "ROCP_SDK", _) => Self::OtherComponent,
            ("PRESET" | "EVENT", [name, rest @ ..]) if !is_form(name) => Self::Preset { name, rest },
            ("PRESET" | "EVENT", _) => Self::FaultyPreset,
            _ if cells.iter().flat_map(|cell| cell.split_whitespace()).any(is_form) => Self::FaultyPreset,
            _ => Self::Unreadable,
        }
    }
}

#[derive(Default)]
pub(super) struct Section {
    /// The PMUs that it is for, each by name and perhaps by id too. Above the first CPU row, presets are for any.
    pmus: Option<Vec<(String, Option<u32>)>>,
    /// The rows that name GPUs.
    pub other_components: Vec<String>,
    /// Each with the number of its line.
    pub presets: Vec<(usize, PapiPreset)>,
}

impl Section {
    pub fn is_for(&self, pmu: &str, id: u32) -> bool {
        let fits = |(name, only): &(String, Option<u32>)| name.eq_ignore_ascii_case(pmu) && only.unwrap_or(id) == id;
        self.pmus.as_ref().is_none_or(|pmus| pmus.iter().any(fits))
    }
}

pub(super) struct Rows {
    pub sections: Vec<Section>,
    /// Each starts with its line.
    pub problems: Vec<String>,
}

impl Rows {
    pub fn of(text: &str) -> Self {
        let (mut sections, mut problems) = (Vec::new(), Vec::new());
        // `next` gathers the rows that have named a processor or a GPU since the last preset.
        let (mut section, mut next, mut is_at_top) = (Section::default(), Section::default(), true);
        for (number, line) in lines(text) {
            let cells = cells(line);
            let mut report = |cause: &str| problems.push(format!("line {number}: {cause}"));
            match Row::new(&cells) {
                Row::Comment => {}
                Row::Cpu { name, rest } => {
                    let further = rest.first().filter(|cell| !cell.starts_with('#'));
                    let id = further.and_then(|cell| cell.parse().ok());
                    if further.is_some() && id.is_none() {
                        report("a CPU row names one processor, and what follows it is not read");
                    }
                    let name = name.split('#').next().unwrap_or(name).trim();
                    next.pmus.get_or_insert_default().push((name.to_owned(), id));
                }
                Row::OtherComponent => {
                    next.pmus = Some(Vec::new());
                    next.other_components.push(cells.join(","));
                }
                Row::Unreadable if is_prose(line, &cells, is_at_top) => report(EXPECTED),
                Row::Unreadable => {
                    report(&format!("{EXPECTED}; it is taken for the CPU row of another processor"));
                    next.pmus.get_or_insert_default();
                }
                row @ (Row::Preset { .. } | Row::FaultyPreset) => {
                    is_at_top = false;
                    if next.pmus.is_some() {
                        sections.push(std::mem::replace(&mut section, std::mem::take(&mut next)));
                    }
                    match row {
                        Row::Preset { name, rest } => section.presets.push((number, preset(name, rest))),
                        _ => report(EXPECTED),
                    }
                }
            }
        }
        sections.push(section);
        Self { sections, problems }
    }
}

fn preset(name: &str, cells: &[String]) -> PapiPreset {
    let (cells, notes) = cells.split_at(cells.iter().position(|cell| is_note_keyword(cell)).unwrap_or(cells.len()));
    let mut cells = cells.iter().cloned();
    let form = cells.next().unwrap_or_default().to_ascii_uppercase();
    let formula = if form == "DERIVED_POSTFIX" || form == "DERIVED_INFIX" { cells.next() } else { None };
    let (name, events, notes) = (name.to_owned(), cells.collect(), notes.to_vec());
    PapiPreset { name, form, formula, events, source: Source::Papi, remark: None, notes, mistake: None }
}

/// Whether an unreadable line is a title above the table, or the end of a note that was broken over two lines.
fn is_prose(line: &str, cells: &[String], is_at_top: bool) -> bool {
    let closes_quote =
        line.matches('"').count() % 2 == 1 && line.trim_end_matches([',', ';', '\t', ' ']).ends_with('"');
    let word = cells[0].split_whitespace().next().unwrap_or_default().to_ascii_uppercase();
    let is_misspelt_cpu = word.len() <= 4 && "CPU".chars().filter(|&letter| word.contains(letter)).count() >= 2;
    let is_title = is_at_top && !is_misspelt_cpu && cells.len() != 2;
    !word.starts_with("CPU") && (closes_quote || is_title)
}

fn is_form(cell: &str) -> bool {
    let cell = cell.to_ascii_uppercase();
    let forms = ["ADD", "SUB", "PS", "ADD_PS", "CMPD", "POSTFIX", "INFIX"];
    cell == "NOT_DERIVED" || cell.strip_prefix("DERIVED_").is_some_and(|form| forms.contains(&form))
}

/// Whether a line is one that only this format has.
pub(super) fn is_preset_row(line: &str) -> bool {
    let is_keyword = |cell: &str| ["PRESET", "EVENT"].iter().any(|keyword| cell.eq_ignore_ascii_case(keyword));
    matches!(&cells(line)[..], [first, _, third, ..] if is_keyword(first) || is_form(third))
}

/// The cells of a row that are not empty. Spreadsheets may separate them with semicolons or tabs.
fn cells(line: &str) -> Vec<String> {
    let after_keyword =
        line.trim_start_matches(|character: char| character.is_alphabetic() || character == '"').trim_start();
    let separator = after_keyword.chars().next().filter(|character| matches!(character, ',' | ';')).unwrap_or('\t');
    let mut cells = Vec::new();
    let (mut cell, mut quote) = (String::new(), None);
    for character in line.chars() {
        match (character, quote) {
            (_, Some(closing)) if character == closing => quote = None,
            ('"' | '\'', None) if cell.trim().is_empty() => quote = Some(character),
            (_, None) if character == separator => cells.push(std::mem::take(&mut cell)),
            _ => cell.push(character),
        }
    }
    cells.iter().chain([&cell]).map(|cell| cell.trim().to_owned()).filter(|cell| !cell.is_empty()).collect()
}
