//! The expression tree that every source's formulas become, and its arithmetic.

/// An operator with two operands. Comparisons and logic give 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Op {
    Or,
    Xor,
    And,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
}

impl Op {
    /// The result, unless it is not a finite number, as after a division by zero.
    pub(super) fn apply(self, left: f64, right: f64) -> Option<f64> {
        let truth = |holds: bool| f64::from(u8::from(holds));
        let result = match self {
            Op::Or => truth(left != 0.0 || right != 0.0),
            Op::Xor => truth((left != 0.0) != (right != 0.0)),
            Op::And => truth(left != 0.0 && right != 0.0),
            Op::Less => truth(left < right),
            Op::LessOrEqual => truth(left <= right),
            Op::Greater => truth(left > right),
            Op::GreaterOrEqual => truth(left >= right),
            Op::Add => left + right,
            Op::Subtract => left - right,
            Op::Multiply => left * right,
            Op::Divide => left / right,
            // On whole numbers, as in perf. The floats' own `%`, `min` and `max` may call libm, which we do not link.
            Op::Remainder => (left as i64).checked_rem(right as i64)? as f64,
            Op::Min if left < right => left,
            Op::Max if left > right => left,
            Op::Min | Op::Max => right,
        };
        result.is_finite().then_some(result)
    }
}

/// A formula whose leaves are `Leaf`: names as they were written, or places in a list of values.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expr<Leaf> {
    Number(f64),
    NoValue,
    Leaf(Leaf),
    /// Operators applied from left to right. A sum over 120 boxes is one level deep, not 120.
    Chain(Box<Expr<Leaf>>, Vec<(Op, Expr<Leaf>)>),
    /// The condition, the value if it is not zero, and the value otherwise.
    If(Box<[Expr<Leaf>; 3]>),
}

impl<Leaf> Expr<Leaf> {
    /// `self op right`, worked out at once if both are numbers.
    pub(super) fn then(self, op: Op, right: Self) -> Self {
        match (self, right) {
            (Expr::Number(left), Expr::Number(right)) => op.apply(left, right).map_or(Expr::NoValue, Expr::Number),
            (Expr::Chain(first, mut rest), right) => {
                rest.push((op, right));
                Expr::Chain(first, rest)
            }
            (left, right) => Expr::Chain(Box::new(left), vec![(op, right)]),
        }
    }

    /// The sum of `terms`, which is 0 if there are none.
    pub(super) fn sum(terms: impl IntoIterator<Item = Self>) -> Self {
        terms.into_iter().reduce(|sum, term| sum.then(Op::Add, term)).unwrap_or(Expr::Number(0.0))
    }

    /// `self` times `factor`.
    pub(super) fn scaled(self, factor: f64) -> Self {
        if factor == 1.0 { self } else { self.then(Op::Multiply, Expr::Number(factor)) }
    }

    /// Calls `see` with each leaf, from left to right.
    pub(super) fn visit<'a>(&'a self, see: &mut impl FnMut(&'a Leaf)) {
        match self {
            Expr::Number(_) | Expr::NoValue => {}
            Expr::Leaf(leaf) => see(leaf),
            Expr::Chain(first, rest) => {
                first.visit(see);
                rest.iter().for_each(|(_, operand)| operand.visit(see));
            }
            Expr::If(parts) => parts.iter().for_each(|part| part.visit(see)),
        }
    }

    /// The value, or none if a step that it needs has none. A branch that is not taken is not needed.
    pub(super) fn evaluate(&self, leaf: &impl Fn(&Leaf) -> Option<f64>) -> Option<f64> {
        match self {
            Expr::Number(number) => Some(*number),
            Expr::NoValue => None,
            Expr::Leaf(name) => leaf(name).filter(|value| value.is_finite()),
            Expr::Chain(first, rest) => {
                rest.iter().try_fold(first.evaluate(leaf)?, |left, (op, right)| op.apply(left, right.evaluate(leaf)?))
            }
            Expr::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                if condition.evaluate(leaf)? != 0.0 { then.evaluate(leaf) } else { otherwise.evaluate(leaf) }
            }
        }
    }
}
