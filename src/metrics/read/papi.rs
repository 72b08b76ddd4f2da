//! PAPI's `papi_events.csv`: `CPU` rows that name PMUs, then rows of `PRESET,NAME,FORM,EVENT...`.

use std::path::Path;

use super::reader::{Reader, event, lines};
use crate::metrics::definition::{Alias, Definition, Source};
use crate::metrics::error::Cause;
use crate::metrics::expr::{Expr, Op};
use crate::metrics::parse::{Formula, MAX_NESTING, Term, leading_number, parse};

impl Reader<'_> {
    pub(super) fn papi(&mut self, file: &Path, text: &str) -> Vec<Definition> {
        let target = self.target;
        let all = || target.cores.iter().map(|core| core.pmu);
        let mut pmus: Vec<_> = all().collect();
        let (mut after_cpu_row, mut in_other_component) = (false, false);
        let mut definitions: Vec<Definition> = Vec::new();
        for (number, line) in lines(text) {
            let cells = cells(line);
            let Some((keyword, cells)) = cells.split_first().filter(|(first, _)| !first.starts_with('#')) else {
                continue;
            };
            match (keyword.to_ascii_uppercase().as_str(), cells) {
                ("CPU", [name, ..]) => {
                    if !std::mem::replace(&mut after_cpu_row, true) {
                        pmus.clear();
                    }
                    in_other_component = false;
                    pmus.extend(all().filter(|pmu| pmu.eq_ignore_ascii_case(name)));
                }
                ("PRESET" | "EVENT", [name, rest @ ..]) => {
                    after_cpu_row = false;
                    for pmu in pmus.iter().filter(|_| !in_other_component) {
                        definitions.push(Definition { pmu: Some((*pmu).to_owned()), ..preset(name, rest) });
                    }
                }
                // The rows that follow are for a GPU.
                ("CUDA" | "ROCM" | "ROCP_SDK", _) => in_other_component = true,
                _ => self.report(file, format_args!("line {number}: expected CPU, PRESET or EVENT and a name")),
            }
        }
        definitions
    }
}

/// Whether a line is one that only this format has.
pub(super) fn is_preset_row(line: &str) -> bool {
    let is_keyword = |cell: &str| ["PRESET", "EVENT"].iter().any(|keyword| cell.eq_ignore_ascii_case(keyword));
    matches!(&cells(line)[..], [first, _, _, ..] if is_keyword(first))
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
        "DERIVED_PS" => Ok("N1 * #max_cpu_freq / N0".to_owned()),
        "DERIVED_ADD_PS" => Ok(format!("({}) * #max_cpu_freq / N0", joined(1, " + "))),
        _ => Err(format!("unknown form `{form}`")),
    };
    let mut definition = Definition::new(Source::Papi, name, text.as_deref().unwrap_or(&form));
    definition.formula = text.map_err(Cause::Syntax).and_then(|text| match form.as_str() {
        "DERIVED_POSTFIX" => postfix(&text),
        "DERIVED_INFIX" => parse(&text.replace('#', "#max_cpu_freq ")),
        _ => parse(&text),
    });
    for (at, name) in events.iter().enumerate() {
        definition.aliases.push(Alias { name: format!("N{at}"), text: name.clone(), meaning: Ok(event(name)) });
    }
    definition.require_aliases();
    let texts = notes.iter().filter(|cell| !is_note(cell));
    definition.description = texts.max_by_key(|text| text.len()).cloned().unwrap_or_default();
    definition.groups = vec!["presets".to_owned()];
    definition
}

/// A formula such as `N0|N1|2|*|+|`.
fn postfix(text: &str) -> Result<Formula, Cause> {
    // Each operand with its depth.
    let mut stack: Vec<(Formula, usize)> = Vec::new();
    for token in text.split('|').map(str::trim).filter(|token| !token.is_empty()) {
        let op = match token {
            "+" => Op::Add,
            "-" => Op::Subtract,
            "*" => Op::Multiply,
            "/" => Op::Divide,
            "%" => Op::Remainder,
            _ => {
                let operand = match leading_number(token) {
                    Some((number, "")) => Expr::Number(number),
                    _ if token == "#" => Expr::Leaf(Term::Constant("max_cpu_freq".to_owned())),
                    _ => event(token),
                };
                stack.push((operand, 0));
                continue;
            }
        };
        let (Some((right, right_depth)), Some((left, left_depth))) = (stack.pop(), stack.pop()) else {
            return Err(Cause::Syntax(format!("`{token}` lacks an operand")));
        };
        if right_depth >= MAX_NESTING {
            return Err(Cause::TooDeep);
        }
        stack.push((left.then(op, right), left_depth.max(right_depth + 1)));
    }
    match (stack.pop(), stack.len()) {
        (Some((formula, _)), 0) => Ok(formula),
        _ => Err(Cause::Syntax("the operators do not leave exactly one value".to_owned())),
    }
}
