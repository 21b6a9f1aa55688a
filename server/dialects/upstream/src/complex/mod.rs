use reader::{Behaviour, DialectSpec};
use rules::{Cx, Op};

pub const DIALECT: DialectSpec =
    DialectSpec { name: "complex", tables: &[include_str!("table.json"), include_str!("table.llvm19.json")], install };

rules::constraints! {
    /// A constant has a real and an imaginary part, both floats of its element type.
    PARTS = "complex.constant/parts", Error;
    /// A bit cast goes between a complex number and an integer or a float of the same width.
    WIDTH = "complex.bitcast/width", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["constant"], constant);
    dialect.rule(&["bitcast"], bitcast);
}

fn constant(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (parts, at, ty) = (op.attr("value")?.as_array()?, op.attr_span("value"), &op.result()?.ty);
    cx.require(PARTS, parts.len() == 2, at, || format!("a complex number has 2 parts, not {}", parts.len()))?;
    let element = ty.complex_part()?;
    let other = parts.iter().filter_map(|part| part.ty()).find(|own| own.differs(element))?;
    cx.fail(PARTS, at, format!("the parts of {ty} are {element}, not {other}"))
}

fn bitcast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (from, result) = (&op.operands.first()?.ty, op.result()?);
    let to = Some(&result.ty).filter(|to| to.differs(from))?;
    let (old, new) = (from.bit_width()?, to.bit_width()?);
    cx.require(WIDTH, from.complex_part().is_some() != to.complex_part().is_some(), result.at(), || {
        format!("exactly one of {from} and {to} must be complex")
    })?;
    cx.require(WIDTH, old == new, result.at(), || format!("{from} has {old} bits, but {to} has {new}"))
}
