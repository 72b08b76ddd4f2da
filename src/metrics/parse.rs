//! Reads an infix formula. One grammar covers the kernel's, Intel's, LIKWID's, PAPI's and our own.

use super::error::Cause;
use super::expr::{Expr, Op};

/// How deep brackets, calls and conditions may nest, so that no file can exhaust the caller's stack.
pub(super) const MAX_NESTING: usize = 100;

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

pub(super) fn parse(text: &str) -> Result<Formula, Cause> {
    let mut parser = Parser { text, rest: text, depth: 0 };
    let formula = parser.conditional()?;
    if parser.peek().is_some() { Err(parser.expected("an operator")) } else { Ok(formula) }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    depth: usize,
}

impl Parser<'_> {
    /// `value if condition else other`, or a plain value.
    fn conditional(&mut self) -> Result<Formula, Cause> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(Cause::TooDeep);
        }
        let mut value = self.binary(0)?;
        if self.keyword("if") {
            let condition = self.binary(0)?;
            if !self.keyword("else") {
                return Err(self.expected("`else`"));
            }
            value = Expr::If(Box::new([condition, value, self.conditional()?]));
        }
        self.depth -= 1;
        Ok(value)
    }

    /// Operands joined by operators that bind at least as tightly as `weakest`.
    fn binary(&mut self, weakest: u8) -> Result<Formula, Cause> {
        let mut left = self.signed()?;
        loop {
            let before = self.rest;
            match self.operator() {
                Some((op, strength)) if strength >= weakest => left = left.then(op, self.binary(strength + 1)?),
                _ => {
                    self.rest = before;
                    return Ok(left);
                }
            }
        }
    }

    fn operator(&mut self) -> Option<(Op, u8)> {
        let symbol = self.peek()?;
        self.eat(symbol);
        // Intel writes `> =`, and doubles `&` and `|` in places.
        if matches!(symbol, '|' | '&') {
            self.eat(symbol);
        }
        Some(match symbol {
            '|' => (Op::Or, 0),
            '^' => (Op::Xor, 1),
            '&' => (Op::And, 2),
            '<' => (if self.eat('=') { Op::LessOrEqual } else { Op::Less }, 3),
            '>' => (if self.eat('=') { Op::GreaterOrEqual } else { Op::Greater }, 3),
            '+' => (Op::Add, 4),
            '-' => (Op::Subtract, 4),
            '*' => (Op::Multiply, 5),
            '/' => (Op::Divide, 5),
            '%' => (Op::Remainder, 5),
            _ => return None,
        })
    }

    fn signed(&mut self) -> Result<Formula, Cause> {
        let mut sign = 1.0;
        loop {
            if self.eat('-') {
                sign = -sign;
            } else if !self.eat('+') {
                return Ok(self.operand()?.scaled(sign));
            }
        }
    }

    fn operand(&mut self) -> Result<Formula, Cause> {
        if self.eat('(') {
            let inner = self.conditional()?;
            return self.expect(')').map(|()| inner);
        }
        if self.eat('#') {
            let name = self.name()?;
            return Ok(if name == "NA" { Expr::NoValue } else { Expr::Leaf(Term::Constant(name)) });
        }
        // A name may start with digits, as in `4K_ALIAS`.
        if let Some((number, rest)) = leading_number(self.rest).filter(|(_, rest)| !rest.starts_with(is_name_part)) {
            self.rest = rest;
            return Ok(Expr::Number(number));
        }
        let name = self.name()?;
        if self.eat('(') {
            let result = self.call(&name)?;
            return self.expect(')').map(|()| result);
        }
        if self.eat('[') {
            let index = self.name()?.parse().map_err(|_| self.expected("the number of a box"))?;
            return self.expect(']').map(|()| Expr::Leaf(Term::Box(name, index)));
        }
        Ok(Expr::Leaf(Term::Name(name)))
    }

    /// The arguments of `function`, up to the closing bracket.
    fn call(&mut self, function: &str) -> Result<Formula, Cause> {
        let op = match function.to_ascii_lowercase().as_str() {
            "has_event" => return Ok(Expr::Leaf(Term::HasEvent(self.name()?))),
            "source_count" => return Ok(Expr::Leaf(Term::SourceCount(self.name()?))),
            "strcmp_cpuid_str" => return Ok(Expr::Leaf(Term::IsProcessor(self.name()?))),
            "d_ratio" => Op::Divide,
            "min" => Op::Min,
            "max" => Op::Max,
            "sum" => Op::Add,
            _ => return Err(Cause::Syntax(format!("there is no function `{function}`"))),
        };
        let mut result = self.conditional()?;
        if op == Op::Divide {
            self.expect(',')?;
            return Ok(result.then(op, self.conditional()?));
        }
        while self.eat(',') {
            result = result.then(op, self.conditional()?);
        }
        Ok(result)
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
