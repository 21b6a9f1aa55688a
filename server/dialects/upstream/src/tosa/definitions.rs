//! What the generated tables do not say, or leave to the rules.

use std::sync::Arc;

use ods::{AttrClass, AttrDef, Measure, OpDef, Predicate, Trait};

use super::shapes::SHAPE;

/// The rules say all that these do, with the severity of each release.
const COVERED: &[Trait] = &[
    Trait::ResultsBroadcastableShape,
    Trait::SameOperandsAndResultElementType,
    Trait::SameOperandsAndResultRank,
    Trait::SameOperandsAndResultShape,
    Trait::SameOperandsElementType,
];

pub(super) fn amend(def: &mut OpDef) {
    def.relations.clear();
    def.traits.retain(|known| !COVERED.contains(known));
    admit_quoted_cases(def);
    admit_newest(def);
    for value in def.operands.iter_mut().chain(&mut def.results) {
        name_own_types(Arc::make_mut(&mut value.predicate), SHAPE);
    }
}

/// TableGen tests for the dialect's two types in C++: a shape stands alone, and `mxint8` is an element.
fn name_own_types(predicate: &mut Predicate, name: &str) {
    match predicate {
        Predicate::Unknown => *predicate = Predicate::Named(name.into()),
        Predicate::Element(inner) => name_own_types(inner, "tosa.mxint8"),
        Predicate::Any(parts) => parts.iter_mut().for_each(|part| name_own_types(part, name)),
        Predicate::All(parts) => {
            parts.iter_mut().filter(|part| **part != Predicate::Unknown).for_each(|part| name_own_types(part, name))
        }
        _ => {}
    }
}

/// Releases between 19 and 22 have the new operands and write cases as strings.
fn admit_quoted_cases(def: &mut OpDef) {
    for attribute in &mut def.attributes {
        if let (Predicate::Named(_), false) = (&*attribute.predicate, attribute.cases.is_empty()) {
            let either = vec![(*attribute.predicate).clone(), Predicate::Attr(AttrClass::String)];
            attribute.predicate = Arc::new(Predicate::Any(either));
        }
    }
}

/// What LLVM 24 adds to ops that keep their operands.
fn admit_newest(def: &mut OpDef) {
    match def.name.as_str() {
        "tosa.cast" => {
            def.attributes.push(AttrDef { name: "input_unsigned".into(), optional: true, ..AttrDef::default() })
        }
        "tosa.matmul" if def.operands.len() == 4 => {
            let matrices = def.operands.iter_mut().take(2).chain(&mut def.results);
            matrices.for_each(|value| leave_rank_to_rule(Arc::make_mut(&mut value.predicate)));
        }
        _ => {}
    }
}

fn leave_rank_to_rule(predicate: &mut Predicate) {
    match predicate {
        Predicate::Within(Measure::Rank, ..) => *predicate = Predicate::True,
        Predicate::All(parts) | Predicate::Any(parts) => parts.iter_mut().for_each(leave_rank_to_rule),
        _ => {}
    }
}
