//! The region of a structured op, and the ops that belong in it.

use ir::{Attr, Container, Type};
use rules::{Cx, Fix, Op, Safety, Value, counted};

use super::operands::groups;
use super::{ARGUMENTS, INDEX, YIELD};
use crate::arith::write_cast;

/// What the body sees of an operand. A vector is one element.
fn element_of(operand: &Value) -> &Type {
    match operand.ty.kind() {
        ir::TypeKind::Shaped(shaped) if shaped.container != Container::Vector => &shaped.element,
        _ => &operand.ty,
    }
}

/// A type of another dialect may be a container that we cannot look into.
fn clashes(value: &Value, operand: &Value) -> bool {
    value.ty.differs(element_of(operand)) && !operand.ty.is_foreign()
}

/// `passed` are the operands of which the body takes an element.
pub(super) fn check(op: &Op<'_>, cx: &mut Cx<'_>, passed: &[Value]) -> Option<()> {
    let body = op.region(0)?;
    cx.require(
        ARGUMENTS,
        body.args.len() == passed.len(),
        body.args.first().map_or(body.span, |arg| arg.span),
        || {
            format!(
                "the body takes an element of each of {}, not {}",
                counted(passed.len(), "operand"),
                counted(body.args.len(), "argument")
            )
        },
    )?;
    let wrong = || body.args.iter().zip(passed).filter(|(arg, operand)| clashes(arg, operand));
    if let Some((arg, operand)) = wrong().next() {
        let element = element_of(operand);
        let finding = cx.report(
            ARGUMENTS,
            arg.at(),
            format!("{arg} is an element of {operand}, so it is {element}, not {}", arg.ty),
        );
        finding.link(operand.at(), format!("{operand} holds {element}"));
        let retypes: Option<_> =
            wrong().map(|(arg, operand)| Some((arg.type_span?, element_of(operand).clone()))).collect();
        let title = format!("Change the type of {arg} to {element}");
        finding.fixes.extend(retypes.map(|retypes| Fix::retype(Safety::Safe, title, retypes)));
        return None;
    }
    cx.require(YIELD, body.block_count != Some(0), body.span, || "the body must end with linalg.yield".to_owned())?;
    let (exit, (_, outputs)) = (body.exit().filter(|exit| exit.is_terminator == Some(true))?, groups(op));
    cx.require(YIELD, exit.name == "linalg.yield", exit.span, || {
        format!("the body ends with linalg.yield, not {}", exit.name)
    })?;
    let yielded = exit.operands.as_deref()?;
    cx.require(YIELD, yielded.len() == outputs.len(), exit.span, || {
        format!("this yields {}, but the op has {}", counted(yielded.len(), "value"), counted(outputs.len(), "output"))
    })?;
    let (value, output) = yielded.iter().zip(outputs).find(|(value, output)| clashes(value, output))?;
    let element = element_of(output);
    let finding =
        cx.report(YIELD, value.at(), format!("{value} is {}, but the elements of {output} are {element}", value.ty));
    finding.link(output.at(), format!("{output} holds {element}"));
    let (cast, type_span) = (write_cast(value, element).filter(|_| value.ty.shaped().is_none())?, value.type_span?);
    let edits = vec![
        (exit.head.at_start(), format!("%{{cast}} = {cast}\n")),
        (value.span, "%{cast}".to_owned()),
        (type_span, element.to_string()),
    ];
    finding.fix(Fix::edit(Safety::Suggestion, format!("Cast {value} to {element}"), edits)).stop()
}

/// Tells the ops of the body how many loops are around them.
pub(super) fn note_loops(op: &Op<'_>, _: usize, _: &mut [Value]) -> Option<Attr> {
    let loops = match op.name {
        "linalg.generic" => op.attr("iterator_types")?.as_array()?.len(),
        "linalg.reduce" => op.operands.first()?.ty.rank()?,
        "linalg.map" | "linalg.transpose" | "linalg.broadcast" => op.operands.last()?.ty.rank()?,
        _ => return None,
    };
    Some(Attr::Int(loops as i128, Type::UNKNOWN))
}

fn require_structured_parent(op: &Op<'_>, cx: &mut Cx<'_>, constraint: rules::Constraint) -> Option<()> {
    let parent = cx.parent();
    let fits = parent.is_opaque || parent.name.starts_with("linalg.");
    cx.require(constraint, fits, op.span, || format!("{} must stand directly in a structured op of linalg", op.name))
}

pub(super) fn yield_parent(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    require_structured_parent(op, cx, YIELD)
}

pub(super) fn index(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    require_structured_parent(op, cx, INDEX)?;
    let (place, loops) = (op.int("dim")?, cx.parent().note.as_ref()?.as_int()?);
    cx.require(INDEX, place < loops, op.attr_span("dim"), || {
        format!("there is no loop {place}: the op around this has {}", counted(loops as usize, "loop"))
    })
}
