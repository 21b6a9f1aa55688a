//! The rules of the ops that TensorFlow Lite and its descendant Circle have in common.
//!
//! Shapes follow the kernels of the runtime. Each dialect has codes of its own, and its verifier says which are errors.

pub(crate) mod codes;
pub(crate) mod constants;
pub(crate) mod convolution;
mod costs;
pub(crate) mod elements;
pub(crate) mod elementwise;
mod joining;
mod layout;
mod padding;
mod products;
pub(crate) mod reductions;
mod reshape;
pub(crate) mod resize;
mod slices;
pub(crate) mod syntax;

use ir::Dim;
use reader::Behaviour;
use rules::{Constraint, Cx, Fix, Op, Value, counted};

use crate::shared::operands::unknown_sizes;

pub(crate) const NHWC: &[&str] = &["N", "H", "W", "C"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Circle,
    Tfl,
}

impl Dialect {
    pub(crate) fn of(op: &Op<'_>) -> Dialect {
        if op.name.starts_with("tfl.") { Dialect::Tfl } else { Dialect::Circle }
    }

    /// The attributes that transpose the operands of `batch_matmul`.
    fn adjoint_flags(self) -> [&'static str; 2] {
        match self {
            Dialect::Circle => ["adjoint_lhs", "adjoint_rhs"],
            Dialect::Tfl => ["adj_x", "adj_y"],
        }
    }
}

pub(crate) fn install(behaviour: &mut Behaviour, dialect: Dialect) {
    behaviour.constraints(&codes::ALL.iter().map(|shared| shared.in_dialect(dialect)).collect::<Vec<_>>());
    for install_family in [
        constants::install,
        convolution::install,
        costs::install,
        elementwise::install,
        joining::install,
        layout::install,
        padding::install,
        products::install,
        reductions::install,
        reshape::install,
        resize::install,
        slices::install,
        syntax::install,
    ] {
        install_family(behaviour);
    }
}

/// The name of an op without its dialect.
pub(crate) fn mnemonic<'a>(op: &Op<'a>) -> &'a str {
    op.name.split_once('.').map_or(op.name, |(_, own)| own)
}

/// Many verifiers wait until these values have static shapes.
pub(crate) fn once_static<'v>(constraint: Constraint, values: impl IntoIterator<Item = &'v Value>) -> Constraint {
    constraint.error_if(values.into_iter().all(|value| value.ty.has_static_shape()))
}

/// The contents of an operand that has one entry for each axis of `input`.
pub(crate) fn per_axis(cx: &mut Cx<'_>, constraint: Constraint, list: &Value, input: &Value) -> Option<Vec<Dim>> {
    let Some(rank) = input.rank() else { return list.ints() };
    let count = list.element_count();
    let fits = cx.unify(&count, &(rank as i64).into());
    cx.require(constraint, fits, list.at(), || {
        format!("{input} has rank {rank}, so {list} must have {}, not {count}", counted(rank, "entry"))
    })?;
    Some(list.ints().filter(|ints| ints.len() == rank).unwrap_or_else(|| unknown_sizes(rank).into_vec()))
}

/// The fix that gives a constant operand other values. They are computed only where a fix is wanted.
pub(crate) fn change(
    op: &Op<'_>,
    operand: &Value,
    what: &str,
    values: impl FnOnce() -> Option<Vec<i64>>,
) -> Option<Fix> {
    let values = ir::is_explaining().then(values)?.filter(|values| operand.const_ints().as_ref() != Some(values))?;
    Fix::constant(format!("Change {what} to {values:?}"), op, operand, values)
}
