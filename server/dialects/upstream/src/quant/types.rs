//! What the parser of every release demands of `!quant.uniform`.

use ir::{Quantized, Type};
use reader::Behaviour;
use rules::Constraint;

rules::constraints! {
    /// A quantized type is stored in 1 to 32 bits, with a range within them. It expresses floats, and has positive scales.
    WELL_FORMED = "quant/type", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.type_fault(fault);
}

fn fault(ty: &Type) -> Option<(Constraint, String)> {
    Some((WELL_FORMED, parameter_fault(ty.quantized()?)?))
}

fn parameter_fault(quantized: &Quantized) -> Option<String> {
    let Quantized { storage, expressed, parameters, .. } = quantized;
    if !expressed.is_float() && !expressed.is_unknown() && !expressed.is_foreign() {
        return Some(format!("a quantized type expresses floats, not {expressed}"));
    }
    let (full, stored) = (quantized.full_range()?, quantized.stored_range()?);
    if stored.start() >= stored.end() || !full.contains(stored.start()) || !full.contains(stored.end()) {
        return Some(format!("{} to {} is no range of {storage}", stored.start(), stored.end()));
    }
    let (scale, _) = parameters.iter().find(|(scale, _)| *scale <= 0.0)?;
    Some(format!("a scale must be positive, but is {scale}"))
}
