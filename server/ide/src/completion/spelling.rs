//! How an op's definition says that its attributes are written.

use itertools::Itertools;
use ods::{AttrClass, AttrDef, AttrSyntax, Element, OpDef, Predicate, Target};

use super::template::Template;

pub(super) fn leaves(elements: &[Element]) -> Vec<&Element> {
    let leaves = elements.iter().flat_map(|element| match element {
        Element::Optional { then, otherwise, .. } => [leaves(then), leaves(otherwise)].concat(),
        Element::Clauses(clauses) => clauses.iter().flat_map(|clause| leaves(clause)).collect(),
        Element::Custom { arguments, .. } => leaves(arguments),
        leaf => vec![leaf],
    });
    leaves.collect()
}

/// Whether the op's format gives an attribute a place outside the dictionary.
pub(super) fn is_placed(def: &OpDef, attribute: usize) -> bool {
    leaves(def.elements.as_deref().unwrap_or_default()).contains(&&Element::Variable(Target::Attribute(attribute)))
}

/// `name = value`, for a dictionary.
pub(super) fn entry(attribute: &AttrDef) -> Template {
    let cases = cases(attribute);
    let value = match &attribute.syntax {
        AttrSyntax::Unit => return Template(attribute.name.to_string()),
        _ if !cases.is_empty() => format!("‹{}›", cases.iter().map(|(_, written)| written).join("|")),
        AttrSyntax::Untyped(word) if word == "i1" => "‹true|false›".to_owned(),
        AttrSyntax::Untyped(word) if word != "none" => format!("‹value› : {word}"),
        AttrSyntax::List(word) => format!("array<{word}: ‹values›>"),
        AttrSyntax::Body(name) => format!("#{name}<‹›>"),
        _ => blank(attribute).unwrap_or("‹value›").to_owned(),
    };
    Template(format!("{} = {value}", attribute.name))
}

/// What goes around a value of the attribute's class.
pub(super) fn blank(attribute: &AttrDef) -> Option<&'static str> {
    demands(attribute).iter().find_map(|demand| match demand {
        Predicate::Attr(AttrClass::String) => Some("\"‹text›\""),
        Predicate::Attr(AttrClass::Type) => Some("‹type›"),
        Predicate::Attr(AttrClass::Array) => Some("[‹values›]"),
        Predicate::Attr(AttrClass::Elements) => Some("dense<‹values›> : ‹type›"),
        Predicate::Attr(AttrClass::Symbol) => Some("‹@name›"),
        _ => None,
    })
}

fn demands(attribute: &AttrDef) -> &[Predicate] {
    if let Predicate::All(parts) = &*attribute.predicate { parts } else { std::slice::from_ref(&attribute.predicate) }
}

/// Each case of an enum, and how a dictionary writes it.
pub(super) fn cases(attribute: &AttrDef) -> Vec<(String, String)> {
    let alternatives = demands(attribute).iter().flat_map(|part| match part {
        Predicate::Any(any) => any,
        only => std::slice::from_ref(only),
    });
    if attribute.cases.is_empty() {
        let texts = alternatives.filter_map(|part| if let Predicate::Text(text) = part { Some(text) } else { None });
        return texts.map(|text| (text.to_string(), format!("\"{text}\""))).collect();
    }
    let name = alternatives.clone().find_map(|part| if let Predicate::Named(name) = part { Some(name) } else { None });
    let written = |case: &str, number: i64| match (name, &attribute.syntax) {
        (Some(name), AttrSyntax::Case(before, after)) => match name.split_once('.') {
            Some((dialect, mnemonic)) if before.is_empty() => format!("#{dialect}<{mnemonic} {case}>"),
            _ => format!("#{name}{before}{case}{after}"),
        },
        (Some(name), _) => format!("#{name}<{case}>"),
        (None, _) => number.to_string(),
    };
    attribute.cases.iter().map(|(case, number)| (case.to_string(), written(case, *number))).collect()
}
