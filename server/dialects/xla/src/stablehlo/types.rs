//! What StableHLO demands of every type, and how it compares them.

use ir::{Attr, Quantized, Type};
use reader::Behaviour;
use rules::{Constraint, Cx, Fix, Op, Safety, Span, Value, counted};

use super::{bounds, elements};

rules::constraints! {
    /// Bounds have an entry for each axis, which is `?` where the size is static.
    BOUNDS = "stablehlo/bounds", Error;
    /// A quantized type has its zero points within its stored range, and scales that its expressed type can hold.
    /// One that is quantized along an axis has a scale for each element of that axis.
    QUANTIZED = "stablehlo/quantized-type", Error;
    /// A future holds ranked tensors.
    FUTURE = "stablehlo/future", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.common_rule(well_quantized);
    dialect.type_fault(fault);
    dialect.cast(elements::cast);
}

pub const FUTURE_TYPE: &str = "stablehlo.future";

/// The types that a future holds.
pub fn held(future: &Type) -> impl Iterator<Item = &Type> {
    let members = future.parameter("types").filter(|_| future.is_named(FUTURE_TYPE)).and_then(Attr::as_array);
    members.into_iter().flatten().filter_map(Attr::as_type)
}

/// A member of a future that is no ranked tensor.
fn stray_member(future: &Type) -> Option<&Type> {
    held(future)
        .find(|member| !(member.is_tensor() && member.rank().is_some() || member.is_foreign() || member.is_unknown()))
}

fn fault(ty: &Type) -> Option<(Constraint, String)> {
    if let Some(member) = stray_member(ty) {
        return Some((FUTURE, format!("a future holds ranked tensors, not {member}")));
    }
    let (sizes, bounds) = ty.sizes().zip(bounds::of(ty))?;
    if bounds.len() != sizes.len() {
        return Some((BOUNDS, format!("the type has rank {}, but {}", sizes.len(), counted(bounds.len(), "bound"))));
    }
    let axis = sizes.iter().zip(&bounds).position(|(size, bound)| size.is_some() && bound.is_some())?;
    Some((BOUNDS, format!("axis {axis} is static, so its bound must be `?`")))
}

/// Other dialects admit more quantized types.
pub fn well_quantized(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    (!cx.has_findings()).then_some(())?;
    op.operands.iter().chain(&op.results).try_for_each(|value| check(cx, &value.ty, value.at()))
}

fn check(cx: &mut Cx<'_>, ty: &Type, at: Span) -> Option<()> {
    let Some(sizes) = ty.sizes() else {
        return ty.tuple().unwrap_or_default().iter().try_for_each(|member| check(cx, member, at));
    };
    match ty.element().quantized().and_then(|quantized| quantization_fault(quantized, sizes)) {
        Some(fault) => cx.fail(QUANTIZED, at, fault),
        None => Some(()),
    }
}

fn quantization_fault(quantized: &Quantized, sizes: &[ir::Size]) -> Option<String> {
    let Quantized { storage, expressed, parameters, .. } = quantized;
    if quantized.declared_storage.signedness() == Some(ir::Signedness::Signed) {
        return Some(format!("signed storage is written {storage}, without the `s`"));
    }
    let (least, most) = quantized.stored_range().filter(|range| !range.is_empty())?.into_inner();
    if let Some((_, zero)) = parameters.iter().find(|(_, zero)| !(least..=most).contains(zero)) {
        return Some(format!("the zero point {zero} lies outside the stored range, {least} to {most}"));
    }
    let scales = match expressed.float()?.name {
        "f16" => 2f64.powi(-24)..=65504.0,
        "f32" | "bf16" => 2f64.powi(-149)..=f32::MAX.into(),
        _ => f64::from_bits(1)..=f64::MAX,
    };
    if let Some((scale, _)) = parameters.iter().find(|(scale, _)| *scale > 0.0 && !scales.contains(scale)) {
        return Some(format!("the scale {scale:e} lies outside the range of {expressed}"));
    }
    let axis = quantized.axis?;
    let Some(size) = usize::try_from(axis).ok().and_then(|axis| sizes.get(axis)) else {
        return Some(format!("the type is quantized along axis {axis}, but has rank {}", sizes.len()));
    };
    let size = size.filter(|size| *size != parameters.len() as i64)?;
    Some(format!("axis {axis} has size {size}, but the type has {}", counted(parameters.len(), "scale")))
}

