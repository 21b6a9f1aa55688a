//! Gradients. Each is like the tensor that it is the gradient of, and the op takes what its forward op does.

use ir::{Attr, Dim};

use super::call::{Call, Family, Outcome, Rule};
use super::pointwise::{broadcasts, promoting};
use super::windows::image;
use super::{convolution, losses, normalization, pooling};
use crate::shared::operands::named_shape;
use crate::torch::dtype::{self, ANY, FLOATS, INDICES, LONGS};

pub const FAMILIES: &[Family] = &[
    (
        "threshold_backward softplus_backward sigmoid_backward tanh_backward hardtanh_backward gelu_backward elu_backward \
         leaky_relu_backward mse_loss_backward",
        |c| promoting(c, ANY),
    ),
    ("native_dropout_backward", |c| {
        c.dtype(&c.inexact(&c.promoted(&c.all_tensors())));
        broadcasts(c)
    }),
    ("log_sigmoid_backward rrelu_with_noise_backward", |c| {
        // The third tensor is read on some devices, or in training, only.
        let tensors = c.tensors(&["grad_output", "self"]);
        c.dtype(&c.promoted(&tensors));
        let shape = c.broadcast(&tensors)?;
        c.shape(&shape)
    }),
    ("binary_cross_entropy_backward", |c| {
        gradients(c, &["self"]);
        c.same_dtype(&c.tensors(&["grad_output", "self", "target"])).map(drop)
    }),
    (
        "max_pool2d_with_indices_backward max_pool3d_with_indices_backward avg_pool2d_backward avg_pool3d_backward",
        |c| {
            gradients(c, &["self"]);
            c.tensor("indices").map_or(Some(()), |indices| c.require_dtype(indices, LONGS))?;
            forward(c, pooling::pool)
        },
    ),
    ("_adaptive_avg_pool2d_backward _adaptive_avg_pool3d_backward", |c| {
        gradients(c, &["self"]);
        c.same_dtype(&c.all_tensors())?;
        let spatial = c.spatial_rank()?;
        let (leading, _) = image(c, c.tensor("self")?, spatial)?;
        c.require_shape("grad_output", &[&leading[..], &vec![Dim::UNKNOWN; spatial]].concat())
    }),
    ("nll_loss_backward nll_loss2d_backward", |c| {
        gradients(c, &["self"]);
        forward(c, losses::batch_likelihood)
    }),
    ("log_sigmoid_forward", |c| {
        let input = c.like_input()?;
        c.require_dtype(input, FLOATS)?;
        // The buffer is empty on some devices.
        let is_empty = c.op.results.get(1)?.ty.sizes() == Some(&[Some(0)]);
        (!is_empty).then(|| c.result_like(1, input))
    }),
    ("_softmax_backward_data _log_softmax_backward_data", |c| {
        let (gradient, narrow) = (c.input()?, dtype::named("f16"));
        let was_widened =
            dtype::numbered(c.number("input_dtype")?) == narrow && *gradient.element() == dtype::named("f32");
        c.dtype(if was_widened { &narrow } else { gradient.element() });
        let shape = named_shape(gradient)?;
        c.shape(&shape)?;
        c.dim("dim", shape.len())?;
        c.require_shape("output", &shape)
    }),
    ("convolution_backward", |c| {
        let gradient = c.input()?;
        let shapes = [named_shape(c.tensor("input")?), named_shape(c.tensor("weight")?)];
        let shapes = shapes.into_iter().chain([Some([gradient.dim(1).named(gradient)].into_iter().collect())]);
        for (result, shape) in shapes.enumerate() {
            if is_wanted(c, result) {
                c.dtype_of(result, gradient.element());
                shape.into_iter().for_each(|shape| c.shape_of(result, &shape));
            }
        }
        forward(c, convolution::convolved)
    }),
    ("conv_tbc_backward", |c| {
        gradients(c, &["input", "weight", "bias"]);
        Some(())
    }),
    ("native_layer_norm_backward", |c| {
        gradients(c, &["input", "weight", "bias"]);
        forward(c, normalization::by_layer)
    }),
    ("native_batch_norm_backward", by_channel),
    ("native_group_norm_backward", |c| by_channel(c).and_then(|()| forward(c, normalization::by_stated_group))),
    ("embedding_dense_backward", |c| {
        let (gradient, rows) = (c.keeps_dtype()?, c.at_least("num_weights", 0)?);
        c.require_dtype(c.tensor("indices")?, INDICES)?;
        let width = c.shape_from(gradient, 1).and_then(|mut shape| shape.pop());
        c.shape(&[rows, width.unwrap_or_default()])
    }),
    ("upsample_nearest2d_backward", |c| {
        c.keeps_dtype()?;
        c.require_length("input_size", 4)?;
        c.require_length("output_size", 2)?;
        let shape = c.all_at_least("input_size", 0)?;
        c.shape(&shape)?;
        let output = c.all_at_least("output_size", 1)?;
        c.require_shape("grad_output", &[&shape[..2], &output].concat())
    }),
];

/// Makes the checks of the forward op, and demands that the first argument be like its result.
fn forward(c: &mut Call<'_, '_>, rule: Rule) -> Option<()> {
    c.outcome = Outcome::HasGradient(c.input()?);
    rule(c)
}

/// Whether `output_mask` asks for the nth gradient, if the op has a mask.
fn is_wanted(c: &Call<'_, '_>, result: usize) -> bool {
    let is_set = |mask: &rules::Value| mask.constant()?.as_array()?.get(result).and_then(Attr::as_bool);
    c.arg("output_mask").is_none_or(|mask| is_set(mask) == Some(true))
}

fn gradients(c: &mut Call<'_, '_>, of: &[&str]) {
    for (result, name) in of.iter().enumerate() {
        if let Some(tensor) = c.tensor(name).filter(|_| is_wanted(c, result)) {
            c.result_like(result, tensor);
        }
    }
}

/// The gradients of the input, and of a weight and a bias for each channel.
fn by_channel(c: &mut Call<'_, '_>) -> Option<()> {
    gradients(c, &["input"]);
    let input = c.tensor("input")?;
    for result in [1, 2] {
        if is_wanted(c, result) {
            c.statistic_dtype(result, c.tensor("weight").unwrap_or(input).element(), input);
            c.shape_of(result, &[c.int_or("C", input.dim(1))]);
        }
    }
    Some(())
}
