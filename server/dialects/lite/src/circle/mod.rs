//! Circle, the dialect through which ONE's `circle-mlir` converts ONNX models.
//!
//! What its MLIR verifier rejects is an error. What only its shape inference, its check for runtime support or its
//! declared element types rule out is a warning. The table is written by hand, and holds only what the verifier demands.

mod own_ops;
mod support;

use reader::{Behaviour, DialectSpec};

use crate::kernels::{self, Dialect};

pub const DIALECT: DialectSpec = DialectSpec { name: "Circle", tables: &[include_str!("table.json")], install };

fn install(dialect: &mut Behaviour) {
    dialect.cast(|value, ty| ty.is_tensor().then(|| format!("\"Circle.cast\"({value}) : ({}) -> {ty}", value.ty)));
    kernels::install(dialect, Dialect::Circle);
    own_ops::install(dialect);
    support::install(dialect);
}
