//! The three kinds of values in a transform script: handles to ops, handles to values, and parameters.

use std::fmt;

use ir::Type;
use itertools::Itertools;
use ods::{Predicate, ValueDef};
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Span, Value, codes, counted};

rules::constraints! {
    /// A value stays a handle to ops, a handle to values or a parameter, wherever it is passed.
    KIND = "transform/handle-kind", Error;
    /// A typed parameter holds integers of at most 64 bits, and a count is an `i64`.
    PARAMETER = "transform/parameter-type", Error;
    /// `overflow_result` names one of the results.
    OVERFLOW = "transform.split_handle/overflow", Error;
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Ops,
    Values,
    Parameter,
}

impl Kind {
    /// `None` for a type of another project, which may be of any kind.
    pub fn of(ty: &Type) -> Option<Kind> {
        Kind::named(ty.dialect_name()?)
    }

    fn named(name: &str) -> Option<Kind> {
        match name {
            "transform.any_op" | "transform.op" | "pdl.operation" => Some(Kind::Ops),
            "transform.any_value" => Some(Kind::Values),
            "transform.any_param" | "transform.param" | "transform.affine_map" | "transform.type" => {
                Some(Kind::Parameter)
            }
            _ => None,
        }
    }

    /// Whether the type is certainly of none of these kinds.
    pub fn excludes(kinds: &[Kind], ty: &Type) -> bool {
        Kind::of(ty).map_or(!ty.is_unknown() && ty.dialect_name().is_none(), |kind| !kinds.contains(&kind))
    }

    pub fn require(kinds: &[Kind], cx: &mut Cx<'_>, constraint: Constraint, value: &Value) -> Option<()> {
        cx.require(constraint, !Kind::excludes(kinds, &value.ty), value.at(), || {
            format!("{value} must be {}, but is {}", kinds.iter().join(" or "), value.ty)
        })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Kind::Ops => "a handle to ops",
            Kind::Values => "a handle to values",
            Kind::Parameter => "a parameter",
        })
    }
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.type_fault(parameter_fault);
    dialect.rule(&["split_handle"], split_handle);
    dialect.rule(&["num_associations"], count);
    dialect.rule(&["merge_handles"], |op, cx| {
        cx.require(codes::COUNT, !op.operands.is_empty(), op.span, || "there must be a handle to merge".to_owned())
    });
}

fn held_type(ty: &Type) -> Option<&Type> {
    ty.parameter("type").filter(|_| ty.is_named("transform.param"))?.as_type().filter(|held| !held.is_unknown())
}

fn parameter_fault(ty: &Type) -> Option<(Constraint, String)> {
    let held = held_type(ty).filter(|held| held.int_width().is_none_or(|width| width > 64))?;
    Some((PARAMETER, format!("a typed parameter holds integers of at most 64 bits, not {held}")))
}

/// The kinds of the types that a constraint lists.
fn listed_kinds(predicate: &Predicate) -> Vec<Kind> {
    match predicate {
        Predicate::Any(parts) => parts.iter().flat_map(listed_kinds).unique().collect(),
        Predicate::Named(name) => Kind::named(name).into_iter().collect(),
        _ => Vec::new(),
    }
}

/// The tables admit any type for an interface, as other projects implement it too. This rejects what cannot be such.
pub(super) fn require_admitted(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let mut require = |values: &[Value], defs: &[ValueDef]| {
        values.iter().try_for_each(|value| {
            let kinds = defs.get(usize::from(value.slot)).map(|def| listed_kinds(&def.predicate)).unwrap_or_default();
            if kinds.is_empty() { Some(()) } else { Kind::require(&kinds, cx, codes::TYPE_CONSTRAINT, value) }
        })
    };
    let def = op.def()?;
    require(&op.operands, &def.operands)?;
    require(&op.results, &def.results)
}

/// Demands as many `passed` values as `receivers`, each of the same kind. `receiver` names them: "the matcher".
pub(super) fn require_same_kinds(
    cx: &mut Cx<'_>,
    (passed, at): (&[Value], Span),
    receivers: &[Value],
    receiver: &str,
) -> Option<()> {
    cx.require(KIND, passed.len() == receivers.len(), at, || {
        format!("this has {}, but {receiver} has {}", counted(passed.len(), "value"), receivers.len())
    })?;
    for (number, (value, other)) in passed.iter().zip(receivers).enumerate() {
        if let Some((own, wanted)) = Kind::of(&value.ty).zip(Kind::of(&other.ty)).filter(|(own, wanted)| own != wanted)
        {
            return cx.fail(KIND, at, format!("value {number} is {own} here, but {wanted} in {receiver}"));
        }
    }
    Some(())
}

fn split_handle(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    if let Some(index) = op.int("overflow_result").filter(|index| !(0..op.results.len() as i64).contains(index)) {
        let message = format!("`overflow_result` is {index}, but the op has {}", counted(op.results.len(), "result"));
        return cx.fail(OVERFLOW, op.attr_span("overflow_result"), message);
    }
    let kind = Kind::of(&op.operands.first()?.ty)?;
    op.results.iter().try_for_each(|result| Kind::require(&[kind], cx, KIND, result))
}

fn count(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let result = op.result()?;
    let holds_others = ["transform.affine_map", "transform.type"].iter().any(|name| result.ty.is_named(name))
        || held_type(&result.ty).is_some_and(|held| !held.is_int(64));
    cx.require(PARAMETER, !holds_others, result.at(), || format!("a count is an i64, which {} cannot hold", result.ty))
}
