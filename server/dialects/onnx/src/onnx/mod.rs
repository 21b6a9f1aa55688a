//! ONNX, as onnx-mlir prints it.
//!
//! What onnx-mlir's verifiers reject is an error. What only contradicts the ONNX specification is a warning, and so is
//! a wrong result type, which onnx-mlir silently infers anew.

mod attention;
mod attributes;
mod constants;
mod control_flow;
mod convolution;
mod costs;
mod einsum;
mod elementwise;
pub mod function;
mod generators;
mod indexing;
mod joining;
mod matmul;
mod ml;
mod normalization;
mod operands;
mod padding;
mod pooling;
mod quantization;
mod rearranging;
mod recurrent;
mod reduction;
mod reshape;
mod sampling;
mod sequences;
mod signal;
mod sizes;
mod slice;
mod sliding;
mod training;
pub mod versions;

pub use attributes::{data_type, string_type};
use reader::{Behaviour, DialectSpec};

pub const DIALECT: DialectSpec = DialectSpec { name: "onnx", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// A result has the shape that follows from the op's operands and attributes.
    RESULT_SHAPE = "onnx/result-shape", Warning;
    /// A result has the element type that follows from the op's operands and attributes.
    RESULT_ELEMENT = "onnx/result-element", Warning;
    /// Operands that share a type variable in the ONNX specification have one element type.
    ELEMENT_TYPES = "onnx/element-types", Warning;
    /// An axis lies within the rank, where a negative one counts from the end, and is not listed twice.
    AXIS = "onnx/axis", Error;
    /// An operand has the rank and the sizes that the op and its other operands call for.
    OPERAND_SHAPE = "onnx/operand-shape", Error;
    /// A constant operand holds values that the op admits.
    OPERAND_VALUE = "onnx/operand-value", Error;
    /// Optional operands and results are given in a combination that the op admits.
    OPTIONAL = "onnx/optional", Error;
    /// An attribute has a value that the op admits.
    ATTRIBUTE = "onnx/attribute", Error;
    /// Shapes broadcast: aligned at the right, two sizes are equal or one of them is 1.
    BROADCAST = "onnx/broadcast", Error;
    /// A window has a positive kernel size, stride and dilation and two pads for each spatial axis, and fits its input.
    WINDOW = "onnx/window", Error;
    /// The channels of a convolution's input, weight and bias agree with each other and with its groups.
    CHANNELS = "onnx/channels", Error;
    /// The axes that a matrix product sums over have one size.
    INNER_SIZE = "onnx/inner-size", Warning;
    /// A constant index lies within its axis.
    INDEX = "onnx/index", Error;
    /// A region takes and yields the values that its op calls for.
    REGION = "onnx/region", Error;
    /// An op stays within the part of ONNX that onnx-mlir implements.
    UNSUPPORTED = "onnx/unsupported", Error;
    /// The new shape of a reshape holds as many elements as its input.
    RESHAPE_TARGET = "onnx.Reshape/target", Warning;
    /// The parts of a split add up to the axis.
    SPLIT_SIZES = "onnx.Split/sizes", Warning;
    /// The equation of an Einsum is well formed, and fits the ranks and sizes of its inputs.
    EQUATION = "onnx.Einsum/equation", Error;
    /// A function returns values of the types that its signature says, or of more specific ones.
    RETURN = "onnx.Return/signature", Error;
    /// Sizes that have one name in `onnx.dim_params` are equal, in the results as in the arguments.
    SIZE_NAME = "onnx/size-name", Warning;
    /// An entry point names a function of its module.
    ENTRY_POINT = "onnx.EntryPoint/function", Warning;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.cast(|value, ty| {
        ty.is_tensor().then(|| format!("\"onnx.Cast\"({value}) {{to = {}}} : ({}) -> {ty}", ty.element(), value.ty))
    });
    // Older releases end the regions of If and Loop with it too.
    dialect.amend(&["Return"], |def| def.parents.clear());
    dialect.rule(&["EntryPoint"], function::entry_point);
    for install_family in [
        attention::install,
        constants::install,
        control_flow::install,
        convolution::install,
        costs::install,
        einsum::install,
        elementwise::install,
        generators::install,
        indexing::install,
        joining::install,
        matmul::install,
        ml::install,
        normalization::install,
        padding::install,
        pooling::install,
        quantization::install,
        rearranging::install,
        recurrent::install,
        reduction::install,
        reshape::install,
        sampling::install,
        sequences::install,
        signal::install,
        sizes::install,
        slice::install,
        training::install,
    ] {
        install_family(dialect);
    }
    dialect.snippet(&["Constant"], " dense<‹values›> : ‹type›");
}
