//! The syntax of an op, with blanks to fill in.

use itertools::Itertools;
use ods::{Arity, AttrDef, AttrSyntax, Element, OpDef, Target, Trait, ValueDef};

use super::spelling::{blank, entry, is_placed};
use super::template::Template;

/// In a dialect's own snippet: the op's required attributes, where it has any.
const DICTIONARY: &str = " {…}";
const REGION: &str = "{\n\t‹›\n}";

/// The op as it is printed, or else in generic form, which every op has. `own` is the dialect's snippet for it.
pub(super) fn usual(def: &OpDef, name: &str, own: Option<&str>) -> Template {
    let required = || format!(" {}", dictionary(def, |_| true));
    let spelt = own.map(|own| format!("{name}{}", own.replace(DICTIONARY, required().trim_end())));
    let by_format = || Some(joined(name, format(def, def.elements.as_ref()?)?));
    spelt.or_else(by_format).map_or_else(|| generic(def), Template)
}

pub(super) fn generic(def: &OpDef) -> Template {
    let enclosed = |open: &str, inside: String, close: &str| match inside.is_empty() {
        true => inside,
        false => format!("{open}{inside}{close}"),
    };
    Template(format!(
        "\"{}\"({}){}{}{} : {}",
        def.name,
        operands(&def.operands),
        enclosed("[", def.successors.iter().map(|block| format!("‹^{}›", block.name)).join(", "), "]"),
        enclosed(" (", def.regions.iter().map(|_| REGION).join(", "), ")"),
        enclosed(" ", dictionary(def, |_| true), ""),
        function_type(def),
    ))
}

fn operands(operands: &[ValueDef]) -> String {
    let written = operands.iter().filter(|operand| operand.arity != Arity::Optional);
    written.map(|operand| format!("‹%{}›", if operand.name.is_empty() { "operand" } else { &operand.name })).join(", ")
}

fn function_type(def: &OpDef) -> String {
    let results = match def.results.as_slice() {
        [] => "()",
        [only] if only.arity == Arity::One => "‹type›",
        _ => "(‹types›)",
    };
    format!("({}) -> {results}", if def.operands.is_empty() { "" } else { "‹types›" })
}

/// The required attributes, where there are any.
fn dictionary(def: &OpDef, belongs: impl Fn(usize) -> bool) -> String {
    let required =
        def.attributes.iter().enumerate().filter(|(index, attribute)| !attribute.optional && belongs(*index));
    let entries = required.map(|(_, attribute)| entry(attribute).0).join(", ");
    if entries.is_empty() { entries } else { format!("{{{entries}}}") }
}

/// The tokens of a format without its optional parts; `None` where only C++ knows them.
fn format(def: &OpDef, elements: &[Element]) -> Option<Vec<String>> {
    let has_properties = def.elements.iter().flatten().any(|element| *element == Element::PropDict);
    let unplaced = || dictionary(def, |index| !is_placed(def, index));
    let tokens = |element: &Element| {
        let text = match element {
            Element::Literal(token) => token.to_string(),
            Element::Variable(target) => variable(def, *target),
            Element::Type(Target::Operands | Target::Results) => "‹types›".to_owned(),
            Element::Type(_) => "‹type›".to_owned(),
            Element::FunctionalType(..) => function_type(def),
            Element::PropDict | Element::AttrDict { .. } if unplaced().is_empty() => String::new(),
            Element::PropDict => format!("<{}>", unplaced()),
            Element::AttrDict { .. } if has_properties => String::new(),
            Element::AttrDict { keyword: true } => format!("attributes {}", unplaced()),
            Element::AttrDict { keyword: false } => unplaced(),
            Element::Optional { then, anchor: Some(Target::Operand(0)), .. } if def.has(Trait::IsTerminator) => {
                return format(def, then);
            }
            Element::Optional { otherwise, .. } => return format(def, otherwise),
            Element::Clauses(_) => String::new(),
            Element::Custom { name, arguments } => match arguments.as_slice() {
                [Element::Variable(list), ..] if name == "DynamicIndexList" => {
                    format!("[{}]", variable(def, *list).replace('%', ""))
                }
                [Element::Variable(Target::Attribute(index))] => format!("‹{}›", def.attributes[*index].name),
                all if all.iter().all(|argument| matches!(argument, Element::Type(_))) => "‹type›".to_owned(),
                _ => return None,
            },
            Element::Reference(_) | Element::Code(_) => return None,
        };
        Some(vec![text])
    };
    elements.iter().map(tokens).collect::<Option<Vec<_>>>().map(|parts| parts.concat())
}

fn variable(def: &OpDef, target: Target) -> String {
    match target {
        Target::Operand(slot) => format!("‹%{}›", def.operands[slot].name),
        Target::Operands => operands(&def.operands),
        Target::Attribute(index) => {
            let attribute @ AttrDef { name, syntax, cases, .. } = &def.attributes[index];
            match syntax {
                AttrSyntax::Case(before, after) => {
                    format!("{before}‹{}›{after}", cases.iter().map(|(case, _)| case).join("|"))
                }
                AttrSyntax::List(_) => format!("[‹{name}›]"),
                AttrSyntax::SymbolName => "@‹name›".to_owned(),
                AttrSyntax::Body(_) => format!("<‹{name}›>"),
                _ => blank(attribute).map_or_else(|| format!("‹{name}›"), str::to_owned),
            }
        }
        Target::Region(_) | Target::Regions => REGION.to_owned(),
        Target::Successor(_) | Target::Successors => "‹^block›".to_owned(),
        Target::Result(_) | Target::Results => String::new(),
    }
}

/// With the spaces that MLIR's printer puts.
fn joined(name: &str, tokens: Vec<String>) -> String {
    tokens.iter().filter(|token| !token.is_empty()).fold(name.to_owned(), |text, token| {
        let follows_name = !text.ends_with([',', ':', '=', ']']) && !text.ends_with("->");
        let clings = text.ends_with(['(', '[', '<'])
            || token.starts_with([',', ')', ']', '>'])
            || follows_name && token.starts_with(['(', '[', '<']) && !token.starts_with("<{");
        [text.as_str(), token].join(if clings { "" } else { " " })
    })
}
