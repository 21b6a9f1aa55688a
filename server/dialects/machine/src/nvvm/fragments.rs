//! The parts of a matrix that each thread holds: how they are loaded and stored, and the `wmma` ops.

use ir::Type;
use itertools::Itertools;
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value, counted};

use super::copies::{GENERIC, GLOBAL, SHARED, require_space};
use crate::llvm::types::{literal_struct, members};
use crate::shared::choices::{require_case, require_number, scalar};
use crate::shared::vectors::vector;

rules::constraints! {
    /// The shape, the layout and the element types of a matrix op are a combination that the hardware has.
    VARIANT = "nvvm/matrix-variant", Error;
    /// Each fragment has the count and the type of registers that its shape and its element type give.
    REGISTERS = "nvvm/matrix-registers", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["ldmatrix"], load_matrices);
    dialect.rule(&["stmatrix"], store_matrices);
    dialect.rule(&["wmma.load"], load);
    dialect.rule(&["wmma.store"], store);
    dialect.rule(&["wmma.mma"], product);
}

pub fn half_pair() -> Type {
    vector(&[2], scalar("f16"))
}

/// Demands a struct of these as the result.
pub fn require_registers(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, registers: &[Type]) -> Option<()> {
    // The struct may have a name.
    if members(&op.result()?.ty).is_none_or(|members| members != registers) {
        cx.result_type(constraint, 0, &literal_struct(registers));
    }
    Some(())
}

/// One register is the result itself, and several are a struct.
fn result_registers(op: &Op<'_>, cx: &mut Cx<'_>, registers: &[Type]) -> Option<()> {
    let [only] = registers else { return require_registers(op, cx, REGISTERS, registers) };
    cx.result_type(REGISTERS, 0, only);
    Some(())
}

/// `what` names the operands: "A".
pub fn require_operands(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    operands: &[Value],
    registers: &[Type],
    what: &str,
) -> Option<()> {
    let (count, at) = (operands.len(), operands.first().map_or(op.span, |first| first.span));
    require!(
        cx,
        REGISTERS,
        count == registers.len(),
        at,
        "{what} takes {}, not {count}",
        counted(registers.len(), "register")
    )?;
    let reason = format!("{what} takes");
    operands.iter().zip(registers).try_for_each(|(operand, ty)| cx.require_type(REGISTERS, operand, ty, &reason))
}

/// These fields of the op's `shape`.
pub fn shape<const N: usize>(op: &Op<'_>, fields: [&str; N]) -> Option<[i64; N]> {
    let shape = op.attr("shape")?;
    fields.iter().map(|field| shape.field(field)?.as_int()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn load_matrices(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    const PADDED: &[&str] = &["b8x16.b6x16_p32", "b8x16.b4x16_p64"];
    let [m, n] = shape(op, ["m", "n"])?;
    let (counts, layouts, elements): (&[i64], &[&str], &[&str]) = match [m, n] {
        [8, 8] => (&[1, 2, 4], &["row", "col"], &["b16"]),
        [8, 16] => (&[1, 2, 4], &["row"], PADDED),
        [16, 16] => (&[1, 2], &["col"], &["b8", PADDED[0], PADDED[1]]),
        _ => return cx.fail(VARIANT, op.attr_span("shape"), format!("the shape is 8x8, 8x16 or 16x16, not {m}x{n}")),
    };
    let when = format!(" for {m}x{n}");
    require_number(op, cx, VARIANT, "num", counts, &when)?;
    require_case(op, cx, VARIANT, "layout", layouts, &when)?;
    require_case(op, cx, VARIANT, "eltType", elements, &when)?;
    result_registers(op, cx, &vec![Type::int(32); (op.int("num")? * m / 8) as usize])
}

fn store_matrices(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let count = op.operands_of("sources").len();
    require!(cx, REGISTERS, [1, 2, 4].contains(&count), op.span, "this stores 1, 2 or 4 registers, not {count}")?;
    match shape(op, ["m", "n"])? {
        [8, 8] => require_case(op, cx, VARIANT, "eltType", &["b16"], " for 8x8"),
        [16, 8] => {
            require_case(op, cx, VARIANT, "eltType", &["b8"], " for 16x8")?;
            require_case(op, cx, VARIANT, "layout", &["col"], " for 16x8")
        }
        [m, n] => cx.fail(VARIANT, op.attr_span("shape"), format!("the shape is 8x8 or 16x8, not {m}x{n}")),
    }
}

/// The registers of the fragment `a`, `b` or `c`, whose element type is the attribute `name`.
fn fragment(op: &Op<'_>, cx: &mut Cx<'_>, fragment: &str, name: &str) -> Option<Vec<Type>> {
    let (sizes @ [m, n, _], element) = ([op.int("m")?, op.int("n")?, op.int("k")?], op.case(name)?);
    let is_usual = matches!(sizes, [16, 16, 16] | [32, 8, 16] | [8, 32, 16]);
    let (count, register) = match (fragment, element) {
        ("c", "f16") if is_usual => (4, half_pair()),
        ("c", "f32") if is_usual || sizes == [16, 16, 8] => (8, scalar("f32")),
        ("c", "s32") if is_usual => (8, Type::int(32)),
        ("c", "f64") if sizes == [8, 8, 4] => (2, scalar("f64")),
        ("a" | "b", "f16") if is_usual => (8, half_pair()),
        ("a" | "b", "s8" | "u8") if is_usual => (if fragment == "a" { m / 8 } else { n / 8 }, Type::int(32)),
        ("a" | "b", "tf32") if sizes == [16, 16, 8] => (4, Type::int(32)),
        ("a" | "b", "f64") if sizes == [8, 8, 4] => (1, scalar("f64")),
        // Newer releases have these.
        ("a" | "b", "bf16") if is_usual => return None,
        _ => {
            let message = format!("a product of {} has no fragment {fragment} of {element}", sizes.iter().join("x"));
            return cx.fail(VARIANT, op.attr_span(name), message);
        }
    };
    Some(vec![register; count as usize])
}

fn load(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    require_space(cx, op.operand("ptr")?, &[GENERIC, GLOBAL, SHARED], "")?;
    let registers = fragment(op, cx, op.case("frag")?, "eltype")?;
    result_registers(op, cx, &registers)
}

fn store(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    require_space(cx, op.operand("ptr")?, &[GENERIC, GLOBAL, SHARED], "")?;
    let registers = fragment(op, cx, "c", "eltype")?;
    require_operands(op, cx, op.operands_of("args"), &registers, "the fragment")
}

fn product(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let fragments =
        [fragment(op, cx, "a", "eltypeA")?, fragment(op, cx, "b", "eltypeA")?, fragment(op, cx, "c", "eltypeB")?];
    let sums: &[&str] = match op.case("eltypeA")? {
        "s8" | "u8" => &["s32"],
        _ => &["f16", "f32", "f64"],
    };
    require_case(op, cx, VARIANT, "eltypeB", sums, " for these factors")?;
    require_operands(op, cx, &op.operands, &fragments.concat(), "the product")?;
    require_registers(op, cx, REGISTERS, &fragments[2])
}
