//! A product whose left operand is cut into groups along one axis.

use ir::{Attr, Shape};
use reader::Behaviour;
use rules::{Constraint, Cx, Op, counted};

use crate::stablehlo::records::{self, Record};
use crate::stablehlo::{dot, results};

rules::constraints! {
    /// The left operand has one ragged axis.
    RAGGED_AXIS = "chlo.ragged_dot/ragged-axis", Error;
    /// The group sizes are a vector, or one for each place on the axes that come before the ragged one.
    GROUP_SIZES = "chlo.ragged_dot/group-sizes", Error;
    /// The right operand has an axis with an element for each group, unless the ragged axis is batching or contracting.
    GROUP_AXIS = "chlo.ragged_dot/group-axis", Error;
    /// The result is that of a `dot_general` without the group axis, led by the groups if the ragged axis is contracting.
    SHAPE = "chlo.ragged_dot/shape", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["ragged_dot"], ragged_dot);
    dialect.attribute_fault(field_fault);
}

const OWN_FIELDS: [&str; 2] = ["lhs_ragged_dimensions", "rhs_group_dimensions"];

fn field_fault(attr: &Attr) -> Option<(Constraint, String)> {
    let Attr::Dialect(record) = attr else { return None };
    (record.name == "chlo.ragged_dot").then_some(())?;
    Some((records::FIELDS, records::field_fault(record, &[&dot::FIELDS[..], &OWN_FIELDS].concat(), &[])?))
}

fn ragged_dot(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let record = Record::of(op, "ragged_dot_dimension_numbers")?;
    let (([left, right], batch), sizes) = (dot::factors(op, cx, &record)?, op.operands.get(2)?);
    let [ragged, grouped] = OWN_FIELDS.map(|name| record.list(name));
    ragged.require_count(cx, RAGGED_AXIS, 1, "it must have")?;
    let ragged = *ragged.axes(cx, RAGGED_AXIS, left.value.rank()?)?.first()?;
    let (is_contracting, is_free) = (left.contracting.contains(&ragged), left.free_axes().any(|axis| axis == ragged));

    let own_kind = if is_contracting { left.contracting.clone() } else { left.free_axes().collect() };
    let before: Vec<_> = left.batching.iter().chain(&own_kind).take_while(|axis| **axis != ragged).collect();
    if sizes.rank()? != 1 {
        cx.require_rank(GROUP_SIZES, sizes, before.len() + 1)?;
        for (index, axis) in before.into_iter().enumerate() {
            let what = || format!("the sizes of axis {index} of {sizes} and axis {axis} of {}", left.value);
            cx.same_size(GROUP_SIZES, &sizes.dim(index), &left.value.dim(*axis), sizes.at(), what)?;
        }
    }
    let groups = sizes.dim(sizes.rank()? - 1).named("groups");
    cx.require(GROUP_AXIS, grouped.count() == usize::from(is_free), grouped.at, || {
        format!("{} must have {} here, not {}", grouped.name, counted(is_free.into(), "entry"), grouped.count())
    })?;
    for axis in grouped.axes(cx, GROUP_AXIS, right.value.rank()?)? {
        cx.require(GROUP_AXIS, right.free_axes().any(|free| free == axis), grouped.at, || {
            format!("axis {axis} of {} holds the groups, so it cannot be batching or contracting", right.value)
        })?;
        cx.same_size(GROUP_AXIS, &groups, &right.size(axis), right.value.at(), || "the numbers of groups".to_owned())?;
    }
    let mut shape: Shape = is_contracting.then_some(groups).into_iter().chain(batch).collect();
    shape.extend(left.free_axes().map(|axis| left.size(axis)));
    shape.extend(right.free_axes().filter(|axis| !grouped.has(*axis)).map(|axis| right.size(axis)));
    results::shape(op, cx, SHAPE, 0, shape);
    Some(())
}
