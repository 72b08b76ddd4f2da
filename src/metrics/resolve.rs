//! Looks up a definition's names: aliases, other metrics, events and constants.

use std::collections::BTreeMap;
use std::ptr;

use rustc_hash::FxHashMap;

use super::constants;
use super::counters::{Counter, counters, has_event, nth_boxes};
use super::definition::{Definition, Source};
use super::error::{Cause, MetricError};
use super::expr::{Node, Op};
use super::metric::{Metric, MetricEvent, Slot};
use super::parse::{Formula, Term};
use super::set::Metrics;
use crate::attr::PerfAttr;
use crate::error::Fault;
use crate::kernel::Device;
use crate::memory::Memory;

/// The longest chain of metrics that each use the next. It bounds the cost of listing a file that is one long chain.
const MAX_CHAIN: usize = 128;

impl Metrics<'_> {
    /// Resolves the [`definition`](Self::definition) of that name.
    pub fn get(&self, name: &str) -> Result<Metric, MetricError> {
        self.resolve(self.definition(name)?)
    }

    /// Finds the events and constants of one of its definitions.
    pub fn resolve(&self, definition: &Definition) -> Result<Metric, MetricError> {
        let mut resolver = Resolver {
            set: self,
            metric: Metric::default(),
            identities: FxHashMap::default(),
            constants: BTreeMap::new(),
            finished: BTreeMap::new(),
            open: Vec::new(),
            tasks: Vec::new(),
            value: 0,
            memory: self.target.pmus.memory(),
        };
        let Err(cause) = resolver.run(definition) else { return Ok(resolver.metric) };
        Err(definition.error(match (&cause, &resolver.open[..]) {
            (Cause::Cycle(_) | Cause::TooDeep, _) | (_, [] | [_]) => cause,
            (_, [.., at_fault]) => Cause::Uses(Box::new(at_fault.error(cause))),
        }))
    }
}

/// Keeps what is left to do in a list, so that a deeper formula takes no more of the caller's stack.
struct Resolver<'a> {
    set: &'a Metrics<'a>,
    metric: Metric,
    /// The place of each of the metric's events.
    identities: FxHashMap<(PerfAttr, Option<u32>), usize>,
    /// Each is asked for once: some take a file for each CPU.
    constants: BTreeMap<String, Option<f64>>,
    /// The place of each used metric's value in the new formula.
    finished: BTreeMap<*const Definition, usize>,
    /// The definitions that are being resolved, outermost first.
    open: Vec<&'a Definition>,
    tasks: Vec<Task<'a>>,
    /// The place in the new formula of what was resolved last.
    value: usize,
    memory: Memory,
}

/// A node of a definition's formula or of one of its aliases. An alias's own names are not aliases.
#[derive(Clone, Copy)]
struct Written<'a> {
    owner: &'a Definition,
    nodes: &'a [Node<Term>],
    at: usize,
    in_alias: bool,
}

