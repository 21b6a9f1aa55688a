//! Checks an op by the rule and the traits of another.

use ir::Type;
use itertools::Itertools;
use ods::{Arity, OpDef, ValueDef};
use smol_str::SmolStr;

use super::{Cx, structure, traits};
use crate::{NamedAttr, Op, OpEntry, Severity};

/// The terms on which an op takes the rule of another.
#[derive(Clone, Debug, Default)]
pub struct Loan {
    /// Attributes of the original, each with the name that the op has for it.
    pub renamed: Vec<(SmolStr, SmolStr)>,
    pub lent: Lent,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lent {
    #[default]
    All,
    /// Nothing is said of element types.
    Shapes,
}

/// The op as its original's rule expects it, if it has the parts of one of the original's forms.
pub(super) fn as_original<'a>(op: &Op<'a>) -> Option<Op<'a>> {
    let (original, own) = (op.entry?.original.as_deref()?, op.def()?);
    let mut blank = Op { name: &original.entry.name, entry: Some(&original.entry), ..op.clone() };
    blank.attrs.extend(own.attributes.iter().filter(|attribute| op.written(&attribute.name).is_none()).filter_map(
        |attribute| {
            let (name, value, span) = (attribute.name.clone(), attribute.default_value.clone()?, op.span.at_start());
            Some(NamedAttr { name, value, name_span: span, span })
        },
    ));
    for attr in &mut blank.attrs {
        if let Some((theirs, _)) = original.loan.renamed.iter().find(|(_, ours)| *ours == attr.name) {
            attr.name = theirs.clone();
        }
    }
    if original.loan.lent == Lent::Shapes {
        // Lists of sizes stay integers.
        let data = blank.operands.iter_mut().chain(&mut blank.results).filter(|value| value.const_ints().is_none());
        data.for_each(|value| value.ty = value.ty.with_element(Type::UNKNOWN));
    }
    let arities = |def: &'a ods::OpDef| def.operands.iter().chain(&def.results).map(|value| value.arity);
    let mut as_original = original.entry.forms.iter().find_map(|form| {
        let has_slots = form.def.operands.len() == own.operands.len() && arities(&form.def).eq(arities(own));
        let mut trial = Op { form: Some(form), has_slots, ..blank.clone() };
        structure::has_parts(&mut trial, &form.def, original.loan.lent).then_some(trial)
    })?;
    as_original.release = original.release_of.and_then(|classify| classify(&as_original));
    Some(as_original)
}

/// The original's type constraints do not apply, and no fix brings ops of its dialect.
pub(super) fn check<'a>(as_original: &'a Op<'a>, cx: &mut Cx<'a>) {
    let op = std::mem::replace(&mut cx.op, as_original);
    if let Some(rule) = as_original.entry.and_then(|entry| entry.rule) {
        rule(as_original, cx);
    }
    traits::check(as_original, cx);
    cx.op = op;
    if op.entry.and_then(|entry| entry.original.as_ref()).is_some_and(|original| original.loan.lent == Lent::Shapes) {
        cx.claims.iter_mut().for_each(super::Claim::forget_element);
        cx.outcome.findings.iter_mut().for_each(|finding| finding.fixes.retain(|fix| fix.constant.is_some()));
    }
    for finding in cx.outcome.findings.iter_mut().filter(|_| op.name != as_original.name) {
        finding.message = finding.message.replace(as_original.name, op.name);
        finding.fixes.retain(|fix| fix.edits.iter().all(|(_, text)| !text.contains("%{")));
    }
}

impl Cx<'_> {
    /// Checks the op by the rule and the traits of `other`, an op of another dialect that it stands for. `own_type` turns
    /// the types of that dialect into this one's. No verifier sees through to `other`, so each fault is a warning.
    pub fn check_as(&mut self, other: &Op<'_>, own_type: fn(&Type) -> Type) {
        let mut inner = self.about(other);
        if let Some(rule) = other.entry.and_then(|entry| entry.rule) {
            rule(other, &mut inner);
        }
        traits::check(other, &mut inner);
        let (claims, outcome) = (inner.claims, inner.outcome);
        let is_shaped = |index: usize| self.op.results.get(index).is_some_and(|result| result.ty.shaped().is_some());
        let claims = claims.into_iter().filter(|claim| is_shaped(claim.result()));
        self.claims.extend(claims.map(|claim| claim.translated(own_type)));
        self.outcome = outcome;
        self.outcome.inferred.truncate(self.op.results.len());
        for finding in &mut self.outcome.findings {
            finding.severity = Severity::Warning;
            finding.fixes.retain(|fix| fix.constant.is_some());
        }
    }
}

/// An attribute that `known` requires and `def` does not have.
pub fn lacking<'d>(def: &OpDef, known: &'d OpDef) -> Option<&'d SmolStr> {
    let required = known.attributes.iter().filter(|attribute| !attribute.optional);
    required.map(|attribute| &attribute.name).find(|name| def.attribute(name).is_none())
}

fn may_be_as_many(a: &[ValueDef], b: &[ValueDef]) -> bool {
    let least = |values: &[ValueDef]| values.iter().filter(|value| value.arity == Arity::One).count();
    let reaches = |values: &[ValueDef], count| {
        values.len() >= count || values.iter().any(|value| matches!(value.arity, Arity::Variadic | Arity::Nested))
    };
    reaches(a, least(b)) && reaches(b, least(a))
}

impl OpEntry {
    /// Why this op's rule could never apply to an op of that definition.
    pub fn objection_to_reuse(&self, reuser: &OpDef, loan: &Loan) -> Option<String> {
        let mut reuser = reuser.clone();
        for (theirs, ours) in &loan.renamed {
            if self.forms.iter().all(|form| form.def.attribute(theirs).is_none()) {
                return Some(format!("{} has no attribute `{theirs}`", self.name));
            }
            match reuser.attributes.iter_mut().find(|attribute| attribute.name == *ours) {
                Some(attribute) => attribute.name = theirs.clone(),
                None => return Some(format!("{} has no attribute `{ours}`", reuser.name)),
            }
        }
        let reuser = &reuser;
        let list = |values: &[ValueDef]| values.iter().map(|value| &value.name).join(", ");
        let parts = |def: &OpDef| format!("({}) -> ({})", list(&def.operands), list(&def.results));
        let fitting = self.forms.iter().map(|form| &form.def).filter(|def| {
            may_be_as_many(&def.operands, &reuser.operands) && may_be_as_many(&def.results, &reuser.results)
        });
        match fitting.map(|def| lacking(reuser, def).filter(|_| loan.lent == Lent::All)).min() {
            Some(lacking) => {
                Some(format!("{} needs the attribute `{}`, which {} lacks", self.name, lacking?, reuser.name))
            }
            None => {
                let own = self.forms.iter().map(|form| parts(&form.def)).unique().join(" or ");
                Some(format!("{} is {own}, but {} is {}", self.name, reuser.name, parts(reuser)))
            }
        }
    }
}
