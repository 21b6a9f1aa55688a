//! Affine maps, sets and expressions.

use ir::{AffineExpr, AffineMap, AffineOperator};

use super::{Read, Reader};

type Leaf<'l, 'a> = dyn FnMut(&mut Reader<'a>) -> Read<AffineExpr> + 'l;

/// Evaluation recurses, and so does dropping an expression.
const MOST_OPERATORS: usize = 1000;

impl<'a> Reader<'a> {
    /// `(d0)[s0] -> (d0 + s0)`, or with `is_set`, `(d0)[s0] : (d0 - s0 >= 0)`.
    pub fn affine_map(&mut self, is_set: bool) -> Read<AffineMap> {
        let name = |reader: &mut Self| reader.word().map_or_else(|| reader.expected("a name"), Ok);
        let dims = self.delimited("(", ")", name)?;
        let symbols = if self.at("[") { self.delimited("[", "]", name)? } else { Vec::new() };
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
        let mut product = self.affine_operand(leaf, operators)?;
        let spellings = [("*", Mul), ("floordiv", FloorDiv), ("ceildiv", CeilDiv), ("mod", Mod)];
        while let Some((_, operator)) = spellings.into_iter().find(|(token, _)| self.eat(token)) {
            product = AffineExpr::binary(operator, product, self.affine_operand(leaf, operators)?);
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

fn negated(expr: AffineExpr) -> AffineExpr {
    AffineExpr::binary(AffineOperator::Mul, expr, AffineExpr::Constant(-1))
}
