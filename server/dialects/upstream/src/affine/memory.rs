//! Loads, stores and transfers, whose subscripts are affine expressions.

use ir::{Attr, Container, Type};
use ods::Target;
use reader::{Behaviour, Read, Reader};
use rules::{Cx, Op, Value, Written, codes, counted};

use super::operands::{Inline, evaluate};
use crate::scf::syntax::index;

rules::constraints! {
    /// An access has one subscript for each axis of the memref.
    SUBSCRIPTS = "affine/subscripts", Error;
    /// What is loaded or stored has the memref's element type.
    ELEMENT = "affine/element", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.syntax(&["load", "vector_load"], load);
    dialect.syntax(&["store", "vector_store"], store);
    dialect.syntax(&["prefetch"], prefetch);
    dialect.syntax(&["dma_start"], |r| transfer(r, &["src_map", "dst_map", "tag_map"]));
    dialect.syntax(&["dma_wait"], |r| transfer(r, &["tag_map"]));
    dialect.rule(&["dma_start", "dma_wait"], transfer_places);
    dialect.rule(&["load", "vector_load", "store", "vector_store", "prefetch"], access);
}

/// `%memref[subscripts]`. Sets the map, and returns the memref and the map's operands.
fn subscripted(r: &mut Reader<'_>, attribute: &str) -> Read<(Value, Vec<Value>)> {
    let memref = r.operand()?;
    let (start, mut subscripts) = (r.here(), Inline::default());
    r.delimited("[", "]", |r| subscripts.expression(r))?;
    let (map, operands) = subscripts.finish();
    r.set_attr(attribute, map, start);
    Ok((memref, operands))
}

/// `{attributes} : memref type, vector type`. Returns the type of what is accessed.
fn finish_access(r: &mut Reader<'_>, (memref, indices): (Value, Vec<Value>)) -> Read<Written> {
    r.attr_dict()?;
    r.expect(":")?;
    let written = r.ty()?;
    r.add_operands("memref", [memref.typed(&written)])?;
    r.add_operands("indices", indices)?;
    if r.op().name.starts_with("affine.vector_") {
        r.expect(",")?;
        return r.ty();
    }
    Ok(written.ty.shaped().map_or(Type::UNKNOWN, |shaped| shaped.element.clone()).into())
}

fn load(r: &mut Reader<'_>) -> Read<()> {
    let place = subscripted(r, "map")?;
    let loaded = finish_access(r, place)?;
    r.add_results([loaded]);
    Ok(())
}

fn store(r: &mut Reader<'_>) -> Read<()> {
    let value = r.operand()?;
    r.expect(",")?;
    let place = subscripted(r, "map")?;
    let stored = finish_access(r, place)?;
    r.add_operands("value", [value.typed(&stored)])
}

/// `%memref[subscripts], read, locality<3>, data : type`
fn prefetch(r: &mut Reader<'_>) -> Read<()> {
    let choice = |r: &mut Reader<'_>, attribute: &str, [yes, no]: [&str; 2]| {
        r.expect(",")?;
        let (start, is_set) = (r.here(), r.eat(yes));
        if !is_set && !r.eat(no) {
            return r.expected(&format!("`{yes}` or `{no}`"));
        }
        r.set_attr(attribute, Attr::bool(is_set), start);
        Ok(())
    };
    let place = subscripted(r, "map")?;
    choice(r, "isWrite", ["write", "read"])?;
    [",", "locality", "<"].into_iter().try_for_each(|token| r.expect(token))?;
    let (start, locality) = (r.here(), r.int()?);
    r.set_attr("localityHint", Attr::Int(locality.into(), Type::int(32)), start);
    r.expect(">")?;
    choice(r, "isDataCache", ["data", "instr"])?;
    finish_access(r, place).map(drop)
}

/// `%memref[subscripts]` for each map, then `%count, %stride, %per_stride : memref types`
fn transfer(r: &mut Reader<'_>, maps: &[&str]) -> Read<()> {
    let mut places = Vec::new();
    for map in maps {
        places.push(subscripted(r, map)?);
        r.expect(",")?;
    }
    let mut counts = vec![index(r)?];
    // The compiler lets a comma stand before no stride.
    if r.eat(",") && r.at_operand() {
        counts.extend(r.separated(index)?);
    }
    r.attr_dict()?;
    r.expect(":")?;
    let types = r.types()?;
    let (memrefs, indices): (Vec<_>, Vec<_>) = places.into_iter().unzip();
    for (memref, indices) in r.with_types(memrefs, &types)?.into_iter().zip(indices) {
        r.add_to(Target::Operand(0), [memref].into_iter().chain(indices));
    }
    r.add_to(Target::Operand(0), counts);
    Ok(())
}

/// Each map comes with a memref and its own operands. A count follows, and for a start perhaps two more for a stride.
fn transfer_places(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let mut rest = &op.operands[..];
    for attribute in ["src_map", "dst_map", "tag_map"].into_iter().filter(|name| op.written(name).is_some()) {
        let (map, memref) = (op.attr(attribute)?.as_map()?, rest.split_off_first()?);
        let is_foreign = memref.ty.is_unknown() || memref.ty.is_foreign();
        let is_memref = memref.ty.container() == Some(Container::MemRef) && memref.ty.rank().is_some();
        cx.require(codes::TYPE_CONSTRAINT, is_memref || is_foreign, memref.at(), || {
            format!("{memref} must be a ranked memref, but is {}", memref.ty)
        })?;
        let (count, rank) = (map.results.len(), memref.ty.rank()?);
        cx.require(SUBSCRIPTS.warning(), count == rank, op.attr_span(attribute), || {
            format!("{} takes {}, not {count}", memref.ty, counted(rank, "subscript"))
        })?;
        rest.split_off(..map.dims + map.symbols)?;
    }
    let is_start = op.name == "affine.dma_start";
    cx.require(codes::COUNT, rest.len() == 1 || is_start && rest.len() == 3, op.span, || {
        let stride = if is_start { ", and perhaps a stride and its count," } else { "" };
        format!("{} ends with a count{stride} and not with {}", op.name, counted(rest.len(), "operand"))
    })
}

fn access(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let memref = op.operand("memref")?;
    let (count, rank) = (op.attr("map")?.as_map()?.results.len(), memref.ty.rank()?);
    cx.require(SUBSCRIPTS, count == rank, op.attr_span("map"), || {
        format!("{} takes {}, not {count}", memref.ty, counted(rank, "subscript"))
    })?;
    if op.is_generic {
        evaluate(op, cx, "map", op.operands_of("indices"))?;
    }
    super::scope::require_valid(op, cx, "map", op.operands_of("indices"))?;
    let value = op.operand("value").or(op.result())?;
    let element = if op.name.starts_with("affine.vector_") { value.element() } else { &value.ty };
    cx.require(ELEMENT, !element.differs(memref.element()), value.at(), || {
        format!("the elements of {memref} are {}, not {element}", memref.element())
    })
}
