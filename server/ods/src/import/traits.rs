//! Imports the traits of an op.

use serde_json::Value as Json;
use smol_str::SmolStr;

use super::conditions::{normalise, pattern};
use super::records::{Record, instances};
use crate::{Arity, Aspect, OpDef, Relation, Trait, Transform, ValueDef};

/// Adds the traits that an op or a list has. Returns whether each predicate among them was decoded.
pub(super) fn add_traits(op: &mut OpDef, owner: Record<'_>, dump: &Json) -> bool {
    let mut is_decoded = true;
    for record in owner.records("traits") {
        if record.is_a("TraitList") {
            is_decoded &= add_traits(op, record, dump);
        } else if record.is_a("PredTrait") {
            let relation = relation(op, record);
            is_decoded &= relation.is_some();
            op.relations.extend(relation);
        } else {
            add_native(op, record, dump);
        }
    }
    op.traits.sort();
    op.traits.dedup();
    is_decoded
}

fn add_native(op: &mut OpDef, record: Record<'_>, dump: &Json) {
    record.records("baseInterfaces").for_each(|base| add_native(op, base, dump));
    let code = normalise(record.text("trait"));
    let (name, arguments) =
        code.split_once('<').map_or((code.as_str(), ""), |(name, rest)| (name, rest.split('>').next().unwrap_or("")));
    let ops = || {
        arguments.split(',').map(|class| op_name(class, &op.name, dump)).collect::<Option<Vec<_>>>().unwrap_or_default()
    };
    match name.trim_start_matches("OpTrait::").trim_end_matches("::Trait") {
        "HasParent" => op.parents = ops(),
        "SingleBlockImplicitTerminator" => op.implicit_terminator = ops().pop().or_else(|| Some(SmolStr::default())),
        name => op.traits.extend(serde_json::from_value::<Trait>(name.into())),
    }
}

/// The MLIR name of the op with this C++ class, if it is in the dialect of `sibling`.
fn op_name(class: &str, sibling: &str, dump: &Json) -> Option<SmolStr> {
    let (namespace, class) = class.rsplit_once("::").unwrap_or(("", class));
    let is_meant = |op: &Record<'_>| {
        op.name().split_once('_').map_or(op.name(), |(_, class)| class) == class
            && normalise(op.text("cppNamespace")).ends_with(namespace)
    };
    let names = instances(dump, "Op").filter(is_meant).filter_map(super::full_name);
    names.into_iter().find(|name| name.split('.').next() == sibling.split('.').next())
}

fn relation(op: &OpDef, record: Record<'_>) -> Option<Relation> {
    const MATCHES: [(&str, Aspect); 5] = [
        ("AllTypesMatch", Aspect::Type),
        ("AllElementTypesMatch", Aspect::Element),
        ("AllShapesMatch", Aspect::Shape),
        ("AllRanksMatch", Aspect::Rank),
        ("AllElementCountsMatch", Aspect::ElementCount),
    ];
    if let Some((_, aspect)) = MATCHES.iter().find(|(class, _)| record.is_a(class)) {
        return Some(Relation::Match(*aspect, record.texts("values").map(SmolStr::from).collect()));
    }
    if record.is_a("TypesMatchWith") {
        let transform = match normalise(record.text("transformer")).as_str() {
            "$_self" => Transform::Same,
            "$_self.getElementType()" => Transform::Element,
            "getElementTypeOrSelf($_self)" => Transform::ElementOrSelf,
            "getI1SameShape($_self)" => Transform::Booleans,
            _ => return None,
        };
        return Some(Relation::Derived { from: record.text("lhs").into(), to: record.text("rhs").into(), transform });
    }
    same_elements(op, record.record("predicate")?)
}

/// A demand that two values, given by position, have one element type.
fn same_elements(op: &OpDef, predicate: Record<'_>) -> Option<Relation> {
    if predicate.is_a("And") {
        return predicate.records("children").find_map(|child| same_elements(op, child));
    }
    let code = normalise(predicate.text("predExpr"));
    let found = pattern!(
        r"^getElementTypeOrSelf\(\$_op\.get(Result|Operand)\((\d+)\)\)==getElementTypeOrSelf\(\$_op\.get(Result|Operand)\((\d+)\)\)$"
    )
    .captures(&code)?;
    let name = |kind: &str, index: &str| {
        let values: &[ValueDef] = if kind == "Result" { &op.results } else { &op.operands };
        let leading = values.get(..=index.parse().ok()?)?;
        leading.iter().all(|value| value.arity == Arity::One).then(|| leading.last().map(|value| value.name.clone()))?
    };
    Some(Relation::Match(Aspect::Element, vec![name(&found[1], &found[2])?, name(&found[3], &found[4])?]))
}
