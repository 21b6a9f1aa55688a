//! The products of matrices that one warp computes.

use ir::Type;
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op};

use super::fragments::{REGISTERS, VARIANT, half_pair, require_operands, require_registers, shape};
use crate::llvm::types::members;
use crate::shared::choices::{either, require_case, scalar};

const WARP: i64 = 32;

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["mma.sync"], dense);
    dialect.rule(&["mma.sp.sync"], sparse);
    dialect.rule(&["mma.block_scale"], |op, cx| scaled(op, cx, 1));
    dialect.rule(&["mma.sp.block_scale"], |op, cx| scaled(op, cx, 2));
}

/// The element type of the factors.
#[derive(Clone, Copy)]
struct Factor<'a> {
    name: &'a str,
    bits: i64,
}

impl<'a> Factor<'a> {
    /// Where no attribute says it, the registers do.
    fn of(op: &'a Op<'_>) -> Option<Self> {
        let implied = || match op.operand("operandA")?.element().float()?.name {
            "f32" => Some("tf32"),
            name => Some(name),
        };
        let name = op.case("multiplicandAPtxType").or_else(implied)?;
        let bits = match name {
            "f64" => 64,
            "tf32" => 32,
            "f16" | "bf16" => 16,
            "s8" | "u8" => 8,
            "s4" | "u4" => 4,
            "b1" => 1,
            _ => return None,
        };
        Some(Factor { name, bits })
    }

    fn is_integer(self) -> bool {
        self.bits <= 8
    }

    /// What each thread holds of so many elements.
    fn registers(self, elements: i64) -> Vec<Type> {
        let (register, bits) = match self.name {
            "f16" => (half_pair(), 32),
            "f64" => (scalar("f64"), 64),
            _ => (Type::int(32), 32),
        };
        vec![register; (elements * self.bits / bits / WARP) as usize]
    }

    /// What each thread may hold of so many sums.
    fn sums(self, elements: i64) -> Vec<Vec<Type>> {
        let each = (elements / WARP) as usize;
        match self.name {
            "f64" => vec![vec![scalar("f64"); each]],
            _ if self.is_integer() => vec![vec![Type::int(32); each]],
            _ => vec![vec![scalar("f32"); each], vec![half_pair(); each / 2]],
        }
    }
}

fn require_shape(op: &Op<'_>, cx: &mut Cx<'_>, shapes: &[[i64; 3]], what: &str) -> Option<[i64; 3]> {
    let sizes = shape(op, ["m", "n", "k"])?;
    let spelt = |sizes: &[i64; 3]| sizes.iter().join("x");
    let (at, known) = (op.attr_span("shape"), shapes.iter().map(spelt).collect_vec());
    require!(
        cx,
        VARIANT,
        shapes.contains(&sizes),
        at,
        "a product of {what} has the shape {}, not {}",
        either(&known),
        spelt(&sizes)
    )?;
    Some(sizes)
}

fn dense(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let factor = Factor::of(op)?;
    let step = 128 / factor.bits;
    let shapes = match factor.name {
        "f64" => vec![[8, 8, 4], [16, 8, 4], [16, 8, 8], [16, 8, 16]],
        "f16" => vec![[8, 8, 4], [16, 8, 8], [16, 8, 16]],
        _ if factor.is_integer() => vec![[8, 8, step], [16, 8, step], [16, 8, 2 * step]],
        _ => vec![[16, 8, step], [16, 8, 2 * step]],
    };
    let [m, n, k] = require_shape(op, cx, &shapes, factor.name)?;
    // A warp computes four products of the smallest shape of f16 at once.
    let copies = if factor.name == "f16" && m == 8 { 4 } else { 1 };
    require_fragments(op, cx, factor, [m * k, k * n, m * n].map(|elements| elements * copies))?;
    if copies == 1 {
        require_case(op, cx, VARIANT, "layoutA", &["row"], " for this shape")?;
        require_case(op, cx, VARIANT, "layoutB", &["col"], " for this shape")?;
    }
    require!(cx, VARIANT, factor.name != "b1" || op.attr("b1Op").is_some(), op.span, "a product of b1 needs `b1Op`")
}

fn sparse(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let factor = Factor::of(op).filter(|factor| (4..=32).contains(&factor.bits))?;
    let step = 256 / factor.bits;
    let [m, n, k] = require_shape(op, cx, &[[16, 8, step], [16, 8, 2 * step]], factor.name)?;
    require_fragments(op, cx, factor, [m * k / 2, k * n, m * n])
}

fn require_fragments(op: &Op<'_>, cx: &mut Cx<'_>, factor: Factor<'_>, [a, b, c]: [i64; 3]) -> Option<()> {
    require_operands(op, cx, op.operands_of("operandA"), &factor.registers(a), "A")?;
    require_operands(op, cx, op.operands_of("operandB"), &factor.registers(b), "B")?;
    let sums = factor.sums(c);
    let like = |register: Option<&Type>| sums.iter().find(|own| own.first() == register).unwrap_or(&sums[0]);
    let accumulated = like(op.operand("operandC").map(|first| &first.ty));
    require_operands(op, cx, op.operands_of("operandC"), accumulated, "C")?;
    let declared = members(&op.result()?.ty)?;
    require_registers(op, cx, REGISTERS, if sums.contains(&declared) { &declared } else { accumulated })?;
    let may_overflow = factor.is_integer() && factor.bits > 1;
    let is_said = !may_overflow || op.attr("intOverflowBehavior").is_some();
    require!(cx, VARIANT, is_said, op.span, "a product of {} needs `intOverflowBehavior`", factor.name)
}

/// A sparse product is `depth` times as deep.
fn scaled(op: &Op<'_>, cx: &mut Cx<'_>, depth: i64) -> Option<()> {
    let kind = op.case("kind")?;
    let (k, vectors): (_, &[&str]) = match kind {
        "mxf8f6f4" => (32, &["x1"]),
        "mxf4" => (64, &["x2"]),
        _ => (64, &["x2", "x4"]),
    };
    let when = format!(" for {kind}");
    require_shape(op, cx, &[[16, 8, k * depth]], kind)?;
    require_case(op, cx, VARIANT, "scaleVecSize", vectors, &when)?;
    if op.case("scaleVecSize")? != "x4" {
        require_case(op, cx, VARIANT, "blockScaleFormat", &["ue8m0"], " for this `scaleVecSize`")?;
    }
    let mut factors = ["multiplicandAPtxType", "multiplicandBPtxType"].into_iter().filter(|_| k == 64);
    factors.try_for_each(|name| require_case(op, cx, VARIANT, name, &["e2m1"], &when))
}
