//! The types that stand for a part of a sparse tensor's storage.

use std::ops::Range;

use ir::{Attr, DialectAttr, Structure, Type, TypeKind};
use ods::Element;
use reader::{Behaviour, Read, Reader};

use super::encoding;

pub(super) const SPACE: &str = "sparse_tensor.iter_space";
pub(super) const ITERATOR: &str = "sparse_tensor.iterator";

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.type_syntax(&["iter_space", "iterator"], over_levels);
    dialect.type_syntax(&["storage_specifier"], specifier);
    dialect.directive("LevelRange", level_attributes);
}

/// `1`, or `1 to 3`.
fn level_range(r: &mut Reader<'_>) -> Read<Range<i64>> {
    let (start, first) = (r.here(), r.int()?);
    let end = if r.eat("to") { r.int()? } else { first.saturating_add(1) };
    if first < end { Ok(first..end) } else { r.fault(r.since(start), "a range of levels must end behind its start") }
}

fn level_attributes(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let (start, levels) = (r.here(), level_range(r)?);
    r.set_attr("loLvl", Attr::Int(levels.start.into(), Type::index()), start);
    r.set_attr("hiLvl", Attr::Int(levels.end.into(), Type::index()), start);
    Ok(())
}

fn encoding_parameter(r: &mut Reader<'_>) -> Read<Attr> {
    r.expect("<")?;
    if r.at("<") { r.dialect_attr_body(encoding::NAME) } else { r.attr() }
}

fn structure(encoding: Attr, levels: &Range<i64>) -> Structure {
    [("encoding", encoding), ("loLvl", Attr::i64(levels.start)), ("hiLvl", Attr::i64(levels.end))].into()
}

/// `<#encoding, lvls = 0 to 2>`
fn over_levels(r: &mut Reader<'_>) -> Read<Structure> {
    let encoding = encoding_parameter(r)?;
    [",", "lvls", "="].into_iter().try_for_each(|token| r.expect(token))?;
    let levels = level_range(r)?;
    r.expect(">").map(|()| structure(encoding, &levels))
}

/// `<#encoding>`. The compiler drops from it what does not bear on the sizes, so two that differ may give one type.
fn specifier(r: &mut Reader<'_>) -> Read<Structure> {
    let encoding = match encoding_parameter(r)? {
        Attr::Dialect(attr) => Attr::Dialect(DialectAttr { is_read: false, ..(*attr).clone() }.into()),
        other => other,
    };
    r.expect(">").map(|()| [("encoding", encoding)].into())
}

/// Those that an iteration space or an iterator covers.
pub(super) fn levels(ty: &Type) -> Option<Range<i64>> {
    Some(ty.parameter("loLvl")?.as_int()?..ty.parameter("hiLvl")?.as_int()?)
}

pub(super) fn space(encoding: &Attr, levels: &Range<i64>) -> Type {
    let body = format!("{encoding}, lvls = {} to {}", levels.start, levels.end);
    structure(encoding.clone(), levels).spelt(SPACE, Some(&body))
}

/// The type of what runs through an iteration space.
pub(super) fn iterator(space: &Type) -> Type {
    match space.kind() {
        TypeKind::Dialect { name, body, structure } if name == SPACE => {
            TypeKind::Dialect { name: ITERATOR.into(), body: body.clone(), structure: structure.clone() }.into()
        }
        _ => Type::UNKNOWN,
    }
}
