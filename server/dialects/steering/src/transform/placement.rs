//! Which ops may stand in which. An op of another project may stand anywhere.

use ir::Attr;
use reader::Behaviour;
use rules::{Cx, Op, Parent};

rules::constraints! {
    /// A sequence holds transformations. Patterns, conversion patterns and type converters each stand in the region
    /// that collects them.
    PLACEMENT = "transform/placement", Error;
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Transformation,
    Pattern,
    ConversionPattern,
    TypeConverter,
}

impl Role {
    fn of(op: &str) -> Role {
        match op.trim_start_matches("transform.").split_once('.') {
            _ if op.ends_with("_type_converter") => Role::TypeConverter,
            Some(("type_conversion", _)) => Role::TypeConverter,
            Some(("apply_patterns", _)) => Role::Pattern,
            Some(("apply_conversion_patterns", _)) => Role::ConversionPattern,
            _ => Role::Transformation,
        }
    }

    fn within(parent: &Parent) -> Option<Role> {
        match parent.name.strip_prefix("transform.")? {
            "sequence" | "foreach" | "match.structured" => Some(Role::Transformation),
            "apply_patterns" => Some(Role::Pattern),
            "func.cast_and_call" => Some(Role::TypeConverter),
            "apply_conversion_patterns" if parent.note.as_ref()?.as_int()? == 0 => Some(Role::ConversionPattern),
            "apply_conversion_patterns" => Some(Role::TypeConverter),
            _ => None,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Role::Transformation => "transformation",
            Role::Pattern => "pattern",
            Role::ConversionPattern => "conversion pattern",
            Role::TypeConverter => "type converter",
        }
    }
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.on_region(&["apply_conversion_patterns"], |_, region, _| Some(Attr::i64(region as i64)));
    dialect.rule(&["apply_conversion_patterns"], conversion);
    dialect.host_rule(stranger);
}

fn stranger(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    // The verifier of this one looks only at its terminator.
    let wanted = Role::within(cx.parent()).filter(|_| cx.parent().name != "transform.foreach")?;
    cx.fail(PLACEMENT, op.span, format!("{} is no {}, which is all that this region holds", op.name, wanted.noun()))
}

pub(super) fn require_fitting_parent(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let own = Role::of(op.name);
    let Some(wanted) = Role::within(cx.parent()).filter(|wanted| *wanted != own) else { return Some(()) };
    let message = format!("{} is a {}, but this region holds {}s", op.name, own.noun(), wanted.noun());
    cx.fail(PLACEMENT, op.span, message)
}

fn conversion(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.require(PLACEMENT, op.regions.len() <= 2, op.span, || {
        "a conversion has one region of patterns, and at most one more for its type converter".to_owned()
    })?;
    let converter = op.region(1)?;
    cx.require(PLACEMENT, !converter.exits.is_empty(), converter.span, || {
        "this region must hold a type converter".to_owned()
    })
}
