//! Reads an infix formula. One grammar covers the kernel's, Intel's, LIKWID's, PAPI's and our own.

use super::error::Cause;
use super::expr::{Expr, Node, Op};

/// How deep brackets and calls may nest.
const MAX_NESTING: usize = 100;
/// A sign binds more tightly than `*`, and less than a power.
const SIGN_STRENGTH: u8 = 6;

/// The tools disagree on `^` and `%`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// `^` is exclusive or, and `%` works on whole numbers.
    Perf,
    /// `^` is a power, and `%` keeps the fraction.
    Likwid,
    /// There is no `^`.
    Papi,
}

/// A leaf as it was written.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Term {
    /// An alias, another metric or an event. perf's `device@terms@` has become `device/terms/`.
    Name(String),
    /// `name[n]`: the count of one box.
    Box(String, usize),
    /// `#name`: a fact about the host.
    Constant(String),
    HasEvent(String),
    /// The number of boxes that count an event.
    SourceCount(String),
    /// `strcmp_cpuid_str(id)`: whether the processor is that one.
    IsProcessor(String),
}

pub(super) type Formula = Expr<Term>;

impl Formula {
    /// The aliases, metrics and events whose values it takes.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.leaves().filter_map(|term| match term {
            Term::Name(name) | Term::Box(name, _) => Some(name.as_str()),
            _ => None,
        })
    }
}

pub(super) fn parse(text: &str, dialect: Dialect) -> Result<Formula, Cause> {
    let formula = Formula::default();
    let mut parser = Parser { text, rest: text, dialect, formula, value: 0, pending: Vec::new(), depth: 0 };
    loop {
        parser.operand()?;
        if !parser.continuation()? {
            return Ok(parser.formula);
        }
    }
}

/// Something that waits for the value to its right. It holds the places of the values to its left.
#[derive(Clone, Copy)]
enum Pending {
    Operator {
        op: Op,
        strength: u8,
        left: usize,
    },
    Bracket,
    /// `earlier` joins the arguments so far.
    Call {
        op: Op,
        earlier: Option<usize>,
    },
    If {
        then: usize,
    },
    Else {
        then: usize,
        condition: usize,
    },
}

/// Keeps what is open in a list, so that a deeper formula takes no more of the caller's stack.
struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    dialect: Dialect,
    formula: Formula,
    /// The place of the value that was read last.
    value: usize,
    pending: Vec<Pending>,
    /// The brackets and calls among `pending`.
    depth: usize,
}

