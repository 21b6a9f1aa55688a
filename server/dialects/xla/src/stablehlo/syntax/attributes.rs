//! Attributes that an op's syntax spells in its own way.

use ir::{Attr, Elements, ElementsData, Scalar, Type};
use ods::Element;
use reader::{Read, Reader};
use rules::counted;

/// `@name`
pub(super) fn call_target(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let start = r.here();
    let name = r.symbol_name()?;
    r.set_attr("call_target_name", Attr::String(name.into()), start);
    Ok(())
}

/// `e5m10`
pub(super) fn float_format(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let start = r.here();
    let bits = |word: &str| {
        let (exponent, mantissa) = word.strip_prefix('e')?.split_once('m')?;
        exponent.parse::<i32>().ok().zip(mantissa.parse::<i32>().ok())
    };
    let Some((exponent, mantissa)) = r.peek_word().and_then(bits) else {
        return r.expected("the bits of exponent and mantissa, such as `e5m10`");
    };
    r.word();
    r.set_attr("exponent_bits", Attr::Int(exponent.into(), Type::int(32)), start);
    r.set_attr("mantissa_bits", Attr::Int(mantissa.into(), Type::int(32)), start);
    Ok(())
}

/// `[start:limit, start:limit:stride]`
pub(super) fn slice_ranges(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let start = r.here();
    let ranges = r.delimited("[", "]", |r| {
        let first = r.int()?;
        r.expect(":")?;
        Ok([first, r.int()?, if r.eat(":") { r.int()? } else { 1 }])
    })?;
    for (part, name) in ["start_indices", "limit_indices", "strides"].into_iter().enumerate() {
        r.set_attr(name, Attr::i64_array(ranges.iter().map(|range| range[part])), start);
    }
    Ok(())
}

/// `batching_dims = [0] x [0], contracting_dims = [2] x [1]`
pub(super) fn dot_axes(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let (start, mut fields) = (r.here(), Vec::new());
    let mut pair = |r: &mut Reader<'_>, names: [&'static str; 2]| {
        for (lead, name) in ["=", "x"].into_iter().zip(names) {
            r.expect(lead)?;
            fields.push((name.into(), Attr::Array(r.int_list()?.into_iter().map(Attr::i64).collect())));
        }
        Ok(())
    };
    if r.eat("batching_dims") {
        pair(r, ["lhs_batching_dimensions", "rhs_batching_dimensions"])?;
        r.expect(",")?;
    }
    r.expect("contracting_dims")?;
    pair(r, ["lhs_contracting_dimensions", "rhs_contracting_dimensions"])?;
    r.set_attr("dot_dimension_numbers", Attr::dialect("stablehlo.dot", "", fields), start);
    Ok(())
}

/// `, precision = [DEFAULT, HIGH], algorithm = <...>`, either or none.
pub(super) fn precision_and_algorithm(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let takes_algorithm = arguments.len() > 1;
    if !r.eat(",") {
        return Ok(());
    }
    if !(takes_algorithm && r.at("algorithm")) {
        r.expect("precision")?;
        r.expect("=")?;
        let start = r.here();
        let cases =
            r.delimited("[", "]", |r| match ["DEFAULT", "HIGH", "HIGHEST"].into_iter().find(|case| r.eat(case)) {
                Some(case) => Ok(Attr::Keyword(case.into())),
                None => r.expected("`DEFAULT`, `HIGH` or `HIGHEST`"),
            })?;
        r.set_attr("precision_config", Attr::Array(cases.into()), start);
        if !(takes_algorithm && r.eat(",")) {
            return Ok(());
        }
    }
    r.expect("algorithm")?;
    r.expect("=")?;
    let start = r.here();
    let algorithm = r.dialect_attr_body("stablehlo.dot_algorithm")?;
    r.set_attr("algorithm", algorithm, start);
    Ok(())
}

/// `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`, kept as the body that the generic form has.
pub(super) fn convolution_layout(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let start = r.here();
    for separator in ["x", "->"] {
        r.balanced()?;
        r.expect(separator)?;
    }
    r.balanced()?;
    let name = if r.op().name.starts_with("mhlo.") { "mhlo.conv" } else { "stablehlo.conv" };
    r.set_attr("dimension_numbers", Attr::dialect(name, r.text_since(start), Vec::new()), start);
    Ok(())
}

/// `stride = [2], pad = [[1, 1]], lhs_dilate = [1], rhs_dilate = [1], reverse = [false]`, any of them in any order.
pub(super) fn window(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    type Entries = fn(&mut Reader<'_>) -> Read<Attr>;
    const KEYS: [(&str, &str, Entries); 5] = [
        ("stride", "window_strides", integers),
        ("pad", "padding", pairs),
        ("lhs_dilate", "lhs_dilation", integers),
        ("rhs_dilate", "rhs_dilation", integers),
        ("reverse", "window_reversal", flags),
    ];
    while !r.at("}") {
        let Some((key, name, entries)) = KEYS.into_iter().find(|(key, ..)| r.at(key)) else {
            return r.expected("`stride`, `pad`, `lhs_dilate`, `rhs_dilate` or `reverse`");
        };
        if r.op().written(name).is_some() {
            return r.fault(r.next_span(), format!("`{key}` is given twice"));
        }
        r.word();
        r.expect("=")?;
        let start = r.here();
        let value = entries(r)?;
        r.set_attr(name, value, start);
        if !r.eat(",") {
            break;
        }
    }
    Ok(())
}

fn integers(r: &mut Reader<'_>) -> Read<Attr> {
    r.int_list().map(Attr::i64_array)
}

/// Older releases print 0 and 1.
fn flags(r: &mut Reader<'_>) -> Read<Attr> {
    let flag = |r: &mut Reader<'_>| Ok(Scalar::Int((r.eat("true") || !r.eat("false") && r.int()? != 0).into()));
    Ok(Attr::DenseArray(Type::int(1), r.delimited("[", "]", flag)?.into()))
}

fn pairs(r: &mut Reader<'_>) -> Read<Attr> {
    let pairs = r.delimited("[", "]", |r| {
        let start = r.here();
        match r.int_list()? {
            pair if pair.len() == 2 => Ok(pair),
            other => {
                let found = counted(other.len(), "amount");
                r.fault(r.since(start), format!("an axis is padded before and after, but this has {found}"))
            }
        }
    })?;
    let ty = Type::tensor([Some(pairs.len() as i64), Some(2)], Type::int(64));
    let data = ElementsData::List(pairs.into_iter().flatten().map(Scalar::Int).collect());
    Ok(Attr::Elements(Elements { ty, data }.into()))
}
