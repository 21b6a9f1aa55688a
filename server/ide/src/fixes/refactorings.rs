//! Changes that correct no single diagnostic.

use std::ops::Range;

use ir::Type;
use rayon::prelude::*;
use rewrite::{Carried, GoesOn, Reach};
use rules::{Finding, Fix, Op, Safety, Span, Value};

use super::{Action, Plan};
use crate::File;

fn action(title: impl Into<String>, plan: Plan) -> Action {
    Action { title: title.into(), safety: Safety::Suggestion, is_preferred: false, diagnostic: None, plan }
}

/// The type to write for a result of which more is inferred than declared.
fn refinement(result: &Value) -> Option<(Span, Type)> {
    let ty = result.best_type();
    let is_valid = ty.sizes()?.iter().flatten().all(|size| *size >= 0);
    (is_valid && ty != result.ty).then_some((result.type_span?, ty))
}

fn folded_size(op: &Op<'_>) -> Option<Action> {
    let result = op.result().filter(|_| matches!(op.name, "tensor.dim" | "memref.dim") && !op.is_generic)?;
    let size = result.int().value()?;
    let edits = vec![(op.span.to(op.operands.first()?.type_span?), format!("arith.constant {size} : index"))];
    Some(action(format!("Fold {result} to the constant {size}"), Plan::Fix(Fix::edit(Safety::Suggestion, "", edits))))
}

/// Whether the finding is a call's, against one of these types of a signature.
fn is_call_against(finding: &Finding, types: &[(Span, Type)]) -> bool {
    let changes_one = |(span, _): &(Span, Type)| types.iter().any(|(other, _)| other == span);
    finding.fixes.iter().any(|fix| !fix.redefine.is_empty()) && finding.fixes[0].retypes.iter().any(changes_one)
}

impl File {
    /// What is on offer for the op at the start of a range.
    pub fn refactorings(&self, range: Range<usize>) -> Vec<Action> {
        let at = self.analysis.document().locate(range.start);
        let inspection = self.analysis.inspect(at.window);
        let is_here = |op: &&Op<'_>| op.head.contains(at) || op.results.iter().any(|result| result.at().contains(at));
        let Some(op) = inspection.ops.iter().find(is_here) else { return Vec::new() };
        let mut actions = Vec::from_iter(self.argument_action(op).into_iter().chain(folded_size(op)));
        let refinements: Vec<_> = op.results.iter().filter_map(refinement).collect();
        if let Some((_, ty)) = refinements.first() {
            let title = match op.results.as_slice() {
                [result] => format!("Refine the type of {result} to {ty}"),
                _ => "Refine the types of the results".to_owned(),
            };
            actions.push(action(title, Plan::Refine(refinements)));
            actions.push(action("Refine all types to what is inferred", Plan::RefineAll));
        }
        actions
    }

    pub(super) fn refine_all(&self, goes_on: GoesOn<'_>) -> Option<Carried> {
        let of_window = |window: &std::sync::Arc<syntax::Window>| -> Vec<_> {
            self.analysis.inspect(window.id).ops.iter().flat_map(|op| &op.results).filter_map(refinement).collect()
        };
        let all: Vec<_> = self.analysis.document().windows().par_iter().flat_map_iter(of_window).collect();
        rewrite::carry_most(&self.analysis, &all, goes_on)
    }

    /// Offered on a function whose arguments have other types than their uses or its callers say, and on such a use.
    fn argument_action(&self, op: &Op<'_>) -> Option<Action> {
        let stale =
            self.analysis.findings().filter(|finding| op.operands.iter().any(|operand| operand.at() == finding.span));
        stale.filter_map(Finding::stale_value).chain([op.span]).find_map(|place| {
            let inspection = self.analysis.inspect(place.window);
            let (inputs, _) = inspection.ops.iter().find(|op| op.head.contains(place))?.signature()?;
            let arguments: Vec<_> = inputs.into_iter().filter_map(|input| Some((input.type_span?, input.ty))).collect();
            let title = "Carry the argument types through the function and its callers";
            (!self.findings_against(&arguments).is_empty()).then(|| action(title, Plan::Arguments(arguments)))
        })
    }

    fn findings_against(&self, arguments: &[(Span, Type)]) -> Vec<&Finding> {
        let Some((first, _)) = arguments.first() else { return Vec::new() };
        let is_listed = |value: &Value| arguments.iter().any(|(span, _)| Some(*span) == value.type_span);
        let declared = self.analysis.inspect(first.window).arguments;
        let names: Vec<_> = declared.into_iter().filter(is_listed).map(|argument| argument.span).collect();
        let is_against = |finding: &&Finding| {
            finding.stale_value().is_some_and(|name| names.contains(&name)) || is_call_against(finding, arguments)
        };
        self.analysis.findings().filter(is_against).collect()
    }

    pub(super) fn carry_arguments(&self, arguments: &[(Span, Type)], goes_on: GoesOn<'_>) -> Option<Carried> {
        let mended = self.findings_against(arguments);
        rewrite::carry(&self.analysis, arguments, &mended, Reach::Sizes, goes_on)
    }
}
