//! The region that combines two values into one, in reductions, scatters and collectives.

use ir::{Dim, Type};
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value, counted};

use super::codes::numbered;
use super::{elements, types};

numbered! {
    /// The region takes two scalars for each input and returns one, of the input's element type or a wider one.
    SIGNATURE = [
        "reduce/c6", "reduce_window/c13", "scatter/c23", "select_and_scatter/c10", "all_reduce/c5", "reduce_scatter/c7",
        "collective_reduce/c4",
    ], Error;
    /// An initial value or an update has the element type of its input, or one that the region can accumulate.
    START = ["reduce/c2", "reduce_window/c3", "scatter/c6", "select_and_scatter/c3"], Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
}

/// What the accumulation of each input starts from.
#[derive(Clone, Copy)]
pub enum Start<'v> {
    /// These values. One that is not a scalar has some of these sizes, in their order.
    Values(&'v [Value], &'v [Dim]),
    /// An element of each of these.
    ElementsOf(&'v [Value]),
}

/// Checks the region, and gives the element type in which it accumulates each input; unknown where it was not read.
pub fn accumulators(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    region: usize,
    inputs: &[Value],
    start: Start<'_>,
) -> Option<Vec<Type>> {
    let constraint = SIGNATURE.of(op);
    if let Some(name) = op.case("applies") {
        return applied(op, cx, name, inputs, start).map(|element| vec![element]);
    }
    let unknown = || Some(vec![Type::UNKNOWN; inputs.len()]);
    let Some(region) = op.region(region) else { return unknown() };
    cx.require(constraint, region.args.len() == 2 * inputs.len(), region.span, || {
        format!(
            "for {}, this region must take {} arguments, not {}",
            counted(inputs.len(), "input"),
            2 * inputs.len(),
            region.args.len()
        )
    })?;
    let Some(returned) = types::returned(cx, constraint, region, inputs.len())? else { return unknown() };
    for (index, (input, total)) in inputs.iter().zip(returned).enumerate() {
        let (running, next) = (&region.args[index], &region.args[inputs.len() + index]);
        for value in [total, running, next] {
            cx.require(constraint, value.ty.is_unknown() || value.ty.shaped().is_some(), value.at(), || {
                format!("{value} must be a tensor, not {}", value.ty)
            })?;
        }
        let differs = [
            running.element().differs(total.element()),
            elements::differ_beyond_precision(next.element(), total.element()),
        ];
        for (argument, differs) in [running, next].into_iter().zip(differs) {
            cx.require(constraint, !differs && !argument.ty.shape_clashes(&total.ty), argument.at(), || {
                format!("{argument} is {}, but the region returns {} for it", argument.ty, total.ty)
            })?;
        }
        require_promotion(cx, constraint, input, next)?;
        require_start(op, cx, start, index, total)?;
        let mut room = if let Start::Values(_, sizes) = start { sizes } else { &[] }.iter();
        let fits = next.ty.sizes().unwrap_or_default().iter().all(|size| room.any(|own| !own.differs(*size)));
        cx.require(constraint, fits, next.at(), || format!("{next} must be a scalar tensor, not {}", next.ty))?;
    }
    Some(returned.iter().map(|total| total.element().clone()).collect())
}

/// `total` is what the region accumulates `value` in.
fn require_promotion(cx: &mut Cx<'_>, constraint: Constraint, value: &Value, total: &Value) -> Option<()> {
    let (from, to) = (value.element(), total.element());
    if elements::may_promote(from, to) {
        return Some(());
    }
    let fix = cx.cast_fix(value, to);
    let finding =
        cx.report(constraint, value.at(), format!("{value} holds {from}, which cannot be accumulated in {to}"));
    finding.links.extend(total.type_span.map(|span| (span, format!("the region accumulates {to}"))));
    finding.fixes.extend(fix);
    None
}

fn require_start(op: &Op<'_>, cx: &mut Cx<'_>, start: Start<'_>, index: usize, total: &Value) -> Option<()> {
    let (Start::Values(values, _) | Start::ElementsOf(values)) = start;
    let value = values.get(index)?;
    let ty = if let Start::Values(..) = start { value.ty.clone() } else { types::scalar(value.element()) };
    cx.require(SIGNATURE.of(op), !ty.shape_clashes(&total.ty), value.at(), || {
        format!("the region accumulates {}, but starts from {ty}", total.ty)
    })?;
    let has_number =
        !matches!(op.name, "stablehlo.all_reduce" | "stablehlo.reduce_scatter" | "stablehlo.collective_reduce");
    require_promotion(cx, if has_number { START } else { SIGNATURE }.of(op), value, total)
}

/// The short form of `reduce` stands for a region with one op on the element type of the input.
fn applied(op: &Op<'_>, cx: &mut Cx<'_>, name: &str, inputs: &[Value], start: Start<'_>) -> Option<Type> {
    const COMMUTATIVE: [&str; 7] = ["add", "multiply", "maximum", "minimum", "and", "or", "xor"];
    let (constraint, at) = (SIGNATURE.of(op), op.attr_span("applies"));
    let is_own = |dialect: &str| dialect == "stablehlo" || op.dialect.is_some_and(|own| own.name == dialect);
    let short = name.split_once('.').filter(|(dialect, _)| is_own(dialect)).map(|(_, short)| short);
    let Some(short) = short.filter(|short| COMMUTATIVE.contains(short)) else {
        return cx.fail(
            constraint,
            at,
            format!("`applies` takes one of StableHLO's {}, not {name}", COMMUTATIVE.join(", ")),
        );
    };
    let [input] = inputs else {
        return cx.fail(constraint, at, format!("`applies` reduces one input, not {}", inputs.len()));
    };
    let element = input.element();
    let is_admitted =
        !COMMUTATIVE[4..].contains(&short) || element.int_width().is_some() || elements::is_opaque(element);
    cx.require(constraint, is_admitted, at, || format!("{name} works on integers, not on {element}"))?;
    require_start(op, cx, start, 0, &Value { ty: types::scalar(element), ..Value::default() })?;
    Some(element.clone())
}
