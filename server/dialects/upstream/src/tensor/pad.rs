use ir::{Dim, Shape, Sizes, is_explaining};
use reader::Behaviour;
use rules::{Cx, Fix, Op, Value};

use super::construct::{BODY, body_element};
use super::result_sizes;
use crate::shared::index_list::IndexList;
use crate::shared::window::padded;

rules::constraints! {
    /// `low` and `high` each have one amount for each axis of the source.
    AMOUNTS = "tensor.pad/amounts", Error;
    /// Each axis of the result is that of the source plus its two amounts, and the element type stays.
    RESULT = "tensor.pad/result", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["pad"], pad);
}

fn pad(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (op.operand("source")?, op.result()?);
    let (sizes, declared) = (source.ty.sizes()?, result.ty.sizes()?);
    // The verifier does not count the operands.
    let low = IndexList::of(op, cx, AMOUNTS.warning(), "low", "static_low")?;
    let high = IndexList::of(op, cx, AMOUNTS.warning(), "high", "static_high")?;
    low.require_rank(cx, AMOUNTS, sizes.len(), "amount")?;
    high.require_rank(cx, AMOUNTS, sizes.len(), "amount")?;

    let amounts = || low.entries.iter().zip(&high.entries).enumerate();
    let shape: Shape = amounts().map(|(axis, (low, high))| padded(&source.dim(axis), low.dim(), high.dim())).collect();
    // Where literals leave a size open, the verifier accepts any.
    let demanded: Sizes = amounts()
        .map(|(axis, (low, high))| {
            let open = declared.get(axis).filter(|_| declared.len() == sizes.len()).copied().flatten();
            padded(&sizes[axis].into(), low.literal(), high.literal()).value().or(open)
        })
        .collect();
    let fix = is_explaining().then(|| repad(op, &high, &shape, result)).flatten();
    result_sizes(cx, RESULT, result, &demanded, shape).or_fix(fix);

    let filler = op.region(0).and_then(|body| body_element(op, cx, body, sizes.len()));
    let is_stale = filler.is_some_and(|filler| filler.ty.differs(result.element()));
    if let Some(filler) = filler.filter(|filler| is_stale && filler.ty.differs(source.element())) {
        return cx.require_type(BODY, filler, result.element(), "the elements are");
    }
    // The verifier compares the elements of the result only with what is yielded.
    cx.result_element(RESULT.error_if(is_stale), 0, source.element());
    Some(())
}

fn repad(op: &Op<'_>, high: &IndexList<'_>, shape: &[Dim], result: &Value) -> Option<Fix> {
    let declared = result.ty.sizes().filter(|declared| declared.len() == shape.len())?;
    let wrong = (0..shape.len()).filter(|&axis| shape[axis].differs(declared[axis]));
    let changes = wrong.map(|axis| {
        let amount = (high.entries[axis].dim() + declared[axis] - &shape[axis]).value()?;
        (amount >= 0).then_some((axis, amount))
    });
    high.fix(op, format!("Change the padding to give {}", result.ty), &changes.collect::<Option<Vec<_>>>()?)
}
