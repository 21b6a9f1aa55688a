//! Reads `#sparse_tensor.encoding`.

use std::collections::BTreeSet;

use ir::{AffineExpr, AffineMap, Attr};
use itertools::Itertools;
use reader::{Fields, Read, Reader, Stop};
use smol_str::SmolStr;

const FORMATS: [&str; 6] = ["dense", "batch", "compressed", "loose_compressed", "singleton", "structured"];
const PROPERTIES: [&str; 3] = ["nonunique", "nonordered", "soa"];

/// `<{ map = ..., posWidth = 32 }>`. Every field is set, so that two encodings can be compared.
pub(super) fn encoding(r: &mut Reader<'_>) -> Read<Fields> {
    let defaults = [
        ("posWidth", Attr::i64(0)),
        ("crdWidth", Attr::i64(0)),
        ("explicitVal", Attr::Unit),
        ("implicitVal", Attr::Unit),
    ];
    let mut values = Fields::from(defaults).values;
    r.expect("<")?;
    r.expect("{")?;
    while let Some(key) = r.peek_word() {
        let place = values[..4].iter().position(|(own, _)| own == key);
        match key {
            // The keys before LLVM 18.
            "dimLevelType" | "lvlTypes" | "dimOrdering" | "dimToLvl" | "pointerBitWidth" | "indexBitWidth" => {
                return Err(Stop::Unknown);
            }
            _ if place.is_none() && key != "map" => {
                return r.expected("`map`, `posWidth`, `crdWidth`, `explicitVal` or `implicitVal`");
            }
            _ => drop(r.word()),
        }
        r.expect("=")?;
        match place {
            Some(width @ (0 | 1)) => values[width].1 = r.attr()?.as_int().map(Attr::i64).ok_or(Stop::Unknown)?,
            Some(place) => values[place].1 = r.attr()?,
            None => drop(values.splice(4.., level_map(r)?)),
        }
        if !r.eat(",") {
            break;
        }
    }
    if values.len() == 4 {
        return r.expected("a `map`");
    }
    r.expect("}")?;
    r.expect(">").map(|()| Fields { values, is_per_axis: true })
}

#[derive(Default)]
struct Names {
    symbols: Vec<SmolStr>,
    axes: Vec<SmolStr>,
    levels: Vec<SmolStr>,
}

fn name(r: &mut Reader<'_>) -> Read<SmolStr> {
    r.word().map(SmolStr::from).map_or_else(|| r.expected("a name"), Ok)
}

fn expression(r: &mut Reader<'_>, variables: &[SmolStr], symbols: &[SmolStr]) -> Read<AffineExpr> {
    r.affine_expr(&mut |r| {
        let position = |names: &[SmolStr]| names.iter().position(|name| Some(name.as_str()) == r.peek_word());
        match position(variables).map(AffineExpr::Dim).or(position(symbols).map(AffineExpr::Symbol)) {
            Some(leaf) => name(r).map(|_| leaf),
            None => r.expected("a number, or a variable of this map"),
        }
    })
}

/// `[symbols] {levels} (axes) -> (expression : format, ...)`
fn level_map(r: &mut Reader<'_>) -> Read<Vec<(SmolStr, Attr)>> {
    let mut names = Names::default();
    if r.at("[") {
        names.symbols = r.delimited("[", "]", name)?;
    }
    if r.at("{") {
        names.levels = r.delimited("{", "}", name)?;
    }
    let slices: Vec<_> = r.delimited("(", ")", |r| axis(r, &mut names))?.into_iter().flatten().collect();
    r.expect("->")?;
    let levels = r.delimited("(", ")", |r| {
        if !names.levels.is_empty() {
            name(r)?;
            r.expect("=")?;
        }
        let place = expression(r, &names.axes, &names.symbols)?;
        r.expect(":")?;
        Ok((place, level_format(r)?))
    })?;
    let (results, formats): (Vec<_>, Vec<_>) = levels.into_iter().unzip();
    let map = AffineMap { dims: names.axes.len(), symbols: names.symbols.len(), results };
    let (map, levels, slices) = (Attr::AffineMap(map.into()), Attr::Array(formats.into()), Attr::Array(slices.into()));
    Ok(Fields::from([("map", map), ("levels", levels), ("slices", slices)]).values)
}

/// `name = expression : #sparse_tensor<slice(offset, size, stride)>`. Returns the slice, if there is one.
fn axis(r: &mut Reader<'_>, names: &mut Names) -> Read<Option<Attr>> {
    let (at, own) = (r.next_span(), name(r)?);
    if names.axes.contains(&own) {
        return r.fault(at, format!("{own} already names an axis"));
    }
    names.axes.push(own);
    if r.eat("=") {
        expression(r, &names.levels, &names.symbols)?;
    }
    if !r.eat(":") {
        return Ok(None);
    }
    if r.name(b'#') != Some("#sparse_tensor") || !r.eat("<") || !r.eat("slice") {
        return Err(Stop::Unknown);
    }
    let start = r.here();
    let bounds = r.delimited("(", ")", |r| if r.eat("?") { Ok(None) } else { r.int().map(Some) })?;
    let is_valid =
        bounds.len() == 3 && bounds.iter().zip([0, 1, 1]).all(|(bound, least)| bound.is_none_or(|own| own >= least));
    if !is_valid {
        return r.fault(r.since(start), "a slice has an offset of at least 0, and a size and a stride of at least 1");
    }
    r.expect(">").map(|()| Some(Attr::of_sizes(&bounds)))
}

/// `compressed(nonunique)` or `structured[2, 4]`, as words in a fixed order.
fn level_format(r: &mut Reader<'_>) -> Read<Attr> {
    let one_of = |r: &mut Reader<'_>, words: &[&'static str]| match words.iter().find(|word| r.eat(word)) {
        Some(word) => Ok(*word),
        None => r.expected(&format!("one of {}", words.join(", "))),
    };
    let mut words = vec![one_of(r, &FORMATS)?.to_owned()];
    if words[0] == "structured" {
        let (start, counts) = (r.here(), r.int_list()?);
        if !matches!(counts[..], [kept, block] if 0 <= kept && kept <= block) {
            return r
                .fault(r.since(start), "a structured level keeps n of each m elements: `[n, m]`, with n at most m");
        }
        words.push(counts.iter().join(":"));
    }
    if r.at("(") {
        let properties = BTreeSet::from_iter(r.delimited("(", ")", |r| one_of(r, &PROPERTIES))?);
        words.extend(properties.into_iter().map(str::to_owned));
    }
    Ok(Attr::String(words.join(" ").into()))
}
