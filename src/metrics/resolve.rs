//! Looks up a definition's names: aliases, other metrics, events and constants.

use std::collections::BTreeMap;

use super::constants;
use super::counters::{Counter, counters, has_event, nth_boxes};
use super::definition::{Definition, Source};
use super::error::{Cause, MetricError};
use super::expr::Expr;
use super::metric::{Metric, MetricEvent, Slot};
use super::parse::{Formula, Term};
use super::set::Metrics;
use crate::attr::PerfAttr;

/// The levels of a formula and of the metrics that it refers to, together. It bounds the stack.
const MAX_DEPTH: usize = 128;

type Resolved = Result<Expr<Slot>, Cause>;

impl Metrics<'_> {
    /// Resolves the metric of that name: for the biggest kind of core that has it, unless `pmu::` says which.
    pub fn get(&self, name: &str) -> Result<Metric, MetricError> {
        self.resolve(self.named(name).first().ok_or_else(|| MetricError::new(name, Cause::NotFound))?)
    }

    /// Finds the events and constants of one of its definitions.
    pub fn resolve(&self, definition: &Definition) -> Result<Metric, MetricError> {
        resolve(self, definition)
    }
}

fn resolve<'a>(set: &'a Metrics<'a>, definition: &'a Definition) -> Result<Metric, MetricError> {
    let mut resolver = Resolver {
        set,
        metric: Metric::default(),
        identities: Vec::new(),
        constants: BTreeMap::new(),
        finished: Vec::new(),
        open: Vec::new(),
        depth: 0,
    };
    let value = resolver.definition(definition).map_err(|cause| MetricError::new(&definition.name, cause))?;
    resolver.metric.steps.push(value.scaled(definition.scale));
    Ok(resolver.metric)
}

struct Resolver<'a> {
    set: &'a Metrics<'a>,
    metric: Metric,
    /// Of each of the metric's events.
    identities: Vec<(PerfAttr, Option<u32>)>,
    /// The host's answers: some take a file for each CPU.
    constants: BTreeMap<String, Option<f64>>,
    finished: Vec<(&'a Definition, Expr<Slot>)>,
    /// The definitions that are being resolved, outermost first.
    open: Vec<&'a Definition>,
    depth: usize,
}

/// Whose formula is being read. An alias's own names are not aliases.
#[derive(Clone, Copy)]
struct Context<'a> {
    owner: &'a Definition,
    in_alias: bool,
}

impl<'a> Resolver<'a> {
    fn definition(&mut self, owner: &'a Definition) -> Resolved {
        self.open.push(owner);
        let value = self.formula(owner.formula.as_ref().map_err(Cause::clone)?, Context { owner, in_alias: false });
        self.open.pop();
        value
    }

