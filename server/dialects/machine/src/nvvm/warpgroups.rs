//! The product of matrices that four warps compute together.

use reader::Behaviour;
use rules::{Cx, Op};

use super::fragments::{REGISTERS, VARIANT, shape};
use crate::llvm::types::members;
use crate::shared::choices::require_case;

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["wgmma.mma_async"], product);
}

fn product(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let left = op.case("typeA")?;
    let (depth, rights, sums): (_, &[&str], &[&str]) = match left {
        "f16" => (16, &["f16"], &["f16", "f32"]),
        "bf16" => (16, &["bf16"], &["f16", "f32"]),
        "tf32" => (8, &["tf32"], &["f32"]),
        "e4m3" | "e5m2" => (32, &["e4m3", "e5m2"], &["f16", "f32"]),
        "u8" | "s8" => (32, &["u8", "s8"], &["s32"]),
        "b1" => (256, &["b1"], &["s32"]),
        _ => return cx.fail(VARIANT, op.attr_span("typeA"), format!("{left} is a type for sums, not for factors")),
    };
    let when = format!(" for {left}");
    require_case(op, cx, VARIANT, "typeB", rights, &when)?;
    require_case(op, cx, VARIANT, "typeD", sums, &when)?;
    let (sum, [m, n, k], at) = (op.case("typeD")?, shape(op, ["m", "n", "k"])?, op.attr_span("shape"));
    require!(cx, VARIANT, m == 64 && k == depth, at, "the shape must have m = 64 and k = {depth}{when}")?;
    let step = if sum == "s32" && n > 32 { 16 } else { 8 };
    let fits = (8..=256).contains(&n) && n % step == 0;
    require!(cx, VARIANT, fits, at, "n must be a multiple of {step} up to 256{when}, not {n}")?;
    if depth != 16 {
        require_case(op, cx, VARIANT, "layoutA", &["row"], &when)?;
        require_case(op, cx, VARIANT, "layoutB", &["col"], &when)?;
    }
    match sum {
        "s32" => {
            ["scaleA", "scaleB"].iter().try_for_each(|name| require_case(op, cx, VARIANT, name, &["one"], &when))?
        }
        _ => require_case(op, cx, VARIANT, "satfinite", &["wrapped"], &when)?,
    }
    let result = op.result()?;
    let (registers, count) = (members(&result.ty)?, if sum == "f16" { n / 4 } else { n / 2 });
    let fits = registers.len() as i64 == count && registers.iter().all(|register| !register.differs(&registers[0]));
    require!(cx, REGISTERS, fits, result.at(), "the sums of {sum} for n = {n} take {count} registers of one type")
}
