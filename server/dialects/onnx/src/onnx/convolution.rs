use ir::{Dim, Shape, Type};
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value};

use super::attributes::positive;
use super::operands::{given, image_result, is_for_onnx_mlir, keeps_element, named, require_scalar};
use super::sliding::{Sliding, list};
use super::{ATTRIBUTE, CHANNELS, ELEMENT_TYPES, OPERAND_SHAPE, RESULT_ELEMENT, RESULT_SHAPE, UNSUPPORTED, WINDOW};
use crate::shared::operands::{ANY_RANK, either, rank_within, require_named_size, require_shape, require_size, sizes};
use crate::shared::window::{dilated, padded};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["Conv"], |op, cx| {
        keeps_element(op, cx, &op.operands);
        convolve(op, cx, op.operand("X")?, op.operand("W")?).map(drop)
    });
    dialect.rule(&["ConvInteger"], |op, cx| {
        cx.result_element(RESULT_ELEMENT, 0, &Type::int(32));
        convolve_quantized(op, cx)
    });
    dialect.rule(&["QLinearConv"], |op, cx| {
        keeps_element(op, cx, op.operand("y_zero_point"));
        convolve_quantized(op, cx)
    });
    dialect.rule(&["DeformConv"], deformable);
    dialect.rule(&["ConvTranspose"], transposed);
    dialect.rule(&["Im2Col"], image_to_columns);
    dialect.rule(&["Col2Im"], columns_to_image);
    dialect.rule(&["UpsampleAndPad"], upsample_and_pad);
}

const CHANNEL_AXIS: (usize, Option<&str>) = (1, Some("C"));

/// What a convolution and its transpose have in common.
struct Convolution {
    groups: Dim,
    spatial: Shape,
    sliding: Sliding,
    is_verified: bool,
}

impl Convolution {
    fn read(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value, weight: &Value) -> Option<Convolution> {
        let has_verifier = matches!(op.name, "onnx.Conv" | "onnx.ConvTranspose");
        let groups = Dim::from(positive(op, cx, ATTRIBUTE.error_if(has_verifier), "group")?).named("groups");
        let is_verified = has_verifier && weight.rank().is_some();
        let (shape_constraint, window) = (OPERAND_SHAPE.error_if(is_verified), WINDOW.error_if(is_verified));
        let ranked = if weight.rank().is_some() { weight } else { input };
        rank_within(cx, shape_constraint, ranked, 3..=ANY_RANK)?;
        let rank = ranked.rank()?;
        cx.require_rank(shape_constraint, input, rank)?;
        let mut kernel: Shape = (2..rank).map(|axis| weight.dim(axis)).collect();
        if op.written("kernel_shape").is_some() {
            // Where the two differ, the attribute counts.
            kernel = list(op, cx, window, "kernel_shape", rank - 2, 1)?.into_iter().map(Dim::from).collect();
            let mut sizes = kernel.iter().zip(2..);
            sizes.all(|(size, axis)| require_size(cx, window, weight, axis, &size.named("kernel_shape")).is_some());
        }
        cx.require(window, !kernel.iter().any(|size| size.is(0)), weight.at(), || {
            format!("the kernel {weight} is empty")
        })?;
        let sliding = Sliding::read(op, cx, window, &kernel)?;
        Some(Convolution { groups, spatial: (2..rank).map(|axis| input.dim(axis)).collect(), sliding, is_verified })
    }

    fn channels(&self) -> Constraint {
        CHANNELS.error_if(self.is_verified)
    }

    fn require_shared(&self, cx: &mut Cx<'_>, constraint: Constraint, value: &Value, axis: usize) -> Option<()> {
        let channels = value.dim(axis);
        cx.require(constraint, !channels.modulo(&self.groups).differs(0), value.at(), || {
            format!("the {channels} channels on axis {axis} of {value} do not divide into {} groups", self.groups)
        })
    }

