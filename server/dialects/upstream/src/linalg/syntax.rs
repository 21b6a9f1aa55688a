use ir::Attr;
use ods::Target;
use reader::{Read, Reader, Stop};
use rules::{Value, Written};

use super::short_body::SHORT_BODY;
use crate::shared::clauses::arrow_results;
use crate::shared::index_list;

/// `keyword(%a, %b : type, type)`, or nothing.
fn typed_operands(r: &mut Reader<'_>, keyword: &str) -> Read<Vec<Value>> {
    if !r.eat(keyword) {
        return Ok(Vec::new());
    }
    r.expect("(")?;
    let values = r.operands()?;
    r.expect(":")?;
    let types = r.types()?;
    r.expect(")")?;
    r.with_types(values, &types)
}

/// `<{properties}> {attributes} ins(...) outs(...)`, each optional.
fn ins_and_outs(r: &mut Reader<'_>) -> Read<[Vec<Value>; 2]> {
    r.prop_dict()?;
    r.attr_dict()?;
    Ok([typed_operands(r, "ins")?, typed_operands(r, "outs")?])
}

fn add_ins_and_outs(r: &mut Reader<'_>, groups: [Vec<Value>; 2]) {
    for (slot, values) in groups.into_iter().enumerate() {
        r.add_to(Target::Operand(slot), values);
    }
}

/// `name = value`, or nothing.
fn assigned(r: &mut Reader<'_>, name: &str, read: fn(&mut Reader<'_>) -> Read<Attr>) -> Read<bool> {
    if !r.eat(name) {
        return Ok(false);
    }
    r.expect("=")?;
    let start = r.here();
    let value = read(r)?;
    r.set_attr(name, value, start);
    Ok(true)
}

fn int_list(r: &mut Reader<'_>) -> Read<Attr> {
    r.int_list().map(Attr::i64_array)
}

/// `{indexing_maps = ..., iterator_types = ...} ins(...) outs(...) attrs = {...} { body } -> results`
pub(super) fn generic(r: &mut Reader<'_>) -> Read<()> {
    let start = r.here();
    match r.peek() {
        b'{' => r.attr_dict()?,
        b'#' => match r.attr()? {
            Attr::Dictionary(entries) => {
                entries.iter().for_each(|(name, value)| r.set_attr(name, value.clone(), start))
            }
            Attr::Opaque => return Err(Stop::Unknown),
            _ => return r.fault(r.since(start), "expected a dictionary with `indexing_maps` and `iterator_types`"),
        },
        _ => return r.expected("`{indexing_maps = [...], iterator_types = [...]}`"),
    }
    let operands = ins_and_outs(r)?;
    add_ins_and_outs(r, operands);
    if r.eat("attrs") {
        r.expect("=")?;
        r.attr_dict()?;
    }
    r.region(Vec::new())?;
    arrow_results(r)
}

/// `kind = ... indexing_maps = [...] {attributes} ins(...) outs(...) {attributes} -> results`
pub(super) fn named(r: &mut Reader<'_>) -> Read<()> {
    let def = r.def()?;
    if let Some(kind) = def.attribute("kind") {
        // Releases after LLVM 22 write only `<add>`.
        if r.eat("kind") {
            r.expect("=")?;
        }
        let start = r.here();
        let value = r.declared_attr(kind)?;
        r.set_attr("kind", value, start);
    }
    if def.attribute("indexing_maps").is_some() {
        assigned(r, "indexing_maps", |r| r.attr())?;
    }
    let operands = ins_and_outs(r)?;
    if operands[1].is_empty() {
        return r.expected(if operands[0].is_empty() { "`ins`" } else { "`outs`" });
    }
    add_ins_and_outs(r, operands);
    r.attr_dict()?;
    r.implied_region();
    arrow_results(r)
}

/// `{ op } ins(...) outs(...) dimensions = [...] {attributes} (arguments) { body }`, with the op or else the body.
pub(super) fn over_axes(r: &mut Reader<'_>) -> Read<()> {
    let def = r.def()?;
    let takes_body = matches!(def.name.as_str(), "linalg.map" | "linalg.reduce");
    let has_short_body = takes_body && r.at("{");
    if has_short_body {
        r.expect("{")?;
        let start = r.here();
        let Some(name) = r.word().or_else(|| r.string()) else { return r.expected("the name of an op") };
        r.set_attr(SHORT_BODY, Attr::String(name.into()), start);
        if r.at("{") {
            r.dictionary()?;
        }
        r.expect("}")?;
    }
    let [inputs, outputs] = ins_and_outs(r)?;
    if outputs.is_empty() {
        return r.expected(if inputs.is_empty() { "`ins`" } else { "`outs`" });
    }
    let tensors = outputs.iter().filter(|output| output.ty.is_tensor() || output.ty.is_unknown());
    r.add_results(tensors.map(|output| Written { ty: output.ty.clone(), span: output.type_span }));
    add_ins_and_outs(r, [inputs, outputs]);
    if let Some(axes) = def.attributes.first()
        && !assigned(r, &axes.name, int_list)?
    {
        return r.expected(&format!("`{}`", axes.name));
    }
    r.attr_dict()?;
    if has_short_body || !takes_body {
        r.implied_region();
        return Ok(());
    }
    let args = r.delimited("(", ")", |r| r.argument().map(|(value, _)| value))?;
    r.region(args)
}

/// `%values {attributes} : types`
pub(super) fn yielded(r: &mut Reader<'_>) -> Read<()> {
    let values = r.operands()?;
    r.attr_dict()?;
    if !values.is_empty() {
        r.expect(":")?;
        let types = r.types()?;
        r.add_to(Target::Operand(0), r.with_types(values, &types)?);
    }
    Ok(())
}

/// `%source padding_value(...) outer_dims_perm = [...] inner_dims_pos = [...] inner_tiles = [...] into %dest : type -> type`
pub(super) fn pack(r: &mut Reader<'_>) -> Read<()> {
    let source = r.operand()?;
    if r.def()?.operand_slot("padding_value").is_some() {
        let padding = typed_operands(r, "padding_value")?;
        r.add_operands("padding_value", padding)?;
    }
    assigned(r, "outer_dims_perm", int_list)?;
    if !assigned(r, "inner_dims_pos", int_list)? {
        return r.expected("`inner_dims_pos`");
    }
    r.expect("inner_tiles")?;
    r.expect("=")?;
    index_list::read(r, ["[", "]"], "inner_tiles", "static_inner_tiles")?;
    r.expect("into")?;
    let dest = r.operand()?;
    r.attr_dict()?;
    r.expect(":")?;
    let source_type = r.ty()?;
    r.expect("->")?;
    let dest_type = r.ty()?;
    r.add_operands("source", [source.typed(&source_type)])?;
    r.add_operands("dest", [dest.typed(&dest_type)])?;
    r.add_results((dest_type.ty.container() != Some(ir::Container::MemRef)).then_some(dest_type));
    Ok(())
}
