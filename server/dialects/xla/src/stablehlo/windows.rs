//! The attributes of a window that slides over several axes.

use ir::{Dim, Shape, Size};
use itertools::izip;
use reader::Behaviour;
use rules::{Cx, Fix, Op, Safety};

use super::codes::{Family, numbered};
use super::lists::List;
use crate::shared::window::{Window, dilated};

numbered! {
    /// The strides have an entry for each axis that the window slides over.
    STRIDE_COUNT = ["convolution/c2", "dynamic_conv/c2", "reduce_window/c6", "select_and_scatter/c6"], Error;
    /// Strides are positive.
    STRIDES = ["convolution/c3", "dynamic_conv/c3", "reduce_window/c7", "select_and_scatter/c7"], Error;
    /// The padding has a pair of amounts for each axis that the window slides over.
    PADDING = ["convolution/c4", "dynamic_conv/c4", "reduce_window/c12", "select_and_scatter/c8"], Error;
    /// The dilation of the input has an entry for each axis that the window slides over.
    INPUT_DILATION_COUNT = ["convolution/c5", "dynamic_conv/c5", "reduce_window/c8"], Error;
    /// The dilation of the input is positive.
    INPUT_DILATIONS = ["convolution/c6", "dynamic_conv/c6", "reduce_window/c9"], Error;
    /// The dilation of the window has an entry for each axis that it slides over.
    DILATION_COUNT = ["convolution/c7", "dynamic_conv/c7", "reduce_window/c10"], Error;
    /// The dilation of the window is positive.
    DILATIONS = ["convolution/c8", "dynamic_conv/c8", "reduce_window/c11"], Error;
    /// The reversal has an entry for each spatial axis.
    REVERSAL_COUNT = ["convolution/c9", "dynamic_conv/c9"], Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
}

/// The window on each axis, with the dilation of the input there.
pub struct Windows(Vec<(Window, i64)>);

impl Windows {
    /// A list that is empty or left out stands for its default.
    pub fn of(op: &Op<'_>, cx: &mut Cx<'_>, kernel: &[Dim]) -> Option<Windows> {
        let padding_operand = op.operand("padding");
        let padding = padding(op, cx, kernel.len())?;
        // Of a `dynamic_conv`, the verifier reads the window only where the padding is constant.
        let is_verified = padding_operand.is_none_or(|padding| padding.constant().is_some());
        let mut entries = |names: &[&'static str], count: &Family, positive: Option<&Family>| {
            let name = names.iter().find(|name| op.def().is_some_and(|def| def.attribute(name).is_some()));
            let list = name.map_or(Some(None), |name| List::of(op, name).map(Some))?;
            let Some(list) = list.filter(|list| list.count() > 0) else { return Some(vec![1; kernel.len()]) };
            list.require_count(cx, count.of(op).error_if(is_verified), kernel.len(), "the window has rank")?;
            positive
                .map_or(Some(()), |positive| list.require_at_least(cx, positive.of(op).error_if(is_verified), 1))?;
            Some(list.values)
        };
        let strides = entries(&["window_strides"], &STRIDE_COUNT, Some(&STRIDES))?;
        let spacings = entries(&["lhs_dilation", "base_dilations"], &INPUT_DILATION_COUNT, Some(&INPUT_DILATIONS))?;
        let dilations = entries(&["rhs_dilation", "window_dilations"], &DILATION_COUNT, Some(&DILATIONS))?;
        entries(&["window_reversal"], &REVERSAL_COUNT, None)?;
        let window = |axis: usize| {
            let padding = (padding[2 * axis].clone(), padding[2 * axis + 1].clone());
            (
                Window { kernel: kernel[axis].clone(), stride: strides[axis], dilation: dilations[axis], padding },
                spacings[axis],
            )
        };
        Some(Windows((0..kernel.len()).map(window).collect()))
    }

    /// The number of positions on each axis.
    pub fn over(&self, input: &[Dim]) -> Shape {
        self.0.iter().zip(input).map(|((window, spacing), size)| positions(window, *spacing, size)).collect()
    }

    /// The fix that pads the end of each axis so that the window has the `wanted` number of positions.
    pub fn padding_fix(&self, op: &Op<'_>, input: &[Dim], wanted: &[Size]) -> Option<Fix> {
        let written = op.written("padding").filter(|_| ir::is_explaining() && wanted.len() == input.len())?;
        let amounts = |((window, spacing), size, wanted): (&(Window, i64), &Dim, &Size)| {
            let (before, after) = (window.padding.0.value()?, window.padding.1.value()?);
            let found = positions(window, *spacing, size);
            let Some(wanted) = wanted.filter(|wanted| found.differs(*wanted)) else { return Some([before, after]) };
            let travel = window.travel(&dilated(size, *spacing));
            // Of the travels that give this number, the nearest to the present one.
            let least = Dim::from(wanted - 1) * window.stride;
            let nearest = if found.is_below(wanted) { least } else { least + (window.stride - 1) };
            (nearest - travel + after)
                .value()
                .filter(|new| wanted > 0 && !size.is(0) && *new >= after.min(0))
                .map(|new| [before, new])
        };
        let pairs: Vec<_> = izip!(&self.0, input, wanted).map(amounts).collect::<Option<_>>()?;
        pairs.iter().zip(&self.0).any(|([_, after], (window, _))| !window.padding.1.is(*after)).then_some(())?;
        let text = match written.name_span.is_empty() {
            true => format!("{pairs:?}"),
            false => format!("dense<{pairs:?}> : tensor<{}x2xi64>", pairs.len()),
        };
        Some(Fix::edit(Safety::Suggestion, format!("Change the padding to {pairs:?}"), vec![(written.span, text)]))
    }
}

/// An empty input stays empty when dilated, and a window that does not fit has no positions. No formula says that,
/// so a symbolic size is given only where neither can happen.
fn positions(window: &Window, spacing: i64, size: &Dim) -> Dim {
    let spread = match spacing {
        _ if spacing == 1 || size.is(0) => size.clone(),
        _ if size.at_least(1) => dilated(size, spacing),
        _ => Dim::UNKNOWN,
    };
    window.output(&spread).max(0)
}

/// Two amounts for each axis.
fn padding(op: &Op<'_>, cx: &mut Cx<'_>, rank: usize) -> Option<Vec<Dim>> {
    let (operand, attr) = (op.operand("padding"), op.attr("padding"));
    let ty = operand.map(|operand| &operand.ty).or(attr.and_then(ir::Attr::ty));
    let sizes = ty.map_or(Some(&[Some(0), Some(2)][..]), ir::Type::sizes)?;
    if operand.is_none() && sizes == [Some(0), Some(2)] {
        return Some(vec![Dim::from(0); 2 * rank]);
    }
    let at = operand.map_or(op.attr_span("padding"), rules::Value::at);
    cx.require(PADDING.of(op), sizes == [Some(rank as i64), Some(2)], at, || {
        let shape = itertools::join(sizes.iter().map(|size| Dim::from(*size)), "x");
        format!("the window has rank {rank}, so the padding must have the shape {rank}x2, not {shape}")
    })?;
    let amounts = match operand {
        Some(operand) => operand.ints(),
        None => attr?.ints().map(|ints| ints.into_iter().map(Dim::from).collect()),
    };
    Some(amounts.filter(|amounts| amounts.len() == 2 * rank).unwrap_or_else(|| vec![Dim::UNKNOWN; 2 * rank]))
}
