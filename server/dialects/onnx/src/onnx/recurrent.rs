use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Op};

use super::attributes::{int_within, one_of};
use super::operands::{given, named, named_result};
use super::{ATTRIBUTE, ELEMENT_TYPES, OPERAND_SHAPE};
use crate::shared::operands::{require_shape, sizes};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["RNN"], |op, cx| recurrent(op, cx, 1));
    dialect.rule(&["GRU"], |op, cx| recurrent(op, cx, 3));
    dialect.rule(&["LSTM"], |op, cx| recurrent(op, cx, 4));
}

fn recurrent(op: &Op<'_>, cx: &mut Cx<'_>, gates: i64) -> Option<()> {
    let (input, weight, recurrence) = (op.operand("X")?, op.operand("W")?, op.operand("R")?);
    let constraint = OPERAND_SHAPE.warning();
    let direction = one_of(op, cx, ATTRIBUTE.warning(), "direction", &["forward", "reverse", "bidirectional"])?;
    let directions = Dim::from(if direction == "bidirectional" { 2 } else { 1 }).named("directions");
    let is_batch_first = int_within(op, cx, ATTRIBUTE.warning(), "layout", 0..=1)? == 1;
    let [first, second, features] = sizes(cx, constraint, input)?;
    let (steps, batch) = if is_batch_first { (second, first) } else { (first, second) };
    let (steps, batch) = (steps.named("steps"), batch.named("batch"));
    let [_, rows, _] = sizes(cx, constraint, weight)?;
    let [_, recurrent_rows, _] = sizes(cx, constraint, recurrence)?;
    let hidden = Dim::from(op.int("hidden_size")).best(&recurrence.dim(2));
    let hidden = hidden.best(&rows.best(&recurrent_rows).floor_div(gates)).named("hidden");

    let (all, state) = match is_batch_first {
        true => ([&batch, &steps, &directions, &hidden], [&batch, &directions, &hidden]),
        false => ([&steps, &directions, &batch, &hidden], [&directions, &batch, &hidden]),
    };
    let (all, state) = (all.map(Dim::clone), state.map(Dim::clone));
    let (all_names, state_names): (&[&str], &[&str]) = match is_batch_first {
        true => (&["batch", "time", "direction", "hidden"], &["batch", "direction", "hidden"]),
        false => (&["time", "direction", "batch", "hidden"], &["direction", "batch", "hidden"]),
    };
    named_result(op, cx, 0, Some(&all), Some(input.element()), all_names);
    (1..3).for_each(|index| named_result(op, cx, index, Some(&state), Some(input.element()), state_names));

    let stacked = |count: i64, what: &str| Dim::from(count).named(what) * &hidden;
    let expected: [(&str, &[Dim]); 7] = [
        ("W", &[directions.clone(), stacked(gates, "gates"), features.named("input size")]),
        ("R", &[directions.clone(), stacked(gates, "gates"), hidden.clone()]),
        ("B", &[directions.clone(), stacked(2 * gates, "biases")]),
        ("P", &[directions.clone(), stacked(3, "peepholes")]),
        ("sequence_lens", std::slice::from_ref(&batch)),
        ("initial_h", &state),
        ("initial_c", &state),
    ];
    expected.into_iter().try_for_each(|(name, shape)| require_shape(cx, constraint, given(op, name), shape))?;
    cx.same_element(ELEMENT_TYPES, named(op, &["X", "W", "R", "B", "initial_h", "initial_c", "P"]))
}
