mod syntax;
mod types;

use reader::{Behaviour, DialectSpec};
use rules::{Cx, Op};

pub const DIALECT: DialectSpec =
    DialectSpec { name: "quant", tables: &[include_str!("table.json"), include_str!("table.llvm19.json")], install };

rules::constraints! {
    /// A cast keeps the shape, and goes between a quantized type and the type that it expresses or is stored in.
    CAST = "quant/cast", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    types::install(dialect);
    dialect.type_syntax(&["uniform"], syntax::uniform);
    dialect.rule(&["qcast", "dcast", "scast"], cast);
}

fn cast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, result) = (op.operands.first()?, op.result()?);
    cx.require(
        CAST,
        !input.ty.shape_clashes(&result.ty) || input.ty.is_tensor() == result.ty.is_tensor(),
        result.at(),
        || format!("{input} and the result must both be tensors, or both scalars"),
    )?;
    cx.require(CAST, input.ty.rank().is_some() || result.ty.rank().is_none(), result.at(), || {
        format!("{input} has no rank, so the result has none")
    })?;
    input.shape().map(|shape| cx.result_shape(CAST, 0, shape).exact());
    let (quantized, plain) = if input.element().quantized().is_some() { (input, result) } else { (result, input) };
    let (ty, parameters) = (plain.element(), quantized.element().quantized()?);
    if op.name == "quant.scast" {
        let (stored, own) = (parameters.storage.int_width()?, ty.int_width()?);
        return cx.require(CAST, stored == own, plain.at(), || {
            format!("{quantized} is stored in {stored} bits, not in {own}")
        });
    }
    cx.require(CAST, !parameters.expressed.differs(ty), plain.at(), || {
        format!("{quantized} expresses {}, not {ty}", parameters.expressed)
    })
}
