//! Products of matrices.

use ir::Attr;
use ods::Element;
use reader::{Behaviour, Read, Reader};
use rules::{Cx, Op, Value};

use crate::shared::choices::{require_case, require_number};
use crate::shared::vectors::length;

rules::constraints! {
    /// The two factors have types that go with each other and with the sums.
    TYPES = "amdgpu/product-types", Error;
    /// Each lane holds its share of each matrix.
    LENGTHS = "amdgpu/product-lengths", Error;
    /// Permutations, negations, signs and clamps go with the element types.
    OPTIONS = "amdgpu/product-options", Error;
}

const WAVE: i64 = 64;

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.directive("MNKDimensionList", sizes);
    dialect.rule(&["mfma"], mfma);
    dialect.rule(&["sparse_mfma"], sparse_mfma);
    dialect.rule(&["wmma"], wmma);
    dialect.rule(&["scaled_wmma"], scaled_wmma);
}

/// `16x16x32`
fn sizes(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    for name in ["m", "n", "k"] {
        if name != "m" {
            if r.peek() != b'x' {
                return r.expected("`x`");
            }
            r.advance(1);
        }
        let start = r.here();
        let Some(size) = r.digits().and_then(|digits| digits.parse::<i32>().ok()) else { return r.expected("a size") };
        r.set_attr(name, Attr::Int(size.into(), ir::Type::int(32)), start);
    }
    Ok(())
}

fn matrices<'o>(op: &'o Op<'_>) -> Option<[&'o Value; 3]> {
    Some([op.operand("sourceA")?, op.operand("sourceB")?, op.operand("destC")?])
}

/// Floats of 8 bits or fewer may be mixed.
fn is_small_float(value: &Value) -> bool {
    value.element().float().is_some_and(|kind| kind.width <= 8)
}

fn require_alike_elements(cx: &mut Cx<'_>, a: &Value, b: &Value) -> Option<()> {
    if is_small_float(a) && is_small_float(b) { Some(()) } else { cx.same_element(TYPES, [a, b]) }
}

fn require_length(cx: &mut Cx<'_>, value: &Value, count: i64) -> Option<()> {
    let own = length(&value.ty)?;
    require!(cx, LENGTHS, own == count, value.at(), "{value} must have {count} elements in each lane, not {own}")
}

/// A lane's share of the product of these attributes.
fn share(op: &Op<'_>, names: &[&str]) -> Option<i64> {
    Some(names.iter().try_fold(1i64, |count, name| count.checked_mul(op.int(name)?))? / WAVE)
}

fn mfma(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [a, b, c] = matrices(op)?;
    require_alike_elements(cx, a, b)?;
    require_length(cx, b, length(&a.ty)?)?;
    // Wider integers hold bytes.
    let packed = a.element().int_width().map_or(1, |width| i64::from(width / 8).max(1));
    if a.element().is_int(32) || a.element().is_int(64) {
        let (held, needed) = (length(&a.ty)? * packed, share(op, &["m", "k", "blocks"])?);
        require!(cx, LENGTHS, held == needed, a.at(), "{a} must have {needed} bytes in each lane, not {held}")?;
    } else {
        require_length(cx, a, share(op, &["m", "k", "blocks"])?)?;
    }
    require_length(cx, c, share(op, &["m", "n", "blocks"])?)?;
    if c.element().bit_width()? == 64 {
        require_case(op, cx, OPTIONS, "blgp", &["none"], " for f64")?;
        require_number(op, cx, OPTIONS, "cbsz", &[0], " for f64")?;
    } else if let Some(name) = ["negateA", "negateB", "negateC"].into_iter().find(|name| op.flag(name)) {
        return cx.fail(OPTIONS, op.attr_span(name), format!("`{name}` is only for f64"));
    }
    let (block, blocks) =
        (op.int("abid")?, 1i64.checked_shl(op.int("cbsz")?.try_into().ok().filter(|bits| *bits < 31)?)?);
    require!(cx, OPTIONS, block < blocks, op.attr_span("abid"), "`abid` must be below 2^cbsz = {blocks}, not {block}")
}

fn sparse_mfma(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [sparse, dense, sums] = matrices(op)?;
    require_length(cx, dense, length(&sparse.ty)?.checked_mul(2)?)?;
    require_alike_elements(cx, sparse, dense)?;
    require_length(cx, dense, share(op, &["m", "k"])?)?;
    require_length(cx, sums, share(op, &["m", "n"])?)
}

fn wmma(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [a, b, c] = matrices(op)?;
    require_length(cx, b, length(&a.ty)?)?;
    let is_float = a.element().is_float();
    c.element().bit_width()?;
    require!(
        cx,
        TYPES,
        is_float == c.element().is_float(),
        c.at(),
        "products of {} cannot be summed in {}",
        a.element(),
        c.element()
    )?;
    require_alike_elements(cx, a, b)?;
    let name = ["clamp", "unsignedA", "unsignedB"].into_iter().find(|name| is_float && op.flag(name))?;
    cx.fail(OPTIONS, op.attr_span(name), format!("`{name}` is only for integers"))
}

fn scaled_wmma(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ([a, b, c], rows) = (matrices(op)?, op.int("m")?);
    require_length(cx, a, 4 * rows)?;
    require_length(cx, b, 64)?;
    require_length(cx, c, rows / 2)?;
    require_length(cx, op.operand("scaleB")?, length(&op.operand("scaleA")?.ty)?)
}
