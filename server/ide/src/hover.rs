use std::ops::Range;

use ir::{Dim, Type};
use itertools::Itertools;
use sema::{Inferred, Op, Span, Value, counted};

use crate::File;
use crate::markdown::{code, mlir_block};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub range: Range<usize>,
    pub markdown: String,
}

/// A constant with more elements than this is not listed.
const MOST_VALUES_SHOWN: usize = 32;
const MOST_LINES_SHOWN: usize = 64;

impl File {
    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let document = self.analysis.document();
        let at = document.locate(offset);
        let inspection = self.analysis.inspect(at.window);
        let is_here = |value: &&Value| value.span.contains(at) && !value.name.is_empty();
        let operands = inspection.ops.iter().flat_map(|op| &op.operands);
        let (span, markdown) = if let Some(argument) = inspection.arguments.iter().find(is_here) {
            (argument.span, describe(&[(argument, None)], None))
        } else if let Some(operand) = operands.into_iter().find(is_here) {
            (operand.span, self.describe_use(operand))
        } else {
            let named = |op: &'_ Op<'_>| {
                op.results
                    .iter()
                    .find(is_here)
                    .map(|result| result.span)
                    .or(Some(op.span).filter(|span| span.contains(at)))
            };
            let (op, span) = inspection.ops.iter().find_map(|op| Some((op, named(op)?)))?;
            (span, self.with_whole_op(op, |op| describe_results(op, |result| span == op.span || result.span == span)))
        };
        Some(Hover { range: document.file_range(span), markdown })
    }

    /// An op with regions is judged in the window where it ends.
    fn with_whole_op<T>(&self, op: &Op<'_>, describe: impl Fn(&Op<'_>) -> T) -> T {
        let starts =
            |piece: &syntax::Piece| piece.window.span_of(&piece.window.statements[piece.statement as usize]) == op.head;
        let shared = self.analysis.nesting().layout(op.head.window).shared_ops.iter().find(|pieces| starts(&pieces[0]));
        let last = shared.and_then(|pieces| pieces.last()).map(|piece| self.analysis.inspect(piece.window.id));
        describe(last.iter().flat_map(|inspection| &inspection.ops).find(|other| other.head == op.head).unwrap_or(op))
    }

    fn describe_use(&self, operand: &Value) -> String {
        let at_definition = |definition: Span| {
            let inspection = self.analysis.inspect(definition.window);
            let is_meant =
                |result: &Value| result.span == definition && result.number.unwrap_or(0) == operand.number.unwrap_or(0);
            let op = inspection.ops.iter().find(|op| op.results.iter().any(is_meant))?;
            Some(self.with_whole_op(op, |op| describe_results(op, is_meant)))
        };
        let defined = operand.definition.as_ref().and_then(|definition| at_definition(definition.span));
        defined.unwrap_or_else(|| describe(&[(operand, None)], None))
    }
}

fn describe_results(op: &Op<'_>, is_shown: impl Fn(&Value) -> bool) -> String {
    let results = op.results.iter().enumerate().filter(|(_, result)| is_shown(result));
    let shown =
        results.map(|(index, result)| (result, op.inferred.get(index).filter(|inferred| !inferred.ty.is_unknown())));
    describe(&shown.take(MOST_LINES_SHOWN).collect_vec(), Some(op))
}

/// What is inferred comes first, even where the text declares something else.
fn best_type(value: &Value, inferred: Option<&Inferred>) -> Type {
    inferred
        .map(|inferred| &inferred.ty)
        .filter(|ty| ty.shape_clashes(&value.ty) || ty.element().differs(value.element()) || value.facts.is_none())
        .cloned()
        .unwrap_or_else(|| value.best_type())
}

fn describe(values: &[(&Value, Option<&Inferred>)], op: Option<&Op<'_>>) -> String {
    let headline = |(value, inferred): &(&Value, Option<&Inferred>)| match best_type(value, *inferred) {
        ty if ty.is_unknown() => value.to_string(),
        ty if value.name.is_empty() => ty.to_string(),
        ty => format!("{value}: {ty}"),
    };
    let mut parts = Vec::from_iter((!values.is_empty()).then(|| mlir_block(values.iter().map(headline))));
    if let [(value, inferred)] = values {
        parts.extend(details(value, *inferred));
    }
    parts.extend(op.map(operands));
    parts.join("\n\n")
}

fn details(value: &Value, inferred: Option<&Inferred>) -> Vec<String> {
    let ty = best_type(value, inferred);
    let mut parts = Vec::from_iter((ty != value.ty).then(|| format!("Declared as {}", code(&value.ty))));
    let shape = inferred.and_then(|inferred| inferred.shape.clone()).or_else(|| value.shape()).unwrap_or_default();
    if shape.iter().any(|dim| dim.has_derivation() || dim.is_symbolic()) {
        let line = |(axis, dim): (usize, &Dim)| {
            let label = inferred.map_or_else(|| format!("axis {axis}"), |inferred| inferred.axis_label(axis));
            format!("- {label}: {}", code(if dim.is_unknown() { value.dim(axis).to_string() } else { dim.explained() }))
        };
        parts.push(shape.iter().enumerate().take(MOST_LINES_SHOWN).map(line).join("\n"));
    }
    if let Some(count) = ty.element_count() {
        let bytes =
            ty.element().bit_width().map(|bits| format!(", {} bytes", count as u128 * u128::from(bits.div_ceil(8))));
        parts.push(format!("{}{}", counted(count as usize, "element"), bytes.unwrap_or_default()));
    }
    parts.extend(contents(value).map(|contents| format!("Value: {}", code(contents))));
    parts
}

fn contents(value: &Value) -> Option<String> {
    let facts = value.facts.as_ref()?;
    let members = match (&facts.ints, value.splat()) {
        (Some(ints), _) => ints.iter().map(Dim::to_string).collect_vec(),
        (None, Some(each))
            if value.ty.element_count().is_none_or(|count| count > MOST_VALUES_SHOWN as i64)
                && value.ty.shaped().is_some() =>
        {
            return Some(format!("{each} throughout"));
        }
        (None, _) => facts.constant.as_ref()?.scalars()?.iter().map(ToString::to_string).collect(),
    };
    let is_scalar = members.len() == 1 && value.ty.rank().is_none_or(|rank| rank == 0);
    (members.len() <= MOST_VALUES_SHOWN)
        .then(|| if is_scalar { members.concat() } else { format!("[{}]", members.join(", ")) })
}

fn operands(op: &Op<'_>) -> String {
    let line = |operand: &Value| {
        let role = op.operand_name(operand).map_or_else(String::new, |name| format!("{} = ", code(name)));
        let ty = operand.best_type();
        format!("\n- {role}{}", code(if ty.is_unknown() { operand.to_string() } else { format!("{operand}: {ty}") }))
    };
    code(op.name) + &op.operands.iter().take(MOST_LINES_SHOWN).map(line).join("")
}
