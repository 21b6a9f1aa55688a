//! The syntax of an op, with blanks to fill in.

use itertools::Itertools;
use ods::{Arity, AttrDef, AttrSyntax, Element, OpDef, Target, Trait, ValueDef};

use super::attributes::{blank, entry, is_placed};

/// Text with blanks: `‹name›`, or `‹one|of|these›`.
pub(super) struct Template(pub String);

/// What follows the names of common ops whose syntax no table describes.
const SPELLINGS: &[(&str, &str)] = &[
    ("affine.apply", " ‹#map›(‹%dims›)"),
    ("affine.for", " ‹%i› = ‹0› to ‹bound› {\n\t‹›\n}"),
    ("affine.load", " ‹%memref›[‹%indices›] : ‹type›"),
    ("affine.store", " ‹%value›, ‹%memref›[‹%indices›] : ‹type›"),
    ("arith.select", " ‹%condition›, ‹%true_value›, ‹%false_value› : ‹type›"),
    ("func.func", " @‹name›(‹%x›: ‹type›) -> ‹type› {\n\t‹›\n}"),
    ("linalg.broadcast", " ins(‹%input› : ‹type›) outs(‹%init› : ‹type›) dimensions = [‹axes›]"),
    (
        "linalg.generic",
        " {indexing_maps = [‹maps›], iterator_types = [\"‹parallel|reduction›\"]} ins(‹%inputs› : ‹types›) \
         outs(‹%outputs› : ‹types›) {\n^bb0(%in: ‹f32›, %out: ‹f32›):\n\tlinalg.yield ‹%in› : ‹f32›\n} -> ‹type›",
    ),
    ("linalg.map", " { ‹arith.addf› } ins(‹%inputs› : ‹types›) outs(‹%init› : ‹type›)"),
    ("linalg.pack", " ‹%source› inner_dims_pos = [‹axes›] inner_tiles = [‹sizes›] into ‹%dest› : ‹type› -> ‹type›"),
    ("linalg.reduce", " { ‹arith.addf› } ins(‹%input› : ‹type›) outs(‹%init› : ‹type›) dimensions = [‹axes›]"),
    ("linalg.transpose", " ins(‹%input› : ‹type›) outs(‹%init› : ‹type›) permutation = [‹axes›]"),
    ("linalg.unpack", " ‹%source› inner_dims_pos = [‹axes›] inner_tiles = [‹sizes›] into ‹%dest› : ‹type› -> ‹type›"),
    ("linalg.yield", " ‹%values› : ‹types›"),
    ("memref.global", " @‹name› : ‹type› = dense<‹values›>"),
    ("onnx.Constant", " dense<‹values›> : ‹type›"),
    ("scf.execute_region", " -> ‹type› {\n\t‹›\n}"),
    ("scf.for", " ‹%i› = ‹%lower› to ‹%upper› step ‹%step› {\n\t‹›\n}"),
    ("scf.forall", " (‹%i›) in (‹bounds›) {\n\t‹›\n}"),
    ("scf.forall.in_parallel", " {\n\t‹›\n}"),
    ("scf.if", " ‹%condition› {\n\t‹›\n}"),
    ("scf.parallel", " (‹%i›) = (‹%lower›) to (‹%upper›) step (‹%step›) {\n\t‹›\n}"),
    (
        "scf.while",
        " (‹%current› = ‹%init›) : (‹type›) -> ‹type› {\n\tscf.condition(‹%goes_on›) ‹%current› : ‹type›\n} do {\n\
         ^bb0(‹%passed›: ‹type›):\n\tscf.yield ‹%next› : ‹type›\n}",
    ),
    ("stablehlo.concatenate", " ‹%inputs›, dim = ‹axis› : (‹types›) -> ‹type›"),
    ("stablehlo.constant", " dense<‹values›> : ‹type›"),
    ("stablehlo.dot_general", " ‹%lhs›, ‹%rhs›, contracting_dims = [‹axes›] x [‹axes›] : (‹types›) -> ‹type›"),
    ("stablehlo.dynamic_slice", " ‹%operand›, ‹%start_indices›, sizes = [‹sizes›] : (‹types›) -> ‹type›"),
    (
        "stablehlo.reduce",
        "(‹%input› init: ‹%init›) applies ‹stablehlo.add› across dimensions = [‹axes›] : (‹types›) -> ‹type›",
    ),
    ("stablehlo.slice", " ‹%operand› [‹start›:‹limit›] : (‹type›) -> ‹type›"),
];
const REGION: &str = "{\n\t‹›\n}";

impl Template {
    /// Each run of plain text, with the blank behind it.
    fn parts(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.0.split('›').map(|part| part.split_once('‹').map_or((part, None), |(text, blank)| (text, Some(blank))))
    }

    pub fn shown(&self) -> String {
        let text: String = self.parts().flat_map(|(text, blank)| [text, blank.unwrap_or("")]).collect();
        text.split_whitespace().join(" ")
    }

    pub fn snippet(&self) -> String {
        let escaped = |text: &str, special: &str| -> String {
            text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
        };
        let part = |((text, blank), stop): ((&str, Option<&str>), usize)| {
            let blank = match blank {
                None => String::new(),
                Some("") => format!("${{{stop}}}"),
                Some(cases) if cases.contains('|') => {
                    format!("${{{stop}|{}|}}", escaped(cases, "\\,").replace('|', ","))
                }
                Some(name) => format!("${{{stop}:{}}}", escaped(name, "\\$}")),
            };
            escaped(text, "\\$") + &blank
        };
        self.parts().zip(1..).map(part).collect()
    }
}

/// The op as it is printed, or else in generic form, which every op has.
pub(super) fn usual(def: &OpDef, name: &str) -> Template {
    let spelt = SPELLINGS.iter().find(|(own, _)| *own == def.name).map(|(_, text)| format!("{name}{text}"));
    let is_named_linalg_op = def.name.starts_with("linalg.")
        && def.custom_syntax
        && def.operands.iter().map(|operand| &operand.name).eq(["inputs", "outputs"]);
    let by_family = || {
        let operands = "ins(‹%inputs› : ‹types›) outs(‹%outputs› : ‹types›) -> ‹type›";
        is_named_linalg_op.then(|| vec![dictionary(def, |_| true), operands.to_owned()])
    };
    let tokens = def.elements.as_ref().and_then(|elements| format(def, elements)).or_else(by_family);
    spelt.or_else(|| Some(joined(name, tokens?))).map_or_else(|| generic(def), Template)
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
