//! What ops cost.

use ir::Dim;
use reader::Behaviour;
use rules::{Cost, Op, Value};

use super::layouts;
use super::records::Record;
use crate::shared::costs::{counted_rounds, einsum, elements_beside, product, size_from_end};

/// Custom calls that only assert or annotate.
const FREE_CALLS: [&str; 5] =
    ["shape_assertion", "Sharding", "SPMDFullToShardShape", "SPMDShardToFullShape", "annotate_device_placement"];

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.macs(&["dot"], |op| product(op, size_from_end(op.operands.first()?, 1)?));
    dialect.macs(&["dot_general"], dot_general);
    dialect.macs(&["convolution", "dynamic_conv"], convolution);
    dialect.macs(&["einsum"], |op| einsum(op, op.attr("einsum_config")?.as_str()?, &op.operands));
    dialect.macs(&["custom_call"], |op| FREE_CALLS.contains(&op.case("call_target_name")?).then(|| 0.into()));
    dialect.cost(&["if", "case"], |_, _| Some(Cost::Branches));
    dialect.cost(&["while"], |op, producers| {
        let rounds = counted_rounds(op, producers, less_and_greater, |sum| sum.name.ends_with("hlo.add"));
        Some(Cost::Repeats(rounds.unwrap_or_default()))
    });
}

fn less_and_greater<'o>(test: &'o Op<'_>) -> Option<[&'o Value; 2]> {
    let [left, right] = test.operands.first_chunk()?;
    match test.case("comparison_direction")? {
        "LT" => Some([left, right]),
        "GT" => Some([right, left]),
        _ => None,
    }
}

fn dot_general(op: &Op<'_>) -> Option<Dim> {
    let (record, [left, right]) = (Record::of(op, "dot_dimension_numbers")?, op.operands.first_chunk()?);
    let [own, other] = ["lhs_contracting_dimensions", "rhs_contracting_dimensions"].map(|key| record.list(key).values);
    let sizes = own.iter().zip(&other).map(|(own, other)| left.dim(*own as usize).best(&right.dim(*other as usize)));
    product(op, sizes.product())
}

/// The holes of a dilated input are not multiplied, so a transposed convolution counts as in other dialects.
fn convolution(op: &Op<'_>) -> Option<Dim> {
    let ([input, kernel], result) = (op.operands.first_chunk()?, op.result()?);
    let [input_axes, kernel_axes, result_axes] = layouts::unchecked(op)?.try_into().ok()?;
    let dilations = op.ints("lhs_dilation").unwrap_or_default();
    let positions = result_axes.iter().zip(&input_axes).enumerate().map(|(place, (own, source))| {
        let is_dilated = place.checked_sub(2).and_then(|axis| dilations.get(axis)).is_some_and(|step| *step > 1);
        if is_dilated { input.dim(*source as usize) } else { result.dim(*own as usize) }
    });
    Some(positions.product::<Dim>() * elements_beside(kernel, *kernel_axes.get(1)? as usize)?)
}