    fn formula(&mut self, formula: &Formula, context: Context<'a>) -> Resolved {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Cause::TooDeep);
        }
        let value = match formula {
            Expr::Number(number) => Expr::Number(*number),
            Expr::NoValue => Expr::NoValue,
            Expr::Leaf(term) => self.term(term, context)?,
            Expr::Chain(first, rest) => {
                let mut value = self.formula(first, context)?;
                for (op, operand) in rest {
                    value = value.then(*op, self.formula(operand, context)?);
                }
                value
            }
            Expr::If(parts) => self.conditional(parts, context)?,
        };
        self.depth -= 1;
        Ok(value)
    }

    /// The events of a branch that the host rules out are not needed, and need not exist.
    fn conditional(&mut self, [condition, then, otherwise]: &[Formula; 3], context: Context<'a>) -> Resolved {
        Ok(match self.formula(condition, context)? {
            Expr::Number(truth) => self.formula(if truth != 0.0 { then } else { otherwise }, context)?,
            condition => {
                Expr::If(Box::new([condition, self.formula(then, context)?, self.formula(otherwise, context)?]))
            }
        })
    }

    fn term(&mut self, term: &Term, context: Context<'a>) -> Resolved {
        let (target, owner) = (&self.set.target, context.owner);
        let truth = |holds: bool| Expr::Number(f64::from(u8::from(holds)));
        Ok(match term {
            Term::Name(name) => self.name(name, context)?,
            // A box that this host lacks counts nothing, so that a formula may list as many as the largest part has.
            Term::Box(name, number) => {
                let boxes = counters(target, owner, event_behind(name, context)?)?;
                self.sum(nth_boxes(boxes, *number).map_err(Cause::host)?, owner)?
            }
            Term::HasEvent(name) => truth(has_event(target, owner, name)?),
            Term::SourceCount(name) => Expr::Number(counters(target, owner, name)?.len() as f64),
            Term::Constant(name) => {
                self.constant(name, || constants::value(target, &name.to_ascii_lowercase(), owner.pmu.as_deref()))
            }
            Term::IsProcessor(id) => self.constant(&format!("is_{id}"), || {
                target.is_processor(id, owner.pmu.as_deref()).map(|is_it| f64::from(u8::from(is_it)))
            }),
        })
    }

    fn name(&mut self, name: &str, context: Context<'a>) -> Resolved {
        let owner = context.owner;
        if let Some(alias) = owner.alias(name).filter(|_| !context.in_alias) {
            return self.formula(alias.meaning.as_ref().map_err(Cause::clone)?, Context { owner, in_alias: true });
        }
        if name.eq_ignore_ascii_case("duration_time") {
            return Ok(Expr::Leaf(Slot::Seconds));
        }
        // In Intel's and LIKWID's files, only events have names.
        let may_refer = !matches!(owner.source, Source::Intel | Source::Likwid);
        if let Some(other) = self.set.beside(owner, name).filter(|_| may_refer) {
            return self.reference(other);
        }
        match counters(&self.set.target, owner, name) {
            Ok(found) => self.sum(found, owner),
            Err(cause @ Cause::Host(_)) => Err(cause),
            Err(cause) => self.reference(self.set.within_reach(owner, name).filter(|_| may_refer).ok_or(cause)?),
        }
    }

    fn reference(&mut self, other: &'a Definition) -> Resolved {
        if let Some(start) = self.open.iter().position(|open| std::ptr::eq(*open, other)) {
            return Err(Cause::Cycle(
                self.open[start..].iter().chain([&other]).map(|open| open.name.clone()).collect(),
            ));
        }
        if let Some((_, value)) = self.finished.iter().find(|(finished, _)| std::ptr::eq(*finished, other)) {
            return Ok(value.clone());
        }
        let mut value = self.definition(other).map_err(|cause| match cause {
            Cause::Cycle(_) | Cause::TooDeep | Cause::Uses(_) => cause,
            _ => Cause::Uses(Box::new(MetricError::new(&other.name, cause))),
        })?;
        if matches!(value, Expr::Chain(..) | Expr::If(_)) {
            self.metric.steps.push(value);
            value = Expr::Leaf(Slot::Step(self.metric.steps.len() - 1));
        }
        self.metric.uses.push((other.name.clone(), other.text.clone()));
        self.finished.push((other, value.clone()));
        Ok(value)
    }

    fn constant(&mut self, name: &str, from_host: impl FnOnce() -> Option<f64>) -> Expr<Slot> {
        let name = name.to_ascii_lowercase();
        let given = self.set.constants.get(&name).copied();
        let value = given.or_else(|| *self.constants.entry(name.clone()).or_insert_with(from_host));
        if value.is_none() && !self.metric.unknown_constants.contains(&name) {
            self.metric.unknown_constants.push(name);
        }
        value.map_or(Expr::Leaf(Slot::Unknown), Expr::Number)
    }

    fn sum(&mut self, counters: Vec<Counter<'a>>, owner: &Definition) -> Resolved {
        let mut counts = Vec::new();
        for counter in counters {
            let scale = if owner.takes_joules { counter.energy_scale()? } else { 1.0 };
            let leader = counter.leader(self.set.target.pmus).map_err(Cause::host)?.map(|it| self.add(it, None));
            counts.push(Expr::Leaf(Slot::Count(self.add(counter, leader))).scaled(scale));
        }
        Ok(Expr::sum(counts))
    }

    /// The counter's place among the metric's events.
    fn add(&mut self, counter: Counter, leader: Option<usize>) -> usize {
        self.identities.iter().position(|known| *known == counter.identity).unwrap_or_else(|| {
            self.identities.push(counter.identity);
            self.metric.events.push(MetricEvent { name: counter.text, leader });
            self.identities.len() - 1
        })
    }
}

/// The event that `name` is, or that it is an alias of.
fn event_behind<'t>(name: &'t str, context: Context<'t>) -> Result<&'t str, Cause> {
    match context.owner.alias(name).filter(|_| !context.in_alias).map(|alias| &alias.meaning) {
        None => Ok(name),
        Some(Ok(Expr::Leaf(Term::Name(event)))) => Ok(event),
        Some(Ok(_)) => Err(Cause::Syntax(format!("`{name}` has no boxes"))),
        Some(Err(cause)) => Err(cause.clone()),
    }
}
