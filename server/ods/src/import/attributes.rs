//! Imports the attributes and properties of an op.

use itertools::Itertools;
use serde_json::Value as Json;

use super::builders::built_type;
use super::builtin::dense_array_element;
use super::classes::mnemonic;
use super::conditions::{Decoder, normalise};
use super::records::Record;
use crate::{AttrClass, AttrDef, AttrSyntax, Predicate};

/// Everything but the constraint.
pub(super) fn attribute(record: Record<'_>, name: &str, decoder: &Decoder<'_>) -> AttrDef {
    // `OptionalAttr<ConfinedAttr<I64Attr>>` is a chain of three.
    let chain =
        std::iter::successors(Some(record), |link| link.record("baseAttr").or_else(|| link.record("baseProperty")));
    let chain = chain.take(16).collect_vec();
    let base = chain.last().copied().unwrap_or(record);
    let info = base.record("enum").unwrap_or(base);
    let cases =
        info.records("enumerants").filter_map(|case| Some((case.text("str").into(), case.int("value")?))).collect_vec();
    let default = chain.iter().map(|link| link.text("defaultValue")).find(|text| !text.is_empty());
    AttrDef {
        name: name.into(),
        optional: default.is_some() || record.is_a("Property") || chain.iter().any(|link| link.flag("isOptional")),
        default: default.and_then(|code| decode_default(code, info)),
        syntax: enum_syntax(base).filter(|_| !cases.is_empty()).unwrap_or_else(|| syntax(base, decoder)),
        flags: info.is_a("BitEnumBase") || info.is_a("BitEnumAttr"),
        cases,
        ..AttrDef::default()
    }
}

/// The attribute that stands for a property in the generic form.
pub(super) fn written_property(record: Record<'_>) -> Predicate {
    let integer = Predicate::Attr(AttrClass::Integer);
    let record = record.record("baseProperty").filter(|_| record.is_a("DefaultValuedProp")).unwrap_or(record);
    match record.record("attrForm").map(mnemonic) {
        Some(own) => Predicate::Any(vec![integer, own.map_or(Predicate::Unknown, Predicate::Named)]),
        None if record.is_a("EnumProp") || record.is_a("IntProp") => integer,
        None if record.name() == "StringProp" => Predicate::Attr(AttrClass::String),
        None => Predicate::True,
    }
}

fn enum_syntax(base: Record<'_>) -> Option<AttrSyntax> {
    let format = base.text("assemblyFormat").split_whitespace().collect::<String>().replace("``", "");
    if base.is_a("NamedEnumProp") || base.is_a("NamedEnumPropWithAttrForm") {
        return Some(AttrSyntax::Case(format!("{}<", base.text("mnemonic")).into(), ">".into()));
    }
    let (before, after) = format.split_once("$value").unwrap_or_default();
    let syntax = AttrSyntax::Case(before.trim_matches('`').into(), after.trim_matches('`').into());
    (!base.flag("hasCustomAssemblyFormat")).then_some(syntax)
}

fn syntax(base: Record<'_>, decoder: &Decoder<'_>) -> AttrSyntax {
    let storage = normalise(base.text("storageType"));
    if base.is_a("AttrDef") {
        return mnemonic(base).map_or(AttrSyntax::Plain, AttrSyntax::Body);
    }
    if storage == "UnitAttr" || ["UnitProp", "UnitProperty"].contains(&base.name()) {
        return AttrSyntax::Unit;
    }
    if base.is_a("Property") {
        return match base.name().trim_end_matches("erty") {
            "I32Prop" | "I64Prop" => AttrSyntax::Untyped(base.name()[..3].to_lowercase().into()),
            "StringProp" | "BoolProp" => AttrSyntax::Untyped("none".into()),
            _ if base.is_a("IntProp") => AttrSyntax::Untyped("i64".into()),
            _ if base.is_a("IntArrayProp") || base.is_a("ArrayProp") => AttrSyntax::Plain,
            _ => AttrSyntax::Unknown,
        };
    }
    if base.name() == "SymbolNameAttr" {
        return AttrSyntax::SymbolName;
    }
    if let Some(element) = dense_array_element(&storage) {
        return AttrSyntax::List(element.into());
    }
    let value_type = base.record("valueType").and_then(|ty| built_type(ty, decoder));
    match value_type.filter(|word| ir::Type::named(word).is_some()) {
        Some(word) => AttrSyntax::Untyped(word),
        None => AttrSyntax::Plain,
    }
}

fn decode_default(code: &str, enum_info: Record<'_>) -> Option<Json> {
    let symbol = code.rsplit("::").next();
    if let Some(case) = enum_info.records("enumerants").find(|case| Some(case.text("symbol")) == symbol) {
        return Some(case.text("str").into());
    }
    let json = if code.starts_with('{') { code.replace('{', "[").replace('}', "]") } else { code.to_owned() };
    serde_json::from_str(&json).ok()
}
