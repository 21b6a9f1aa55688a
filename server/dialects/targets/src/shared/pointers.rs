//! The variables of OpenACC and OpenMP, whose types implement an interface.

use ir::Container;
use ods::Subject;
use rules::{Constraint, Cx, Op};

/// These interfaces are all that the tables leave unknown. Of the builtin types, only a memref implements them.
pub fn require_pointers(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint) -> Option<()> {
    let def = op.def().filter(|_| !cx.has_findings())?;
    let values = op
        .operands
        .iter()
        .map(|value| (value, &def.operands))
        .chain(op.results.iter().map(|value| (value, &def.results)));
    for (value, defs) in values {
        let may_point = value.ty.is_unknown()
            || value.ty.dialect_name().is_some()
            || value.ty.container() == Some(Container::MemRef);
        let is_fit =
            may_point || defs.get(usize::from(value.slot))?.predicate.holds(Subject::Type(&value.ty)).is_some();
        cx.require(constraint, is_fit, value.at(), || {
            format!("{value} must be a memref or a pointer, but is {}", value.ty)
        })?;
    }
    Some(())
}
