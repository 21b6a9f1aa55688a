//! Gradients. Each is like the tensor that it is the gradient of.

use ir::{Attr, Dim};

use super::call::{Call, Family};
use super::pointwise::{broadcasts, promoting};
use crate::shared::operands::named_shape;
use crate::torch::dtype::{self, ANY, FLOATS};

pub const FAMILIES: &[Family] = &[
    (
        "threshold_backward softplus_backward sigmoid_backward tanh_backward hardtanh_backward gelu_backward elu_backward \
         leaky_relu_backward rrelu_with_noise_backward",
        |c| promoting(c, ANY),
    ),
    ("native_dropout_backward", |c| c.keeps_dtype().and_then(|_| broadcasts(c))),
    (
        "max_pool2d_with_indices_backward max_pool3d_with_indices_backward avg_pool2d_backward avg_pool3d_backward \
         _adaptive_avg_pool2d_backward _adaptive_avg_pool3d_backward nll_loss_backward nll_loss2d_backward \
         mse_loss_backward binary_cross_entropy_backward log_sigmoid_backward",
        |c| gradients(c, &["self"]),
    ),
    ("log_sigmoid_forward", |c| {
        let input = c.like_input()?;
        c.require_dtype(input, FLOATS)?;
        // The buffer is empty on some devices.
        let is_empty = c.op.results.get(1)?.ty.sizes() == Some(&[Some(0)]);
        (!is_empty).then(|| c.result_like(1, input))
    }),
    ("_softmax_backward_data _log_softmax_backward_data", |c| {
        c.dtype(&c.number("input_dtype").map(dtype::numbered).unwrap_or_default());
        let shape = named_shape(c.input()?)?;
        c.shape(&shape)?;
        c.dim("dim", shape.len()).map(drop)
    }),
    ("convolution_backward", |c| {
        gradients(c, &["input", "weight"])?;
        let output = c.input().filter(|_| is_wanted(c, 2))?;
        c.dtype_of(2, output.element());
        c.shape_of(2, &[output.dim(1).named(output)]);
        Some(())
    }),
    ("conv_tbc_backward", |c| gradients(c, &["input", "weight", "bias"])),
    ("native_layer_norm_backward", |c| gradients(c, &["input", "weight", "bias"])),
    ("native_batch_norm_backward native_group_norm_backward", |c| {
        gradients(c, &["input"])?;
        let input = c.tensor("input")?;
        for result in [1, 2].into_iter().filter(|result| is_wanted(c, *result)).collect::<Vec<_>>() {
            c.statistic_dtype(result, c.tensor("weight").unwrap_or(input).element(), input);
            c.shape_of(result, &[c.int_or("C", input.dim(1))]);
        }
        Some(())
    }),
    ("embedding_dense_backward", |c| {
        let (output, rows) = (c.keeps_dtype()?, c.at_least("num_weights", 0)?);
        let width = c.shape_from(output, 1).and_then(|mut shape| shape.pop());
        c.shape(&[rows, width.unwrap_or(Dim::UNKNOWN)])
    }),
    ("upsample_nearest2d_backward", |c| {
        c.keeps_dtype()?;
        c.require_length("input_size", 4)?;
        c.shape(&c.list("input_size")?)
    }),
];

/// Whether `output_mask` asks for the nth gradient, if the op has a mask.
fn is_wanted(c: &Call<'_, '_>, result: usize) -> bool {
    let is_set = |mask: &rules::Value| mask.constant()?.as_array()?.get(result).and_then(Attr::as_bool);
    c.arg("output_mask").is_none_or(|mask| is_set(mask) == Some(true))
}

fn gradients(c: &mut Call<'_, '_>, of: &[&str]) -> Option<()> {
    for (result, name) in of.iter().enumerate() {
        if let Some(tensor) = c.tensor(name).filter(|_| is_wanted(c, result)) {
            c.result_like(result, tensor);
        }
    }
    Some(())
}
