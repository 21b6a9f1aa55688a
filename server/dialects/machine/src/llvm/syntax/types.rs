//! Reads LLVM's types.

use ir::{Attr, Structure, Type};
use reader::{Behaviour, Read, Reader, Stop};
use smol_str::format_smolstr;

use crate::llvm::types::{Signature, is_unsized};

rules::constraints! {
    /// Arrays and structs hold types that have a size, and a function type takes and returns values.
    MEMBER = "llvm/type-member", Error;
}

const PLAIN: &[&str] = &["void", "token", "label", "metadata", "ppc_fp128", "x86_amx", "x86_mmx"];
/// `vec` is of older releases, and `byte` of newer ones.
const WITH_BODY: &[&str] = &["ptr", "array", "struct", "func", "target", "vec", "byte"];

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.type_syntax(PLAIN, |_| Ok(Structure::default()));
    dialect.type_syntax(&["ptr"], pointer);
    dialect.type_syntax(&["array"], array);
    dialect.type_syntax(&["struct"], structure);
    dialect.type_syntax(&["func"], function);
    dialect.type_syntax(&["target"], extension);
}

/// A type within another, where `!llvm.` may be left out.
fn nested(r: &mut Reader<'_>) -> Read<Type> {
    match r.peek_word().filter(|word| PLAIN.contains(word) || WITH_BODY.contains(word)) {
        Some(word) => {
            r.word();
            r.dialect_type_body(&format_smolstr!("llvm.{word}"))
        }
        None => r.plain_type(),
    }
}

fn nested_unless(r: &mut Reader<'_>, is_barred: fn(&Type) -> bool, role: &str) -> Read<Type> {
    let start = r.here();
    let ty = nested(r)?;
    if is_barred(&ty) {
        let span = r.since(start);
        r.complain(MEMBER, span, format!("{ty} cannot be {role}"));
    }
    Ok(ty)
}

fn pointer(r: &mut Reader<'_>) -> Read<Structure> {
    let mut space = 0;
    if r.eat("<") {
        // Old releases name the type that is pointed to.
        space = if r.at_number() { r.int()? } else { return Err(Stop::Unknown) };
        r.expect(">")?;
    }
    Ok([("addressSpace", Attr::i64(space))].into())
}

/// `<4 x f32>`
fn array(r: &mut Reader<'_>) -> Read<Structure> {
    r.expect("<")?;
    // The compiler lets a negative length wrap around.
    if r.at("-") {
        return Err(Stop::Unknown);
    }
    let Some(digits) = r.digits() else { return r.expected("the length of the array") };
    let length = digits.parse().map_err(|_| Stop::Unknown)?;
    if r.peek() != b'x' {
        return r.expected("`x`");
    }
    r.advance(1);
    let element = nested_unless(r, is_unsized, "the element of an array")?;
    r.expect(">")?;
    Ok([("length", Attr::i64(length)), ("elementType", Attr::Type(element))].into())
}

/// `<"name", packed (types)>`, `<"name", opaque>`, or `<"name">` within itself.
fn structure(r: &mut Reader<'_>) -> Read<Structure> {
    r.expect("<")?;
    let name = r.string().map_or(Attr::Unit, |name| Attr::String(name.into()));
    if name != Attr::Unit {
        if r.eat(">") {
            return Ok([("name", name)].into());
        }
        r.expect(",")?;
        if r.eat("opaque") {
            return r.expect(">").map(|()| [("name", name), ("opaque", Attr::Unit)].into());
        }
    }
    let packed = Attr::bool(r.eat("packed"));
    let members = r.delimited("(", ")", |r| nested_unless(r, is_unsized, "a member of a struct").map(Attr::Type))?;
    r.expect(">")?;
    Ok([("name", name), ("packed", packed), ("body", Attr::Array(members.into()))].into())
}

/// `<result (inputs, ...)>`
fn function(r: &mut Reader<'_>) -> Read<Structure> {
    r.expect("<")?;
    let is_no_result = |ty: &Type| ["llvm.func", "llvm.metadata", "llvm.label"].iter().any(|name| ty.is_named(name));
    let result = nested_unless(r, is_no_result, "the result of a function")?;
    let mut is_variadic = false;
    let inputs = r.delimited("(", ")", |r| {
        if is_variadic {
            return r.expected("nothing behind `...`");
        }
        is_variadic = r.eat("...");
        let is_no_input = |ty: &Type| ty.is_named("llvm.void") || ty.is_named("llvm.func");
        (!is_variadic).then(|| nested_unless(r, is_no_input, "a parameter")).transpose()
    })?;
    r.expect(">")?;
    let inputs: Vec<Type> = inputs.into_iter().flatten().collect();
    Ok(Signature { inputs: &inputs, results: &[result], is_variadic }.structure())
}

/// `<"name", types, numbers>`
fn extension(r: &mut Reader<'_>) -> Read<Structure> {
    r.expect("<")?;
    let Some(name) = r.string() else { return r.expected("the name of the type, in quotes") };
    let mut parameters = Vec::new();
    while r.eat(",") {
        parameters.push(if r.at_number() { Attr::i64(r.int()?) } else { Attr::Type(nested(r)?) });
    }
    r.expect(">")?;
    Ok([("extension", Attr::String(name.into())), ("parameters", Attr::Array(parameters.into()))].into())
}
