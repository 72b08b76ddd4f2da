//! PAPI's `papi_events.csv`: `CPU` rows that name PMUs, then rows of `PRESET,NAME,FORM,EVENT...`.

use std::path::Path;

use super::reader::{Reader, at_line, event, lines};
use crate::metrics::definition::{Alias, Definition, Source};
use crate::metrics::error::Cause;
use crate::metrics::expr::{Node, Op};
use crate::metrics::parse::{Dialect, Formula, Term, leading_number, parse};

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

impl Reader<'_> {
    pub(super) fn papi(&mut self, file: &Path, text: &str) -> Vec<Definition> {
        let all: Vec<_> = self.target.cores.iter().map(|core| core.pmu).collect();
        // The names in the CPU rows since the last preset, if there were any such rows.
        let mut names: Option<Vec<String>> = None;
        // Before the first CPU row, presets are for any processor.
        let (mut pmus, mut is_at_top) = (all.clone(), true);
        let mut definitions = Vec::new();
        for (number, line) in lines(text) {
            let cells = cells(line);
            let mut report = |cause: &str| self.report(file, format_args!("line {number}: {cause}"));
            match Row::new(&cells) {
                Row::Comment => {}
                Row::Cpu { name, rest } => {
                    if rest.first().is_some_and(|cell| !cell.starts_with('#')) {
                        report("a CPU row names one processor, and what follows it is not read");
                    }
                    names.get_or_insert_default().push(name.split('#').next().unwrap_or(name).trim().to_owned());
                }
                Row::OtherComponent => names = Some(Vec::new()),
                Row::Unreadable if is_prose(line, &cells, is_at_top) => report(EXPECTED),
                Row::Unreadable => {
                    report(&format!("{EXPECTED}; it is taken for the CPU row of another processor"));
                    names.get_or_insert_default();
                }
                row @ (Row::Preset { .. } | Row::FaultyPreset) => {
                    is_at_top = false;
                    if let Some(names) = names.take() {
                        pmus = all.clone();
                        pmus.retain(|pmu| names.iter().any(|name| name.eq_ignore_ascii_case(pmu)));
                    }
                    let Row::Preset { name, rest } = row else {
                        report(EXPECTED);
                        continue;
                    };
                    for pmu in &pmus {
                        let mut definition = preset(name, rest);
                        (definition.pmu, definition.origin) = (Some((*pmu).to_owned()), at_line(file, number));
                        definitions.push(definition);
                    }
                }
            }
        }
        definitions
    }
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

fn preset(name: &str, cells: &[String]) -> Definition {
    let is_note = |cell: &String| ["LDESC", "SDESC", "NOTE"].iter().any(|key| cell.eq_ignore_ascii_case(key));
    let (cells, notes) = cells.split_at(cells.iter().position(is_note).unwrap_or(cells.len()));
    let form = cells.first().map(|form| form.to_ascii_uppercase()).unwrap_or_default();
    let has_formula = form == "DERIVED_POSTFIX" || form == "DERIVED_INFIX";
    let events = cells.get(1 + usize::from(has_formula)..).unwrap_or_default();
    let joined = |from: usize, op| (from..events.len()).map(|at| format!("N{at}")).collect::<Vec<_>>().join(op);
    let text = match form.as_str() {
        _ if events.is_empty() => Err("expected a form, such as NOT_DERIVED, and events".to_owned()),
        _ if has_formula => Ok(cells[1].clone()),
        "NOT_DERIVED" if events.len() == 1 => Ok("N0".to_owned()),
        "NOT_DERIVED" => Err("NOT_DERIVED takes one event".to_owned()),
        "DERIVED_ADD" => Ok(joined(0, " + ")),
        "DERIVED_SUB" => Ok(joined(0, " - ")),
        // The other events must be running for the first to count.
        "DERIVED_CMPD" => Ok(joined(0, " + 0 * ")),
        // Per second, with the cycles in the first event.
        "DERIVED_PS" if events.len() == 2 => Ok("N1 * #max_cpu_freq / N0".to_owned()),
        "DERIVED_PS" => Err("DERIVED_PS takes two events".to_owned()),
        "DERIVED_ADD_PS" => Ok(format!("({}) * #max_cpu_freq / N0", joined(1, " + "))),
        _ => Err(format!("unknown form `{form}`")),
    };
    let mut definition = Definition::new(Source::Papi, name, text.as_deref().unwrap_or(&form));
    definition.formula = text.map_err(Cause::Syntax).and_then(|text| match form.as_str() {
        "DERIVED_POSTFIX" => postfix(&text),
        "DERIVED_INFIX" => parse(&text.replace('#', "#max_cpu_freq "), Dialect::Papi),
        _ => parse(&text, Dialect::Papi),
    });
    for (at, name) in events.iter().enumerate() {
        definition.add_alias(Alias { name: format!("N{at}"), text: name.clone(), meaning: Ok(event(name)) });
    }
    definition.require_aliases();
    let texts = notes.iter().filter(|cell| !is_note(cell));
    definition.description = texts.max_by_key(|text| text.len()).cloned().unwrap_or_default();
    definition.groups = vec!["presets".to_owned()];
    definition
}

/// A formula such as `N0|N1|2|*|+|`.
fn postfix(text: &str) -> Result<Formula, Cause> {
    let (mut formula, mut stack) = (Formula::default(), Vec::new());
    for token in text.split('|').map(str::trim).filter(|token| !token.is_empty()) {
        let op = match token {
            "+" => Op::Add,
            "-" => Op::Subtract,
            "*" => Op::Multiply,
            "/" => Op::Divide,
            "%" => Op::Remainder,
            _ => {
                let operand = match leading_number(token) {
                    Some((number, "")) => Node::Number(number),
                    _ if token == "#" => Node::Leaf(Term::Constant("max_cpu_freq".to_owned())),
                    _ => Node::Leaf(Term::Name(token.to_owned())),
                };
                stack.push(formula.push(operand));
                continue;
            }
        };
        let (Some(right), Some(left)) = (stack.pop(), stack.pop()) else {
            return Err(Cause::Syntax(format!("`{token}` lacks an operand")));
        };
        stack.push(formula.push(Node::Apply(op, left, right)));
    }
    if stack.len() != 1 {
        return Err(Cause::Syntax("the operators do not leave exactly one value".to_owned()));
    }
    Ok(formula)
}
