use ir::{Attr, Structure, Type};
use reader::Behaviour;
use rules::{Cx, Op};

use super::syntax;

rules::constraints! {
    /// A bit vector has at least one bit. The widths add up when vectors are joined or repeated, and a part lies within
    /// its whole.
    WIDTH = "smt.bv/width", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.type_fault(|ty| {
        width(ty)
            .filter(|width| *width <= 0)
            .map(|width| (WIDTH, format!("a bit vector has at least 1 bit, not {width}")))
    });
    // Its attribute has the type of its result.
    dialect.amend(&["bv.constant"], |def| def.elements = None);
    dialect.syntax(&["bv.constant"], syntax::bit_vector);
    dialect.syntax(&["bv.repeat"], syntax::repeat);
    dialect.rule(&["bv.concat"], concat);
    dialect.rule(&["bv.extract"], extract);
    dialect.rule(&["bv.repeat"], |op, cx| {
        let (part, whole) = (width(&op.operands.first()?.ty)?, width(&op.result()?.ty)?);
        cx.require(WIDTH, whole > 0 && whole.checked_rem(part)? == 0, op.result()?.at(), || {
            format!("{part} bits cannot be repeated to {whole}")
        })
    });
}

pub(super) fn width(ty: &Type) -> Option<i64> {
    ty.parameter("width").filter(|_| ty.is_named("smt.bv"))?.as_int()
}

pub(super) fn of_width(width: i64) -> Type {
    Structure::from([("width", Attr::i64(width))]).named("smt.bv")
}

fn concat(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let sum = op.operands.iter().try_fold(0i64, |sum, part| sum.checked_add(width(&part.ty)?))?;
    cx.result_type(WIDTH, 0, &of_width(sum));
    Some(())
}

fn extract(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (whole, part, first) = (width(&op.operands.first()?.ty)?, width(&op.result()?.ty)?, op.int("lowBit")?);
    cx.require(WIDTH, first.checked_add(part)? <= whole, op.attr_span("lowBit"), || {
        format!("{part} bits from bit {first} on do not lie within {whole}")
    })
}
