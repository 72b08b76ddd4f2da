//! The flat form that every source's formulas take, and its arithmetic.

use std::collections::TryReserveError;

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
    /// Of whole numbers, as in perf.
    Remainder,
    /// With the fraction kept.
    Modulo,
    Power,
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
            // The floats' own `%`, `powf`, `min` and `max` may call the system's libm, which we do not link.
            Op::Remainder => (left as i64).checked_rem(right as i64)? as f64,
            Op::Modulo => libm::fmod(left, right),
            Op::Power => libm::pow(left, right),
            Op::Min if left < right => left,
            Op::Max if left > right => left,
            Op::Min | Op::Max => right,
        };
        result.is_finite().then_some(result)
    }
}

/// One step of a formula. Its operands are the places of earlier nodes.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Node<Leaf> {
    Number(f64),
    NoValue,
    Leaf(Leaf),
    Apply(Op, usize, usize),
    If { condition: usize, then: usize, otherwise: usize },
}

/// A formula whose leaves are `Leaf`: names as they were written, or places in a list of counts.
///
/// Its value is that of its last node. It is a list and not a tree, so that no walk over it, and not its drop, needs
/// more of the caller's stack for a deeper formula.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Expr<Leaf>(Vec<Node<Leaf>>);

impl<Leaf> Default for Expr<Leaf> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Leaf> Expr<Leaf> {
    pub(super) fn number(number: f64) -> Self {
        Self(vec![Node::Number(number)])
    }

    pub(super) fn leaf(leaf: Leaf) -> Self {
        Self(vec![Node::Leaf(leaf)])
    }

    pub(super) fn nodes(&self) -> &[Node<Leaf>] {
        &self.0
    }

    pub(super) fn try_reserve(&mut self, nodes: usize) -> Result<(), TryReserveError> {
        self.0.try_reserve(nodes)
    }

    /// Adds a node, and gives its place. An operator on two numbers is worked out at once.
    pub(super) fn push(&mut self, mut node: Node<Leaf>) -> usize {
        if let Node::Apply(op, left, right) = node
            && let (Node::Number(left), Node::Number(right)) = (&self.0[left], &self.0[right])
        {
            node = op.apply(*left, *right).map_or(Node::NoValue, Node::Number);
        }
        self.0.push(node);
        self.0.len() - 1
    }

    /// `self op operand`, where the operand is a number or a leaf.
    pub(super) fn then(mut self, op: Op, operand: Node<Leaf>) -> Self {
        let right = self.push(operand);
        self.push(Node::Apply(op, right - 1, right));
        self
    }

    /// The sum of `leaves`, which is 0 if there are none.
    pub(super) fn sum(mut leaves: impl Iterator<Item = Leaf>) -> Self {
        let first = leaves.next().map_or_else(|| Self::number(0.0), Self::leaf);
        leaves.fold(first, |sum, leaf| sum.then(Op::Add, Node::Leaf(leaf)))
    }

    /// The leaves, from left to right.
    pub(super) fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.0.iter().filter_map(|node| if let Node::Leaf(leaf) = node { Some(leaf) } else { None })
    }

    /// The value, or none if memory runs out or a step that it needs has none. A branch that is not taken is not needed.
    pub(super) fn evaluate(&self, value_of: impl Fn(&Leaf) -> Option<f64>) -> Option<f64> {
        let mut values: Vec<Option<f64>> = Vec::new();
        values.try_reserve_exact(self.0.len()).ok()?;
        for node in &self.0 {
            values.push(match *node {
                Node::Number(number) => Some(number),
                Node::NoValue => None,
                Node::Leaf(ref leaf) => value_of(leaf).filter(|value| value.is_finite()),
                Node::Apply(op, left, right) => values[left].zip(values[right]).and_then(|(a, b)| op.apply(a, b)),
                Node::If { condition, then, otherwise } => {
                    values[condition].and_then(|truth| values[if truth != 0.0 { then } else { otherwise }])
                }
            });
        }
        values.pop().flatten()
    }
}
