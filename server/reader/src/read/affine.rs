//! Affine maps, sets and expressions.

use ir::{AffineExpr, AffineMap, AffineOperator, Dim};
use rustc_hash::FxHashSet;

use super::{Read, Reader};

type Leaf<'l, 'a> = dyn FnMut(&mut Reader<'a>) -> Read<AffineExpr> + 'l;

/// Evaluation recurses, and so does dropping an expression.
const MOST_OPERATORS: usize = 1000;

impl<'a> Reader<'a> {
    /// `(d0)[s0] -> (d0 + s0)`, or with `is_set`, `(d0)[s0] : (d0 - s0 >= 0)`.
    pub fn affine_map(&mut self, is_set: bool) -> Read<AffineMap> {
        let mut seen = FxHashSet::default();
        let mut name = |reader: &mut Self| match (reader.next_span(), reader.word()) {
            (_, Some(name)) if seen.insert(name) => Ok(name),
            (at, Some(name)) => reader.fault(at, format!("{name} already names a dimension or a symbol")),
            (_, None) => reader.expected("a name"),
        };
        let dims = self.delimited("(", ")", &mut name)?;
        let symbols = if self.at("[") { self.delimited("[", "]", &mut name)? } else { Vec::new() };
        let mut leaf = |reader: &mut Self| {
            let position = |names: &[&str]| names.iter().position(|name| Some(*name) == reader.peek_word());
            let Some(expr) = position(&dims).map(AffineExpr::Dim).or(position(&symbols).map(AffineExpr::Symbol)) else {
                return reader.expected("a number, or a dimension or symbol of this map");
            };
            reader.word();
            Ok(expr)
        };
        self.expect(if is_set { ":" } else { "->" })?;
        let results = self.delimited("(", ")", |reader| {
            let left = reader.affine_expr(&mut leaf)?;
            if !is_set {
                return Ok(left);
            }
            let is_upper_bound = reader.eat("<");
            if !is_upper_bound && !reader.eat(">") {
                reader.expect("=")?;
            }
            reader.expect("=")?;
            let right = reader.affine_expr(&mut leaf)?;
            let (greater, lesser) = if is_upper_bound { (right, left) } else { (left, right) };
            Ok(AffineExpr::binary(AffineOperator::Add, greater, negated(lesser)))
        })?;
        Ok(AffineMap { dims: dims.len(), symbols: symbols.len(), results })
    }

    /// An expression whose dimensions and symbols `leaf` reads.
    pub fn affine_expr(&mut self, leaf: &mut Leaf<'_, 'a>) -> Read<AffineExpr> {
        self.affine_sum(leaf, &mut 0)
    }

    fn affine_sum(&mut self, leaf: &mut Leaf<'_, 'a>, operators: &mut usize) -> Read<AffineExpr> {
        let mut sum = self.affine_product(leaf, operators)?;
        loop {
            let is_difference = self.eat("-");
            if !is_difference && !self.eat("+") {
                return Ok(sum);
            }
            let term = self.affine_product(leaf, operators)?;
            sum = AffineExpr::binary(AffineOperator::Add, sum, if is_difference { negated(term) } else { term });
        }
    }

    fn affine_product(&mut self, leaf: &mut Leaf<'_, 'a>, operators: &mut usize) -> Read<AffineExpr> {
        use AffineOperator::{CeilDiv, FloorDiv, Mod, Mul};
        let start = self.here();
        let mut product = self.affine_operand(leaf, operators)?;
        let spellings = [("*", Mul), ("floordiv", FloorDiv), ("ceildiv", CeilDiv), ("mod", Mod)];
        while let Some((_, operator)) = spellings.into_iter().find(|(token, _)| self.eat(token)) {
            let right = self.affine_operand(leaf, operators)?;
            if varies_with_dims(&right) && (operator != Mul || varies_with_dims(&product)) {
                let part = if operator == Mul { "one of the two factors" } else { "the divisor" };
                let message = format!("this is not affine: {part} must have only numbers and symbols");
                return self.fault(self.since(start), message);
            }
            product = AffineExpr::binary(operator, product, right);
        }
        Ok(product)
    }

    fn affine_operand(&mut self, leaf: &mut Leaf<'_, 'a>, operators: &mut usize) -> Read<AffineExpr> {
        *operators += 1;
        if *operators > MOST_OPERATORS {
            return Err(super::Stop::Unknown);
        }
        if self.eat("(") {
            let inner = self.nested(|reader| reader.affine_sum(leaf, operators))?;
            self.expect(")").map(|()| inner)
        } else if self.eat("-") {
            self.nested(|reader| reader.affine_operand(leaf, operators)).map(negated)
        } else if self.peek().is_ascii_digit() {
            self.int().map(AffineExpr::Constant)
        } else {
            leaf(self)
        }
    }
}

/// The compiler simplifies as it reads, so a dimension that cancels out does not count.
fn varies_with_dims(expr: &AffineExpr) -> bool {
    let at = |value: i64| expr.evaluate(&vec![Dim::from(value); 16], &vec![Dim::from(7); 16]);
    expr.contains(&|part| part.as_dim().is_some()) && at(1).differs(at(1000))
}

fn negated(expr: AffineExpr) -> AffineExpr {
    AffineExpr::binary(AffineOperator::Mul, expr, AffineExpr::Constant(-1))
}
