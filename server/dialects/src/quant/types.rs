//! What the parser of every release demands of `!quant.uniform`.

use ir::{Quantized, Type, TypeKind};
use sema::{Behaviour, Constraint};

sema::constraints! {
    /// A quantized type is stored in 1 to 32 bits, with a range within them. It expresses floats, and has positive scales.
    WELL_FORMED = "quant/type", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.type_fault(fault);
}

fn fault(ty: &Type) -> Option<(Constraint, String)> {
    let message = match ty.quantized() {
        Some(quantized) => parameter_fault(quantized),
        None => storage_fault(ty.dialect_body("quant.uniform")?),
    };
    Some((WELL_FORMED, message?))
}

/// Newer releases store values in narrow floats too.
fn storage_fault(body: &str) -> Option<String> {
    let word = body.split([':', '<']).next()?.trim();
    let is_wrong = match word.trim_start_matches(['i', 'u', 's']).parse::<u32>() {
        Ok(width) => !(1..=32).contains(&width),
        Err(_) => ["index", "f16", "bf16", "f32", "f64"].contains(&word),
    };
    is_wrong.then(|| format!("quantized values are stored in an integer of 1 to 32 bits, not in {word}"))
}

fn parameter_fault(quantized: &Quantized) -> Option<String> {
    let Quantized { storage, expressed, parameters, .. } = quantized;
    if !expressed.is_float() && !expressed.is_unknown() && !matches!(expressed.kind(), TypeKind::Dialect { .. }) {
        return Some(format!("a quantized type expresses floats, not {expressed}"));
    }
    let (full, stored) = (quantized.full_range()?, quantized.stored_range()?);
    if stored.start() >= stored.end() || !full.contains(stored.start()) || !full.contains(stored.end()) {
        return Some(format!("{} to {} is no range of {storage}", stored.start(), stored.end()));
    }
    let (scale, _) = parameters.iter().find(|(scale, _)| *scale <= 0.0)?;
    Some(format!("a scale must be positive, but is {scale}"))
}
