//! Reads layouts, so that two which mean the same are never told apart.

use ir::Attr;
use reader::{Behaviour, Fields, Read, Reader, Stop};
use smol_str::SmolStr;

use super::LAYOUTS;

const CLUSTER_KEYS: [&str; 4] = ["CGALayout", "CTAsPerCGA", "CTASplitNum", "CTAOrder"];

type Entries = Vec<(SmolStr, Attr)>;

/// Gives a dialect its layouts, each with a reader that knows its place in the list.
pub fn install(dialect: &mut Behaviour, prefix: &str) {
    let readers: [fn(&mut Reader<'_>) -> Read<Fields>; LAYOUTS.len()] = [
        read::<0>, read::<1>, read::<2>, read::<3>, read::<4>, read::<5>, read::<6>, read::<7>, read::<8>, read::<9>,
        read::<10>, read::<11>, read::<12>, read::<13>, read::<14>, read::<15>,
    ];
    for ((name, ..), read) in LAYOUTS.iter().zip(readers) {
        dialect.attribute_syntax(name.strip_prefix(prefix).as_slice(), read);
    }
    dialect.attribute_fault(super::faults::of_attribute);
    dialect.explain(super::words::explain);
    dialect.keeps_aliases();
}

fn read<const PLACE: usize>(r: &mut Reader<'_>) -> Read<Fields> {
    let (paddings, mut values) = body(r).map_err(|_| Stop::Unknown)?;
    let is_known = |key: &str| LAYOUTS[PLACE].2.contains(&key) || CLUSTER_KEYS.contains(&key);
    values.iter().all(|(key, _)| is_known(key)).then_some(()).ok_or(Stop::Unknown)?;
    values.extend(paddings.map(|paddings| ("paddings".into(), paddings)));
    Ok(Fields { values, ..Fields::default() })
}

/// `<[32:+4] {key = value}, key = value>`, of which each part may be missing.
fn body(r: &mut Reader<'_>) -> Read<(Option<Attr>, Entries)> {
    r.expect("<")?;
    let paddings = if r.at("[") { Some(Attr::Array(r.delimited("[", "]", padding)?.into())) } else { None };
    let mut entries = if r.at("{") { r.delimited("{", "}", entry)? } else { Vec::new() };
    if r.eat(",") || !r.at(">") {
        entries.extend(r.separated(entry)?);
    }
    r.expect(">").map(|()| (paddings, entries))
}

fn padding(r: &mut Reader<'_>) -> Read<Attr> {
    let interval = r.int()?;
    r.expect(":")?;
    r.expect("+")?;
    Ok(Attr::Array([interval, r.int()?].map(Attr::i64).into()))
}

fn entry(r: &mut Reader<'_>) -> Read<(SmolStr, Attr)> {
    let key = r.word().ok_or(Stop::Unknown)?;
    r.expect("=")?;
    Ok((key.into(), untyped(r.attr()?)))
}

/// The type of a number means nothing in a layout.
fn untyped(attr: Attr) -> Attr {
    match attr {
        Attr::Array(members) => Attr::Array(members.iter().cloned().map(untyped).collect()),
        other => other.as_int().map_or(other, Attr::i64),
    }
}
