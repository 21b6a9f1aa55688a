use crate::Dim;

#[derive(Clone, Debug, PartialEq)]
pub enum AffineExpr {
    Dim(usize),
    Symbol(usize),
    Constant(i64),
    Binary(AffineOperator, Box<AffineExpr>, Box<AffineExpr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AffineOperator {
    Add,
    Mul,
    FloorDiv,
    CeilDiv,
    Mod,
}

impl AffineExpr {
    /// Folds constants and neutral operands, and puts a constant on the right, as the compiler does.
    pub fn binary(operator: AffineOperator, left: AffineExpr, right: AffineExpr) -> AffineExpr {
        use AffineExpr::{Binary, Constant};
        use AffineOperator::{Add, CeilDiv, FloorDiv, Mod, Mul};
        match (operator, left, right) {
            (_, left @ Constant(_), right @ Constant(_)) => {
                let unfolded = Binary(operator, left.into(), right.into());
                unfolded.evaluate(&[], &[]).value().map_or(unfolded, Constant)
            }
            (Add | Mul, left @ Constant(_), right) => AffineExpr::binary(operator, right, left),
            (Add, left, Constant(0)) | (Mul | FloorDiv | CeilDiv, left, Constant(1)) => left,
            (Mul, _, Constant(0)) | (Mod, _, Constant(1)) => Constant(0),
            (_, left, right) => Binary(operator, left.into(), right.into()),
        }
    }

    pub fn evaluate(&self, dims: &[Dim], symbols: &[Dim]) -> Dim {
        match self {
            AffineExpr::Dim(index) => dims.get(*index).cloned().unwrap_or_default(),
            AffineExpr::Symbol(index) => symbols.get(*index).cloned().unwrap_or_default(),
            AffineExpr::Constant(value) => Dim::from(*value),
            AffineExpr::Binary(operator, left, right) => {
                let (left, right) = (left.evaluate(dims, symbols), right.evaluate(dims, symbols));
                match operator {
                    AffineOperator::Add => left + right,
                    AffineOperator::Mul => left * right,
                    AffineOperator::FloorDiv => left.floor_div(right),
                    AffineOperator::CeilDiv => left.ceil_div(right),
                    AffineOperator::Mod => left.modulo(right),
                }
            }
        }
    }

    pub fn as_dim(&self) -> Option<usize> {
        if let AffineExpr::Dim(index) = self { Some(*index) } else { None }
    }

    /// Whether it or any part of it passes `test`.
    pub fn contains(&self, test: &impl Fn(&AffineExpr) -> bool) -> bool {
        test(self) || matches!(self, AffineExpr::Binary(_, left, right) if left.contains(test) || right.contains(test))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct AffineMap {
    pub dims: usize,
    pub symbols: usize,
    pub results: Vec<AffineExpr>,
}

impl AffineMap {
    pub fn identity(dims: usize) -> AffineMap {
        AffineMap { dims, symbols: 0, results: (0..dims).map(AffineExpr::Dim).collect() }
    }

    pub fn is_identity(&self) -> bool {
        self.results.iter().map(AffineExpr::as_dim).eq((0..self.dims).map(Some))
    }
}
