//! Circle, the dialect through which ONE's `circle-mlir` converts ONNX models.
//!
//! What its MLIR verifier rejects is an error. What only its shape inference, its check for runtime support or its
//! declared element types rule out is a warning. The table is written by hand, and holds only what the verifier demands.

mod constants;
mod convolution;
mod costs;
mod elements;
mod elementwise;
mod joining;
mod layout;
mod padding;
mod products;
mod reductions;
mod reshape;
mod resize;
mod slices;
mod syntax;

use ir::Dim;
use reader::{Behaviour, DialectSpec};
use rules::{Constraint, Cx, Fix, Op, Value, counted};

use crate::shared::operands::unknown_sizes;

pub const DIALECT: DialectSpec = DialectSpec { name: "Circle", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// A result has the shape that follows from the op's operands and attributes.
    RESULT_SHAPE = "Circle/result-shape", Error;
    /// An operand has the rank and the sizes that the op and its other operands call for.
    OPERAND_SHAPE = "Circle/operand-shape", Error;
    /// A constant operand holds values that the op admits.
    OPERAND_VALUE = "Circle/operand-value", Error;
    /// An axis lies within the rank. Except in a permutation, a negative one counts from the end.
    AXIS = "Circle/axis", Error;
    /// Shapes broadcast: aligned at the right, two sizes are equal or one of them is 1.
    BROADCAST = "Circle/broadcast", Error;
    /// An op stays within the ranks and modes that the converter and the runtime support.
    UNSUPPORTED = "Circle/unsupported", Warning;
}

const NHWC: &[&str] = &["N", "H", "W", "C"];

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.cast(|value, ty| ty.is_tensor().then(|| format!("\"Circle.cast\"({value}) : ({}) -> {ty}", value.ty)));
    for install_family in [
        constants::install,
        convolution::install,
        costs::install,
        elements::install,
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
        install_family(dialect);
    }
}

/// Many verifiers wait until these values have static shapes.
fn once_static<'v>(constraint: Constraint, values: impl IntoIterator<Item = &'v Value>) -> Constraint {
    constraint.error_if(values.into_iter().all(|value| value.ty.has_static_shape()))
}

/// The contents of an operand that has one entry for each axis of `input`.
fn per_axis(cx: &mut Cx<'_>, constraint: Constraint, list: &Value, input: &Value) -> Option<Vec<Dim>> {
    let Some(rank) = input.rank() else { return list.ints() };
    let count = list.element_count();
    let fits = cx.unify(&count, &(rank as i64).into());
    cx.require(constraint, fits, list.at(), || {
        format!("{input} has rank {rank}, so {list} must have {}, not {count}", counted(rank, "entry"))
    })?;
    Some(list.ints().filter(|ints| ints.len() == rank).unwrap_or_else(|| unknown_sizes(rank).into_vec()))
}

/// The fix that gives a constant operand other values. They are computed only where a fix is wanted.
fn change(op: &Op<'_>, operand: &Value, what: &str, values: impl FnOnce() -> Option<Vec<i64>>) -> Option<Fix> {
    let values = ir::is_explaining().then(values)?.filter(|values| operand.const_ints().as_ref() != Some(values))?;
    Fix::constant(format!("Change {what} to {values:?}"), op, operand, values)
}
