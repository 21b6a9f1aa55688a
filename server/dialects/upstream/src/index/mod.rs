use reader::{Behaviour, DialectSpec};
use rules::{Cx, Op};

use crate::arith::{self, integers};

pub const DIALECT: DialectSpec =
    DialectSpec { name: "index", tables: &[include_str!("table.json"), include_str!("table.llvm19.json")], install };

rules::constraints! {
    /// A cast goes from `index` to an integer, or back.
    CAST = "index.cast/types", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.cast(arith::write_cast);
    dialect.rule(&["constant", "bool.constant"], |op, cx| op.attr("value").map(|value| cx.result_constant(0, value)));
    dialect.rule(&["cmp"], |op, cx| integers::compare(op, cx, op.case("pred")?));
    dialect.rule(&["casts"], |op, cx| cast(op, cx, true));
    dialect.rule(&["castu"], |op, cx| cast(op, cx, false));
    for (_, name, rule) in integers::OPERATIONS {
        dialect.rule(&[name], *rule);
    }
}

fn cast(op: &Op<'_>, cx: &mut Cx<'_>, is_signed: bool) -> Option<()> {
    let (from, result) = (&op.operand("input")?.ty, op.result()?);
    let is_one_kind = from.is_int_or_index() && result.ty.is_int_or_index() && from.is_index() == result.ty.is_index();
    cx.require(CAST, !is_one_kind, result.at(), || {
        format!("one of the two types must be index and the other an integer, not {from} and {}", result.ty)
    })?;
    integers::convert(op, cx, is_signed)
}
