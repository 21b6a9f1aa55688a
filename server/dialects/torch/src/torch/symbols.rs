//! The names and bounds that `torch.export` gives to dynamic sizes.

use ir::{Dim, Symbol, SymbolKind};
use reader::Behaviour;
use rules::{Cx, Op, counted};

use super::values::integer;
use super::{BINDING, SYMBOLS};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["symbolic_int"], symbolic_int);
    dialect.rule(&["bind_symbolic_shape"], bind);
}

fn symbolic_int(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (name, least, most) = (op.attr("symbol_name")?.as_str()?, op.int("min_val")?, op.int("max_val")?);
    cx.require(BINDING, least <= most, op.attr_span("min_val"), || {
        format!("no size is at least {least} and at most {most}")
    })?;
    let kind = match u32::try_from(least) {
        Ok(least) => SymbolKind::Bounded { least, most: most.try_into().ok() },
        Err(_) => SymbolKind::Scalar,
    };
    cx.result_ints(0, [Symbol { depth: 0, name: name.into(), kind }]);
    Some(())
}

fn bind(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (tensor, symbols) = (op.operand("operand")?, op.operands_of("shape_symbols"));
    let (map, at) = (op.attr("shape_expressions")?.as_map()?, op.attr_span("shape_expressions"));
    cx.require(SYMBOLS, map.symbols == symbols.len(), at, || {
        format!("the map has {}, but the op lists {}", counted(map.symbols, "symbol"), symbols.len())
    })?;
    for symbol in symbols {
        cx.require(SYMBOLS, symbol.producer().is_none_or(|own| own == "torch.symbolic_int"), symbol.span, || {
            format!("{symbol} must be the result of a torch.symbolic_int")
        })?;
    }
    let (shape, symbols) = (tensor.shape()?, symbols.iter().map(integer).collect::<Vec<_>>());
    cx.require(BINDING, map.results.len() == shape.len(), at, || {
        format!("the map gives {}, but {tensor} has rank {}", counted(map.results.len(), "size"), shape.len())
    })?;
    for (axis, (size, expression)) in shape.iter().zip(&map.results).enumerate() {
        let bound = expression.evaluate(&[], &symbols);
        let holds = cx.unify(size, &bound);
        cx.require(BINDING, holds, at, || {
            format!("axis {axis} of {tensor} is {size}, but this binds it to {bound}{}", bounds(&bound))
        })?;
    }
    Some(())
}

/// `, where s0 is 2 to 512`
fn bounds(size: &Dim) -> String {
    let each = size.symbols().into_iter().filter_map(|symbol| match symbol.kind {
        SymbolKind::Bounded { least, most: Some(most) } => Some(format!(", where {symbol} is {least} to {most}")),
        SymbolKind::Bounded { least: least @ 1.., .. } => Some(format!(", where {symbol} is {least} or more")),
        _ => None,
    });
    each.collect()
}