/// Whether no value can have both types, scales and zero points aside.
pub fn incompatible(a: &Type, b: &Type) -> bool {
    let exceeds = |a: &Type, b: &Type| a.shape().is_some_and(|shape| bounds::exceeded(&shape, b).is_some());
    if a.shaped().is_none() || b.shaped().is_none() {
        return a.differs(b);
    }
    a != b
        && (a.shape_clashes(b)
            || elements::baselines_differ(a.element(), b.element())
            || exceeds(a, b)
            || exceeds(b, a))
}

/// Demands that the arguments of a region can take values of these types. Its fix changes the arguments.
pub fn require_arguments(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    region: &rules::Region,
    types: &[Type],
    clash: fn(&Type, &Type) -> bool,
) -> Option<()> {
    cx.require(constraint, region.args.len() == types.len(), region.span, || {
        format!("this region must take {}, not {}", counted(types.len(), "argument"), region.args.len())
    })?;
    let wrong = || region.args.iter().zip(types).filter(|(argument, ty)| clash(&argument.ty, ty));
    let Some((argument, ty)) = wrong().next() else { return Some(()) };
    let retypes: Option<Vec<_>> = wrong().map(|(argument, ty)| Some((argument.type_span?, ty.clone()))).collect();
    let fix =
        retypes.map(|retypes| Fix::retype(Safety::Safe, format!("Change the type of {argument} to {ty}"), retypes));
    cx.report(constraint, argument.at(), format!("{argument} must be {ty}, not {}", argument.ty)).fixes.extend(fix);
    None
}

/// Demands that a region return this many values, and gives them where they are known.
pub fn returned<'r>(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    region: &'r rules::Region,
    count: usize,
) -> Option<Option<&'r [Value]>> {
    let Some((exit, values)) = region.exit().zip(region.yielded()) else { return Some(None) };
    cx.require(constraint, values.len() == count, exit.span, || {
        format!("this must return {}, not {}", counted(count, "value"), values.len())
    })?;
    Some(Some(values))
}

/// Demands that a region return one `tensor<i1>`.
pub fn require_predicate(cx: &mut Cx<'_>, constraint: Constraint, region: &rules::Region) -> Option<()> {
    let Some(value) = returned(cx, constraint, region, 1)?.and_then(<[Value]>::first) else { return Some(()) };
    require_returned_scalar(cx, constraint, value, &Type::int(1))
}

/// The verifiers take a buffer of rank 0 too.
pub fn require_returned_scalar(cx: &mut Cx<'_>, constraint: Constraint, value: &Value, element: &Type) -> Option<()> {
    let is_scalar = value.ty.rank() == Some(0) && value.element() == element;
    cx.require_type(constraint.error_if(!is_scalar), value, &scalar(element), "the region must return")
}

/// The tensor of rank 0.
pub fn scalar(element: &Type) -> Type {
    Type::tensor([], element.clone())
}

/// Demands that each value may have the shape of the first. The verifier does not hold the others against each other.
pub fn require_shape_of_first<'v>(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    values: impl IntoIterator<Item = &'v Value>,
) -> Option<()> {
    let mut values = values.into_iter();
    let first = values.next()?;
    values.try_for_each(|other| cx.same_shape(constraint, [first, other]).map(drop))
}

/// Demands that a size be a multiple of a positive number, and gives the quotient. `what` names the size.
pub fn divided(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    (size, what): (&ir::Dim, &str),
    (divisor, name): (i64, &str),
    at: Span,
) -> Option<ir::Dim> {
    if divisor == 1 {
        return Some(size.named(what));
    }
    cx.require(constraint, !size.modulo(divisor).differs(0), at, || {
        format!("{size} ({what}) is no multiple of {divisor} ({name})")
    })?;
    Some(size.named(what).floor_div(ir::Dim::from(divisor).named(name)))
}
