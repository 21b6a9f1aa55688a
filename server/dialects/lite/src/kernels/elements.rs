//! Element types.

use ir::Type;
use rules::{Constraint, Cx, Op, Value};

use super::codes::RESULT_ELEMENT;
use super::{Dialect, mnemonic};

/// The ops whose verifier compares the element type of the result with that of an operand, in both dialects.
#[rustfmt::skip]
const VERIFIED: &[&str] = &[
    "concatenation", "cumsum", "floor_mod", "gather", "hard_swish", "leaky_relu", "log_softmax", "logistic",
    "max_pool_2d", "mean", "pad", "padv2", "prelu", "range", "reduce_max", "reduce_prod", "relu", "relu6",
    "resize_bilinear", "resize_nearest_neighbor", "rsqrt", "select", "select_v2", "slice", "softmax", "strided_slice",
    "sum", "tanh", "tile", "transpose", "transpose_conv",
];
const VERIFIED_IN_CIRCLE: &[&str] = &["batch_matmul", "instance_norm"];
#[rustfmt::skip]
const VERIFIED_IN_TFL: &[&str] = &[
    "batch_to_space_nd", "bidirectional_sequence_lstm", "broadcast_args", "broadcast_to", "conv_3d",
    "conv_3d_transpose", "densify", "depth_to_space", "dilate", "dynamic_update_slice", "elu", "exp", "expand_dims",
    "fill", "floor_div", "gather_nd", "gelu", "log", "lstm", "matrix_diag", "matrix_set_diag", "pack", "reduce_min",
    "relu_0_to_1", "relu_n1_to_1", "reverse_sequence", "reverse_v2", "scatter_nd", "segment_sum", "space_to_batch_nd",
    "space_to_depth", "sparse_to_dense", "sqrt", "squared_difference", "svdf", "topk_v2",
    "unidirectional_sequence_lstm", "unidirectional_sequence_rnn", "unsorted_segment_max", "unsorted_segment_min",
    "unsorted_segment_prod", "unsorted_segment_sum",
];

fn is_verified(op: &Op<'_>, input: &Value, result: &Value) -> bool {
    let name = mnemonic(op);
    match Dialect::of(op) {
        Dialect::Circle => VERIFIED.contains(&name) || VERIFIED_IN_CIRCLE.contains(&name),
        // Its verifier takes all integers for one type.
        Dialect::Tfl if name == "reshape" => {
            result.ty.rank().is_some() && (input.element().is_float() || result.element().is_float())
        }
        Dialect::Tfl => VERIFIED.contains(&name) || VERIFIED_IN_TFL.contains(&name),
    }
}

/// Whether TensorFlow Lite takes two element types for one. Scales and zero points may change from op to op.
fn is_stored_alike(a: &Type, b: &Type) -> bool {
    let may_be_byte = |ty: &Type| ty.is_foreign() || ty.int_width() == Some(8);
    match (a.quantized(), b.quantized()) {
        (Some(a), Some(b)) => a.storage.int_width() == b.storage.int_width(),
        _ if a.is_foreign() || b.is_foreign() => {
            [a, b].into_iter().all(|ty| may_be_byte(ty) || ty.quantized().is_some())
        }
        _ => !a.is_float() && !b.is_float() && a.bit_width() == Some(4) && b.bit_width() == Some(4),
    }
}

/// Says that the results have the element type of `input`.
pub(crate) fn keep(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value) {
    (0..op.results.len()).for_each(|index| keep_in(op, cx, index, input));
}

/// As [`keep`], for the nth result.
pub(crate) fn keep_in(op: &Op<'_>, cx: &mut Cx<'_>, index: usize, input: &Value) {
    let (Some(result), element) = (op.results.get(index), input.element()) else { return };
    let is_error = element.differs(result.element()) && is_verified(op, input, result);
    // Kernels that accumulate may widen what they are given, or dequantize it.
    let may_widen =
        matches!(mnemonic(op), "batch_matmul" | "conv_2d" | "depthwise_conv_2d" | "fully_connected" | "mul")
            && element.bit_width().is_some_and(|width| width < 32)
            && !element.is_float();
    if Dialect::of(op) == Dialect::Circle || !may_widen && !is_stored_alike(element, result.element()) {
        cx.result_element(RESULT_ELEMENT.of(op).error_if(is_error), index, element);
    }
}

/// Demands one element type of all the values.
pub(crate) fn agree<'v>(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    values: impl IntoIterator<Item = &'v Value>,
) -> Option<()> {
    let mut values = values.into_iter();
    let Some(first) = values.next() else { return Some(()) };
    let is_compared =
        |value: &&Value| Dialect::of(op) == Dialect::Circle || !is_stored_alike(first.element(), value.element());
    cx.same_element(constraint, std::iter::once(first).chain(values.filter(is_compared)))
}
