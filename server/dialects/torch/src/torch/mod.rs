//! The torch dialect.
//!
//! torch-mlir checks next to nothing of shapes, so what PyTorch would refuse is a warning. It is an error only where a
//! verifier of torch-mlir rejects it.

mod aten;
mod casts;
mod constants;
mod containers;
mod control_flow;
pub(crate) mod dtype;
pub mod onnx;
mod operator;
mod refit;
mod symbols;
mod syntax;
mod types;
pub(crate) mod values;

use reader::{Behaviour, DialectSpec};

pub const DIALECT: DialectSpec = DialectSpec { name: "torch", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// A result has the shape that PyTorch gives it.
    RESULT_SHAPE = "torch/result-shape", Warning;
    /// A result has the dtype that PyTorch gives it.
    RESULT_DTYPE = "torch/result-dtype", Warning;
    /// Shapes broadcast: aligned at the right, two sizes are equal or one of them is 1.
    BROADCAST = "torch/broadcast", Warning;
    /// A `dim` lies within the rank, where a negative one counts from the end, and is not listed twice.
    DIM = "torch/dim", Warning;
    /// A tensor has a rank that the op takes.
    RANK = "torch/rank", Warning;
    /// A tensor has the sizes that the op and its other operands call for.
    SIZE = "torch/size", Warning;
    /// A tensor has a dtype that the op takes, and that goes with those of the other operands.
    DTYPE = "torch/dtype", Warning;
    /// A number, a list or a string has a value that the op takes.
    ARGUMENT = "torch/argument", Warning;
    /// The axes that a product sums over have one size.
    INNER_SIZE = "torch/inner-size", Warning;
    /// A view, a reshape or a split keeps the number of elements.
    ELEMENT_COUNT = "torch/element-count", Warning;
    /// The channels of an input agree with the weights and with the number of groups.
    CHANNELS = "torch/channels", Warning;
    /// A window has a positive kernel size, stride and dilation for each spatial axis, and fits its padded input.
    WINDOW = "torch/window", Warning;
    /// An index or a range lies within its axis.
    INDEX = "torch/index", Warning;
    /// The sizes that `torch.bind_symbolic_shape` gives a tensor are those that it has, and lie within their bounds.
    BINDING = "torch/binding", Warning;
    /// A binding has one `torch.symbolic_int` for each symbol of its map.
    SYMBOLS = "torch.bind_symbolic_shape/symbols", Error;
    /// The sizes of a tensor type are not negative, and its dtype is one that PyTorch has.
    TYPE = "torch/type", Error;
    /// A cast or a literal gives a type that fits its operand or its value.
    CAST = "torch/cast", Error;
    /// The members of a list, a tuple or a dictionary are as many, and of the types, as its users expect.
    MEMBERS = "torch/members", Error;
    /// A region takes and yields the values that its op calls for.
    REGION = "torch/region", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.changes_fast(crate::RELEASE);
    for install_part in [
        types::install,
        syntax::install,
        constants::install,
        containers::install,
        casts::install,
        control_flow::install,
        symbols::install,
        operator::install,
        aten::install,
        refit::install,
    ] {
        install_part(dialect);
    }
}
