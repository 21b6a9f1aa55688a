//! What TableGen leaves to C++, and the types that the next release admits besides.

use std::sync::Arc;

use ir::Type;
use ods::{Arity, OpDef, Predicate, Relation, Subject, Trait, Transform, ValueDef};
use reader::Behaviour;

use super::types::{ARRAY, MATRIX, POINTER, STRUCT};
use crate::shared::definitions::{admit, amend_where};

pub(super) fn install(dialect: &mut Behaviour) {
    amend_where(dialect, is_test, |def| {
        let (from, to) = (def.operands[0].name.clone(), def.results[0].name.clone());
        def.relations.push(Relation::Derived { from, to, transform: Transform::Booleans });
    });
    amend_where(
        dialect,
        |_| true,
        |def| {
            def.operands.iter_mut().chain(&mut def.results).for_each(admit_newer_types);
        },
    );
    dialect.amend(&["Select"], |def| {
        for value in def.operands[1..].iter_mut().chain(&mut def.results) {
            let composites = [ARRAY, MATRIX, STRUCT].map(|name| Predicate::Named(name.into()));
            admit(value, composites.into_iter().chain([Predicate::Type("bf16".into())]));
        }
    });
    // Its custom form writes the op of its region in line, with that op's operands.
    dialect.amend(&["SpecConstantOperation"], |def| {
        def.operands.push(ValueDef { name: "wrapped".into(), arity: Arity::Variadic, ..ValueDef::default() });
    });
}

/// Whether it gives a boolean for each element of its operand.
fn is_test(def: &OpDef) -> bool {
    let admits = |value: &ValueDef, width| value.predicate.holds(Subject::Type(&Type::int(width))) == Some(true);
    def.has(Trait::SameOperandsAndResultShape)
        && def.results.first().is_some_and(|own| admits(own, 1) && !admits(own, 32))
}

/// Floats of 8 bits go wherever `bf16` does, and samplers and barriers wherever any type does.
fn admit_newer_types(value: &mut ValueDef) {
    let admits = |ty: &Type| value.predicate.holds(Subject::Type(ty)) == Some(true);
    let mentions = |wanted: &Predicate| mentions(&value.predicate, wanted);
    let takes_any =
        mentions(&Predicate::Named(POINTER.into())) && Type::named("none").is_some_and(|none| admits(&none));
    if mentions(&Predicate::Type("bf16".into())) {
        widen_floats(Arc::make_mut(&mut value.predicate));
    }
    if takes_any {
        let newer = ["spirv.sampler", "spirv.named_barrier", "spirv.image", "spirv.arm.tensor"];
        admit(value, newer.map(|name| Predicate::Named(name.into())));
    }
}

fn mentions(predicate: &Predicate, wanted: &Predicate) -> bool {
    match predicate {
        Predicate::All(parts) | Predicate::Any(parts) => parts.iter().any(|part| mentions(part, wanted)),
        Predicate::Element(inner) => mentions(inner, wanted),
        _ => predicate == wanted,
    }
}

fn widen_floats(predicate: &mut Predicate) {
    match predicate {
        Predicate::All(parts) | Predicate::Any(parts) => parts.iter_mut().for_each(widen_floats),
        Predicate::Element(inner) => widen_floats(inner),
        Predicate::Type(word) if word == "bf16" => {
            *predicate = Predicate::Any(["bf16", "f8E4M3FN", "f8E5M2"].map(|word| Predicate::Type(word.into())).into());
        }
        _ => {}
    }
}
