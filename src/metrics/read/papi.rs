//! The presets of PAPI's `papi_events.csv`, as metrics.

use std::path::Path;

use super::papi_rows::Rows;
use super::reader::{Reader, at_line, event};
use crate::metrics::definition::{Alias, Definition, Source};
use crate::metrics::error::Cause;
use crate::metrics::expr::{Node, Op};
use crate::metrics::papi_preset::{PapiPreset, is_note_keyword};
use crate::metrics::parse::{Dialect, Formula, Term, leading_number, parse};

impl Reader<'_> {
    pub(super) fn papi(&mut self, file: &Path, text: &str) -> Vec<Definition> {
        let Rows { sections, problems } = Rows::of(text);
        problems.iter().for_each(|problem| self.report(file, problem));
        let mut definitions = Vec::new();
        for section in &sections {
            let cores: Vec<_> = self.target.cores.iter().filter(|core| section.is_for(core.pmu, core.id)).collect();
            for (number, preset) in &section.presets {
                for core in &cores {
                    let mut definition = definition_of(preset);
                    (definition.pmu, definition.origin) = (Some(core.pmu.to_owned()), at_line(file, *number));
                    definitions.push(definition);
                }
            }
        }
        definitions
    }
}

pub(super) fn definition_of(PapiPreset { name, form, formula, events, notes, .. }: &PapiPreset) -> Definition {
    let joined = |from: usize, op| (from..events.len()).map(|at| format!("N{at}")).collect::<Vec<_>>().join(op);
    let text = match form.as_str() {
        _ if events.is_empty() => Err("expected a form, such as NOT_DERIVED, and events".to_owned()),
        "DERIVED_POSTFIX" | "DERIVED_INFIX" => Ok(formula.clone().unwrap_or_default()),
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
    let mut definition = Definition::new(Source::Papi, name, text.as_deref().unwrap_or(form));
    definition.formula = text.map_err(Cause::Syntax).and_then(|text| match form.as_str() {
        "DERIVED_POSTFIX" => postfix(&text),
        "DERIVED_INFIX" => parse(&text.replace('#', "#max_cpu_freq "), Dialect::Papi),
        _ => parse(&text, Dialect::Papi),
    });
    for (at, name) in events.iter().enumerate() {
        definition.add_alias(Alias { name: format!("N{at}"), text: name.clone(), meaning: Ok(event(name)) });
    }
    definition.require_aliases();
    let texts = notes.iter().filter(|cell| !is_note_keyword(cell));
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
