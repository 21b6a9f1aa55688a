//! Conversions between floats.

use reader::Behaviour;
use rules::{Cx, Op};

use crate::shared::choices::{require_among, require_case};

rules::constraints! {
    /// A conversion is to or from a narrow float of the width that its name says.
    TYPE = "nvvm.convert/type", Error;
    /// A conversion rounds, saturates and clamps in a way that PTX offers for its types.
    MODE = "nvvm.convert/mode", Error;
}

const EIGHT_BITS: &[&str] = &["f8E4M3FN", "f8E5M2"];
const EXPONENT: &str = "f8E8M0FNU";
const ANY_EIGHT_BITS: &[&str] = &["f8E4M3FN", "f8E5M2", EXPONENT];

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["convert.f32x2.to.f4x2", "convert.f32x4.to.f4x4", "convert.f4x2.to.f16x2"], |op, cx| {
        require_narrow(op, cx, &["f4E2M1FN"])
    });
    dialect.rule(&["convert.f32x2.to.f6x2", "convert.f32x4.to.f6x4", "convert.f6x2.to.f16x2"], |op, cx| {
        require_narrow(op, cx, &["f6E2M3FN", "f6E3M2FN"])
    });
    dialect.rule(&["convert.f16x2.to.f8x2", "convert.f32x4.to.f8x4", "convert.f8x2.to.f16x2"], |op, cx| {
        require_narrow(op, cx, EIGHT_BITS)
    });
    dialect.rule(&["convert.f8x2.to.bf16x2"], |op, cx| require_narrow(op, cx, ANY_EIGHT_BITS));
    dialect.rule(&["convert.f32x2.to.f8x2", "convert.bf16x2.to.f8x2"], to_eight_bits);
    dialect.rule(&["convert.f32x2.to.f16x2", "convert.f32x2.to.bf16x2"], to_sixteen_bits);
    dialect.rule(&["convert.float.to.tf32"], |op, cx| {
        let (modes, when) =
            if op.flag("relu") { (&["rn", "rz"][..], " with `relu`") } else { (&["rn", "rz", "rna"][..], "") };
        require_case(op, cx, MODE, "rnd", modes, when)
    });
}

fn require_narrow(op: &Op<'_>, cx: &mut Cx<'_>, types: &[&str]) -> Option<()> {
    let name = ["dstTy", "srcType"].into_iter().find(|name| op.attr(name).is_some())?;
    require_among(cx, TYPE, op.type_attr(name)?, types, op.attr_span(name), "the narrow type")
}

fn to_eight_bits(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    require_narrow(op, cx, ANY_EIGHT_BITS)?;
    let narrow = op.type_attr("dstTy")?.float()?.name;
    let when = format!(" for {narrow}");
    if narrow == EXPONENT {
        require_case(op, cx, MODE, "rnd", &["rz", "rp"], &when)?;
        return require!(cx, MODE, !op.flag("relu"), op.attr_span("relu"), "there is no `relu`{when}");
    }
    require_case(op, cx, MODE, "rnd", &["rn"], &when)?;
    require_case(op, cx, MODE, "sat", &["satfinite"], &when)
}

fn to_sixteen_bits(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    require_case(op, cx, MODE, "rnd", &["rn", "rz", "rs"], "")?;
    let fits = (op.case("rnd")? == "rs") == op.operand("random_bits").is_some();
    require!(cx, MODE, fits, op.attr_span("rnd"), "the rounding `rs`, and only that, takes random bits")
}
