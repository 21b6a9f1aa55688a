use ir::{Container, Type};
use ods::Target;

use reader::{Behaviour, DialectSpec, Read, Reader};
use rules::{Cx, Op};

use crate::shared::destination::tie_results;
use crate::shared::indices;

pub const DIALECT: DialectSpec = DialectSpec {
    name: "bufferization",
    tables: &[include_str!("table.json"), include_str!("table.llvm19.json")],
    install,
};

rules::constraints! {
    /// A new tensor has one operand for each `?` of its shape, or else is a copy of a tensor of its type.
    ALLOC = "bufferization.alloc_tensor/sizes", Error;
    /// A buffer and its tensor have one shape and one element type.
    CONTENTS = "bufferization/same-contents", Error;
    /// The destination has the shape of the source. A tensor gives a result of its type, and a memref none.
    DESTINATION = "bufferization.materialize_in_destination/destination", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.syntax(&["alloc_tensor"], read_alloc_tensor);
    dialect.syntax(&["to_memref"], read_to_memref);
    dialect.rule(&["alloc_tensor"], alloc_tensor);
    dialect.rule(&["to_tensor"], to_tensor);
    dialect.rule(&["to_buffer", "to_memref"], same_contents);
    dialect.rule(&["materialize_in_destination"], materialize);
}

/// `(%sizes) copy(%tensor) size_hint = %count <{properties}> {attributes} : type`
fn read_alloc_tensor(r: &mut Reader<'_>) -> Read<()> {
    let sizes = r.delimited("(", ")", Reader::operand)?;
    r.add_operands("dynamic_sizes", sizes)?;
    let copied = if r.eat("copy") { r.delimited("(", ")", Reader::operand)? } else { Vec::new() };
    if r.eat("size_hint") {
        r.expect("=")?;
        let hint = r.operand()?;
        r.add_operands("size_hint", [hint])?;
    }
    r.prop_dict()?;
    r.attr_dict()?;
    r.expect(":")?;
    let ty = r.ty()?;
    r.add_operands("copy", copied.into_iter().map(|tensor| tensor.typed(&ty)))?;
    r.add_results([ty]);
    Ok(())
}

/// `%tensor read_only {attributes} : type to type`, as LLVM 20 writes it.
fn read_to_memref(r: &mut Reader<'_>) -> Read<()> {
    let tensor = r.operand()?;
    r.eat("read_only");
    r.attr_dict()?;
    r.expect(":")?;
    let from = r.ty()?;
    r.expect("to")?;
    let to = r.ty()?;
    r.add_to(Target::Operand(0), [tensor.typed(&from)]);
    r.add_results([to]);
    Ok(())
}

fn alloc_tensor(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let sizes = op.operands_of("dynamic_sizes");
    let Some(copied) = op.operand("copy") else { return indices::fill_dynamic_sizes(op, cx, ALLOC, sizes) };
    if let Some(size) = sizes.first() {
        return cx.fail(ALLOC, size.span, format!("a copy has the sizes of {copied}, and takes none of its own"));
    }
    cx.result_type(ALLOC, 0, &copied.ty);
    cx.result_like(ALLOC, 0, copied);
    Some(())
}

fn same_contents(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (op.operands.first()?, op.result()?);
    let (buffer, tensor) = if op.name == "bufferization.to_tensor" { (source, result) } else { (result, source) };
    for (value, container, noun) in [(buffer, Container::MemRef, "memref"), (tensor, Container::Tensor, "tensor")] {
        // Other dialects have tensors and buffers of their own.
        let is_builtin = !(value.ty.is_unknown() || value.ty.is_foreign());
        is_builtin.then_some(())?;
        cx.require(CONTENTS, value.ty.container() == Some(container), value.at(), || {
            format!("{value} must be a {noun}, not {}", value.ty)
        })?;
    }
    cx.require(CONTENTS, source.ty.rank().is_some() || result.ty.rank().is_none(), result.at(), || {
        format!("{source} has no rank, so the result has none")
    })?;
    cx.result_like(CONTENTS, 0, source).exact();
    Some(())
}

fn to_tensor(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    if op.result()?.type_span.is_some() {
        return same_contents(op, cx);
    }
    // LLVM 19 does not write the type of the tensor.
    let buffer = op.operands.first()?.ty.shaped()?;
    cx.result_type(CONTENTS, 0, &Type::shaped_of(Container::Tensor, buffer.sizes.clone(), buffer.element.clone()));
    Some(())
}

fn materialize(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [source, dest] = op.operands.as_slice() else { return None };
    let has_ranks = [source, dest].map(|value| value.ty.shaped().map(|shaped| shaped.sizes.is_some()));
    cx.require(DESTINATION, !matches!(has_ranks, [Some(a), Some(b)] if a != b), dest.at(), || {
        format!("{source} and {dest} must both have a rank, or both have none")
    })?;
    let shape = cx.same_shape(DESTINATION, &op.operands);
    tie_results(op, cx, DESTINATION, op.operands_of("dest"), |_, _| shape.clone())
}
