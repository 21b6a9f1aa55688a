//! Imports the traits of an op.

use itertools::Itertools;
use smol_str::SmolStr;

use super::combine::getter_subject;
use super::conditions::{normalise, pattern};
use super::records::Record;
use crate::{Arity, Aspect, OpDef, Relation, Trait, Transform, ValueDef};

/// All ops, with their full names.
type Ops<'a> = [(SmolStr, Record<'a>)];

/// Adds the traits that an op or a list has. Returns whether each predicate among them was decoded.
pub(super) fn add_traits(op: &mut OpDef, owner: Record<'_>, ops: &Ops<'_>) -> bool {
    let mut is_decoded = true;
    for record in owner.records("traits") {
        if record.is_a("TraitList") {
            is_decoded &= add_traits(op, record, ops);
        } else if !record.is_a("PredTrait") {
            add_native(op, record, ops);
        } else if let Some(relation) = relation(op, record).and_then(|relation| by_arity(op, relation)) {
            op.relations.push(relation);
        } else {
            is_decoded = false;
            let gives_result = record.is_a("TypesMatchWith") && op.result_slot(record.text("rhs")).is_some();
            op.traits.extend(gives_result.then_some(Trait::InferTypeOpInterface));
        }
    }
    let is_standard = op.name.starts_with("func.") || op.name.starts_with("builtin.");
    if !is_standard && owner.text("extraClassDeclaration").contains("getDefaultDialect") {
        op.traits.push(Trait::HasDefaultDialect);
    }
    let named =
        pattern!(r#"getDefaultDialect\(\)\s*\{\s*return\s*"(\w+)""#).captures(owner.text("extraClassDeclaration"));
    op.default_dialect = named.map(|named| named[1].into());
    op.traits.sort();
    op.traits.dedup();
    is_decoded
}

fn add_native(op: &mut OpDef, record: Record<'_>, ops: &Ops<'_>) {
    record.records("baseInterfaces").for_each(|base| add_native(op, base, ops));
    if record.texts("alwaysOverriddenMethods").contains("getDefaultDialect") {
        op.traits.push(Trait::HasDefaultDialect);
    }
    let code = record.text("trait").split_whitespace().collect::<String>();
    let (name, arguments) =
        code.split_once('<').map_or((code.as_str(), ""), |(name, rest)| (name, rest.split('>').next().unwrap_or("")));
    let named = || arguments.split(',').map(|class| op_name(class, &op.name, ops)).collect::<Option<Vec<_>>>();
    match normalise(name).trim_start_matches("OpTrait::").trim_end_matches("::Trait") {
        "HasParent" => op.parents = named().unwrap_or_default(),
        "SingleBlockImplicitTerminator" => {
            op.implicit_terminator = Some(named().and_then(|mut named| named.pop()).unwrap_or_default());
        }
        name => op.traits.extend(serde_json::from_value::<Trait>(name.into())),
    }
}

/// The MLIR name of the op with this C++ class, if it is in the dialect of `sibling` or one that all dialects know.
fn op_name(written: &str, sibling: &str, ops: &Ops<'_>) -> Option<SmolStr> {
    let code = normalise(written);
    let (namespace, class) = code.rsplit_once("::").unwrap_or(("", &code));
    let is_meant = |(name, op): &&(SmolStr, Record<'_>)| {
        name.split('.').next() == sibling.split('.').next()
            && op.name().split_once('_').map_or(op.name(), |(_, class)| class) == class
            && normalise(op.text("cppNamespace")).ends_with(namespace)
    };
    let own = ops.iter().find(is_meant).filter(|_| !written.ends_with("mlir::ModuleOp"));
    own.map(|(name, _)| name.clone()).or_else(|| match code.as_str() {
        "ModuleOp" => Some("builtin.module".into()),
        "func::FuncOp" => Some("func.func".into()),
        _ => None,
    })
}

/// TableGen compares the types of variadic groups member by member.
fn by_arity(op: &OpDef, relation: Relation) -> Option<Relation> {
    let is_list = |name: &SmolStr| {
        let mut values = op.operands.iter().chain(&op.results);
        values.any(|value| value.name == *name && matches!(value.arity, Arity::Variadic | Arity::Nested))
    };
    let (names, is_of_types) = match &relation {
        Relation::Match(aspect, names) => (names.clone(), *aspect == Aspect::Type),
        Relation::Derived { from, to, transform } => (vec![from.clone(), to.clone()], *transform == Transform::Same),
        Relation::Pairwise(names) => (names.clone(), true),
    };
    match names.iter().filter(|name| is_list(name)).count() {
        0 => Some(relation),
        lists => (lists == names.len() && is_of_types).then_some(Relation::Pairwise(names)),
    }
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
        let comparison = normalise(record.record("predicate")?.text("predExpr"));
        pattern!(r"(^|[(|])(std::equal_to<>\(\)|equal)\(").find(&comparison)?;
        let transform = match normalise(record.text("transformer")).as_str() {
            "$_self" => Transform::Same,
            "$_self.getElementType()" => Transform::Element,
            "getElementTypeOrSelf($_self)" => Transform::ElementOrSelf,
            "getI1SameShape($_self)"
            | "$_self.cloneWith({},IntegerType::get($_ctxt,1))"
            | "$_self.clone(IntegerType::get($_self.getContext(),1))" => Transform::Booleans,
            code => {
                let getter = code.strip_prefix("$_self.")?.strip_suffix("()").filter(|name| name.ends_with("Type"))?;
                Transform::Parameter(getter_subject(getter)?)
            }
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
