//! `tfl`, the dialect of TensorFlow Lite, which is now called LiteRT.
//!
//! What its verifier rejects is an error. What only a kernel of the runtime rules out is a warning.

mod blocks;
mod control_flow;
mod convolution;
mod creation;
mod definitions;
mod elementwise;
mod indexing;
mod quantization;
mod recurrent;
mod searching;
mod stacking;

use reader::{Behaviour, DialectSpec};
use rules::Constraint;

use crate::kernels::{self, Dialect, codes};

pub const DIALECT: DialectSpec = DialectSpec { name: "tfl", tables: &[include_str!("table.json")], install };

// The verifier looks at few shapes, so these are warnings unless a rule says otherwise.
const AXIS: Constraint = codes::AXIS.tfl.warning();
const OPERAND_SHAPE: Constraint = codes::OPERAND_SHAPE.tfl.warning();
const OPERAND_VALUE: Constraint = codes::OPERAND_VALUE.tfl.warning();
const RESULT_SHAPE: Constraint = codes::RESULT_SHAPE.tfl.warning();

fn install(dialect: &mut Behaviour) {
    dialect.changes_fast("LiteRT's converter 0.5");
    dialect.cast(|value, ty| {
        let is_plain = ty.is_tensor() && ty.element().quantized().is_none() && value.element().quantized().is_none();
        is_plain.then(|| format!("\"tfl.cast\"({value}) : ({}) -> {ty}", value.ty))
    });
    kernels::install(dialect, Dialect::Tfl);
    for install_family in [
        blocks::install,
        control_flow::install,
        convolution::install,
        creation::install,
        definitions::install,
        elementwise::install,
        indexing::install,
        quantization::install,
        recurrent::install,
        searching::install,
        stacking::install,
    ] {
        install_family(dialect);
    }
}