    fn check_channels(&self, cx: &mut Cx<'_>, input: &Value, weight: &Value) -> Option<()> {
        self.require_shared(cx, self.channels(), weight, 0)?;
        let channels = weight.dim(1).named("weight's channels") * &self.groups;
        require_named_size(cx, self.channels(), input, CHANNEL_AXIS, &channels)?;
        self.require_shared(cx, self.channels(), input, 1)
    }

    /// Demands one bias for each output channel, and returns their number.
    fn biased(&self, op: &Op<'_>, cx: &mut Cx<'_>, channels: &Dim) -> Option<Dim> {
        let Some(bias) = given(op, "B") else { return Some(channels.clone()) };
        cx.require_rank(OPERAND_SHAPE.error_if(self.is_verified), bias, 1)?;
        require_size(cx, self.channels(), bias, 0, channels)
    }
}

fn convolve(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value, weight: &Value) -> Option<(Shape, Sliding)> {
    let conv = Convolution::read(op, cx, input, weight)?;
    // The result follows even where the channels are at fault.
    let filters = weight.dim(0).named("filters");
    let channels =
        conv.check_channels(cx, input, weight).and_then(|()| conv.biased(op, cx, &filters)).unwrap_or(filters);
    let mut shape = conv.sliding.output(op, cx, &conv.spatial)?;
    shape.insert_many(0, [input.dim(0).named("batch"), channels]);
    let is_rest_right = op.result().is_some_and(|result| (0..2).all(|axis| !result.dim(axis).differs(&shape[axis])));
    image_result(cx, &shape).or_fix(conv.sliding.padding_fix(op, &conv.spatial).filter(|_| is_rest_right));
    Some((shape, conv.sliding))
}

/// The input and the result have one scale and zero point; the weight may have one for each filter.
fn convolve_quantized(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, weight) = (op.operand("x")?, op.operand("w")?);
    convolve(op, cx, input, weight)?;
    for single in named(op, &["x_scale", "x_zero_point", "y_scale", "y_zero_point"]) {
        require_scalar(cx, OPERAND_SHAPE.warning(), Some(single))?;
    }
    for each in named(op, &["w_scale", "w_zero_point"]).filter(|value| value.element_count().differs(1)) {
        require_shape(cx, OPERAND_SHAPE.warning(), Some(each), &[weight.dim(0).named("filters")])?;
    }
    cx.same_element(ELEMENT_TYPES, named(op, &["x", "x_zero_point"]))?;
    cx.same_element(ELEMENT_TYPES, named(op, &["w", "w_zero_point"]))
}

fn deformable(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    keeps_element(op, cx, &op.operands);
    let (mut shape, sliding) = convolve(op, cx, op.operand("X")?, op.operand("W")?)?;
    let groups = Dim::from(positive(op, cx, ATTRIBUTE.warning(), "offset_group")?).named("offset groups");
    let taps = sliding.windows.iter().map(|window| window.kernel.named("kernel")).product::<Dim>() * groups;
    shape[1] = &taps * Dim::from(sliding.windows.len() as i64).named("spatial axes");
    require_shape(cx, OPERAND_SHAPE.warning(), given(op, "offset"), &shape)?;
    shape[1] = taps;
    require_shape(cx, OPERAND_SHAPE.warning(), given(op, "mask"), &shape)
}

