//! Reads functions, globals and aliases.

use ir::{Attr, Type};
use ods::Element;
use reader::{Read, Reader};
use rules::Written;

use super::{calling_convention, optional_case};
use crate::llvm::constants::byte_count;
use crate::llvm::functions::SIGNATURE;
use crate::llvm::types::{Signature, array_of, is_compatible};
use crate::shared::signatures::{self, flag, symbol, symbol_clause};

#[rustfmt::skip]
const LINKAGES: &[&str] = &[
    "private", "internal", "available_externally", "linkonce", "weak", "common", "appending", "extern_weak",
    "linkonce_odr", "weak_odr", "external",
];

pub fn linkage(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let start = r.here();
    if !optional_case(r, "linkage", |word| LINKAGES.contains(&word)) {
        r.set_attr("linkage", Attr::Keyword("external".into()), start);
    }
    Ok(())
}

/// What every symbol may start with. Releases differ in the order.
fn qualifiers(r: &mut Reader<'_>) -> Read<()> {
    linkage(r, &[])?;
    optional_case(r, "visibility_", |word| ["hidden", "protected"].contains(&word));
    thread_local(r)?;
    optional_case(r, "unnamed_addr", |word| ["unnamed_addr", "local_unnamed_addr"].contains(&word));
    thread_local(r)
}

fn thread_local(r: &mut Reader<'_>) -> Read<()> {
    if flag(r, "thread_local", "thread_local_") && r.at("(") {
        r.balanced()?;
    }
    Ok(())
}

/// `qualifiers @name(%x: type, ...) -> type vscale_range(1, 2) comdat(@a::@b) attributes {...} { body }`
pub fn function(r: &mut Reader<'_>) -> Read<()> {
    qualifiers(r)?;
    calling_convention(r);
    symbol(r)?;
    let (start, mut is_variadic) = (r.here(), false);
    let inputs = r.delimited("(", ")", |r| {
        if is_variadic {
            return r.expected("nothing behind `...`");
        }
        is_variadic = r.eat("...");
        (!is_variadic).then(|| signatures::parameter(r)).transpose()
    })?;
    let inputs: Vec<_> = inputs.into_iter().flatten().collect();
    let results = if r.eat("->") { signatures::results(r)? } else { Vec::new() };
    if let Some((second, _)) = results.get(1) {
        r.complain(SIGNATURE, second.at(), "a function of LLVM returns one value at most");
    }
    for (value, _) in inputs.iter().chain(&results).filter(|(value, _)| is_compatible(&value.ty) == Some(false)).take(1)
    {
        r.complain(SIGNATURE, value.at(), format!("LLVM has no type {}", value.ty));
    }
    let signature =
        Signature { inputs: &signatures::types(&inputs), results: &signatures::types(&results), is_variadic };
    r.set_attr("function_type", Attr::Type(signature.to_type()), start);
    r.set_signature_spans(&signatures::written(&inputs), &signatures::written(&results));
    signatures::set_attributes(r, &inputs, &results, start);
    if r.eat("vscale_range") {
        r.delimited("(", ")", Reader::int)?;
    }
    symbol_clause(r, "comdat")?;
    r.attr_dict_with_keyword()?;
    if r.at_braces() {
        r.region(inputs.into_iter().map(|(value, _)| value).filter(|value| !value.name.is_empty()).collect())?;
    }
    Ok(())
}

/// `qualifiers constant @name(value) comdat(@a::@b) {attributes} : type { initializer }`
pub fn global(r: &mut Reader<'_>) -> Read<()> {
    qualifiers(r)?;
    flag(r, "constant", "constant");
    symbol(r)?;
    r.expect("(")?;
    let (start, mut string_type) = (r.here(), None);
    if !r.at(")") {
        let value = r.attr()?;
        string_type = value.as_str().map(|text| array_of(byte_count(text), Type::int(8)));
        r.set_attr("value", value, start);
    }
    r.expect(")")?;
    symbol_clause(r, "comdat")?;
    r.attr_dict()?;
    if let Some(ty) = string_type.filter(|_| !r.at(":")) {
        r.set_attr("global_type", Attr::Type(ty), start);
        return Ok(());
    }
    declared_type(r, "global_type")?;
    if r.at_braces() { r.region(Vec::new()) } else { Ok(()) }
}

/// `qualifiers @name {attributes} : type { initializer }`
pub fn alias(r: &mut Reader<'_>) -> Read<()> {
    qualifiers(r)?;
    symbol(r)?;
    r.attr_dict()?;
    declared_type(r, "alias_type")?;
    r.region(Vec::new())
}

fn declared_type(r: &mut Reader<'_>, name: &str) -> Read<()> {
    r.expect(":")?;
    let start = r.here();
    let Written { ty, .. } = r.ty()?;
    r.set_attr(name, Attr::Type(ty), start);
    Ok(())
}