/// All but `Resolve` go on from the value that was resolved last.
enum Task<'a> {
    Resolve(Written<'a>),
    /// The value is a left operand.
    RightOperand(Op, Written<'a>),
    /// The value is a right operand.
    Apply {
        op: Op,
        left: usize,
    },
    /// The value is a condition.
    Choose {
        then: Written<'a>,
        otherwise: Written<'a>,
    },
    /// The value is the first branch.
    SecondBranch {
        condition: usize,
        otherwise: Written<'a>,
    },
    /// The value is the second branch.
    Join {
        condition: usize,
        then: usize,
    },
    /// The value is that of a used metric.
    Finish(&'a Definition),
}

impl<'a> Resolver<'a> {
    fn run(&mut self, definition: &'a Definition) -> Result<(), Cause> {
        self.open.push(definition);
        self.start(definition, &definition.formula, false)?;
        while let Some(task) = self.tasks.pop() {
            self.make_room().map_err(Cause::host)?;
            let value = self.value;
            match task {
                Task::Resolve(written) => self.node(written)?,
                Task::RightOperand(op, right) => self.resolve_before(right, Task::Apply { op, left: value }),
                Task::Apply { op, left } => self.emit(Node::Apply(op, left, value)),
                // The events of a branch that the host rules out are not needed, and need not exist.
                Task::Choose { then, otherwise } => match self.metric.formula.nodes()[value] {
                    Node::Number(truth) => self.tasks.push(Task::Resolve(if truth != 0.0 { then } else { otherwise })),
                    _ => self.resolve_before(then, Task::SecondBranch { condition: value, otherwise }),
                },
                Task::SecondBranch { condition, otherwise } => {
                    self.resolve_before(otherwise, Task::Join { condition, then: value });
                }
                Task::Join { condition, then } => self.emit(Node::If { condition, then, otherwise: value }),
                Task::Finish(used) => {
                    self.open.pop();
                    self.metric.uses.push((used.name.clone(), used.text.clone()));
                    self.finished.insert(used, value);
                }
            }
        }
        // This also makes the result the last node.
        self.scale(definition.scale);
        Ok(())
    }

    /// For what one task or one counter adds. A short formula over many boxes becomes a long one.
    fn make_room(&mut self) -> Result<(), Fault> {
        const STEP: usize = 8;
        self.tasks.try_reserve(STEP)?;
        self.identities.try_reserve(STEP)?;
        self.metric.events.try_reserve(STEP)?;
        self.metric.uses.try_reserve(1)?;
        self.metric.formula.try_reserve(STEP)?;
        self.memory.check()
    }

    fn start(
        &mut self,
        owner: &'a Definition,
        formula: &'a Result<Formula, Cause>,
        in_alias: bool,
    ) -> Result<(), Cause> {
        let nodes = formula.as_ref().map_err(Cause::clone)?.nodes();
        self.tasks.push(Task::Resolve(Written { owner, nodes, at: nodes.len() - 1, in_alias }));
        Ok(())
    }

    fn resolve_before(&mut self, first: Written<'a>, next: Task<'a>) {
        self.tasks.extend([next, Task::Resolve(first)]);
    }

    fn emit(&mut self, node: Node<Slot>) {
        self.value = self.metric.formula.push(node);
    }

    fn scale(&mut self, factor: f64) {
        let factor = self.metric.formula.push(Node::Number(factor));
        self.emit(Node::Apply(Op::Multiply, self.value, factor));
    }

    fn node(&mut self, written: Written<'a>) -> Result<(), Cause> {
        let part = |at| Written { at, ..written };
        match written.nodes[written.at] {
            Node::Number(number) => self.emit(Node::Number(number)),
            Node::NoValue => self.emit(Node::NoValue),
            Node::Leaf(ref term) => self.term(term, written)?,
            Node::Apply(op, left, right) => self.resolve_before(part(left), Task::RightOperand(op, part(right))),
            Node::If { condition, then, otherwise } => {
                self.resolve_before(part(condition), Task::Choose { then: part(then), otherwise: part(otherwise) });
            }
        }
        Ok(())
    }

    fn term(&mut self, term: &Term, written: Written<'a>) -> Result<(), Cause> {
        let (target, owner) = (&self.set.target, written.owner);
        match term {
            Term::Name(name) => self.name(name, written)?,
            Term::Box(name, number) => {
                let event = event_behind(name, written)?;
                let boxes = nth_boxes(counters(target, owner, event)?, *number).map_err(Cause::host)?;
                if boxes.is_empty() {
                    return Err(Cause::event(event, format_args!("it has no box {number} on this host")));
                }
                self.sum(boxes, owner)?;
            }
            Term::HasEvent(name) => self.emit(Node::Number(f64::from(u8::from(has_event(target, owner, name)?)))),
            Term::SourceCount(name) => self.emit(Node::Number(counters(target, owner, name)?.len() as f64)),
            Term::Constant(name) => {
                self.constant(name, || constants::value(target, &name.to_ascii_lowercase(), owner.pmu.as_deref()));
            }
            Term::IsProcessor(id) => self.constant(&format!("is_{id}"), || {
                target.is_processor(id, owner.pmu.as_deref()).map(|is_it| f64::from(u8::from(is_it)))
            }),
        }
        Ok(())
    }

    fn name(&mut self, name: &str, written: Written<'a>) -> Result<(), Cause> {
        let owner = written.owner;
        if let Some(alias) = owner.alias(name).filter(|_| !written.in_alias) {
            return self.start(owner, &alias.meaning, true);
        }
        if name.eq_ignore_ascii_case("duration_time") {
            self.emit(Node::Leaf(Slot::Seconds));
            return Ok(());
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

    fn reference(&mut self, other: &'a Definition) -> Result<(), Cause> {
        if let Some(&value) = self.finished.get(&ptr::from_ref(other)) {
            self.value = value;
            return Ok(());
        }
        if let Some(start) = self.open.iter().position(|open| ptr::eq(*open, other)) {
            return Err(Cause::Cycle(
                self.open[start..].iter().chain([&other]).map(|open| open.name.clone()).collect(),
            ));
        }
        if self.open.len() == MAX_CHAIN {
            return Err(Cause::TooDeep);
        }
        self.open.push(other);
        self.tasks.push(Task::Finish(other));
        self.start(other, &other.formula, false)
    }

    fn constant(&mut self, name: &str, from_host: impl FnOnce() -> Option<f64>) {
        let value = *self.constants.entry(name.to_ascii_lowercase()).or_insert_with_key(|name| {
            let value = self.set.constants.get(name).copied().or_else(from_host).filter(|value| value.is_finite());
            self.metric.unknown_constants.extend(value.is_none().then(|| name.clone()));
            value
        });
        self.emit(value.map_or(Node::Leaf(Slot::Unknown), Node::Number));
    }

    fn sum(&mut self, counters: Vec<Counter<'a>>, owner: &Definition) -> Result<(), Cause> {
        self.emit(Node::Number(0.0));
        for counter in counters {
            self.make_room().map_err(Cause::host)?;
            let earlier = self.value;
            let scale = if owner.takes_joules { counter.energy_scale()? } else { 1.0 };
            match counter.device.map_or(Ok(false), Device::is_system_wide).map_err(Cause::host)? {
                true => self.metric.has_system_wide_event = true,
                false => self.metric.has_task_event = true,
            }
            let leader = counter.leader(self.set.target.pmus).map_err(Cause::host)?.map(|it| self.add(it, None));
            let count = Slot::Count(self.add(counter, leader));
            self.emit(Node::Leaf(count));
            if scale != 1.0 {
                self.scale(scale);
            }
            self.emit(Node::Apply(Op::Add, earlier, self.value));
        }
        Ok(())
    }

    /// The counter's place among the metric's events.
    fn add(&mut self, counter: Counter, leader: Option<usize>) -> usize {
        *self.identities.entry(counter.identity).or_insert_with(|| {
            self.metric.events.push(MetricEvent { name: counter.text, leader });
            self.metric.events.len() - 1
        })
    }
}

/// The event that `name` is, or that it is an alias of.
fn event_behind<'t>(name: &'t str, written: Written<'t>) -> Result<&'t str, Cause> {
    let Some(alias) = written.owner.alias(name).filter(|_| !written.in_alias) else { return Ok(name) };
    match alias.meaning.as_ref().map_err(Cause::clone)?.nodes() {
        [Node::Leaf(Term::Name(event))] => Ok(event),
        _ => Err(Cause::Syntax(format!("`{name}` has no boxes"))),
    }
}
