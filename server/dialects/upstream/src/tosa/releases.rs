//! Tells from an op's spelling which release of LLVM wrote it.

use ir::Attr;
use ods::{Arity, Predicate};
use rules::{Cx, Fix, Form, Op, Safety};

use super::shapes;

rules::constraints! {
    /// The ops of a section are written for one release of LLVM.
    MIXED = "tosa/mixed-releases", Warning;
    /// Since LLVM 22, the case of an enum is not a string.
    QUOTED_CASE = "tosa/quoted-case", Warning;
}

pub(super) const OLD: u32 = 19;
pub(super) const CURRENT: u32 = 22;
/// It has the operands of 22, and writes attributes as `name(value)`.
pub(super) const NEWEST: u32 = 24;

/// Whether the op is checked by TOSA 1.0, whose verifiers reject far more than those of LLVM 19.
pub(super) fn is_current(cx: &mut Cx<'_>) -> bool {
    cx.release() != Some(OLD)
}

/// Whether the op may use what LLVM 24 adds. An op without attributes looks the same as in 22, so its section decides.
pub(super) fn is_newest(cx: &mut Cx<'_>) -> bool {
    match cx.release() {
        Some(CURRENT) => cx.section_release().is_some_and(|(release, _)| release == NEWEST),
        release => release == Some(NEWEST),
    }
}

pub(super) fn release_of(op: &Op<'_>) -> Option<u32> {
    if op.has_keyword_attrs {
        return Some(NEWEST);
    }
    let mut fitting = op.entry?.forms.iter().filter(|form| fits(op, form));
    let (first, second) = (fitting.next()?, fitting.next());
    let has_case = |attr: &rules::NamedAttr| attr.name == "nan_mode" && attr.value.as_str().is_none();
    match op.name {
        _ if second.is_none() => first.release,
        "tosa.pad" => Some(if shapes::is_shape(&op.operands.get(1)?.ty) { CURRENT } else { OLD }),
        "tosa.cond_if" if !op.is_generic => Some(op.operands.first()?.type_span.map_or(OLD, |_| CURRENT)),
        _ => op.attrs.iter().any(has_case).then_some(CURRENT),
    }
}

/// A half-typed op fits no form, and so casts no vote.
fn fits(op: &Op<'_>, Form { def, .. }: &Form) -> bool {
    let fixed = def.operands.iter().filter(|operand| operand.arity == Arity::One).count();
    let has_operands = op.operands.len() == fixed || op.operands.len() > fixed && fixed < def.operands.len();
    has_operands && def.attributes.iter().all(|attribute| attribute.optional || op.written(&attribute.name).is_some())
}

pub(super) fn check_spelling(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    for attr in &op.attrs {
        if let Attr::String(case) = &attr.value {
            quoted_case(op, &attr.name, case, cx);
        }
    }
    let own = op.release?;
    let (common, example) = cx.section_release().filter(|(common, _)| (own == OLD) != (*common == OLD))?;
    let others =
        example.map_or("the file is checked".to_owned(), |example| format!("most ops, such as {example}, are"));
    let message = format!("{} is written for LLVM {own}, but {others} for LLVM {common}", op.name);
    cx.fail(MIXED, op.span, message)
}

fn quoted_case(op: &Op<'_>, name: &str, case: &str, cx: &mut Cx<'_>) -> Option<()> {
    let attribute = op.def()?.attribute(name)?;
    let Predicate::Any(either) = &*attribute.predicate else { return None };
    let Predicate::Named(kind) = either.first()? else { return None };
    let at = op.attr_span(name);
    let message = match attribute.optional && !op.is_generic {
        true => format!("LLVM 22 silently drops a quoted `{name}`"),
        false => format!("LLVM 22 rejects a quoted `{name}`"),
    };
    let written = if op.is_generic { format!("#{kind}<{case}>") } else { case.to_owned() };
    let fix = Fix::edit(Safety::Suggestion, format!("Write {written}"), vec![(at, written)]);
    let is_known = attribute.cases.iter().any(|(known, _)| known == case);
    cx.report(QUOTED_CASE, at, message).fixes.extend(is_known.then_some(fix));
    None
}
