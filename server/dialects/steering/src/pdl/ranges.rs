//! `!pdl.range<value>` and its like.

use ir::{Attr, Structure, Type};
use ods::{Element, OpDef, Predicate};
use reader::{Read, Reader};
use rules::{Cx, Op};

rules::constraints! {
    /// A range holds attributes, ops, types or values, and is made of those or of ranges of them.
    RANGE = "pdl/range", Error;
}

const ELEMENTS: [&str; 4] = ["attribute", "operation", "type", "value"];

/// The type of this name that has no parameters.
pub fn plain(name: &str) -> Type {
    Structure::default().spelt(name, None)
}

fn holding(element: &str) -> Structure {
    [("elementType", Attr::Type(plain(element)))].into()
}

/// `element` is the full name of a type.
pub fn range_of(element: &str) -> Type {
    holding(element).spelt("pdl.range", element.strip_prefix("pdl."))
}

/// The name of what a range holds, or of any other type of PDL.
pub fn element_name(ty: &Type) -> Option<&str> {
    let element = if ty.is_named("pdl.range") { ty.parameter("elementType")?.as_type()? } else { ty };
    element.dialect_name().filter(|name| name.starts_with("pdl."))
}

/// Gives a type to each operand and result that can be only one kind of range, as formats leave those out.
pub fn build_fixed_ranges(def: &mut OpDef) {
    for value in def.operands.iter_mut().chain(&mut def.results) {
        if let Predicate::All(parts) = &*value.predicate
            && let [_, Predicate::Element(element)] = &parts[..]
            && let Predicate::Named(name) = &**element
        {
            value.only_type = Some(range_of(name));
        }
    }
}

/// `<value>`
pub(super) fn range_type(r: &mut Reader<'_>) -> Read<Structure> {
    r.expect("<")?;
    let Some(element) = ELEMENTS.into_iter().find(|word| r.eat(word)) else {
        return r.expected("`attribute`, `operation`, `type` or `value`");
    };
    r.expect(">").map(|()| holding(&format!("pdl.{element}")))
}

/// `: type` for a range that is made of nothing. The type of another follows from its operands.
pub fn result_type(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    if r.op().operands.is_empty() {
        r.expect(":")?;
        let ty = r.ty()?;
        r.add_results([ty]);
    }
    Ok(())
}

pub fn require_elements(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (first, others) = op.operands.split_first()?;
    let element = element_name(&first.ty)?;
    if let Some(other) = others.iter().find(|other| element_name(&other.ty).is_some_and(|own| own != element)) {
        return cx.fail(RANGE, other.at(), format!("the range holds !{element}, but {other} is {}", other.ty));
    }
    cx.require(RANGE, matches!(element, "pdl.type" | "pdl.value"), first.at(), || {
        format!("only a range of types or of values can be made, not one of !{element}")
    })?;
    cx.result_type(RANGE, 0, &range_of(element));
    Some(())
}
