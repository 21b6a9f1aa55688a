//! Decodes the C++ that builds the type of a value whose format writes none.

use itertools::Itertools;
use smol_str::SmolStr;

use super::conditions::{Decoder, normalise, pattern, split};
use super::records::Record;
use crate::Predicate;

/// In MLIR's spelling.
pub(super) fn built_type(constraint: Record<'_>, decoder: &Decoder<'_>) -> Option<SmolStr> {
    let is_group = constraint.is_a("Optional") || constraint.is_a("Variadic") || constraint.is_a("VariadicOfVariadic");
    let single = if is_group { constraint.record("baseType")? } else { constraint };
    spell(normalise(single.text("builderCall")).trim_end_matches(';'), decoder).map(SmolStr::from)
}

fn spell(code: &str, decoder: &Decoder<'_>) -> Option<String> {
    if let Some(found) =
        pattern!(r"^\$_builder\.getIntegerType\((\d+)(?:,(?:/\*\w+=\*/)?(true|false))?\)$").captures(code)
    {
        let prefix = found.get(2).map_or("i", |signed| if signed.as_str() == "true" { "si" } else { "ui" });
        return Some(format!("{prefix}{}", &found[1]));
    }
    if let Some(found) = pattern!(r"^\$_builder\.get(\w+)Type\(\)$").captures(code) {
        return Some(found[1].to_lowercase()).filter(|word| ir::Type::named(word).is_some());
    }
    if let Some(found) = pattern!(r"^VectorType::get\(\{([\d,]+)\},(.+)\)$").captures(code) {
        return Some(format!("vector<{}x{}>", found[1].replace(',', "x"), spell(&found[2], decoder)?));
    }
    let found = pattern!(r"^(?:\$_builder\.getType<([\w:]+)>|([\w:]+)::get)\((.*)\)$").captures(code)?;
    let arguments = split(&found[3], ",").into_iter().filter(|code| !["", "$_builder.getContext()"].contains(code));
    let argument = |code: &str| code.parse::<u64>().ok().map(|_| code.to_owned()).or_else(|| spell(code, decoder));
    let arguments = arguments.map(argument).collect::<Option<Vec<_>>>()?;
    match (decoder.known_class(found.get(1).or(found.get(2))?.as_str())?, arguments.as_slice()) {
        (Predicate::Type(word), []) => Some(word.into()),
        (Predicate::Named(name), []) => Some(format!("!{name}")),
        (Predicate::Named(name), _) => Some(format!("!{name}<{}>", arguments.iter().join(", "))),
        _ => None,
    }
}
