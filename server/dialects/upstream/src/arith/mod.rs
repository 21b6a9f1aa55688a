mod casts;
pub mod integers;
mod select;

use ir::{Attr, ElementsData, Signedness};
use ods::Trait;
use reader::{Behaviour, DialectSpec};
use rules::{Cx, Op, codes};

pub use casts::write_cast;

pub const DIALECT: DialectSpec = DialectSpec {
    name: "arith",
    tables: &[include_str!("table.json"), include_str!("table.llvm19.json"), include_str!("table.llvm24.json")],
    install,
};

rules::constraints! {
    /// A constant is a signless integer, a float or elements, and a scalable vector has one value throughout.
    CONSTANT = "arith.constant/value", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.cast(write_cast);
    dialect.common_rule(result_as_first_operand);
    dialect.rule(&["constant"], constant);
    dialect.rule(&["cmpi"], |op, cx| integers::compare(op, cx, op.case("predicate")?));
    for (name, _, rule) in integers::OPERATIONS {
        dialect.rule(&[name], *rule);
    }
    casts::install(dialect);
    select::install(dialect);
    dialect.snippet(&["select"], " ‹%condition›, ‹%true_value›, ‹%false_value› : ‹type›");
}

fn constant(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (value, at) = (op.attr("value")?, op.attr_span("value"));
    match value {
        Attr::Int(_, ty) => {
            let is_signless = ty.signedness().is_none_or(|signedness| signedness == Signedness::Signless);
            cx.require(CONSTANT, is_signless, at, || format!("an integer constant must be signless, not {ty}"))?;
        }
        Attr::Elements(elements) => {
            let is_scalable = elements.ty.shaped().is_some_and(|shaped| shaped.scalable != 0);
            let varies =
                || matches!(&elements.data, ElementsData::List(all) if all.windows(2).any(|two| two[0] != two[1]));
            cx.require(CONSTANT, !(is_scalable && varies()), at, || {
                "the length of a scalable vector is not known, so all its elements must be equal".to_owned()
            })?;
        }
        // A dialect may define elements of its own.
        Attr::Float(..) | Attr::Dialect(_) | Attr::Opaque => {}
        _ => return cx.fail(CONSTANT, at, "a constant must be an integer, a float or elements"),
    }
    cx.result_constant(0, value);
    Some(())
}

/// The trait alone would let a result have `?` for a size, but these ops also infer their type.
pub fn result_as_first_operand(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let first = op.operands.first().filter(|_| op.is_generic && op.has_trait(Trait::SameOperandsAndResultType))?;
    if first.ty.differs(&op.result()?.ty) {
        cx.result_type(codes::MISMATCH, 0, &first.ty).exact();
    }
    Some(())
}
