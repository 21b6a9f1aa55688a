//! Gives an attribute other integers, as data and as text.

use ir::{Attr, Elements, ElementsData, Scalar, Size};
use itertools::Itertools;

/// `values` are as many as the attribute has.
pub(crate) fn with_ints(attr: &Attr, values: &[i64]) -> Option<Attr> {
    let scalars = || values.iter().copied().map(Scalar::Int);
    Some(match attr {
        Attr::Int(_, ty) => Attr::Int((*values.first()?).into(), ty.clone()),
        Attr::DenseArray(ty, _) => Attr::DenseArray(ty.clone(), scalars().collect()),
        Attr::Array(members) => {
            let each = members.iter().zip(values).map(|(member, value)| with_ints(member, &[*value]));
            Attr::Array(each.collect::<Option<_>>()?)
        }
        Attr::Elements(elements) => {
            Attr::Elements(Elements { ty: elements.ty.clone(), data: ElementsData::List(scalars().collect()) }.into())
        }
        _ => return None,
    })
}

/// `written`, which is the text of `attr`, with other numbers. An alias for elements is spelt out.
pub(crate) fn respelt(written: &str, attr: &Attr, values: &[i64]) -> Option<String> {
    let width = attr.ty().and_then(|ty| ty.element().int_width()).filter(|width| *width < 64);
    if width.is_some_and(|width| values.iter().any(|value| value.unsigned_abs() >> width.saturating_sub(1) > 0)) {
        return None;
    }
    let Attr::Elements(elements) = attr else { return renumbered(written, &attr.ints()?, values) };
    if written.starts_with('[') {
        return renumbered(written, &attr.ints()?, values);
    }
    let literal = format!("dense<{}>", nested(values, elements.ty.sizes()?));
    Some(match written.strip_prefix("dense<").and_then(|rest| rest.split_once('>')) {
        Some((_, rest)) => literal + rest,
        None => format!("{literal} : {}", elements.ty),
    })
}

/// `None` unless the numbers that the text has are just the `old` ones.
fn renumbered(written: &str, old: &[i64], new: &[i64]) -> Option<String> {
    let is_word = |c: char| c.is_alphanumeric() || "-_#%.$".contains(c);
    let (mut pairs, mut text) = (old.iter().zip(new), String::new());
    for piece in written.split_inclusive(|c| !is_word(c)) {
        let word = piece.trim_end_matches(|c| !is_word(c));
        match word.parse::<i64>() {
            Ok(number) => {
                let (_, new) = pairs.next().filter(|(old, _)| **old == number)?;
                text += &format!("{new}{}", &piece[word.len()..]);
            }
            Err(_) => text += piece,
        }
    }
    pairs.next().is_none().then_some(text)
}

fn nested(values: &[i64], sizes: &[Size]) -> String {
    match sizes.split_first() {
        Some((&Some(rows @ 1..), inner)) if !values.is_empty() => {
            let rows = values.chunks(values.len().div_ceil(rows as usize));
            format!("[{}]", rows.map(|row| nested(row, inner)).join(", "))
        }
        _ => values.iter().join(", "),
    }
}
