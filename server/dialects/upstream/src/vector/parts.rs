//! Ops that take vectors apart and put them together.

use ir::{Dim, Type};
use itertools::izip;
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use super::{Axis, axes_of, vector_of, vector_or_scalar};
use crate::shared::index_list::IndexList;
use crate::shared::indices::require_one_per_axis;

rules::constraints! {
    /// A position, a slice or a shuffle names only elements that the vector has.
    POSITION = "vector/position", Error;
    /// A part of a vector has its element type, and the axes that the position or the slice leaves.
    PART = "vector/part", Error;
}

/// The position that gives an undefined value.
const POISON: i64 = -1;

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["extract"], extract);
    dialect.rule(&["insert"], insert);
    dialect.rule(&["extract_strided_slice"], extract_slice);
    dialect.rule(&["insert_strided_slice"], insert_slice);
    dialect.rule(&["shuffle"], shuffle);
    dialect.rule(&["from_elements"], |op, cx| elements(op, cx, op.result()?, &op.operands));
    dialect.rule(&["to_elements"], to_elements);
    dialect.rule(&["create_mask"], create_mask);
    dialect.rule(&["scalable.extract"], |op, cx| require_aligned(op, cx, op.result()?));
    dialect.rule(&["scalable.insert"], |op, cx| require_aligned(op, cx, op.operands.first()?));
}

/// The type at the op's position in `whole`. Where `part` is a vector of one element, that may stand for a scalar.
fn part_type(op: &Op<'_>, cx: &mut Cx<'_>, whole: &Value, part: &Value) -> Option<Type> {
    // The verifier of `insert` does not count the operands of the position.
    let counted_operands = POSITION.error_if(op.name == "vector.extract");
    let (position, axes) =
        (IndexList::of(op, cx, counted_operands, "dynamic_position", "static_position")?, axes_of(&whole.ty)?);
    let count = position.entries.len();
    cx.require(POSITION, count <= axes.len(), position.span, || {
        format!("the position has {}, but {whole} has rank {}", counted(count, "entry"), axes.len())
    })?;
    for (number, (index, axis)) in position.literals().into_iter().zip(&axes).enumerate() {
        cx.require(POSITION, index.is_none_or(|index| (POISON..axis.size).contains(&index)), position.span, || {
            format!("the position on axis {number} is {}, but that axis has {axis} elements", Dim::from(index))
        })?;
    }
    let is_single = count == axes.len() && part.ty.element_count() == Some(1) && part.ty.rank() <= Some(1);
    Some(if is_single {
        part.ty.with_element(whole.element().clone())
    } else {
        vector_or_scalar(&axes[count..], whole.element())
    })
}

fn extract(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let result = op.result()?;
    let ty = part_type(op, cx, op.operands.first()?, result)?;
    // A scalar may stand for a vector of one element too.
    let is_scalar = ty.sizes() == Some(&[Some(1)]) && result.ty.shaped().is_none();
    cx.result_type(PART, 0, if is_scalar { ty.element() } else { &ty });
    Some(())
}

fn insert(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (part, whole) = (op.operands.first()?, op.operand("dest")?);
    let ty = part_type(op, cx, whole, part)?;
    let is_verified = part.ty.rank() != ty.rank() || part.element().differs(ty.element());
    cx.require_type(PART.error_if(is_verified), part, &ty, "the position holds")
}

fn require_within(op: &Op<'_>, cx: &mut Cx<'_>, number: usize, [offset, size]: [i64; 2], axis: Axis) -> Option<()> {
    let fits = offset >= 0 && size >= 1 && offset.checked_add(size).is_some_and(|end| end <= axis.size);
    cx.require(POSITION, fits, op.attr_span("offsets"), || {
        format!("the slice takes {size} elements of axis {number} from {offset} on, but the axis has {axis}")
    })
}

fn require_unit_strides(op: &Op<'_>, cx: &mut Cx<'_>, count: usize) -> Option<()> {
    cx.require(POSITION, op.ints("strides")? == vec![1; count], op.attr_span("strides"), || {
        format!("`strides` must have {}, each of them 1", counted(count, "entry"))
    })
}

