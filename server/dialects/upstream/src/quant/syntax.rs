//! Reads `!quant.uniform`.

use ir::{Quantized, Signedness, Structure, Type, TypeKind, View};
use reader::{Read, Reader, Stop};

use super::types::WELL_FORMED;

/// Per-block parameters, and the narrow floats in which newer releases store values, leave it opaque.
pub(super) fn uniform(r: &mut Reader<'_>) -> Read<Structure> {
    r.eat("<");
    let (at, word) = (r.next_span(), r.word().unwrap_or(""));
    let width = word.trim_start_matches(['i', 'u', 's']).parse::<u32>();
    if width.as_ref().map_or(["index", "f16", "bf16", "f32", "f64"].contains(&word), |width| !(1..=32).contains(width))
    {
        let message = format!("quantized values are stored in an integer of 1 to 32 bits, not in {word}");
        return Err(Stop::Fault(rules::Finding::new(WELL_FORMED, at, message).into()));
    }
    let width = width.map_err(|_| Stop::Unknown)?;
    let signedness = if word.starts_with('u') { Signedness::Unsigned } else { Signedness::Signless };
    let storage = TypeKind::Integer { width, signedness }.into();
    let quantized =
        behind_storage(r, storage, Type::named(word).unwrap_or(Type::int(width))).map_err(|_| Stop::Unknown)?;
    Ok(Structure { parameters: Vec::new(), view: View::Quantized(quantized) })
}

/// `<-127:127>:f32:0, {0.5:1, 0.25}>`
fn behind_storage(r: &mut Reader<'_>, storage: Type, declared_storage: Type) -> Read<Quantized> {
    let mut storage_range = None;
    if r.eat("<") {
        let least = r.int()?;
        r.expect(":")?;
        storage_range = Some((least, r.int()?));
        r.expect(">")?;
    }
    r.expect(":")?;
    let expressed = r.plain_type()?;
    let axis = if r.eat(":") { Some(r.int()?) } else { None };
    r.expect(",")?;
    let parameter = |r: &mut Reader<'_>| Ok((scale(r)?, if r.eat(":") { r.int()? } else { 0 }));
    let parameters = if axis.is_some() { r.delimited("{", "}", parameter)? } else { vec![parameter(r)?] };
    r.expect(">")?;
    let mut quantized = Quantized { storage, declared_storage, storage_range, expressed, axis, parameters };
    if quantized.stored_range() == quantized.full_range() {
        quantized.storage_range = None;
    }
    Ok(quantized)
}

fn scale(r: &mut Reader<'_>) -> Read<f64> {
    let (at, mut ahead) = (r.next_span(), **r);
    match ahead.number().and_then(|number| number.parse::<u32>().ok()) {
        Some(whole) => {
            r.complain(WELL_FORMED, at, format!("a scale needs a decimal point: {whole}.0"));
            **r = ahead;
            Ok(whole.into())
        }
        None => r.float(),
    }
}
