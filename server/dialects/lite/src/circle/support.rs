//! What the converter and the runtime support, beyond what the verifier demands.

use ir::Type;
use itertools::Itertools;
use ods::{Predicate, Subject};
use reader::Behaviour;
use rules::{Cx, Op, Value};

use crate::kernels::mnemonic;

rules::constraints! {
    /// An op stays within the ranks and modes that the converter and the runtime support.
    UNSUPPORTED = "Circle/unsupported", Warning;
    /// An operand or a result has one of the element types that its op is declared for.
    DECLARED = "Circle/declared-element", Warning;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.common_rule(|op, cx| {
        (!cx.has_findings()).then_some(())?;
        require_supported_rank(op, cx)?;
        require_declared(op, cx)
    });
}

fn require_supported_rank(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let most = match mnemonic(op) {
        "add" | "equal" | "floor_mod" | "greater" | "mul" | "pow" | "prelu" => 4,
        "batch_matmul" | "div" | "maximum" | "minimum" | "select_v2" | "sub" => 5,
        _ => return Some(()),
    };
    let rank = op.operands.iter().filter_map(Value::rank).max().unwrap_or(0);
    if mnemonic(op) == "batch_matmul" {
        return cx.require(UNSUPPORTED, rank <= most, op.span, || {
            format!("the runtime multiplies operands up to rank {most}, not {rank}")
        });
    }
    let is_beyond = rank > most
        && op.operands.iter().all(|operand| operand.ty.has_static_shape())
        && !op.operands.iter().map(|operand| operand.ty.sizes()).all_equal();
    cx.require(UNSUPPORTED, !is_beyond, op.span, || {
        format!("the runtime broadcasts the operands of {} up to rank {most}, not {rank}", op.name)
    })
}

type Names = &'static [&'static str];

const ANY: Names = &[];
const BOOL: Names = &["i1"];
const F32: Names = &["f32"];
const I32: Names = &["i32"];
const I64: Names = &["i64"];
const INT: Names = &["i32", "i64"];
const F32_I32: Names = &["f32", "i32"];
const NUMBER: Names = &["f32", "i32", "i64"];
const NUMBER_OR_BOOL: Names = &["f32", "i1", "i32", "i64"];
const NUMBER_OR_BYTE: Names = &["f32", "i8", "ui8", "i32", "i64"];
const SIGNED: Names = &["f32", "i8", "i16", "i32", "i64"];
const CASTABLE: Names = &["f32", "i1", "i8", "ui8", "i16", "ui16", "i32", "ui32", "i64"];
const PADDABLE: Names = &["f32", "ui8", "i32", "i64"];

/// The element types of each operand, of which the last serves all further ones, and those of the results, where they
/// are not simply like an operand. The converter goes beyond the declarations of `mul`, `expand_onnx` and `reshape`.
fn declared(name: &str) -> (&'static [Names], Names) {
    match name {
        "add" | "maximum" | "minimum" | "neg" | "range" | "sub" => (&[NUMBER], NUMBER),
        "arg_max" => (&[&["f32", "i1", "i8", "ui8", "i32"], INT], INT),
        "batch_matmul" => (&[&["f32", "i8"]], F32_I32),
        "cast" => (&[CASTABLE], CASTABLE),
        "concatenation" => (&[&["f32", "i1", "i8", "ui8", "i16", "i32", "i64"]], ANY),
        "conv_2d" | "depthwise_conv_2d" => (&[F32, F32, NUMBER], ANY),
        "cumsum" | "reduce_max" | "reduce_prod" | "sum" => (&[NUMBER, I32], ANY),
        "custom" | "no_value" | "pseudo_const" | "sign" | "squeeze" => (&[], ANY),
        "div" | "pow" => (&[F32_I32], F32_I32),
        "equal" => (&[NUMBER_OR_BOOL], BOOL),
        "expand_onnx" => (&[&["f32", "i1", "i64"], I64], ANY),
        "floor_mod" => (&[SIGNED], ANY),
        "gather" => (&[SIGNED, &["i16", "i32", "i64"]], ANY),
        "greater" => (&[NUMBER], BOOL),
        "logical_not" => (&[BOOL], ANY),
        "mean" | "pad" => (&[NUMBER, INT], ANY),
        "mirror_pad" | "slice" => (&[NUMBER_OR_BYTE, INT], ANY),
        "mul" => (&[NUMBER_OR_BOOL], ANY),
        "padv2" => (&[PADDABLE, INT, PADDABLE], ANY),
        "reshape" => (&[ANY, INT], ANY),
        "resize_bilinear" | "resize_nearest_neighbor" => (&[F32, I32], ANY),
        "select" => (&[BOOL, &["f32", "i1", "i8", "i16", "i32", "i64"]], ANY),
        "select_v2" => (&[BOOL, &["f32", "i1", "i8", "i16", "i32", "ui32", "i64"]], ANY),
        "shape" => (&[], INT),
        "split" => (&[I32, &["f32", "i8", "ui8", "i16", "i32"]], &["f32", "i8", "i16", "i32"]),
        "split_v" => (&[&["f32", "i8", "ui8", "i16", "i32", "i64"], I32], ANY),
        "strided_slice" => (&[SIGNED, I32], ANY),
        "tile" => (&[NUMBER_OR_BOOL, INT], ANY),
        "transpose" => (&[&["f32", "i1", "i8", "ui8", "i32", "i64"], I32], ANY),
        "transpose_conv" => (&[I32, F32], ANY),
        "unsqueeze_onnx" => (&[F32, I64], ANY),
        _ => (&[F32], ANY),
    }
}

fn is_outside(value: &Value, names: Names) -> bool {
    let differs = |name: &&str| Predicate::Type((*name).into()).holds(Subject::Type(value.element())) == Some(false);
    let is_foreign = value.element().is_foreign();
    value.ty.is_tensor() && !is_foreign && !names.is_empty() && names.iter().all(differs)
}

fn describe(op: &Op<'_>, role: &str, value: &Value, names: Names) -> String {
    let listed = Predicate::Any(names.iter().map(|name| Predicate::Type((*name).into())).collect()).describe();
    format!("{role} of {} is declared for {listed}, not {}", op.name, value.element())
}

fn require_declared(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (inputs, outputs) = declared(mnemonic(op));
    let mut operands = op.operands.iter().zip(inputs.iter().chain(inputs.last().into_iter().cycle()));
    if let Some((operand, names)) = operands.find(|(operand, names)| is_outside(operand, names)) {
        let role = format!("`{}`", op.operand_name(operand).unwrap_or("an operand"));
        // A cast of the data would leave the result with another type than its operand.
        let is_index = [I32, I64, INT, BOOL].contains(names) && op.operands.len() > 1;
        let fix = Type::named(names[0]).filter(|_| is_index).and_then(|element| cx.cast_fix(operand, &element));
        cx.report(DECLARED, operand.at(), describe(op, &role, operand, names)).fixes.extend(fix);
        return None;
    }
    let result = op.results.iter().find(|result| is_outside(result, outputs))?;
    match outputs {
        [only] => _ = cx.result_element(DECLARED, 0, &Type::named(only)?),
        _ => _ = cx.report(DECLARED, result.at(), describe(op, "the result", result, outputs)),
    }
    None
}
