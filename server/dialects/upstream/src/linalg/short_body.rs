//! `linalg.map { arith.addf }`: a body of one op, which is only named.

use std::sync::LazyLock;

use ods::{Arity, Subject, Trait};
use reader::Registry;
use rules::{Cx, Op, Value, counted};

use super::ELEMENT;
use crate::{arith, complex, math};

/// The attribute in which the syntax leaves the name.
pub(super) const SHORT_BODY: &str = "linalg.body";

static SCALAR_OPS: LazyLock<Registry> =
    LazyLock::new(|| Registry::new(&[arith::DIALECT, complex::DIALECT, math::DIALECT]));

/// The named op takes an element of each of `passed`, and gives one of `output`.
pub(super) fn check<'v>(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    passed: impl Iterator<Item = &'v Value> + Clone,
    output: &'v Value,
) -> Option<()> {
    let name = op.attr(SHORT_BODY)?.as_str()?;
    let def = &SCALAR_OPS.op(name)?.forms.first()?.def;
    def.operands.iter().all(|operand| operand.arity == Arity::One).then_some(())?;
    let count = passed.clone().count();
    cx.require(ELEMENT, count == def.operands.len(), op.attr_span(SHORT_BODY), || {
        format!("{name} takes {}, but is passed {count}", counted(def.operands.len(), "operand"))
    })?;
    for (value, own) in passed.clone().zip(&def.operands).chain(def.results.first().map(|result| (output, result))) {
        let element = Subject::Type(value.element());
        cx.require(ELEMENT, own.predicate.holds(element) != Some(false), value.at(), || {
            format!("{name} works on {}, but {value} holds {}", own.predicate.unmet(element), value.element())
        })?;
    }
    def.has(Trait::SameOperandsAndResultType).then_some(())?;
    cx.same_element(ELEMENT, passed.chain([output]))
}
