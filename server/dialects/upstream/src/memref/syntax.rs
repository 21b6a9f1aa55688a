use ir::{Attr, Container, Type};
use ods::Target;
use reader::{Read, Reader};
use rules::Value;

use crate::shared::clauses::{arrow_results, indexed};

/// `"private" constant @name : type = initial value {attributes}`
pub(super) fn global(r: &mut Reader<'_>) -> Read<()> {
    let start = r.here();
    if let Some(visibility) = r.string() {
        r.set_attr("sym_visibility", Attr::String(visibility.into()), start);
    }
    r.eat("constant");
    let start = r.here();
    let name = r.symbol_name()?;
    r.set_attr("sym_name", Attr::String(name.into()), start);
    r.expect(":")?;
    let start = r.here();
    let ty = r.ty()?.ty;
    r.set_attr("type", Attr::Type(ty.clone()), start);
    if r.eat("=") && !r.eat("uninitialized") {
        let start = r.here();
        let contents = Type::shaped_of(Container::Tensor, ty.sizes().map(Into::into), ty.element().clone());
        let value = r.attr_of_type(Some(&contents))?;
        r.set_attr("initial_value", value, start);
    }
    r.assigned_attrs()?;
    r.attr_dict()
}

/// `-> (types) { body } {attributes}`
pub(super) fn alloca_scope(r: &mut Reader<'_>) -> Read<()> {
    arrow_results(r)?;
    r.region(Vec::new())?;
    r.attr_dict()
}

fn as_indices(values: Vec<Value>) -> impl Iterator<Item = Value> {
    values.into_iter().map(|value| value.typed(&Type::index().into()))
}

/// `%source[...], %target[...], %count, %tag[...], %stride, %per_stride : type, type, type`
pub(super) fn dma_start(r: &mut Reader<'_>) -> Read<()> {
    let source = indexed(r)?;
    r.expect(",")?;
    let target = indexed(r)?;
    r.expect(",")?;
    let count = r.operand()?;
    r.expect(",")?;
    let tag = indexed(r)?;
    let strides = if r.eat(",") { r.operands()? } else { Vec::new() };
    r.attr_dict()?;
    r.expect(":")?;
    let types = r.types()?;
    let memrefs = r.with_types(vec![source.0, target.0, tag.0], &types)?;
    let behind = [source.1, [target.1, vec![count]].concat(), [tag.1, strides].concat()];
    for (memref, indices) in memrefs.into_iter().zip(behind) {
        r.add_to(Target::Operand(0), [memref].into_iter().chain(as_indices(indices)));
    }
    Ok(())
}

/// `: type`, for the memref of an access.
fn typed_access(r: &mut Reader<'_>, (memref, indices): (Value, Vec<Value>)) -> Read<()> {
    r.expect(":")?;
    let ty = r.ty()?;
    r.add_operands("memref", [memref.typed(&ty)])?;
    r.add_operands("indices", indices)
}

/// `%memref[...] : type { body } {attributes}`
pub(super) fn generic_atomic_rmw(r: &mut Reader<'_>) -> Read<()> {
    let access = indexed(r)?;
    typed_access(r, access)?;
    r.region(Vec::new())?;
    r.attr_dict()
}

/// `%memref[...], read, locality<3>, data {attributes} : type`
pub(super) fn prefetch(r: &mut Reader<'_>) -> Read<()> {
    let either = |r: &mut Reader<'_>, [a, b]: [&str; 2]| {
        r.expect(",")?;
        if r.eat(a) || r.eat(b) { Ok(()) } else { r.expected(&format!("`{a}` or `{b}`")) }
    };
    let access = indexed(r)?;
    either(r, ["read", "write"])?;
    [",", "locality", "<"].into_iter().try_for_each(|token| r.expect(token))?;
    let start = r.here();
    let locality = r.int()?;
    r.set_attr("localityHint", Attr::Int(locality.into(), Type::int(32)), start);
    r.expect(">")?;
    either(r, ["data", "instr"])?;
    r.attr_dict()?;
    typed_access(r, access)
}

/// `%memref (i, j) -> (j, i) {attributes} : type to type`
pub(super) fn transpose(r: &mut Reader<'_>) -> Read<()> {
    let (source, start) = (r.operand()?, r.here());
    let map = r.affine_map(false)?;
    r.set_attr("permutation", Attr::AffineMap(map.into()), start);
    r.attr_dict()?;
    r.expect(":")?;
    let source_type = r.ty()?;
    r.add_operands("in", [source.typed(&source_type)])?;
    r.expect("to")?;
    let result = r.ty()?;
    r.add_results([result]);
    Ok(())
}
