//! Reads calls.

use ir::{Attr, Scalar, Type};
use reader::{Read, Reader};
use rules::{Value, Written};

use super::branches::{destination, typed_operands};
use super::{calling_convention, optional_case};
use crate::shared::signatures;

/// `fastcc tail @f(%x) vararg(type) ["bundle"(...)] {attributes} : (types) -> type`
pub fn call(r: &mut Reader<'_>) -> Read<()> {
    calling_convention(r);
    optional_case(r, "TailCallKind", |word| ["none", "notail", "musttail", "tail"].contains(&word));
    let pointer = callee(r)?;
    let arguments = r.delimited("(", ")", Reader::operand)?;
    behind_arguments(r, pointer, arguments, "callee_operands")
}

/// As [`call`], with `to ^normal unwind ^failed` behind the arguments.
pub fn invoke(r: &mut Reader<'_>) -> Read<()> {
    calling_convention(r);
    let pointer = callee(r)?;
    let arguments = r.delimited("(", ")", Reader::operand)?;
    for (keyword, group) in [("to", "normalDestOperands"), ("unwind", "unwindDestOperands")] {
        r.expect(keyword)?;
        destination(r, group)?;
    }
    behind_arguments(r, pointer, arguments, "callee_operands")
}

/// `"llvm.name"(%x) {attributes} : (types) -> type`
pub fn intrinsic(r: &mut Reader<'_>) -> Read<()> {
    let start = r.here();
    let Some(name) = r.string() else { return r.expected("the name of an intrinsic, in quotes") };
    r.set_attr("intrin", Attr::String(name.into()), start);
    let arguments = r.delimited("(", ")", Reader::operand)?;
    behind_arguments(r, None, arguments, "args")
}

/// `@function`, or the pointer that an indirect call goes through.
fn callee(r: &mut Reader<'_>) -> Read<Option<Value>> {
    if r.at_operand() {
        return r.operand().map(Some);
    }
    let start = r.here();
    let name = r.symbol_name()?;
    r.set_attr("callee", Attr::SymbolRef([name.into()].into()), start);
    Ok(None)
}

fn behind_arguments(r: &mut Reader<'_>, pointer: Option<Value>, arguments: Vec<Value>, group: &str) -> Read<()> {
    if r.eat("vararg") {
        r.expect("(")?;
        let start = r.here();
        let Written { ty, .. } = r.ty()?;
        r.set_attr("var_callee_type", Attr::Type(ty), start);
        r.expect(")")?;
    }
    bundles(r)?;
    r.keyword_attrs()?;
    r.attr_dict()?;
    r.expect(":")?;
    if let Some(pointer) = pointer {
        let pointer = pointer.typed(&r.ty()?);
        r.add_operands(group, [pointer])?;
        r.expect(",")?;
    }
    let (inputs, results) = signature(r)?;
    r.add_operands(group, r.with_types(arguments, &inputs)?)?;
    r.add_results(results);
    Ok(())
}

fn signature(r: &mut Reader<'_>) -> Read<(Vec<Written>, Vec<Written>)> {
    let inputs = r.delimited("(", ")", signatures::parameter)?;
    r.expect("->")?;
    Ok((signatures::written(&inputs), signatures::written(&signatures::results(r)?)))
}

/// An optional `["tag"(%x : type), ...]`
pub fn bundles(r: &mut Reader<'_>) -> Read<()> {
    let (start, mut tags) = (r.here(), Vec::new());
    let bundle = |r: &mut Reader<'_>| {
        let Some(tag) = r.string() else { return r.expected("the tag of a bundle, in quotes") };
        tags.push(Attr::String(tag.into()));
        r.expect("(")?;
        let count = if r.at(")") { 0 } else { typed_operands(r, "op_bundle_operands")? };
        r.expect(")").map(|()| Scalar::Int(count as i64))
    };
    let sizes = if r.at("[") { r.delimited("[", "]", bundle)? } else { Vec::new() };
    r.set_attr("op_bundle_sizes", Attr::DenseArray(Type::int(32), sizes.into()), start);
    if !tags.is_empty() {
        r.set_attr("op_bundle_tags", Attr::Array(tags.into()), start);
    }
    Ok(())
}