fn extract_slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, offsets, sizes) = (op.operands.first()?, op.ints("offsets")?, op.ints("sizes")?);
    let mut axes = axes_of(&source.ty)?;
    cx.require(POSITION, offsets.len() == sizes.len() && sizes.len() <= axes.len(), op.attr_span("sizes"), || {
        format!("`offsets` and `sizes` must have as many entries, and at most {}", axes.len())
    })?;
    require_unit_strides(op, cx, sizes.len())?;
    for (number, (offset, size, axis)) in izip!(offsets, sizes, &mut axes).enumerate() {
        require_within(op, cx, number, [offset, size], *axis)?;
        cx.require(POSITION, !axis.is_scalable || size == axis.size, op.attr_span("sizes"), || {
            format!("a scalable axis is taken whole, but this takes {size} of {axis}")
        })?;
        axis.size = size;
    }
    cx.result_type(PART, 0, &vector_of(&axes, source.element()));
    Some(())
}

fn insert_slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (part, whole, offsets) = (op.operands.first()?, op.operand("dest")?, op.ints("offsets")?);
    let (own, axes) = (axes_of(&part.ty)?, axes_of(&whole.ty)?);
    cx.same_element(PART, [whole, part])?;
    cx.require(PART, own.len() <= axes.len(), part.at(), || format!("{part} has more axes than {whole}"))?;
    cx.require(POSITION, offsets.len() == axes.len(), op.attr_span("offsets"), || {
        format!("{whole} takes {}, not {}", counted(axes.len(), "offset"), offsets.len())
    })?;
    require_unit_strides(op, cx, own.len())?;
    let is_partial = |(own, axis): &(&Axis, &Axis)| (own.is_scalable || axis.is_scalable) && own != axis;
    if let Some((own, axis)) = own.iter().rev().zip(axes.iter().rev()).find(is_partial) {
        return cx.fail(PART, part.at(), format!("a scalable axis is filled whole, but this puts {own} into {axis}"));
    }
    let sizes = std::iter::repeat_n(1, axes.len() - own.len()).chain(own.iter().map(|axis| axis.size));
    let mut each = izip!(offsets, sizes, axes).enumerate();
    each.try_for_each(|(number, (offset, size, axis))| require_within(op, cx, number, [offset, size], axis))
}

fn shuffle(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ([first, second], mask) = (op.operands.as_slice(), op.ints("mask")?) else { return None };
    let (left, right) = (axes_of(&first.ty)?, axes_of(&second.ty)?);
    cx.same_element(PART, [first, second])?;
    let inner = left.get(1..).unwrap_or_default();
    cx.require(PART, left.len() == right.len() && right.ends_with(inner), second.at(), || {
        format!("{first} and {second} may differ only on their first axis")
    })?;
    let length = |axes: &[Axis]| axes.first().map_or(1, |axis| axis.size);
    let (count, at) = (length(&left).checked_add(length(&right))?, op.attr_span("mask"));
    cx.require(POSITION, !mask.is_empty(), at, || "a shuffle picks at least one element".to_owned())?;
    if let Some(outside) = mask.iter().find(|index| !(POISON..count).contains(index)) {
        return cx.fail(POSITION, at, format!("the mask has {outside}, but the two vectors have {count} elements"));
    }
    let picked = Axis { size: mask.len() as i64, is_scalable: false };
    cx.result_type(PART, 0, &vector_of(&[&[picked], inner].concat(), first.element()));
    Some(())
}

fn elements(op: &Op<'_>, cx: &mut Cx<'_>, vector: &Value, elements: &[Value]) -> Option<()> {
    let count = usize::try_from(vector.ty.element_count()?).ok()?;
    cx.require(PART, elements.len() == count, op.span, || {
        format!("{} has {}, not {}", vector.ty, counted(count, "element"), elements.len())
    })?;
    elements.iter().try_for_each(|element| cx.require_type(PART, element, vector.element(), "the vector holds"))
}

fn to_elements(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let vector = op.operands.first()?;
    for index in 0..op.results.len() {
        cx.result_type(PART, index, vector.element());
    }
    // Results need no names.
    (!op.results.is_empty()).then_some(())?;
    elements(op, cx, vector, &op.results)
}

fn require_aligned(op: &Op<'_>, cx: &mut Cx<'_>, part: &Value) -> Option<()> {
    let (position, count) = (op.int("pos")?, part.ty.element_count()?);
    cx.require(POSITION, position.checked_rem(count)? == 0, op.attr_span("pos"), || {
        format!("the position must be a multiple of the part's {count} elements, but is {position}")
    })
}

fn create_mask(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let mask = op.result().filter(|mask| mask.ty.rank() != Some(0))?;
    require_one_per_axis(op, cx, POSITION, mask, &op.operands)
}