fn transposed(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, weight) = (op.operand("X")?, op.operand("W")?);
    keeps_element(op, cx, &op.operands);
    let conv = Convolution::read(op, cx, input, weight)?;
    require_named_size(cx, conv.channels(), input, CHANNEL_AXIS, &weight.dim(0).named("weight's channels"))?;
    let channels = conv.biased(op, cx, &(weight.dim(1).named("filters") * &conv.groups))?;
    let mut shape = Shape::from_iter([input.dim(0).named("batch"), channels]);
    let rank = conv.spatial.len();
    if op.written("output_shape").is_some() {
        let is_dynamic = input.ty.sizes().is_some_and(|sizes| sizes.iter().skip(2).any(Option::is_none));
        cx.require(UNSUPPORTED, !(is_dynamic && conv.is_verified && is_for_onnx_mlir(op)), input.at(), || {
            format!("with `output_shape`, onnx-mlir needs the spatial sizes of {input} to be static")
        })?;
        let sizes = list(op, cx, WINDOW.error_if(conv.is_verified), "output_shape", rank, 1)?;
        shape.extend(sizes.into_iter().map(|size| Dim::from(size).named("output_shape")));
    } else {
        let extra = list(op, cx, WINDOW.warning(), "output_padding", rank, 0)?;
        for ((window, input), extra) in conv.sliding.windows.iter().zip(&conv.spatial).zip(extra) {
            let spread = window.spread(input);
            let full = if extra == 0 { spread } else { spread + Dim::from(extra).named("output_padding") };
            shape.push(match conv.sliding.pads_to_fit {
                true => {
                    let trimmed = full - (window.extent() - window.stride).max(0);
                    either(op, shape.len(), input.named("input") * Dim::from(window.stride).named("stride"), trimmed)
                }
                false => full - window.padding.0.named("before") - window.padding.1.named("after"),
            });
        }
    }
    conv.require_shared(cx, CHANNELS.warning(), weight, 0)?;
    image_result(cx, &shape);
    Some(())
}

fn image_to_columns(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("X")?;
    keeps_element(op, cx, [input]);
    let (sliding, spatial) = super::pooling::read_pool(op, cx, input, true)?;
    let rows = sliding
        .windows
        .iter()
        .fold(input.dim(1).named("channels"), |rows, window| rows * window.kernel.named("kernel"));
    let columns = sliding.output(op, cx, &spatial)?.iter().product();
    cx.result_shape(RESULT_SHAPE, 0, [input.dim(0).named("batch"), rows, columns]);
    Some(())
}

fn columns_to_image(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, image_shape, block_shape] = op.operands.as_slice() else { return None };
    let constraint = OPERAND_SHAPE.warning();
    keeps_element(op, cx, [input]);
    let [batch, rows, _] = sizes(cx, constraint, input)?;
    let (image, block) = (image_shape.ints()?, block_shape.ints()?);
    require_shape(cx, constraint, Some(block_shape), &[Dim::from(image.len() as i64).named("spatial axes")])?;
    let sliding = Sliding::read(op, cx, WINDOW.warning(), block.get(..image.len())?)?;
    let blocks = sliding.output(op, cx, &image)?.iter().map(|count| count.named("blocks")).product();
    require_size(cx, constraint, input, 2, &blocks)?;
    let area: Dim = block.iter().product();
    cx.require(constraint, !rows.modulo(&area).differs(0), input.at(), || {
        format!("axis 1 of {input} must be a multiple of {area}, the elements of a block, but is {rows}")
    })?;
    let mut shape = Shape::from_iter([batch.named("batch"), rows.named("rows").floor_div(area.named("block"))]);
    shape.extend(image.iter().map(|size| size.named("image_shape")));
    image_result(cx, &shape);
    Some(())
}

/// Spreads the last axes out by their strides, and pads them.
fn upsample_and_pad(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("X")?;
    keeps_element(op, cx, [input]);
    let mut shape = input.shape()?;
    let pads = op.ints("pads");
    let count =
        op.ints("strides").map(|strides| strides.len()).or(pads.as_ref().map(|pads| pads.len() / 2)).unwrap_or(0);
    rank_within(cx, OPERAND_SHAPE, input, count..=ANY_RANK)?;
    let strides = list(op, cx, WINDOW, "strides", count, 1)?;
    let pads = if pads.is_some() { list(op, cx, WINDOW, "pads", 2 * count, i64::MIN)? } else { vec![0; 2 * count] };
    let first = shape.len() - count;
    for (axis, size) in shape[first..].iter_mut().enumerate() {
        *size = padded(&dilated(size, strides[axis]), pads[axis], pads[count + axis]);
    }
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}
