//! Recurrent cells. Each matrix of weights has a row for each unit, and a column for each value that it reads.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value, codes};

use super::{OPERAND_SHAPE, RESULT_SHAPE};
use crate::kernels::codes::SAME_ELEMENT;
use crate::kernels::{elements, mnemonic, once_static};
use crate::shared::operands::{ANY_RANK, named_shape, rank_within, require_shape, require_size, sizes};

rules::constraints! {
    /// An LSTM has all operands of its input gate or none, all its peepholes or none, and no projection bias without weights.
    GATES = "tfl.lstm/gates", Error;
}

const GATE_NAMES: [&str; 4] = ["input", "forget", "cell", "output"];

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["lstm", "unidirectional_sequence_lstm"], lstm);
    dialect.rule(&["bidirectional_sequence_lstm"], bidirectional);
    dialect.rule(&["basic_lstm"], basic_lstm);
    dialect.rule(&["unidirectional_sequence_rnn"], rnn);
    dialect.rule(&["svdf"], svdf);
    dialect.macs(&["basic_lstm", "bidirectional_sequence_lstm", "lstm", "svdf"], weight_uses);
    dialect.macs(&["unidirectional_sequence_lstm", "unidirectional_sequence_rnn"], weight_uses);
}

/// Each row of the input meets each element of each matrix of weights once.
fn weight_uses(op: &Op<'_>) -> Option<Dim> {
    let rows: Dim = op.operands.first()?.shape()?.split_last()?.1.iter().product();
    let is_matrix = |value: &&Value| {
        op.operand_name(value).is_some_and(|name| name.contains("weights") && !name.contains("cell_to"))
    };
    let matrices = op.operands.iter().filter(|value| !value.ty.is_none()).filter(is_matrix);
    Some(rows * matrices.map(Value::element_count).sum::<Dim>())
}

/// An operand, unless it is `none`.
fn given<'o>(op: &'o Op<'_>, prefix: &str, name: &str) -> Option<&'o Value> {
    op.operand(&format!("{prefix}{name}")).filter(|value| !value.ty.is_none())
}

fn require_gates(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let has = |name: &str| given(op, "", name).is_some();
    let of_input_gate = ["input_to_input_weights", "recurrent_to_input_weights", "input_gate_bias"].map(has);
    let has_extras = has("cell_to_input_weights") || has("input_layer_norm_coefficients");
    cx.require(GATES, of_input_gate == [true; 3] || of_input_gate == [false; 3] && !has_extras, op.span, || {
        "the weights and the bias of the input gate must all be given, or all its operands be none".to_owned()
    })?;
    let peepholes = has("cell_to_forget_weights");
    let is_whole =
        has("cell_to_output_weights") == peepholes && (!of_input_gate[0] || has("cell_to_input_weights") == peepholes);
    cx.require(GATES, is_whole, op.span, || "the peephole weights must all be given, or all be none".to_owned())?;
    cx.require(GATES, has("projection_weights") || !has("projection_bias"), op.span, || {
        "`projection_bias` needs `projection_weights`".to_owned()
    })
}

/// `lstm` and `basic_lstm` are one op of the runtime, which this attribute tells apart.
fn require_kernel(op: &Op<'_>, cx: &mut Cx<'_>, wanted: &str) -> Option<()> {
    let stated = op.written("kernel_type").and(op.case("kernel_type")).unwrap_or(wanted);
    cx.require(codes::ATTRIBUTE, stated == wanted, op.attr_span("kernel_type"), || {
        format!("the `kernel_type` of {} must be {wanted}, not {stated}", op.name)
    })
}

