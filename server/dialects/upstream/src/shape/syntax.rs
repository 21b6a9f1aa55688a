use ir::{Attr, Elements, ElementsData, Scalar, Type};
use reader::{Read, Reader};

use crate::shared::clauses::arrow_results;

/// `{attributes} [1, 2] : type`
pub(super) fn const_shape(r: &mut Reader<'_>) -> Read<()> {
    r.attr_dict()?;
    let start = r.here();
    let extents = r.int_list()?;
    let ty = Type::tensor([Some(extents.len() as i64)], Type::index());
    let data = ElementsData::List(extents.into_iter().map(Scalar::Int).collect());
    r.set_attr("shape", Attr::Elements(Elements { ty, data }.into()), start);
    r.expect(":")?;
    let result = r.ty()?;
    r.add_results([result]);
    Ok(())
}

/// `%witness -> (types) { body } {attributes}`
pub(super) fn assuming(r: &mut Reader<'_>) -> Read<()> {
    let witness = r.operand()?;
    r.add_operands("witness", [witness])?;
    arrow_results(r)?;
    r.region(Vec::new())?;
    r.attr_dict()
}

/// `(%shape, %initial) : type -> (types) { body } {attributes}`
pub(super) fn reduce(r: &mut Reader<'_>) -> Read<()> {
    r.expect("(")?;
    let shape = r.operand()?;
    let initial = if r.eat(",") { r.separated(Reader::operand)? } else { Vec::new() };
    r.expect(")")?;
    r.expect(":")?;
    let shape_type = r.ty()?;
    let results = if r.eat("->") { r.result_types()? } else { Vec::new() };
    r.add_operands("shape", [shape.typed(&shape_type)])?;
    r.add_operands("initVals", r.with_types(initial, &results)?)?;
    r.add_results(results);
    r.region(Vec::new())?;
    r.attr_dict()
}

/// `@name attributes {...} { functions } mapping {...}`
pub(super) fn function_library(r: &mut Reader<'_>) -> Read<()> {
    let (start, name) = (r.here(), r.symbol_name()?);
    r.set_attr("sym_name", Attr::String(name.into()), start);
    r.attr_dict_with_keyword()?;
    r.region(Vec::new())?;
    r.expect("mapping")?;
    let (start, mapping) = (r.here(), r.attr()?);
    r.set_attr("mapping", mapping, start);
    Ok(())
}
