//! How an affine map is given its operands: its dimensions first, then its symbols.

use ir::{AffineExpr, AffineMap, Attr, Dim};
use reader::{Read, Reader};
use rules::{Cx, Op, Value, counted};

use crate::scf::syntax::index;

rules::constraints! {
    /// A map or a set has one operand for each of its dimensions and symbols.
    OPERANDS = "affine/map-operands", Error;
}

pub(super) fn map_of(attr: &Attr) -> Option<&AffineMap> {
    if let Attr::AffineMap(map) | Attr::IntegerSet(map) = attr { Some(map) } else { None }
}

/// `#map(%dimension, ...)[%symbol, ...]`. Sets the attribute, and returns the operands.
pub(super) fn applied(r: &mut Reader<'_>, attribute: &str) -> Read<Vec<Value>> {
    let start = r.here();
    let map = r.attr()?;
    r.set_attr(attribute, map.clone(), start);
    let start = r.here();
    let mut operands = r.delimited("(", ")", index)?;
    let dims = operands.len();
    if r.at("[") {
        operands.extend(r.delimited("[", "]", index)?);
    }
    // Only `affine.min` and `affine.max` let the parentheses and the brackets share them out otherwise.
    let is_loose = matches!(r.op().name, "affine.min" | "affine.max");
    if let Some(map) = map_of(&map).filter(|map| !is_loose && (map.dims, map.symbols) != (dims, operands.len() - dims))
    {
        let (takes, symbols) = (counted(map.dims, "dimension"), counted(map.symbols, "symbol"));
        let message = format!("the map takes {takes} and {symbols}, not {dims} and {}", operands.len() - dims);
        r.complain(OPERANDS, r.since(start), message);
    }
    Ok(operands)
}

/// Expressions that name values in place: `%i + symbol(%n)`.
#[derive(Default)]
pub(super) struct Inline {
    dims: Vec<Value>,
    symbols: Vec<Value>,
    results: Vec<AffineExpr>,
}

impl Inline {
    pub fn expression(&mut self, r: &mut Reader<'_>) -> Read<()> {
        let result = r.affine_expr(&mut |r| {
            if !r.eat("symbol") {
                self.dims.push(index(r)?);
                return Ok(AffineExpr::Dim(self.dims.len() - 1));
            }
            r.expect("(")?;
            self.symbols.push(index(r)?);
            r.expect(")").map(|()| AffineExpr::Symbol(self.symbols.len() - 1))
        })?;
        self.results.push(result);
        Ok(())
    }

    /// The map, and its operands.
    pub fn finish(mut self) -> (Attr, Vec<Value>) {
        let map = AffineMap { dims: self.dims.len(), symbols: self.symbols.len(), results: self.results };
        self.dims.append(&mut self.symbols);
        (Attr::AffineMap(map.into()), self.dims)
    }
}

/// The results of the map or the set of this name, which must take these operands.
pub(super) fn evaluate(op: &Op<'_>, cx: &mut Cx<'_>, attribute: &str, operands: &[Value]) -> Option<Vec<Dim>> {
    let map = map_of(op.attr(attribute)?)?;
    // Only the parser of a loop counts the operands of its bounds.
    let constraint = OPERANDS.error_if(op.name != "affine.for" || !op.is_generic);
    cx.require(constraint, map.dims + map.symbols == operands.len(), op.attr_span(attribute), || {
        format!("the map takes {}, not {}", counted(map.dims + map.symbols, "operand"), operands.len())
    })?;
    results(map, operands)
}

pub(super) fn results(map: &AffineMap, operands: &[Value]) -> Option<Vec<Dim>> {
    let ints: Vec<_> = operands.iter().map(Value::int).collect();
    let (dims, symbols) = ints.split_at_checked(map.dims)?;
    Some(map.results.iter().map(|result| result.evaluate(dims, symbols)).collect())
}