/// The number of outputs of one direction, whose weights must fit each other.
fn cell(op: &Op<'_>, cx: &mut Cx<'_>, prefix: &str, features: &Dim) -> Option<Dim> {
    let operand = |name: &str| given(op, prefix, name);
    let (cells, recurrent) =
        (operand("input_to_output_weights")?.dim(0).named("cells"), operand("recurrent_to_output_weights")?);
    let is_diagonal = recurrent.rank() == Some(1);
    let outputs = if is_diagonal { cells.clone() } else { recurrent.dim(1).named("outputs") };
    for gate in GATE_NAMES {
        let mut require = |name: String, shape: &[Dim]| require_shape(cx, OPERAND_SHAPE, operand(&name), shape);
        require(format!("input_to_{gate}_weights"), &[cells.clone(), features.clone()])?;
        let square = [cells.clone(), outputs.clone()];
        require(format!("recurrent_to_{gate}_weights"), &square[..if is_diagonal { 1 } else { 2 }])?;
        let bias = if gate == "cell" { "cell_bias".to_owned() } else { format!("{gate}_gate_bias") };
        for name in [bias, format!("cell_to_{gate}_weights"), format!("{gate}_layer_norm_coefficients")] {
            require(name, &square[..1])?;
        }
    }
    require_shape(cx, OPERAND_SHAPE, operand("projection_weights"), &[outputs.clone(), cells.clone()])?;
    require_shape(cx, OPERAND_SHAPE, operand("projection_bias"), std::slice::from_ref(&outputs))?;
    Some(outputs)
}

/// The states hold, for each member of the batch, the outputs and the cells.
fn require_states(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, prefix: &str, batch: &Dim) -> Option<()> {
    let widths = [
        ("input_activation_state", "recurrent_to_output_weights", 1),
        ("input_cell_state", "input_to_output_weights", 0),
    ];
    for (name, weights, axis) in widths {
        let (state, width) = (given(op, prefix, name)?, given(op, prefix, weights)?.dim(axis));
        let count = batch.named("batch") * width.named("width");
        let what = || format!("the element count of {state} and what the weights call for");
        cx.same_size(constraint, &state.element_count(), &count, state.at(), what)?;
    }
    Some(())
}

/// The sizes of the input before its last, that last one, and the batch.
fn steps(op: &Op<'_>, input: &Value) -> Option<(Shape, Dim, Dim)> {
    let mut leading = named_shape(input)?;
    let features = leading.pop()?;
    let is_time_major = op.flag("time_major") || mnemonic(op) == "lstm";
    let batch = if is_time_major { leading.last() } else { leading.first() }?.clone();
    Some((leading, features, batch))
}

/// What the verifier of `lstm` compares, once all of it is static.
fn require_verified_cell(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let names = [
        "input",
        "input_to_output_weights",
        "recurrent_to_output_weights",
        "input_activation_state",
        "input_cell_state",
    ];
    let values = names.iter().map(|name| op.operand(name)).collect::<Option<Vec<_>>>()?;
    let [input, weights, recurrent] = *values.first_chunk()?;
    rank_within(cx, once_static(OPERAND_SHAPE, [input]), input, 2..=ANY_RANK)?;
    let (constraint, Some(rank)) = (once_static(OPERAND_SHAPE, values.iter().copied()), input.rank()) else {
        return Some(());
    };
    let cells = weights.dim(0).named("cells");
    require_shape(cx, constraint, Some(weights), &[cells.clone(), input.dim(rank - 1).named(input)])?;
    require_shape(cx, constraint, Some(recurrent), &[cells.clone(), Dim::UNKNOWN])?;
    require_shape(cx, constraint, given(op, "", "forget_layer_norm_coefficients"), &[cells])?;
    require_states(op, cx, constraint, "", &input.dim(usize::from(rank > 2)))
}

fn lstm(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, state) = (op.operands.first()?, op.operand("input_activation_state")?);
    elements::keep(op, cx, input);
    require_gates(op, cx)?;
    if mnemonic(op) == "lstm" {
        require_kernel(op, cx, "FULL")?;
        require_verified_cell(op, cx)?;
    } else {
        let [first, second, _] = sizes(cx, OPERAND_SHAPE.error_if(true), input)?;
        let [_, outputs] = sizes(cx, OPERAND_SHAPE.error_if(true), state)?;
        let is_verified = input.rank().is_some() && state.rank().is_some();
        cx.result_shape(
            RESULT_SHAPE.error_if(is_verified),
            0,
            [first.named(input), second.named(input), outputs.named(state)],
        );
    }
    let (mut shape, features, batch) = steps(op, input)?;
    shape.push(cell(op, cx, "", &features)?);
    cx.result_shape(RESULT_SHAPE, 0, shape);
    require_states(op, cx, OPERAND_SHAPE, "", &batch)
}

