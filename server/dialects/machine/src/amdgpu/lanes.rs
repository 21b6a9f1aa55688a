//! Values that move between lanes, or are packed within one.

use ir::Attr;
use reader::Behaviour;
use rules::{Cx, Op};

use crate::shared::choices::require_number;

rules::constraints! {
    /// A permutation moves at most 64 bits, and has the argument that its kind needs.
    PERMUTATION = "amdgpu/permutation", Error;
    /// A value that is packed into an existing vector leaves that vector's type as it is.
    PACKING = "amdgpu/packing", Error;
    /// The first lane and the first byte of the scales go with the block size and the element type.
    SCALES = "amdgpu.scaled_ext_packed_matrix/scales", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["dpp"], permute);
    dialect.rule(&["permlane_swap"], |op, cx| require_number(op, cx, PERMUTATION, "row_length", &[16, 32], ""));
    dialect.rule(&["packed_scaled_trunc", "packed_stoch_round_fp8", "packed_trunc_2xfp8"], |op, cx| {
        cx.require_type(PACKING, op.operand("existing")?, &op.result()?.ty, "the result is")
    });
    dialect.rule(&["scaled_ext_packed_matrix"], extend);
}

fn permute(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let source = op.operand("src")?;
    let fits = source.ty.bit_width().is_none_or(|width| width <= 64);
    require!(cx, PERMUTATION, fits, source.at(), "a permutation moves at most 64 bits, unlike {}", source.ty)?;
    let (kind, argument) = (op.case("kind")?, op.attr("permArgument"));
    let (fits, needed) = match kind {
        "quad_perm" => {
            let lanes = argument.and_then(Attr::as_array).and(argument.and_then(Attr::ints)).unwrap_or_default();
            (lanes.len() == 4 && lanes.iter().all(|lane| (0..4).contains(lane)), "four lanes from 0 to 3")
        }
        "row_shl" | "row_shr" | "row_ror" => (
            argument.is_some_and(|own| own.as_int().is_none_or(|shift| (1..16).contains(&shift))),
            "a shift from 1 to 15",
        ),
        _ => (argument.is_none_or(|own| *own == Attr::Unit), "no argument"),
    };
    require!(cx, PERMUTATION, fits, op.attr_span("permArgument"), "`{kind}` takes {needed}")
}

fn extend(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let is_small_block = op.int("blockSize")? == 16;
    let bytes: &[i64] = match op.operand("source")?.element().bit_width()? {
        8 if !is_small_block => return None,
        8 if op.int("firstScaleLane")? == 0 => &[0],
        8 => &[2],
        _ if is_small_block => &[0, 1],
        _ => &[0, 2],
    };
    require_number(op, cx, SCALES, "firstScaleByte", bytes, " for this block size, lane and type")
}
