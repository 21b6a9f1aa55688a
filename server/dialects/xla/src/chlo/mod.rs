//! CHLO: the ops that frontends emit above StableHLO, with implicit broadcasts and special functions.

mod broadcast;
mod ragged_dot;
mod scan;

use ir::{Dim, Shape, Type};
use ods::Trait;
use reader::{Behaviour, DialectSpec};
use rules::{Cx, Op};

use crate::stablehlo::{self, elements, elementwise, lists, results, types};

pub const DIALECT: DialectSpec = DialectSpec { name: "chlo", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// The operands and the result of a function of single elements have one type; a test gives `i1`.
    ELEMENTWISE = "chlo/elementwise", Error;
    /// A constant has the type of its value.
    CONSTANT = "chlo.constant/type", Error;
    /// The result has the shape of the operand and the element type of the value.
    CONSTANT_LIKE = "chlo.constant_like/type", Error;
    /// The last axis of the operand has at least `k` elements.
    K = "chlo.top_k/k", Error;
    /// The values and their `i32` indices have the shape of the operand, with `k` for the last size.
    TOP_TYPES = "chlo.top_k/types", Error;
}

const TESTS: [&str; 3] = ["is_inf", "is_neg_inf", "is_pos_inf"];

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.common_rule(types::well_quantized);
    dialect.cast(elements::cast);
    stablehlo::amend_all(dialect, stablehlo::admit_older_lists);
    let unary = dialect.ops_where(|def| def.has(Trait::Elementwise));
    for name in unary.iter().map(|name| name.as_str()).chain(["mulhi", "next_after", "polygamma", "zeta"]) {
        dialect.rule(&[name], |op, cx| elementwise::one_type(op, cx, ELEMENTWISE));
        dialect.amend(&[name], elementwise::leave_shapes_to_rule);
    }
    dialect.rule(&TESTS, |op, cx| {
        cx.result_element(ELEMENTWISE, 0, &Type::int(1));
        elementwise::one_shape(op, cx, ELEMENTWISE, &op.operands)
    });
    dialect.rule(&["constant"], constant);
    dialect.rule(&["constant_like"], constant_like);
    dialect.rule(&["top_k"], top_k);
    broadcast::install(dialect);
    ragged_dot::install(dialect);
    scan::install(dialect);
}

fn constant(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let value = op.attr("value")?;
    // The verifier compares sizes and elements only, so the value may be a vector.
    let ty = value.ty()?;
    cx.result_type(CONSTANT, 0, &Type::tensor(ty.sizes()?.iter().copied(), ty.element().clone()));
    cx.result_constant(0, value);
    Some(())
}

fn constant_like(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    results::shape_of(op, cx, CONSTANT_LIKE, 0, op.operands.first()?);
    cx.result_element(CONSTANT_LIKE, 0, op.attr("value")?.ty()?);
    Some(())
}

fn top_k(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (operand, k) = (op.operands.first()?, lists::at_least(op, cx, K, "k", 0)?);
    cx.result_element(TOP_TYPES, 0, operand.element());
    cx.result_element(TOP_TYPES, 1, &Type::int(32));
    let Some(last) = operand.rank()?.checked_sub(1) else {
        return cx.fail(K, operand.at(), format!("{operand} has no axis to pick from"));
    };
    cx.require(K, !operand.dim(last).is_below(k), op.attr_span("k"), || {
        format!("k is {k}, but the last axis of {operand} has only {}", operand.dim(last))
    })?;
    let picked = |shape: &[Dim]| {
        shape[..last].iter().map(|size| size.named(operand)).chain([Dim::from(k).named("k")]).collect::<Shape>()
    };
    (0..2).try_for_each(|index| results::derived(op, cx, TOP_TYPES, index, operand, picked).map(drop))
}
