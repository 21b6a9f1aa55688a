use sema::{Behaviour, Cx, DialectSpec, Op};

pub const DIALECT: DialectSpec =
    DialectSpec { name: "arith", tables: &[include_str!("table.json"), include_str!("table.llvm19.json")], install };

fn install(dialect: &mut Behaviour) {
    dialect.rule(&["constant"], constant);
}

fn constant(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.result_constant(0, op.attr("value")?);
    Some(())
}