impl Parser<'_> {
    /// Reads signs and opening brackets, and then one number or name.
    fn operand(&mut self) -> Result<(), Cause> {
        loop {
            if self.eat('-') {
                let left = self.formula.push(Node::Number(-1.0));
                self.pending.push(Pending::Operator { op: Op::Multiply, strength: SIGN_STRENGTH, left });
            } else if self.eat('(') {
                self.open(Pending::Bracket)?;
            } else if !self.eat('+')
                && let Some(node) = self.leaf_or_call()?
            {
                self.value = self.formula.push(node);
                return Ok(());
            }
        }
    }

    /// A number or a leaf, or none if a call was opened.
    fn leaf_or_call(&mut self) -> Result<Option<Node<Term>>, Cause> {
        if self.eat('#') {
            let name = self.name()?;
            let is_nothing = name.eq_ignore_ascii_case("NA");
            return Ok(Some(if is_nothing { Node::NoValue } else { Node::Leaf(Term::Constant(name)) }));
        }
        // A name may start with digits, as in `4K_ALIAS`.
        if let Some((number, rest)) = leading_number(self.rest).filter(|(_, rest)| !rest.starts_with(is_name_part)) {
            self.rest = rest;
            return Ok(Some(Node::Number(number)));
        }
        let name = self.name()?;
        if self.eat('[') {
            let index = self.name()?.parse().map_err(|_| self.expected("the number of a box"))?;
            return self.expect(']').map(|()| Some(Node::Leaf(Term::Box(name, index))));
        }
        if !self.eat('(') {
            return Ok(Some(Node::Leaf(Term::Name(name))));
        }
        let mut call = |op| self.open(Pending::Call { op, earlier: None }).map(|()| None);
        let term = match name.to_ascii_lowercase().as_str() {
            "has_event" => Term::HasEvent,
            "source_count" => Term::SourceCount,
            "strcmp_cpuid_str" => Term::IsProcessor,
            "d_ratio" => return call(Op::Divide),
            "min" => return call(Op::Min),
            "max" => return call(Op::Max),
            "sum" => return call(Op::Add),
            _ => return Err(Cause::Syntax(format!("there is no function `{name}`"))),
        };
        let argument = self.name()?;
        self.expect(')').map(|()| Some(Node::Leaf(term(argument))))
    }

    fn open(&mut self, bracket: Pending) -> Result<(), Cause> {
        self.depth += 1;
        self.pending.push(bracket);
        if self.depth > MAX_NESTING { Err(Cause::TooDeep) } else { Ok(()) }
    }

    /// Reads closing brackets, and then what asks for another operand. It is false at the end of the formula.
    fn continuation(&mut self) -> Result<bool, Cause> {
        loop {
            if let Some((op, strength)) = self.operator() {
                // Powers alone group from the right.
                self.apply_operators(strength + u8::from(op == Op::Power));
                self.pending.push(Pending::Operator { op, strength, left: self.value });
                return Ok(true);
            }
            self.apply_operators(0);
            if !matches!(self.pending.last(), Some(Pending::If { .. })) && self.keyword("if") {
                self.pending.push(Pending::If { then: self.value });
                return Ok(true);
            }
            while let Some(&Pending::Else { then, condition }) = self.pending.last() {
                self.pending.pop();
                self.value = self.formula.push(Node::If { condition, then, otherwise: self.value });
            }
            match self.pending.pop() {
                None if self.peek().is_some() => return Err(self.expected("an operator")),
                None => return Ok(false),
                Some(Pending::If { then }) => {
                    self.pending.push(Pending::Else { then, condition: self.value });
                    return if self.keyword("else") { Ok(true) } else { Err(self.expected("`else`")) };
                }
                Some(Pending::Call { op, earlier }) if self.has_next_argument(op, earlier)? => return Ok(true),
                Some(_) => {
                    self.expect(')')?;
                    self.depth -= 1;
                }
            }
        }
    }

    /// Applies the waiting operators that bind at least as tightly as `weakest`.
    fn apply_operators(&mut self, weakest: u8) {
        while let Some(&Pending::Operator { op, strength, left }) = self.pending.last()
            && strength >= weakest
        {
            self.pending.pop();
            self.value = self.formula.push(Node::Apply(op, left, self.value));
        }
    }

    /// Joins an argument to the earlier ones, and keeps the call open if a comma follows.
    fn has_next_argument(&mut self, op: Op, earlier: Option<usize>) -> Result<bool, Cause> {
        if let Some(earlier) = earlier {
            self.value = self.formula.push(Node::Apply(op, earlier, self.value));
        }
        let has_next = match (op, earlier) {
            (Op::Divide, None) => self.expect(',').map(|()| true)?,
            (Op::Divide, Some(_)) => false,
            _ => self.eat(','),
        };
        self.pending.extend(has_next.then_some(Pending::Call { op, earlier: Some(self.value) }));
        Ok(has_next)
    }

    fn operator(&mut self) -> Option<(Op, u8)> {
        let symbol = self.peek()?;
        let (op, strength) = match (symbol, self.dialect) {
            ('|', _) => (Op::Or, 0),
            ('^', Dialect::Perf) => (Op::Xor, 1),
            ('&', _) => (Op::And, 2),
            ('<', _) => (Op::Less, 3),
            ('>', _) => (Op::Greater, 3),
            ('+', _) => (Op::Add, 4),
            ('-', _) => (Op::Subtract, 4),
            ('*', _) => (Op::Multiply, 5),
            ('/', _) => (Op::Divide, 5),
            ('%', Dialect::Likwid) => (Op::Modulo, 5),
            ('%', _) => (Op::Remainder, 5),
            ('^', Dialect::Likwid) => (Op::Power, SIGN_STRENGTH + 1),
            _ => return None,
        };
        self.eat(symbol);
        // Intel writes `> =`, and doubles `&` and `|` in places.
        let op = match op {
            Op::Or | Op::And if self.eat(symbol) => op,
            Op::Less if self.eat('=') => Op::LessOrEqual,
            Op::Greater if self.eat('=') => Op::GreaterOrEqual,
            _ => op,
        };
        Some((op, strength))
    }

    /// A name. `\` takes the next character as it is, and so does everything between two `@`.
    fn name(&mut self) -> Result<String, Cause> {
        self.peek();
        let (mut name, mut in_terms) = (String::new(), false);
        let mut characters = self.rest.chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => name.extend(characters.next()),
                '@' => {
                    in_terms = !in_terms;
                    name.push('/');
                }
                '=' if name.contains(':') => name.push('='),
                _ if in_terms || is_name_part(character) => name.push(character),
                _ => break,
            }
            self.rest = characters.as_str();
        }
        match (name.is_empty(), in_terms) {
            (true, _) => Err(self.expected("a name or a number")),
            (_, true) => Err(self.expected("a closing `@`")),
            _ => Ok(name),
        }
    }

    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        self.rest.chars().next()
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.peek();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn keyword(&mut self, word: &str) -> bool {
        self.peek();
        let found = self.rest.split_at_checked(word.len());
        let found = found.filter(|(head, rest)| head.eq_ignore_ascii_case(word) && !rest.starts_with(is_name_part));
        found.map(|(_, rest)| self.rest = rest).is_some()
    }

    fn expect(&mut self, symbol: char) -> Result<(), Cause> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn expected(&self, what: &str) -> Cause {
        if self.rest.is_empty() {
            return Cause::Syntax(format!("expected {what} at the end"));
        }
        let column = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        let found: String = self.rest.chars().take(16).collect();
        Cause::Syntax(format!("expected {what} at character {column}, found `{found}`"))
    }
}

fn is_name_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | ':' | '?' | '@' | '\\')
}

/// The unsigned number that `text` starts with (`64`, `.5`, `1.E-06`, `0x40`), and what follows it.
pub(super) fn leading_number(text: &str) -> Option<(f64, &str)> {
    let after = |text: &'_ str, part: fn(char) -> bool| text.len() - text.trim_start_matches(part).len();
    if let Some(hexadecimal) = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        let (digits, rest) = hexadecimal.split_at(after(hexadecimal, |c| c.is_ascii_hexdigit()));
        return Some((u64::from_str_radix(digits, 16).ok()? as f64, rest));
    }
    let mut end = after(text, |c| c.is_ascii_digit() || c == '.');
    if let Some(exponent) = text[end..].strip_prefix(['e', 'E']) {
        let unsigned = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        let digits = after(unsigned, |c| c.is_ascii_digit());
        if digits > 0 {
            end = text.len() - unsigned.len() + digits;
        }
    }
    Some((text[..end].parse().ok().filter(|number: &f64| number.is_finite())?, &text[end..]))
}
