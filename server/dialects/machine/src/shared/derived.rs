//! Types that follow from another operand's or result's, by arithmetic that TableGen leaves to C++.

use ir::Type;
use rules::codes::MISMATCH;
use rules::{Cx, Op};

/// Says that the operands and results `targets` have the type that `derive` makes of that of `source`.
pub fn derive(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    source: &str,
    targets: &[&str],
    derive: impl Fn(&Type) -> Option<Type>,
) -> Option<()> {
    let source = op.operand(source).or(op.results_of(source).first())?;
    let (ty, reason) = (derive(&source.ty)?, format!("{} calls for", source.ty));
    for target in targets {
        op.operands_of(target).iter().try_for_each(|operand| cx.require_type(MISMATCH, operand, &ty, &reason))?;
        if let Some(index) = op.def()?.result_slot(target) {
            cx.result_type(MISMATCH, index, &ty);
        }
    }
    Some(())
}
