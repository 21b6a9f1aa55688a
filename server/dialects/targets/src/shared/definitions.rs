//! Changes to many definitions at once.

use std::sync::Arc;

use ods::{Element, OpDef, Predicate, ValueDef};
use reader::Behaviour;
use rules::Rule;
use smol_str::SmolStr;

fn names(ops: &[SmolStr]) -> Vec<&str> {
    ops.iter().map(SmolStr::as_str).collect()
}

pub fn amend_where(dialect: &mut Behaviour, test: fn(&OpDef) -> bool, change: fn(&mut OpDef)) {
    dialect.amend(&names(&dialect.ops_where(test)), change);
}

pub fn rule_where(dialect: &mut Behaviour, test: fn(&OpDef) -> bool, rule: Rule) {
    dialect.rule(&names(&dialect.ops_where(test)), rule);
}

/// Lets a value have more types.
pub fn admit(value: &mut ValueDef, more: impl IntoIterator<Item = Predicate>) {
    value.predicate = Arc::new(Predicate::Any([(*value.predicate).clone()].into_iter().chain(more).collect()));
}

/// LLVM 24 writes as `<{...}>` the attributes for which a format has no place.
pub fn admit_properties(dialect: &mut Behaviour) {
    let has_unplaced = |def: &OpDef| {
        let format = def.format.as_deref().unwrap_or("");
        def.attributes.iter().any(|attribute| !format.contains(&format!("${}", attribute.name)))
    };
    amend_where(dialect, has_unplaced, |def| {
        if let Some(elements) = &mut def.elements
            && let Some(place) = elements.iter().position(|element| matches!(element, Element::AttrDict { .. }))
        {
            elements.insert(place, Element::PropDict);
        }
    });
}