fn bidirectional(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operands.first()?;
    elements::keep_in(op, cx, 0, input);
    let (leading, features, batch) = steps(op, input)?;
    let forward = cell(op, cx, "fw_", &features)?;
    // Without weights of its own, the second input feeds the backward cell.
    let stacked = given(op, "", "aux_input").filter(|_| given(op, "fw_", "aux_input_to_forget_weights").is_none());
    let backward = cell(op, cx, "bw_", &stacked.map_or(features, |input| input.dim(2)))?;
    let widths = if op.flag("merge_outputs") { vec![forward + backward] } else { vec![forward, backward] };
    for (index, width) in widths.iter().enumerate() {
        cx.result_shape(RESULT_SHAPE, index, leading.iter().chain([width]));
    }
    ["fw_", "bw_"].into_iter().try_for_each(|prefix| require_states(op, cx, OPERAND_SHAPE, prefix, &batch))
}

/// One matrix serves the four gates, and reads the input beside the last output.
fn basic_lstm(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, activation, weights, bias, state] = op.operands.first_chunk()?;
    require_kernel(op, cx, "BASIC")?;
    let (batch, units) = (input.dim(0).named("batch"), activation.dim(1).named("units"));
    let (read, gates) = (&input.dim(1).named(input) + &units, &units * 4);
    require_size(cx, OPERAND_SHAPE, activation, 0, &batch)?;
    require_shape(cx, OPERAND_SHAPE, Some(weights), &[gates.clone(), read.clone()])?;
    require_size(cx, OPERAND_SHAPE, bias, 0, &gates)?;
    require_shape(cx, OPERAND_SHAPE, Some(state), &[batch.clone(), units.clone()])?;
    for (index, width) in [&units, &units, &read, &gates].into_iter().enumerate() {
        cx.result_shape(RESULT_SHAPE, index, [&batch, width]);
    }
    Some(())
}

fn rnn(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, weights, recurrent, bias, state] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    elements::agree(op, cx, SAME_ELEMENT.tfl, [weights, recurrent])?;
    cx.require_rank(OPERAND_SHAPE, input, 3)?;
    let ((leading, features, batch), units) = (steps(op, input)?, weights.dim(0).named("units"));
    cx.result_shape(RESULT_SHAPE, 0, leading.iter().chain([&units]));
    require_shape(cx, OPERAND_SHAPE, Some(weights), &[units.clone(), features])?;
    require_shape(cx, OPERAND_SHAPE, Some(recurrent), &[units.clone(), units.clone()])?;
    require_size(cx, OPERAND_SHAPE, bias, 0, &units)?;
    require_shape(cx, OPERAND_SHAPE, Some(state), &[batch, units])
}

/// Each unit sums `rank` filters, and each filter remembers its last outputs.
fn svdf(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, feature_weights, time_weights, bias, state] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    let [batch, features] = sizes(cx, OPERAND_SHAPE, input)?;
    let (filters, rank) = (feature_weights.dim(0).named("filters"), Dim::from(op.int("rank")?).named("rank"));
    cx.require(OPERAND_SHAPE, !filters.modulo(&rank).differs(0), feature_weights.at(), || {
        format!("{feature_weights} has {filters} filters, which is no multiple of the rank {rank}")
    })?;
    let (units, memory) = (filters.floor_div(rank), time_weights.dim(1).named("memory"));
    cx.result_shape(RESULT_SHAPE, 0, [&batch, &units]);
    require_size(cx, OPERAND_SHAPE, feature_weights, 1, &features.named(input))?;
    require_size(cx, OPERAND_SHAPE, time_weights, 0, &filters)?;
    require_size(cx, OPERAND_SHAPE, bias, 0, &units)?;
    require_shape(cx, OPERAND_SHAPE, Some(state), &[batch, memory * filters])
}
