//! Reads the loops over iteration spaces.

use ir::{Attr, Type};
use reader::{Read, Reader};
use rules::{Value, Written};

use super::types;

/// `%a, _, %c`: the values, each with its place, and the bits of those places.
fn used_places(r: &mut Reader<'_>) -> Read<(Vec<(usize, Value)>, Attr)> {
    let places = r.separated(|r| if r.eat("_") { Ok(None) } else { r.operand().map(Some) })?;
    let used: Vec<_> = places.into_iter().enumerate().filter_map(|(place, value)| Some((place, value?))).collect();
    let bits = used.iter().filter(|(place, _)| *place < 63).map(|(place, _)| 1 << place).sum();
    Ok((used, Attr::i64(bits)))
}

/// An optional `at(%coordinate, _)`.
fn coordinates(r: &mut Reader<'_>) -> Read<Vec<Value>> {
    let start = r.behind();
    let (used, bits) = if r.eat("at") {
        r.expect("(")?;
        used_places(r).and_then(|places| r.expect(")").map(|()| places))?
    } else {
        (Vec::new(), Attr::i64(0))
    };
    r.set_attr("crdUsedLvls", bits, start);
    Ok(used.into_iter().map(|(_, value)| value.typed(&Type::index().into())).collect())
}

/// `iter_args(%argument = %initial) : spaces -> results`. Returns the arguments, and the types of the spaces.
fn carried(r: &mut Reader<'_>, spaces: fn(&mut Reader<'_>) -> Read<Vec<Written>>) -> Read<(Vec<Value>, Vec<Written>)> {
    let has_arguments = r.eat("iter_args");
    let (arguments, initial) = if has_arguments { r.assignments()? } else { Default::default() };
    r.expect(":")?;
    let spaces = spaces(r)?;
    let results = if has_arguments { r.expect("->").and_then(|()| r.result_types())? } else { Vec::new() };
    r.add_operands("initArgs", r.with_types(initial, &results)?)?;
    let arguments = r.with_types(arguments, &results)?;
    r.add_results(results);
    Ok((arguments, spaces))
}

fn iterator_over(value: Value, space: Option<&Written>) -> Value {
    value.typed(&space.map(|space| types::iterator(&space.ty)).unwrap_or_default().into())
}

/// `%iterator in %space at(...) iter_args(...) : type -> types { body }`
pub(super) fn iterate(r: &mut Reader<'_>) -> Read<()> {
    let iterator = r.operand()?;
    r.expect("in")?;
    let (space, coordinates) = (r.operand()?, coordinates(r)?);
    let (mut arguments, types) = carried(r, |r| r.types())?;
    r.add_operands("iterSpace", r.with_types(vec![space], &types)?)?;
    arguments.extend(coordinates);
    arguments.push(iterator_over(iterator, types.first()));
    r.region(arguments)?;
    r.attr_dict()
}

/// `(%spaces) at(...) iter_args(...) : (types) -> types`, then any number of `case %iterator, _ { body }`
pub(super) fn coiterate(r: &mut Reader<'_>) -> Read<()> {
    let (spaces, coordinates) = (r.delimited("(", ")", Reader::operand)?, coordinates(r)?);
    let (mut shared, types) = carried(r, |r| r.result_types())?;
    r.add_operands("iterSpaces", r.with_types(spaces, &types)?)?;
    shared.extend(coordinates);
    let mut cases = Vec::new();
    while r.eat("case") {
        let (used, bits) = used_places(r)?;
        let iterators = used.into_iter().map(|(place, value)| iterator_over(value, types.get(place)));
        r.region(shared.iter().cloned().chain(iterators).collect())?;
        cases.push(bits);
    }
    r.set_attr("cases", Attr::Array(cases.into()), r.behind());
    r.attr_dict()
}
