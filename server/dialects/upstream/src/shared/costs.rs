//! Counts of multiply-accumulates. Padding counts as input, and a bias does not count.

use ir::{AffineMap, Attr, Dim};
use rules::{Op, Value};

/// The product of all sizes but one.
pub fn elements_beside(value: &Value, axis: usize) -> Option<Dim> {
    let shape = value.shape().filter(|shape| axis < shape.len())?;
    Some(shape.iter().enumerate().filter(|(other, _)| *other != axis).map(|(_, size)| size).product())
}

/// The size of an axis that is counted from the end, where 1 is the last.
pub fn size_from_end(value: &Value, place: usize) -> Option<Dim> {
    Some(value.dim(value.rank()?.checked_sub(place)?))
}

/// Each element of the result sums this many products.
pub fn product(op: &Op<'_>, terms: Dim) -> Option<Dim> {
    Some(op.result()?.element_count() * terms)
}

/// Each element of the result sums over one filter. The filters lie along `filter_axis` of the weight.
pub fn convolution(op: &Op<'_>, weight: &Value, filter_axis: usize) -> Option<Dim> {
    product(op, elements_beside(weight, filter_axis)?)
}

/// Each element of the input is spread by the weights of its channel, which lie along `channel_axis`.
pub fn transposed_convolution(input: &Value, weight: &Value, channel_axis: usize) -> Option<Dim> {
    Some(input.element_count() * elements_beside(weight, channel_axis)?)
}

/// The scores and the weighted sum. `queries` counts them over all batches and heads. A mask saves nothing.
pub fn attention(queries: &Dim, keys: &Dim, head_size: &Dim, value_size: &Dim) -> Dim {
    queries * keys * (head_size + value_size)
}

/// The steps of a nest of loops that index the operands through these maps.
pub fn loop_steps(operands: &[Value], maps: &[&AffineMap]) -> Option<Dim> {
    let mut sizes = vec![Dim::UNKNOWN; maps.first()?.dims];
    for (operand, map) in operands.iter().zip(maps) {
        for (axis, index) in map.results.iter().enumerate() {
            if let Some(size) = index.as_dim().and_then(|place| sizes.get_mut(place)) {
                *size = size.best(&operand.dim(axis));
            }
        }
    }
    Some(sizes.iter().product())
}

/// As [`loop_steps`], by the op's `indexing_maps`.
pub fn indexed_steps(op: &Op<'_>) -> Option<Dim> {
    let maps: Vec<_> = op.attr("indexing_maps")?.as_array()?.iter().map(Attr::as_map).collect::<Option<_>>()?;
    loop_steps(&op.operands, &maps)
}

/// One for each value of all the letters of an equation such as `ij,jk->ik`. One input alone is not multiplied.
pub fn einsum(op: &Op<'_>, equation: &str, inputs: &[Value]) -> Option<Dim> {
    if inputs.len() < 2 {
        return Some(0.into());
    }
    let (terms, output) = super::einsum::parse(equation, inputs.len()).ok()?;
    product(op, super::einsum::summed_sizes(&terms, &output, inputs)?.iter().product())
}

/// The rounds of a loop that goes on while a counter is below a limit.
///
/// `is_below` and `is_sum` tell the dialect's comparison and addition. The first region is the condition, which yields
/// the comparison first, and the second is the body. Both take all the operands.
pub fn counted_rounds(
    op: &Op<'_>,
    producers: &dyn rules::Producers,
    is_below: impl for<'o> Fn(&'o Op<'_>) -> Option<[&'o Value; 2]>,
    is_sum: impl Fn(&Op<'_>) -> bool,
) -> Option<Dim> {
    let (condition, body) = (op.region(0)?, op.region(1)?);
    let next = body.yielded()?;
    let place = |value: &Value, args: &[Value]| args.iter().position(|arg| value.is_use_of(arg));
    // A bound is the same in each round if the loop hands it on, or if nothing in the loop computes it.
    let fixed = |value: &Value, args: &[Value]| match place(value, args) {
        Some(at) => next.get(at)?.is_use_of(body.args.get(at)?).then(|| Some(op.operands.get(at)?.int()))?,
        None => {
            let depth = args.first()?.definition.as_ref()?.depth;
            Some(value.int()).filter(|bound| bound.symbols().iter().all(|symbol| symbol.depth < depth))
        }
    };
    let [counter, limit] = is_below(producers.of(condition.yielded()?.first()?)?)?;
    let at = place(counter, &condition.args)?;
    let [first, second] = producers.of(next.get(at)?).filter(|sum| is_sum(sum))?.operands.first_chunk()?;
    let own = body.args.get(at)?;
    let (_, step) = [(first, second), (second, first)].into_iter().find(|(term, _)| term.is_use_of(own))?;
    Some(super::flow::trips(&op.operands.get(at)?.int(), &fixed(limit, &condition.args)?, &fixed(step, &body.args)?))
}
