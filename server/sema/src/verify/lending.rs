//! Checks an op by the rule and the traits of another.

use super::{Cx, structure, traits};
use crate::{NamedAttr, Op};

/// The op as its lender's rule expects it, if it has the parts of one of the lender's forms.
pub(super) fn disguised<'a>(op: &Op<'a>) -> Option<Op<'a>> {
    let (lender, own) = (op.entry?.lender.as_deref()?, op.def()?);
    let mut blank = Op { name: &lender.entry.name, entry: Some(&lender.entry), ..op.clone() };
    blank.attrs.extend(own.attributes.iter().filter(|attribute| op.written(&attribute.name).is_none()).filter_map(
        |attribute| {
            let (name, value, span) = (attribute.name.clone(), attribute.default_value.clone()?, op.span.at_start());
            Some(NamedAttr { name, value, name_span: span, span })
        },
    ));
    let arities = |def: &'a ods::OpDef| def.operands.iter().chain(&def.results).map(|value| value.arity);
    let mut disguised = lender.entry.forms.iter().find_map(|form| {
        let has_slots = form.def.operands.len() == own.operands.len() && arities(&form.def).eq(arities(own));
        let mut trial = Op { form: Some(form), has_slots, ..blank.clone() };
        structure::has_parts(&mut trial, &form.def).then_some(trial)
    })?;
    disguised.release = lender.release_of.and_then(|classify| classify(&disguised));
    Some(disguised)
}

/// The lender's type constraints do not apply, and no fix brings ops of its dialect.
pub(super) fn check<'a>(disguised: &'a Op<'a>, cx: &mut Cx<'a>) {
    let op = std::mem::replace(&mut cx.op, disguised);
    if let Some(rule) = disguised.entry.and_then(|entry| entry.rule) {
        rule(disguised, cx);
    }
    traits::check(disguised, cx);
    cx.op = op;
    for finding in cx.outcome.findings.iter_mut().filter(|_| op.name != disguised.name) {
        finding.message = finding.message.replace(disguised.name, op.name);
        finding.fixes.retain(|fix| fix.edits.iter().all(|(_, text)| !text.contains("%{")));
    }
}
