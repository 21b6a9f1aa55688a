//! Constants, counters and random numbers.

use ir::{Dim, Quantized, Type};
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value};

use super::codes::numbered;
use super::{contents, lists, results};

numbered! {
    /// The result has the type of the value, or is quantized and stored in that type.
    CONSTANT = "constant/c1", Error;
    /// `dim` is an axis of the result.
    COUNTED_AXIS = ["iota/c1", "dynamic_iota/c1"], Error;
    /// The result has the sizes that the shape operand holds.
    TARGET = ["dynamic_iota/c2", "rng/c3"], Error;
    /// Both parameters and the result have one element type.
    PARAMETERS = "rng/c1", Error;
    /// A normal distribution gives floats.
    NORMAL = "rng/c2", Error;
    /// The new state has the type of the old one.
    STATE_TYPE = "rng_bit_generator/c1", Error;
    /// The state of `THREE_FRY` is two 64-bit words, and that of `PHILOX` two or three.
    STATE_SIZE = "rng_bit_generator/c2", Warning;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["constant"], constant);
    dialect.rule(&["iota"], iota);
    dialect.rule(&["dynamic_iota"], dynamic_iota);
    dialect.rule(&["rng"], rng);
    dialect.rule(&["rng_bit_generator"], bit_generator);
}

/// MLIR prints the storage `ui8` as `u8`, so either goes with unsigned values.
fn stores(quantized: &Quantized, element: &Type) -> bool {
    quantized.storage == *element || quantized.declared_storage == *element
}

fn constant(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (value, element) = (op.attr("value")?, op.result()?.element());
    let ty = value.ty()?;
    match element.quantized() {
        Some(quantized) if stores(quantized, ty.element()) => {
            cx.result_type(CONSTANT, 0, &ty.with_element(element.clone()));
        }
        _ => {
            cx.result_type(CONSTANT, 0, ty);
            cx.result_constant(0, value);
        }
    }
    Some(())
}

fn iota(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let result = op.result()?;
    lists::axis(op, cx, COUNTED_AXIS.of(op), "iota_dimension", result)?;
    contents::set(op, cx, || {
        Some((0..result.dim(0).value().filter(|_| result.rank() == Some(1))?).map(Dim::from).collect())
    })
}

fn claim_target(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, tensor: &Value) -> Option<()> {
    let target = results::sizes_in(cx, constraint, tensor)?;
    let fix = results::shape_tensor_fix(op, tensor, &target, |_| true);
    results::shape(op, cx, constraint, 0, target).or_fix(fix);
    Some(())
}

fn dynamic_iota(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let tensor = op.operands.first()?;
    lists::axis(op, cx, COUNTED_AXIS.of(op), "iota_dimension", op.result()?)?;
    claim_target(op, cx, TARGET.of(op).error_if(tensor.constant().is_some()), tensor)
}

fn rng(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [first, second, tensor] = op.operands.first_chunk()?;
    cx.same_element(PARAMETERS, [first, second])?;
    cx.require(
        NORMAL,
        op.case("rng_distribution") != Some("NORMAL") || first.element().int_width().is_none(),
        first.at(),
        || format!("a normal distribution takes floats, not {}", first.element()),
    )?;
    cx.result_element(PARAMETERS, 0, first.element());
    results::sizes_in(cx, TARGET.of(op).warning(), tensor)?;
    claim_target(op, cx, TARGET.of(op), tensor)
}

fn bit_generator(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let state = op.operands.first()?;
    cx.result_element(STATE_TYPE.warning(), 0, state.element());
    results::shape_of(op, cx, STATE_TYPE, 0, state)?;
    let (name, words) = match op.case("rng_algorithm")? {
        name @ "THREE_FRY" => (name, 2..=2),
        name @ "PHILOX" => (name, 2..=3),
        _ => return None,
    };
    let count = state.element_count().value().filter(|_| state.element().int_width() == Some(64))?;
    cx.require(STATE_SIZE, words.contains(&count), state.at(), || {
        format!("the state of {name} has {} words, not {count}", itertools::join(words.clone(), " or "))
    })
}
