//! The casts between torch's types and the builtin ones.

use ir::{Container, Type};
use reader::{Behaviour, DialectSpec};
use rules::{Cx, Op};

use crate::torch::{dtype, values};

pub const DIALECT: DialectSpec = DialectSpec { name: "torch_c", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// A cast between a torch tensor and a builtin one keeps the sizes and the dtype, but for the sign of integers.
    TENSOR = "torch_c/tensor", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.changes_fast(crate::RELEASE);
    dialect.rule(&["to_builtin_tensor", "from_builtin_tensor"], tensor);
    dialect.rule(&["to_i64", "from_i64", "to_i1", "from_i1"], |op, cx| {
        cx.result_ints(
            0,
            Some(values::integer(op.operands.first()?)).filter(|int| !int.is_unknown()).map(|int| [int])?,
        );
        Some(())
    });
}

fn tensor(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, result) = (op.operands.first()?, op.result()?);
    let (from, to) = (input.ty.element(), result.ty.element());
    let is_resigned = from.int_width().is_some() && from.int_width() == to.int_width();
    let element = match result.ty.container()? {
        _ if is_resigned || from.is_unknown() || from.is_foreign() || to.is_foreign() => to.clone(),
        Container::Dialect => dtype::from_builtin(from),
        _ => from.int_width().map_or_else(|| from.clone(), Type::int),
    };
    let ty = result.ty.with_sizes(input.ty.shaped()?.sizes.clone()).with_element(element);
    cx.result_type(TENSOR, 0, &ty);
    cx.result_shape(TENSOR.warning(), 0, input.shape()?);
    Some(())
}
