//! `tosa.cond_if` and `tosa.while_loop`.

use ir::{Attr, Dim, Shape, Type};
use reader::Behaviour;
use rules::{Constraint, Cx, Facts, Fix, Op, Region, RunCondition, Safety, Span, Value, counted};

use super::releases::is_current;

rules::constraints! {
    /// A condition is one value of `i1`.
    CONDITION = "tosa.control_flow/condition", Error;
    /// Each region takes the inputs of its op.
    ARGUMENTS = "tosa.control_flow/arguments", Error;
    /// A branch yields the results of its op, and the body of a loop its inputs.
    YIELD = "tosa.control_flow/yield", Error;
    /// The results of a loop are like its inputs.
    LOOP_RESULTS = "tosa.while_loop/results", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["cond_if"], conditional);
    dialect.run_condition(&["cond_if"], |op, region| {
        op.operands.first().map_or(RunCondition::Open, |flag| flag.run_condition(region == 0))
    });
    dialect.on_region(&["cond_if"], pass_inputs);
    dialect.rule(&["while_loop"], while_loop);
}

fn clashes(a: &Type, b: &Type) -> bool {
    a.element().differs(b.element()) || a.shape_clashes(b)
}

/// Demands that `passed` have the element types of `receivers`, and shapes that may be theirs.
fn require_compatible(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    (passed, at): (&[Value], Span),
    (receivers, receiver): (&[Value], &str),
) -> Option<()> {
    let constraint = constraint.error_if(is_current(cx));
    cx.require(constraint, passed.len() == receivers.len(), at, || {
        format!("there are {} for {}", counted(passed.len(), "value"), counted(receivers.len(), receiver))
    })?;
    let mut pairs = passed.iter().zip(receivers);
    let Some((value, other)) = pairs.find(|(value, other)| clashes(&value.ty, &other.ty)) else { return Some(()) };
    let finding =
        cx.report(constraint, value.at(), format!("{value} is {}, but its {receiver} is {}", value.ty, other.ty));
    if let Some(span) = other.type_span {
        finding.link(span, format!("the {receiver}"));
        finding.fix(Fix::retype(
            Safety::Suggestion,
            format!("Change the {receiver} to {}", value.ty),
            vec![(span, value.ty.clone())],
        ));
    }
    None
}

fn require_condition(cx: &mut Cx<'_>, condition: &Value) -> Option<()> {
    let is_single = !condition.element_count().differs(1) && !condition.element().differs(&Type::int(1));
    let constraint = CONDITION.error_if(is_current(cx));
    cx.require(constraint, is_single, condition.at(), || {
        format!("the condition must be one value of i1, but is {}", condition.best_type())
    })
}

/// What a region yields, and where.
fn yielded(region: &Region) -> Option<(&[Value], Span)> {
    let exit = region.exit().filter(|exit| exit.name == "tosa.yield")?;
    Some((exit.operands.as_deref()?, exit.span))
}

fn pass_inputs(op: &Op<'_>, _: usize, args: &mut [Value]) -> Option<Attr> {
    for (arg, input) in args.iter_mut().zip(op.operands.get(1..)?) {
        if !arg.ty.has_static_shape() && !clashes(&arg.ty, &input.best_type()) {
            let declared = Value { ty: arg.ty.clone(), ..Value::default() };
            let best = |(axis, size): (usize, &Dim)| size.best(&declared.dim(axis));
            let shape = input.shape().map(|shape| shape.iter().enumerate().map(best).collect());
            arg.facts = Some(Facts { shape, ..Facts::default() }.into());
        }
    }
    None
}

fn conditional(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (condition, inputs) = op.operands.split_first()?;
    require_condition(cx, condition)?;
    let branches = [0, 1].map(|index| op.region(index).filter(|region| region.block_count == Some(1)));
    // LLVM 19 writes no inputs in its custom form, whatever the regions take.
    let shows_inputs = op.is_generic || is_current(cx);
    for branch in branches.iter().flatten().filter(|_| shows_inputs) {
        require_compatible(cx, ARGUMENTS, (inputs, op.span), (&branch.args, "region argument"))?;
    }
    let yields = branches.map(|branch| yielded(branch?));
    let constraint = YIELD.error_if(is_current(cx));
    if let [Some((then, _)), Some((otherwise, _))] = yields
        && then.len() == op.results.len()
        && otherwise.len() == then.len()
        && then.iter().zip(otherwise).all(|(a, b)| a.ty == b.ty)
    {
        // Where the branches agree, it is the result that is wrong.
        for (index, (a, b)) in then.iter().zip(otherwise).enumerate() {
            cx.result_element(constraint, index, a.element());
            common_shape(a, b).map(|shape| cx.result_shape(constraint, index, shape));
        }
        return Some(());
    }
    for passed in yields.into_iter().flatten() {
        require_compatible(cx, YIELD, passed, (&op.results, "result"))?;
    }
    for (index, (a, b)) in yields[0]?.0.iter().zip(yields[1]?.0).enumerate() {
        common_shape(a, b).map(|shape| cx.result_shape(constraint, index, shape));
    }
    Some(())
}

/// The sizes that two values certainly share.
fn common_shape(a: &Value, b: &Value) -> Option<Shape> {
    let (a, b) = (a.shape()?, b.shape()?);
    let size = |(a, b): (&Dim, &Dim)| if a.same(b) == Some(true) { a.named("both branches") } else { Dim::UNKNOWN };
    (a.len() == b.len()).then(|| a.iter().zip(&b).map(size).collect())
}

fn while_loop(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let inputs = (op.operands.as_slice(), op.span);
    require_compatible(cx, LOOP_RESULTS, inputs, (&op.results, "result"))?;
    let [condition, body] = [0, 1].map(|index| op.region(index).filter(|region| region.block_count == Some(1)));
    for region in [condition, body].into_iter().flatten() {
        require_compatible(cx, ARGUMENTS, inputs, (&region.args, "region argument"))?;
    }
    match condition.and_then(yielded) {
        Some(([condition], _)) => require_condition(cx, condition)?,
        Some((values, at)) => {
            let constraint = CONDITION.error_if(is_current(cx));
            return cx.fail(constraint, at, format!("the condition must be one value, not {}", values.len()));
        }
        None => {}
    }
    let passed = yielded(body?)?;
    require_compatible(cx, YIELD, passed, (&op.operands, "input"))?;
    for (index, ((input, arg), next)) in op.operands.iter().zip(&body?.args).zip(passed.0).enumerate() {
        // A size is known after the loop only if a turn keeps it.
        let size = |(axis, size): (usize, &Dim)| {
            let is_kept = [size, &arg.dim(axis)].iter().any(|before| next.dim(axis).same(before) == Some(true));
            if is_kept { size.named(input) } else { Dim::UNKNOWN }
        };
        if let Some(shape) = input.shape().filter(|shape| next.rank() == Some(shape.len())) {
            cx.result_shape(LOOP_RESULTS.warning(), index, shape.iter().enumerate().map(size));
        }
    }
    Some(())
}
